"""Work out how one sheet of a price list is laid out, and name what it leaves unclear or unused."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from pricedawn.catalog.price_list_columns import (
    PRICE_FIELDS,
    PriceColumn,
    find_list_columns,
    find_price_column,
    refuse_wrong_vat,
)
from pricedawn.catalog.price_list_discounts import DiscountColumn, holds_percentages, is_discounted
from pricedawn.catalog.price_list_headings import notes_below
from pricedawn.formats.table import labels
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import MONEY_FIELDS, bare_header, field_name, missing_column, place_of
from pricedawn.formats.table.rows import FileTable, NumberInCurrency
from pricedawn.formats.table.terms import counted_in, heads_a_price, lead_days_in, percentages_in, range_start, says
from pricedawn.formats.table.vocabulary import is_blank, means
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem
from pricedawn.model.order_terms import Counted, Quantity

_AMOUNT = re.compile(r"(?:[A-Z]{0,3} ?[$€£]?) ?-?\d[\d., ]*(?:[$€£]|[A-Z]{3})?")
_WRITTEN_AS_MONEY = re.compile(r"[$€£]|\d[.,]\d\d$|\d[.,]\d{3}$")
_STEP_NUMBER = re.compile(r"\W*[1-4]\W*$")  # of "Discount 2"
_SHELF_FIELDS = ("rrp", "compare_at")
_ROWS_COMPARED = 50
_QUOTED_NOTE = 120  # characters


@dataclass(frozen=True, slots=True)
class VolumeColumn:
    start: Quantity
    cells: Cells  # has the column as the field "price"
    discounts: DiscountColumn | None  # if it holds shares off, and not prices


@dataclass(frozen=True, kw_only=True)
class ListSheet:
    cells: Cells
    price: PriceColumn
    includes_vat: bool | None  # as the settings say; None when it makes no difference, or the column is named
    price_start: Quantity | None  # when the price is itself the first of the prices by volume
    volumes: tuple[VolumeColumn, ...]  # the others
    discounts: tuple[DiscountColumn, ...]  # those still to be taken off
    lead_days: int | None  # that the title or a note gives for the whole sheet
    unused_money: tuple[str, ...]  # the headers, those of retail prices too


def read_layout(
    table: FileTable,
    mapped: Mapping[str, str],
    currency: str,
    *,
    decimal_separator: str | None,
    includes_vat: bool | None,
) -> ListSheet:
    """Raises UserError if the sheet can't be used."""
    table = _with_second_header(table)
    table = replace(table, title=(*table.title, *notes_below(table.rows)))
    starts = _volume_starts(table, mapped)
    discount_places = _discount_places(table, mapped, skip=starts)
    named = {place_of(table, header) for header in mapped.values()}
    others = table.without_headers({*starts, *discount_places} - named)
    columns = find_list_columns(others, mapped, has_price=bool(starts))
    cells = Cells(table, columns, currency, decimal_separator=decimal_separator, is_price_list=True)
    if "title" not in columns:
        raise missing_column(table, field_name("title"), Problem.of("price_list.name_title_column"))
    price_start = _take_first_volume_as_price(cells, starts, mapped)
    price = find_price_column(cells, mapped, currency)
    if price_start and price_start.of is Counted.UNITS and not says(cells.header(price.field), "one_case"):
        price = replace(price, is_per_unit=True, is_assumed_per_case=False)
    price = replace(price, currency=_currency_of_sheet(cells, price))
    cells.currency = price.currency
    if price.field in mapped:
        includes_vat = None
    if includes_vat is not None:
        refuse_wrong_vat(cells, price.field, includes_vat=includes_vat)
    if price.is_assumed_per_case:
        cells.complain_of_column(cells.header(price.field), Problem.of("price_list.unit_or_case"))

    volumes = {place: _volume_column(cells, place, start) for place, start in starts.items()}
    volumes = {place: volume for place, volume in volumes.items() if _is_like_the_price(cells, price, volume)}
    discounts, explained = _discounts_to_take(cells, price, discount_places, is_named="discount" in mapped)
    used = {place for field, place in columns.items() if field not in MONEY_FIELDS or field == "sale_price"}
    used |= {columns[price.field], *volumes, *discount_places}
    _name_discounts_in_notes(cells)
    return ListSheet(
        cells=cells,
        price=price,
        includes_vat=includes_vat,
        price_start=price_start,
        volumes=tuple(volumes.values()),
        discounts=discounts,
        lead_days=_lead_days_of_sheet(table),
        unused_money=_name_unused_money(cells, price, used=used, explained=explained),
    )


