"""A file of rivals' prices: a bought feed, a shelf survey or another monitor's export."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime

from pricedawn.catalog.list_cells import availability_of, price_and_currency, price_and_was_price, title_of
from pricedawn.catalog.price_list_columns import refuse_wrong_vat
from pricedawn.catalog.rival_columns import RivalColumns, columns_by_rival, possible_rivals
from pricedawn.formats.table.amounts import BadCell
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import (
    Columns,
    bare_header,
    field_name,
    find_columns,
    missing_column,
    read_known_table,
)
from pricedawn.formats.table.dates import day_comes_first, read_date
from pricedawn.formats.table.rows import FileTable, Row
from pricedawn.formats.table.vocabulary import means
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem
from pricedawn.model.clock import Calendar, is_in_the_future
from pricedawn.model.offer import Availability, Listing, PriceSource
from pricedawn.model.product import CatalogProblem
from pricedawn.text.names import name_key

MOST_RIVALS = 50
_LONGEST_NAME = 60
_FIELDS_WITH_SPECIAL_HEADERS = ("rival", "date", "our_sku", "seller", "price", "url", "title")
_FIELDS_THAT_NAME_A_PRODUCT = ("title", "sku", "gtin", "url", "our_sku")
_FIELDS_OF_EVERY_RIVAL = ("title", "size", "sku", "gtin", "our_sku", "brand", "mpn", "date", "currency")


@dataclass(frozen=True, slots=True, kw_only=True)
class RivalPrice(Listing):
    """One row. Rows of one rival with the same `variant_id` are one listing, on different days."""

    row: int
    rival: str  # as the file first spells it; empty if it names none
    seen_at: datetime
    our_sku: str | None = None


@dataclass(frozen=True, slots=True)
class RivalList:
    prices: tuple[RivalPrice, ...]  # at most one for a listing and a day, the oldest first
    problems: tuple[CatalogProblem, ...]
    has_dates: bool
    rival_by_problem: Mapping[CatalogProblem, str]  # the key of its name, for the problems of one rival alone

    def problems_of(self, rival: str) -> list[CatalogProblem]:
        """Give all the problems but those that another rival with prices will show."""
        names = {price.rival for price in self.prices}
        others = {name_key(name) for name in names} - {name_key(rival)}
        return [problem for problem in self.problems if self.rival_by_problem.get(problem) not in others]


@dataclass(frozen=True, kw_only=True)
class ReadingRules:
    """What the settings and the clock say about how to read a file."""

    currency: str  # of the amounts that name none
    calendar: Calendar
    now: datetime
    undated_seen_at: datetime  # when the prices were seen, if the file has no dates
    day_first: bool | None = None  # how our country writes dates, for a file that doesn't show it
    columns: Mapping[str, str]
    decimal_separator: str | None = None
    includes_vat: bool = True
    we_charge_vat: bool = False  # if so, a file that contradicts `includes_vat` is refused
    our_name: str = ""
    rival_columns: tuple[str, ...] = ()  # the rivals that the settings say have a column each
    known_rivals: tuple[str, ...] = ()  # a column headed with one of these is that rival's too


def read_rival_list(content: bytes, file: str, rules: ReadingRules) -> RivalList:
    """Read every row that can be read, and list the others. Raises UserError if the file is unusable."""
    table = read_known_table(content, file, rules.columns)
    cells_by_rival = _cells_of_each_rival(table, rules) or {None: _cells_with_one_price_a_row(table, rules)}
    prices: list[RivalPrice] = []
    problems: list[CatalogProblem] = []
    rival_by_problem: dict[CatalogProblem, str] = {}
    for rival, cells in cells_by_rival.items():
        if cells.columns.keys().isdisjoint(_FIELDS_THAT_NAME_A_PRODUCT):
            raise missing_column(table, field_name("title"), Problem.of("price_list.name_title_column"))
        if rules.we_charge_vat and "price" not in rules.columns:
            refuse_wrong_vat(cells, "price", includes_vat=rules.includes_vat, setting="price")
        prices += _RowReader(cells, rules, rival).read_all()
        problems += cells.all_problems()
        rival_by_problem |= _rivals_of_problems(cells, rival)
    problems = sorted(dict.fromkeys(problems), key=lambda problem: problem.row or 0)
    if not prices:
        no_price = in_file(file, Problem.of("price_list.no_price"))
        if problems:
            raise UserError(Problem.of("price_list.with_cause", problem=no_price, cause=problems[0].problem))
        raise UserError(no_price)
    prices.sort(key=lambda price: price.seen_at)
    return RivalList(
        tuple(prices), tuple(problems), has_dates="date" in cells.columns, rival_by_problem=rival_by_problem
    )


def _rivals_of_problems(cells: Cells, rival: str | None) -> dict[CatalogProblem, str]:
    """Give a problem to the rival whose column it is in, or whom its row names."""
    if rival:
        its_headers = {cells.header(field) for field in cells.columns if field not in _FIELDS_OF_EVERY_RIVAL}
        return {problem: name_key(rival) for problem in cells.problems if problem.column in its_headers}
    named = {row.number: cells.raw(row, "rival") for row in cells.table.rows}
    return {problem: name_key(named[problem.row]) for problem in cells.problems if problem.row and named[problem.row]}


def _cells_with_one_price_a_row(table: FileTable, rules: ReadingRules) -> Cells:
    """Find the columns of a file whose rows have one rival's price each. Raises UserError if they may have several."""
    special_headers = _special_headers(table, rules.columns)
    ours = [
        place
        for place, header in enumerate(table.header)
        if means("our_price_header", bare_header(header)) and header not in special_headers.values()
    ]
    columns = find_columns(table.without_headers(ours), special_headers)
    if not rules.includes_vat and "net_price" in columns and "price" not in rules.columns:
        columns["price"] = columns.pop("net_price")
    if special_headers.keys().isdisjoint(("rival", "price")):  # a plain "Price" may then be ours
        like = columns.get("price", next(iter(ours), None))
        others = possible_rivals(table, taken=[*columns.values(), *ours], like=like, our_name=rules.our_name)
        if others:
            cause = Problem.of("rival_list.may_be_wide", names=_quoted(others))
            raise UserError(in_file(table.file, cause))
    if "price" not in columns:
        raise missing_column(table, field_name("price"), Problem.of("rival_list.name_price_column"))
    return _cells(table, columns, rules)


