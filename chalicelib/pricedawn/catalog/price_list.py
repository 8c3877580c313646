"""A supplier's price list, read as tolerantly as a catalogue."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from pricedawn.formats.table.amounts import BadCell, split_amount
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import Columns, currency_in, find_columns, missing_column, read_known_table
from pricedawn.formats.table.reading import without_note
from pricedawn.formats.table.rows import FileTable, Row
from pricedawn.formats.table.vocabulary import means
from pricedawn.language.errors import UserError
from pricedawn.model.offer import Availability, Listing
from pricedawn.model.product import CatalogProblem
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.cases import case_in

# What we would pay comes first: beside a cost, a column headed "price" is the suggested retail price.
_AMOUNTS = ("cost", "supplier_price", "net_price", "case_price", "gross_cost", "price")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_PLUS_VAT = re.compile(r"\+\s*(iva|vat)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class PriceListItem(Listing):
    units_per_case: int | None = None  # as its column says; None when the list doesn't
    units_priced: int | None = None  # how many units `price` buys; None when only the title can tell
    case_price: bool = False  # its header says that the price is a case's
    stock: int | None = None


@dataclass(frozen=True, slots=True)
class PriceList:
    listings: tuple[PriceListItem, ...]  # each has a `variant_id` of its own, which is the same in the next list
    problems: tuple[CatalogProblem, ...]
    left_out: frozenset[str] = frozenset()  # the codes, barcodes and titles of rows that could not be read
    nameless_rows: bool = False  # some of those have none, and could be any product

    def may_have_left_out(self, listing: Listing) -> bool:
        return self.nameless_rows or not self.left_out.isdisjoint((listing.sku, listing.gtin, listing.title))


def read_price_list(
    content: bytes,
    file: str,
    currency: str,
    *,
    columns: Mapping[str, str] | None = None,
    decimal_separator: str | None = None,
    includes_vat: bool | None = None,
) -> PriceList:
    """`currency` is that of the amounts that name none. Raises UserError when the whole file is unusable."""
    mapped = columns or {}
    table = read_known_table(content, file, mapped)
    cells = Cells(table, _columns(table, mapped), currency, decimal_separator)
    if "title" not in cells.columns:
        raise missing_column(table, "title", 'Name the products\' column: columns = { title = "..." }.')
    amount = _amount(cells, mapped)
    header = table.header[cells.columns[amount]]
    if includes_vat is not None and amount not in mapped:
        _check_vat(file, header, amount, includes_vat)
    currency = _currency_sign(header) or currency
    by_the_unit = cells.is_headed(amount, "per_unit") or (amount == "cost" and "cost" in mapped and _has_cases(cells))
    items: dict[str | None, PriceListItem] = {}
    left_out: set[str] = set()
    nameless = any(problem.row for problem in table.problems)
    for row in table.rows:
        if cells.is_caption(row):
            continue
        if not (item := _item(cells, row, amount, currency, by_the_unit=by_the_unit)):
            names = set(filter(None, (cells.code(row, "sku"), _title(cells, row), parse_gtin(cells.raw(row, "gtin")))))
            left_out |= names
            nameless = nameless or (not names and bool(cells.raw(row, amount)))
            continue
        first = items.setdefault(item.variant_id, item)
        if (first.price, first.currency) != (item.price, item.currency):
            cells.complain(row, amount, f'"{item.title}" is listed with two prices, so neither is used.')
            items[item.variant_id] = replace(first, price=None)
    problems = (
        replace(it, message=it.message.replace("under [catalog]", "for this supplier")) for it in cells.all_problems()
    )
    return PriceList(tuple(items.values()), tuple(problems), frozenset(left_out), nameless)


def _columns(table: FileTable, mapped: Mapping[str, str]) -> Columns:
    """A selling price is the supplier's own only when the list has no other amount."""
    if mapped.keys().isdisjoint(_AMOUNTS):
        header = tuple("" if _is_retail(name) else name for name in table.header)
        if not (columns := find_columns(replace(table, header=header), mapped)).keys().isdisjoint(_AMOUNTS):
            return columns
    return find_columns(table, mapped)


def _is_retail(header: str) -> bool:
    return means("retail_price", without_note(header).replace(currency_in(header) or "", ""))


def _amount(cells: Cells, mapped: Mapping[str, str]) -> str:
    amounts = [name for name in _AMOUNTS if name in mapped] or [name for name in _AMOUNTS if name in cells.columns]
    if not amounts:
        advice = 'Head the amounts "price" or "cost", or name their column: columns = { cost = "..." }.'
        raise missing_column(cells.table, "price", advice)
    if amounts[0] == "case_price" and not _has_cases(cells):
        return next((name for name in amounts if cells.is_headed(name, "per_unit")), amounts[0])
    return amounts[0]