def _with_second_header(table: FileTable) -> FileTable:
    """Join a row of quantities such as "1-11" and "12+" to the header above it, where "Price" spans them."""
    if not table.rows:
        return table
    second = table.rows[0].cells
    filled = [cell for cell in second if cell]
    if len(filled) < 2 or not all(map(range_start, filled)):
        return table
    header, spanning = [], ""
    for above, below in zip(table.header, second, strict=True):
        spanning = above or spanning
        joined = f"{spanning} {below}"
        header.append((joined if range_start(joined) else below) if below else above)
    return replace(table, header=tuple(header), rows=table.rows[1:])


def _volume_starts(table: FileTable, mapped: Mapping[str, str]) -> dict[int, Quantity]:
    """Give the quantity from which each column of prices by volume holds, by its place."""
    named = {place_of(table, header) for field, header in mapped.items() if field not in PRICE_FIELDS}
    starts = {place: range_start(header) for place, header in enumerate(table.header) if place not in table.hidden}
    return {place: start for place, start in starts.items() if start and place not in named}


def _take_first_volume_as_price(
    cells: Cells, starts: dict[int, Quantity], mapped: Mapping[str, str]
) -> Quantity | None:
    """Move the column of the fewest units out of `starts`, if it is the price: it starts at one, or is all there is."""
    for field in PRICE_FIELDS:
        if field in mapped:
            return starts.pop(cells.columns[field], None)
    of_prices = [place for place in starts if not _holds_discounts(cells.table, place)]
    if not of_prices:
        return None
    first = min(of_prices, key=lambda place: (starts[place].of is Counted.CASES, starts[place].count))
    starts_at_one = starts[first].count == 1 and starts[first].of is not Counted.CASES
    if not starts_at_one and not cells.columns.keys().isdisjoint(PRICE_FIELDS):
        return None
    for field in PRICE_FIELDS:
        cells.columns.pop(field, None)
    cells.columns["price"] = first
    return starts.pop(first)


def _volume_column(cells: Cells, place: int, start: Quantity) -> VolumeColumn:
    discounts = None
    if _holds_discounts(cells.table, place):
        discounts = DiscountColumn(cells.of_column(place, "discount"))
    return VolumeColumn(start, cells.of_column(place, "price"), discounts)


def _is_like_the_price(cells: Cells, price: PriceColumn, volume: VolumeColumn) -> bool:
    """Tell whether a volume's header agrees with the price's on VAT."""
    stated = labels.includes_vat(volume.cells.header("price"))
    return stated is None or labels.includes_vat(cells.header(price.field)) in (None, stated)


def _holds_discounts(table: FileTable, place: int) -> bool:
    header = table.header[place]
    is_headed_so = says(header, "discount") and not says(header, "money")
    return is_headed_so or holds_percentages([row.cells[place] for row in table.rows])