def _cells_of_each_rival(table: FileTable, rules: ReadingRules) -> dict[str | None, Cells]:
    """Give the cells of each rival that has a column of its own. The plain price, stock and address are then ours."""
    special_headers = _special_headers(table, rules.columns)
    if not rules.rival_columns and not special_headers.keys().isdisjoint(("rival", "price")):
        return {}
    rivals = columns_by_rival(table, (*rules.rival_columns, *rules.known_rivals))[:MOST_RIVALS]
    if not rivals and rules.rival_columns:
        raise missing_column(table, rules.rival_columns[0], Problem.of("rival_list.named_in_rival_columns"))
    if not rivals:
        return {}
    theirs = [place for rival in rivals for place in rival.columns.values()]
    columns = find_columns(table.without_headers(theirs), special_headers)
    shared = {field: place for field, place in columns.items() if field in _FIELDS_OF_EVERY_RIVAL}
    table = replace(table, problems=(*table.problems, *_rivals_left_out(table, rivals, columns, rules=rules)))
    return {rival.name: _cells(table, shared | rival.columns, rules) for rival in rivals}


def _rivals_left_out(
    table: FileTable, rivals: list[RivalColumns], columns: Columns, *, rules: ReadingRules
) -> list[CatalogProblem]:
    """List the rivals in the settings that have no column, and the unread columns that may be rivals'."""
    found = {name_key(rival.name) for rival in rivals}
    absent = [name for name in rules.rival_columns if name_key(name) not in found]
    causes = [Problem.of("rival_list.no_column", name=name) for name in absent]
    taken = [*columns.values(), *(place for rival in rivals for place in rival.columns.values())]
    like = columns.get("price", rivals[0].columns["price"])
    others = possible_rivals(table, taken=taken, like=like, our_name=rules.our_name)
    if others:
        causes.append(Problem.of("rival_list.unread_columns", names=_quoted(others)))
    return [CatalogProblem(file=table.file, cause=cause) for cause in causes]


def _cells(table: FileTable, columns: Columns, rules: ReadingRules) -> Cells:
    cells = Cells(table, columns, rules.currency, decimal_separator=rules.decimal_separator, is_price_list=True)
    if "sale_price" not in rules.columns:
        cells.drop_hidden_sale_prices()
    return cells


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name[:_LONGEST_NAME]}"' for name in names)


def _special_headers(table: FileTable, mapped: Mapping[str, str]) -> dict[str, str]:
    """Give by field the mapped headers, and those that only files of rivals' prices have, such as "Competitor price".

    They win over a plain "Price", which may be ours.
    """
    free = [header for header in table.header if header not in mapped.values()]
    found: dict[str, str] = {}
    for field in _FIELDS_WITH_SPECIAL_HEADERS:
        for header in free:
            if means(f"{field}_header", bare_header(header)):
                found.setdefault(field, header)
    if "rival" not in found and "seller" in found and "rival" not in mapped:
        found["rival"] = found.pop("seller")
    return found | dict(mapped)


