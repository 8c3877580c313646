"""A supplier's price list, read as tolerantly as a catalogue."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from pricedawn.catalog.list_cells import availability_of, title_of
from pricedawn.catalog.price_list_headings import Heading, KnownBrands, rows_under_headings
from pricedawn.catalog.price_list_sheet import ListSheet, read_layout
from pricedawn.catalog.price_list_terms import is_a_volume_price, price_of_row
from pricedawn.formats.table.amounts import QUOTED_LENGTH
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import read_known_sheets
from pricedawn.formats.table.rows import Row
from pricedawn.formats.table.terms import case_size_in, says
from pricedawn.formats.table.vocabulary import means
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.offer import Listing
from pricedawn.model.order_terms import Counted, OrderTerms, Quantity, VolumePrice
from pricedawn.model.product import CatalogProblem
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.cases import case_in
from pricedawn.text.names import name_key

_NAMING_FIELDS = ("sku", "gtin", "title", "brand", "size", "units_per_case", "packaging", "sale_unit")


@dataclass(frozen=True, slots=True, kw_only=True)
class PriceListItem(Listing):
    units_per_case: int | None = None  # as its column says; None when the list doesn't
    units_priced: int | None = None  # how many units `price` buys; None when only the title can tell
    case_price: bool = False  # its header says that the price is a case's
    stock: int | None = None
    category: str | None = None  # from its column, or the heading above it
    order_terms: OrderTerms = field(default_factory=OrderTerms)


@dataclass(frozen=True, slots=True)
class PriceList:
    listings: tuple[PriceListItem, ...]  # each has a `variant_id` of its own, which is the same in the next list
    problems: tuple[CatalogProblem, ...]
    left_out: frozenset[str] = frozenset()  # the codes, barcodes and titles of rows that could not be read
    nameless_rows: bool = False  # some of those have none, and could be any product
    unused_money: tuple[str, ...] = ()  # the headers of the amounts that make no cost

    def may_have_left_out(self, listing: Listing) -> bool:
        """Tell whether a listing that this list lacks may be one of the rows that could not be read."""
        return self.nameless_rows or not self.left_out.isdisjoint((listing.sku, listing.gtin, listing.title))


class _ReadRow(NamedTuple):
    item: PriceListItem
    sheet: ListSheet
    row: Row


def read_price_list(
    content: bytes,
    file: str,
    currency: str,
    *,
    columns: Mapping[str, str] | None = None,
    decimal_separator: str | None = None,
    includes_vat: bool | None = None,
    known_brands: KnownBrands = frozenset,
) -> PriceList:
    """Read a price list, from all of its sheets. `currency` is that of the amounts that name none.

    Raises UserError if the file is unusable. One unusable sheet among others is listed as a problem.
    """
    mapped = columns or {}
    sheets = []
    refusals: list[UserError] = []
    for table in read_known_sheets(content, file, mapped):
        try:
            sheets.append(
                read_layout(table, mapped, currency, decimal_separator=decimal_separator, includes_vat=includes_vat)
            )
        except UserError as error:
            refusals.append(error)
    if not sheets:
        raise refusals[0]
    price_list = _read_rows(sheets, cache(known_brands))
    if not refusals:
        return price_list
    unread = [
        CatalogProblem(file=file, cause=Problem.of("price_list.unread_sheet", cause=error.problem))
        for error in refusals
    ]
    return replace(price_list, problems=(*unread, *price_list.problems), nameless_rows=True)


def _read_rows(sheets: list[ListSheet], known_brands: KnownBrands) -> PriceList:
    rows_by_key: dict[str | None, list[_ReadRow]] = defaultdict(list)
    left_out: set[str] = set()
    nameless_rows = any(problem.row for sheet in sheets for problem in sheet.cells.table.problems)
    for sheet in sheets:
        cells = sheet.cells
        above = None
        for own_row, heading in rows_under_headings(cells, known_brands):
            row = above = _continued(cells, own_row, above)
            item = _item(sheet, row, heading)
            if item:
                rows_by_key[item.variant_id].append(_ReadRow(item, sheet, row))
                continue
            names = _names_in(cells, row)
            left_out |= names
            if not names and cells.raw(row, sheet.price.field):
                nameless_rows = True
    listings = tuple(_one_item(rows) for same_key in rows_by_key.values() for rows in _split_by_brand(same_key))
    return PriceList(
        listings=listings,
        problems=tuple(problem for sheet in sheets for problem in sheet.cells.all_problems()),
        left_out=frozenset(left_out),
        nameless_rows=nameless_rows,
        unused_money=tuple(dict.fromkeys(header for sheet in sheets for header in sheet.unused_money)),
    )


def _continued(cells: Cells, row: Row, above: Row | None) -> Row:
    """Give a row that has only another quantity and its price the names of the row right above it."""
    if not above or above.number != row.number - 1 or not cells.raw(row, "least_order") or _names_in(cells, row):
        return row
    places = {cells.columns.get(name) for name in _NAMING_FIELDS}
    filled = (cell or (above.cells[place] if place in places else "") for place, cell in enumerate(row.cells))
    return Row(row.number, tuple(filled))


def _split_by_brand(rows: list[_ReadRow]) -> list[list[_ReadRow]]:
    """Split rows that have only a title in common, such as "Shampoo 400 ml" under two brands."""
    if len(rows) == 1 or any(read.item.sku or read.item.gtin or not read.item.brand for read in rows):
        return [rows]
    by_brand = defaultdict(list)
    for read in rows:
        brand = name_key(read.item.brand)
        by_brand[brand].append(read._replace(item=replace(read.item, variant_id=f"{brand}|{read.item.variant_id}")))
    return list(by_brand.values()) if len(by_brand) > 1 else [rows]


def _one_item(rows: list[_ReadRow]) -> PriceListItem:
    """Join the rows of one product. Those for greater quantities are its prices by volume; other prices leave none."""
    if len(rows) == 1:
        return rows[0].item
    first, *others = sorted(rows, key=lambda read: _least_units(read.item))
    item = first.item
    price_at = {_least_units(item): item.price}
    volume_prices = list(item.order_terms.volume_prices)
    for other, sheet, row in others:
        start = other.order_terms.least_order
        is_new_quantity = _least_units(other) not in price_at
        agrees = price_at.setdefault(_least_units(other), other.price) == other.price
        if start and is_new_quantity and other.price and first.item.price:
            agrees = is_a_volume_price(other.price, first.item.price)
            volume_prices.append(VolumePrice(start, other.price))
        if not agrees or other.currency != item.currency:
            sheet.cells.complain(row, sheet.price.field, Problem.of("price_list.two_prices", title=other.title))
            item = replace(item, price=None)
    if not item.price:
        volume_prices = []
    return replace(item, order_terms=replace(item.order_terms, volume_prices=tuple(volume_prices)))


def _least_units(item: PriceListItem) -> int:
    least = item.order_terms.least_order or Quantity(1)
    return least.in_units(units_priced=item.units_priced or 1, units_per_case=item.units_per_case or 1)


def _names_in(cells: Cells, row: Row) -> set[str]:
    """Give the code, the title and the barcode that the row has."""
    names = (cells.code(row, "sku"), title_of(cells, row), parse_gtin(cells.raw(row, "gtin")))
    return {name for name in names if name}


def _item(sheet: ListSheet, row: Row, heading: Heading) -> PriceListItem | None:
    """Read one row, or give None if it must be left out."""
    cells = sheet.cells
    title = title_of(cells, row)
    if not title:
        if not row.has_one_cell:  # which is a note, such as "Valid until 31/12"
            cells.complain(row, "title", Problem.of("row.no_title"))
        return None
    sku = cells.code(row, "sku")
    gtin = cells.gtin(row)
    priced = price_of_row(sheet, row, heading)
    sale_unit = heading.sale_unit or sheet.price.sale_unit or cells.raw(row, "sale_unit")
    if means("by_measure", sale_unit) and any(map(str.isdigit, title)):
        stated_in = "sale_unit" if sale_unit == cells.raw(row, "sale_unit") else sheet.price.field
        cells.complain(row, stated_in, Problem.of("price_list.sold_by_weight", cell=sale_unit[:QUOTED_LENGTH]))
        return None
    units_sold = None if sheet.price.is_per_case else case_size_in(sale_unit)  # a hundred, perhaps in a larger case
    units = _units_per_case(cells, row) or units_sold
    is_per_case = sheet.price.is_per_case or says(sale_unit, "one_case")
    is_per_unit = sheet.price.is_per_unit or (bool(units) and _is_one(sale_unit) and not is_per_case)
    units_priced = 1 if is_per_unit else (units_sold or units)
    is_several = is_per_case or means("always_several", cells.raw(row, "packaging"))
    needs_units = cells.raw(row, "units_per_case") or (is_several and not case_in(title))
    if needs_units and not units_priced:
        cells.complain(row, sheet.price.field, Problem.of("price_list.unknown_case"))
        return None
    _name_unclear_least_order(cells, priced.terms.least_order, units_priced or 1)
    stock = cells.count(row, "stock")
    variant_id = sku or gtin or title.casefold()
    if units and units > 1:
        variant_id += f" x{units}"
    return PriceListItem(
        url=cells.address(row, "url") or "",
        title=title,
        brand=cells.text(row, "brand") or heading.brand,
        mpn=cells.code(row, "mpn"),
        sku=sku,
        gtin=gtin,
        variant_id=variant_id,
        description=cells.description(row),
        image_url=cells.address(row, "image_url"),
        price=priced.price,
        was_price=priced.was_price,
        currency=priced.currency,
        availability=availability_of(cells, row, stock),
        units_per_case=units,
        units_priced=units_priced,
        case_price=is_per_case and not is_per_unit,
        stock=stock,
        category=cells.raw(row, "category") or heading.category,
        order_terms=priced.terms,
    )


def _is_one(sale_unit: str) -> bool:
    return means("one_unit", sale_unit) or means("container", sale_unit)


def _name_unclear_least_order(cells: Cells, least: Quantity | None, units_priced: int) -> None:
    """A bare 24 beside the price of a case of 12 is read as cases, and may well be units."""
    is_bare = least and least.of is Counted.AS_PRICED and "least_order" in cells.columns
    if least and is_bare and units_priced > 1 and least.count % units_priced == 0:
        cells.complain_of_column(cells.header("least_order"), Problem.of("price_list.least_units_or_cases"))


def _units_per_case(cells: Cells, row: Row) -> int | None:
    """Read the units in a case from a number, or from words such as "box of 12"."""
    for name in ("units_per_case", "packaging", "sale_unit"):
        cell = cells.raw(row, name)
        if not cell:
            continue
        if means("one_unit", cell) and name == "units_per_case":
            return 1
        case = case_in(f"item {cell}")  # it looks in titles, so it needs a word for the product
        units = case_size_in(cell) or (case.units if case else None)
        if name == "units_per_case":  # "bottle" is no mistake in the other two
            units = units or cells.count(row, name)
            return units if units and units > 0 else None
        if units:
            return units
    return None