def _discount_places(table: FileTable, mapped: Mapping[str, str], *, skip: Mapping[int, Quantity]) -> list[int]:
    """Find the discounts that every order gets: "Discount", its steps such as "Discount 2", an "Offer" of shares."""
    if "discount" in mapped:
        return [find_list_columns(table, mapped)["discount"]]
    named = {place_of(table, header) for header in mapped.values()}
    places = []
    for place, header in enumerate(table.header):
        if place in skip or place in named or place in table.hidden:
            continue
        column = [row.cells[place] for row in table.rows if not is_blank(row.cells[place])]
        name = _STEP_NUMBER.sub("", bare_header(header))
        has_a_condition = len(re.findall(r"[^\W\d]{3,}", header)) > len(re.findall(r"[^\W\d]{3,}", name))
        is_text = any(cell[:1].isalpha() for cell in column) and not any(
            map(percentages_in, column)
        )  # "Desc." is a description too
        if has_a_condition or is_text:
            continue
        if means("discount_header", name) or (means("on_sale", name) and holds_percentages(column)):
            places.append(place)
    return places


def _discounts_to_take(
    cells: Cells, price: PriceColumn, places: list[int], *, is_named: bool
) -> tuple[tuple[DiscountColumn, ...], set[int]]:
    """Give the discounts that the price doesn't have yet, and the places of the amounts that they account for."""
    discounts = tuple(DiscountColumn(cells.of_column(place, "discount")) for place in places)
    if is_named or not any(re.search("[1-9]", row.cells[place]) for place in places for row in cells.table.rows):
        return discounts, set()
    own_place = cells.columns[price.field]
    quiet = replace(cells, problems=[])
    trial = [DiscountColumn(quiet.of_column(place, "discount")) for place in places]
    ours = quiet.of_column(own_place, "price")
    others = [place for place in _money_places(cells.table) if place != own_place and place not in places]
    volumes = [place for place in others if range_start(cells.table.header[place])]
    others = [place for place in others if place not in volumes]
    for place in others:
        if is_discounted(ours, quiet.of_column(place, "price"), trial):
            return (), {place}
        if is_discounted(quiet.of_column(place, "price"), ours, trial):
            return discounts, {place}

    header, used = cells.table.header[places[0]], cells.header(price.field)
    if any(is_discounted(quiet.of_column(place, "price"), ours, trial) for place in volumes):
        cells.complain_of_column(header, Problem.of("price_list.discount_by_volume"))
        return (), set()
    if says(used, "after_discount") or any(_may_be_the_list_price(cells, place, used) for place in others):
        cells.complain_of_column(header, Problem.of("price_list.discount_may_be_taken", used=used))
        return (), set()
    if says(used, "net"):
        cells.complain_of_column(header, Problem.of("price_list.discount_off_net", used=used))
    return discounts, set()


def _may_be_the_list_price(cells: Cells, place: int, used: str) -> bool:
    header = cells.table.header[place]
    is_for_a_case = says(header, "one_case") != says(used, "one_case")
    is_with_vat = labels.includes_vat(header) and not labels.includes_vat(used)
    is_known_otherwise = place == cells.columns.get("sale_price") or _is_retail(cells, place)
    return says(header, "money") and not (is_for_a_case or is_with_vat or is_known_otherwise)


def _currency_of_sheet(cells: Cells, price: PriceColumn) -> str:
    """Give the currency of the amounts that name none. Raises UserError if the sheet states several."""
    table = cells.table
    if labels.currency_in(cells.header(price.field)):
        return price.currency
    stated = labels.currency_of_title(table.title, of_costs=True)
    mentioned = {stated} if stated else labels.currencies_mentioned(table.title)
    mentioned |= labels.currencies_mentioned([table.sheet if " " in table.sheet else f"prices {table.sheet}"])
    if len(mentioned) < 2:
        return mentioned.pop() if mentioned else price.currency
    if "currency" in cells.columns:
        return price.currency
    cause = Problem.of("price_list.several_currencies", currencies=", ".join(sorted(mentioned)))
    raise UserError(in_file(table.file, cause))