def _has_cases(cells: Cells) -> bool:
    return "units_per_case" in cells.columns or "packaging" in cells.columns


def _check_vat(file: str, header: str, amount: str, includes_vat: bool) -> None:
    """VAT taken out of a net price, or left in a gross one, would make every margin wrong."""
    words = _WORD.findall(header)
    parts = [" ".join(words[start : start + length]) for start in range(len(words)) for length in (1, 2, 3)]
    net = amount == "net_price" or _PLUS_VAT.search(header) or any(means("without_vat", part) for part in parts)
    gross = any(means("with_vat", part) for part in parts)
    if net if includes_vat else gross:
        key = amount if amount == "case_price" else "cost"
        raise UserError(
            f'{file}: "{header}" is a price {"without" if includes_vat else "with"} VAT. Set prices_include_vat = '
            f'{str(not includes_vat).lower()}, or name the column to use as it is: columns = {{ {key} = "..." }}.'
        )


def _currency_sign(header: str) -> str | None:
    """As in "Price (€)"."""
    for word in re.split(r"[\s()\[\]]+", header)[1:]:
        with suppress(BadCell):
            if not word.isalnum() and (named := split_amount(f"1 {word}")[1]):
                return named
    return None


def _item(cells: Cells, row: Row, amount: str, currency: str, *, by_the_unit: bool) -> PriceListItem | None:
    if not (title := _title(cells, row)):
        if sum(map(bool, row.cells)) > 1:  # a lone cell is a note, such as "Valid until 31/12"
            cells.complain(row, "title", "the title is missing, so the row is left out.")
        return None
    sku, gtin = cells.code(row, "sku"), cells.gtin(row)
    try:
        currency = (cells.raw(row, amount) and cells.currency_of(row, amount)) or currency
        price = cells.money(row, amount, currency)
    except BadCell as error:  # such as "on request": it is still on the list
        cells.complain(row, amount, str(error))
        price = None
    units = _units(cells, row)
    unknown = cells.raw(row, "units_per_case") or (amount == "case_price" and not case_in(title))
    if not units and not by_the_unit and unknown:
        cells.complain(row, amount, "the units in its case are unknown, so the row is left out.")
        return None
    stock = cells.count(row, "stock")
    key = sku or gtin or title.casefold()
    return PriceListItem(
        url=cells.address(row, "url") or "",
        title=title,
        brand=cells.text(row, "brand"),
        mpn=cells.code(row, "mpn"),
        sku=sku,
        gtin=gtin,
        variant_id=f"{key} x{units}" if units and units > 1 else key,
        description=cells.description(row),
        image_url=cells.address(row, "image_url"),
        price=price,
        currency=currency,
        availability=_availability(cells, row, stock),
        units_per_case=units,
        units_priced=1 if by_the_unit else units,
        case_price=amount == "case_price",
        stock=stock,
    )


def _title(cells: Cells, row: Row) -> str | None:
    """With its size, which many lists keep in a column of its own."""
    title, size = cells.text(row, "title"), cells.text(row, "size") or ""
    if not title or not any(map(str.isdigit, size)):
        return title
    stated = f" {' '.join(_WORD.findall(size.casefold()))} " in f" {' '.join(_WORD.findall(title.casefold()))} "
    return title if stated else f"{title} {size}"


def _units(cells: Cells, row: Row) -> int | None:
    name = "units_per_case" if "units_per_case" in cells.columns else "packaging"
    cell = cells.raw(row, name)
    if not cell.isdecimal() and cell and (case := case_in(f"item {cell}")):
        return case.units
    units = cells.count(row, name) if name == "units_per_case" or cell.isdecimal() else None
    return units if units and units > 0 else None


def _availability(cells: Cells, row: Row, stock: int | None) -> Availability:
    word, status = cells.raw(row, "availability") or cells.raw(row, "stock"), cells.raw(row, "status")
    if stock is None and word.isdecimal():
        stock = int(word[:9])
    said_out = any(means(kind, cell) for kind in ("out_of_stock", "discontinued") for cell in (word, status))
    if said_out or (stock is not None and stock <= 0):
        return Availability.OUT_OF_STOCK
    return Availability.IN_STOCK if stock or means("in_stock", word) else Availability.UNKNOWN