class _RowReader:
    def __init__(self, cells: Cells, rules: ReadingRules, rival: str | None) -> None:
        """`rival` is whose prices these are, where the rows don't say."""
        self._cells = cells
        self._only_rival = (rival or "")[:_LONGEST_NAME]
        self._rules = rules
        self._rivals: dict[str, str] = {}  # the first spelling of each name, by its key
        self._day_first = day_comes_first(cells.raw(row, "date") for row in cells.table.rows)
        if self._day_first is None:
            self._day_first = rules.day_first

    def read_all(self) -> tuple[RivalPrice, ...]:
        """Keep each listing's last price of each day. Two that contradict each other leave that day with none."""
        kept: dict[tuple[str, str | None, date], RivalPrice] = {}
        for row in self._cells.table.rows:
            price = None if self._cells.is_caption(row) else self._read(row)
            if not price:
                continue
            key = (price.rival, price.variant_id, self._rules.calendar.day_of(price.seen_at))
            first = kept.setdefault(key, price)
            if price.seen_at > first.seen_at:
                kept[key] = price
            elif price.seen_at == first.seen_at and (price.price, price.currency) != (first.price, first.currency):
                name = price.title or price.our_sku or price.sku or price.gtin or price.url
                self._cells.complain(row, "price", Problem.of("price_list.two_prices", title=name))
                kept[key] = replace(first, price=None, availability=Availability.UNKNOWN)
        return tuple(kept.values())

    def _read(self, row: Row) -> RivalPrice | None:
        """Read one row, or give None if it must be left out."""
        cells = self._cells
        rival = self._rival(row)
        seen_at = self._seen_at(row)
        price = None
        currency = self._rules.currency
        is_sold_out = means("out_of_stock", cells.raw(row, "price"))
        if not is_sold_out:
            field = "price" if cells.raw(row, "price") else "sale_price"  # some files fill only the price that is paid
            price, currency = price_and_currency(cells, row, field, currency)
        availability = availability_of(cells, row, cells.count(row, "stock"))
        if is_sold_out:
            availability = Availability.OUT_OF_STOCK
        if rival is None or seen_at is None or (price is None and availability is not Availability.OUT_OF_STOCK):
            return None
        listing = RivalPrice(
            row=row.number,
            rival=rival,
            seen_at=seen_at,
            our_sku=cells.code(row, "our_sku"),
            url=cells.address(row, "url") or "",
            title=title_of(cells, row),
            brand=cells.text(row, "brand"),
            mpn=cells.code(row, "mpn"),
            sku=cells.code(row, "sku"),
            gtin=cells.gtin(row),
            seller=cells.text(row, "seller"),
            price=price,
            currency=currency,
            availability=availability,
            price_source=PriceSource.FILE,
            from_file=cells.table.file,
        )
        codes = [code for code in (listing.sku, listing.url, listing.gtin, listing.our_sku) if code]
        if not codes and not listing.title:
            cells.complain(row, "title", Problem.of("row.no_title"))
            return None
        key = [*(codes or [name_key(listing.title)]), name_key(listing.seller)]
        return self._with_sale(replace(listing, variant_id="|".join(key)), row)

    def _rival(self, row: Row) -> str | None:
        if "rival" not in self._cells.columns:
            return self._only_rival
        name = (self._cells.text(row, "rival") or "")[:_LONGEST_NAME]
        if not name_key(name):
            self._cells.complain(row, "rival", Problem.of("rival_list.no_rival"))
            return None
        if name_key(name) not in self._rivals and len(self._rivals) >= MOST_RIVALS:
            self._cells.complain(row, "rival", Problem.of("rival_list.too_many_rivals", most=MOST_RIVALS))
            return None
        return self._rivals.setdefault(name_key(name), name)

    def _seen_at(self, row: Row) -> datetime | None:
        """Give the row's time. A day with no time counts from the start of its night, as a crawled price does."""
        rules = self._rules
        if "date" not in self._cells.columns:
            return min(rules.undated_seen_at, rules.now)
        cell = self._cells.text(row, "date") or ""
        try:
            when = read_date(cell, day_first=self._day_first)
        except BadCell as error:
            self._cells.complain(row, "date", error.problem)
            return None
        if isinstance(when, datetime):
            seen_at = when.replace(tzinfo=when.tzinfo or rules.calendar.zone)
        else:
            seen_at = rules.calendar.start_of(when)
        if is_in_the_future(seen_at, rules.now):
            self._cells.complain(row, "date", Problem.of("rival_list.future_date", cell=cell))
            return None
        return min(seen_at, rules.now)

    def _with_sale(self, listing: RivalPrice, row: Row) -> RivalPrice | None:
        """Take a lower sale price for the price. A row whose sale price can't be read is left out."""
        currency = listing.currency or self._rules.currency
        price, was_price = price_and_was_price(self._cells, row, listing.price, currency)
        if listing.price and not price:
            return None
        return replace(listing, price=price, was_price=was_price)