def _lead_days_of_sheet(table: FileTable) -> int | None:
    clauses = (clause for line in table.title for clause in re.split(r"[;|]|[.,]\s", line))
    stated = {lead_days_in(clause) for clause in clauses if says(clause, "lead_time")} - {None}
    return stated.pop() if len(stated) == 1 else None


def _name_discounts_in_notes(cells: Cells) -> None:
    lines = (row.cells for row in cells.table.rows if sum(map(bool, row.cells)) == 1)
    for note in dict.fromkeys([*cells.table.title, *("".join(line) for line in lines)]):
        if "%" in note and says(note, "discount"):
            cells.complain_of_column("", Problem.of("price_list.discount_in_note", note=note[:_QUOTED_NOTE]))


def _name_unused_money(cells: Cells, price: PriceColumn, *, used: set[int], explained: set[int]) -> tuple[str, ...]:
    """Give the headers of the unused amounts. Those that could be what we pay are listed as problems too."""
    table = cells.table
    headers = []
    for place, header in enumerate(table.header):
        column = [row.cells[place] for row in table.rows]
        name = header or f"#{place + 1}"
        if place in used:
            continue
        if says(header, "discount") and not says(header, "money") and any(map(percentages_in, column)):
            cells.complain_of_column(name, Problem.of("price_list.unused_discount"))
            headers.append(name)
        elif _looks_like_money(header, column) or _follows_the_price(cells, price, place):
            headers.append(name)
            if place not in explained and not _is_retail(cells, place) and not _restates(cells, price, place):
                cells.complain_of_column(name, Problem.of("price_list.unused_money", used=cells.header(price.field)))
    return tuple(headers)


def _follows_the_price(cells: Cells, price: PriceColumn, place: int) -> bool:
    """Tell whether a column's figures are all near their row's price, as another price's would be."""
    quiet = replace(cells, problems=[])
    other = quiet.of_column(place, "price")
    rows = cells.table.rows[:_ROWS_COMPARED]
    pairs = [(quiet.money(row, price.field), other.money(row, "price")) for row in rows]
    is_near = [ours / 2 <= theirs <= ours * 2 for ours, theirs in pairs if ours and theirs]
    return len(is_near) > 1 and all(is_near)


def _restates(cells: Cells, price: PriceColumn, place: int) -> bool:
    """Tell whether a column is headed as the price with or without VAT, or for a case or a unit, where ours is not."""
    header, used = cells.table.header[place], cells.header(price.field)
    if {labels.includes_vat(header), labels.includes_vat(used)} == {True, False}:
        return True
    if place == cells.columns.get("case_price"):
        return price.is_per_unit
    return price.is_per_case and heads_a_price(header) and counted_in(header) is Counted.UNITS


def _is_retail(cells: Cells, place: int) -> bool:
    is_a_shelf_field = any(cells.columns.get(field) == place for field in _SHELF_FIELDS)
    return is_a_shelf_field or means("retail_price", bare_header(cells.table.header[place]))


def _money_places(table: FileTable) -> list[int]:
    columns = ((place, [row.cells[place] for row in table.rows]) for place in range(len(table.header)))
    return [place for place, column in columns if _looks_like_money(table.header[place], column)]


def _looks_like_money(header: str, column: list[str]) -> bool:
    filled = [cell for cell in column if not is_blank(cell)]
    amounts = [cell for cell in filled if _AMOUNT.fullmatch(cell) and cell.strip("0.,$ ")]
    if not amounts or says(header, "measure"):
        return False
    if (
        says(header, "money", "charges", "on_sale")
        or "$" in header
        or labels.currency_in(f"x {header}")
        or range_start(header)
    ):
        return True
    written_so = sum(isinstance(cell, NumberInCurrency) or bool(_WRITTEN_AS_MONEY.search(cell)) for cell in amounts)
    is_of_amounts = len(amounts) > len(filled) / 2
    return is_of_amounts and (written_so > len(amounts) / 2 or not header or says(header, "one_case", "one_unit"))
