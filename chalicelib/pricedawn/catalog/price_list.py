"""A supplier's price list, read as tolerantly as a catalogue."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pricedawn.catalog.list_cells import availability_of, price_and_currency, price_and_was_price, title_of
from pricedawn.catalog.price_list_columns import PriceColumn, find_list_columns, find_price_column, refuse_wrong_vat
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import field_name, missing_column, read_known_sheets
from pricedawn.formats.table.rows import Row
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.offer import Listing
from pricedawn.model.product import CatalogProblem
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.cases import case_in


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
        """Tell whether a listing that this list lacks may be one of the rows that could not be read."""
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
    """Read a price list, from all of its sheets. `currency` is that of the amounts that name none.

    Raises UserError if the file is unusable. One unusable sheet among others is listed as a problem.
    """
    mapped = columns or {}
    sheets = []
    refusals: list[UserError] = []
    for table in read_known_sheets(content, file, mapped):
        try:
            found = find_list_columns(table, mapped)
            cells = Cells(table, found, currency, decimal_separator=decimal_separator, is_price_list=True)
            sheets.append((cells, _checked_price_column(cells, mapped, currency, includes_vat=includes_vat)))
        except UserError as error:
            refusals.append(error)
    if not sheets:
        raise refusals[0]
    price_list = _read_rows(sheets)
    if not refusals:
        return price_list
    unread = [
        CatalogProblem(file=file, cause=Problem.of("price_list.unread_sheet", cause=error.problem))
        for error in refusals
    ]
    return replace(price_list, problems=(*unread, *price_list.problems), nameless_rows=True)


def _checked_price_column(
    cells: Cells, mapped: Mapping[str, str], currency: str, *, includes_vat: bool | None
) -> PriceColumn:
    if "title" not in cells.columns:
        raise missing_column(cells.table, field_name("title"), Problem.of("price_list.name_title_column"))
    price_column = find_price_column(cells, mapped, currency)
    if includes_vat is not None and price_column.field not in mapped:
        refuse_wrong_vat(cells, price_column.field, includes_vat=includes_vat)
    return price_column


def _read_rows(sheets: list[tuple[Cells, PriceColumn]]) -> PriceList:
    items: dict[str | None, PriceListItem] = {}
    left_out: set[str] = set()
    nameless_rows = any(problem.row for cells, _ in sheets for problem in cells.table.problems)
    rows = ((cells, price_column, row) for cells, price_column in sheets for row in cells.table.rows)
    for cells, price_column, row in rows:
        if cells.is_caption(row):
            continue
        item = _item(cells, row, price_column)
        if not item:
            names = _names_in(cells, row)
            left_out |= names
            if not names and cells.raw(row, price_column.field):
                nameless_rows = True
            continue
        first = items.setdefault(item.variant_id, item)
        if first.price != item.price or first.currency != item.currency:
            cells.complain(row, price_column.field, Problem.of("price_list.two_prices", title=item.title))
            items[item.variant_id] = replace(first, price=None)
    return PriceList(
        listings=tuple(items.values()),
        problems=tuple(problem for cells, _ in sheets for problem in cells.all_problems()),
        left_out=frozenset(left_out),
        nameless_rows=nameless_rows,
    )


def _names_in(cells: Cells, row: Row) -> set[str]:
    """Give the code, the title and the barcode that the row has."""
    names = (cells.code(row, "sku"), title_of(cells, row), parse_gtin(cells.raw(row, "gtin")))
    return {name for name in names if name}


def _item(cells: Cells, row: Row, price_column: PriceColumn) -> PriceListItem | None:
    """Read one row, or give None if it must be left out."""
    title = title_of(cells, row)
    if not title:
        is_a_note = sum(map(bool, row.cells)) == 1  # such as "Valid until 31/12"
        if not is_a_note:
            cells.complain(row, "title", Problem.of("row.no_title"))
        return None
    sku = cells.code(row, "sku")
    gtin = cells.gtin(row)
    price, currency = price_and_currency(cells, row, price_column.field, price_column.currency)
    was_price = None
    if price_column.has_sale_prices:
        price, was_price = price_and_was_price(cells, row, price, currency)
    units = _units_per_case(cells, row)
    units_priced = units
    if price_column.is_per_unit:
        units_priced = 1
    needs_units = cells.raw(row, "units_per_case") or (price_column.is_per_case and not case_in(title))
    if needs_units and not units_priced:
        cells.complain(row, price_column.field, Problem.of("price_list.unknown_case"))
        return None
    stock = cells.count(row, "stock")
    variant_id = sku or gtin or title.casefold()
    if units and units > 1:
        variant_id += f" x{units}"
    return PriceListItem(
        url=cells.address(row, "url") or "",
        title=title,
        brand=cells.text(row, "brand"),
        mpn=cells.code(row, "mpn"),
        sku=sku,
        gtin=gtin,
        variant_id=variant_id,
        description=cells.description(row),
        image_url=cells.address(row, "image_url"),
        price=price,
        was_price=was_price,
        currency=currency,
        availability=availability_of(cells, row, stock),
        units_per_case=units,
        units_priced=units_priced,
        case_price=price_column.is_per_case,
        stock=stock,
    )


def _units_per_case(cells: Cells, row: Row) -> int | None:
    """Read the units in a case from a number, or from words such as "box of 12"."""
    field = "packaging"
    if "units_per_case" in cells.columns:
        field = "units_per_case"
    cell = cells.raw(row, field)
    if cell and not cell.isdecimal():
        case = case_in(f"item {cell}")  # it looks in titles, so it needs a word for the product
        if case:
            return case.units
        if field == "packaging":  # "bottle" is no mistake there
            return None
    units = cells.count(row, field)
    if units and units > 0:
        return units
    return None
