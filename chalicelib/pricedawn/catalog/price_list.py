"""A supplier's price list, read as tolerantly as a catalogue."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pricedawn.catalog.amounts import BadCell
from pricedawn.catalog.cells import Cells
from pricedawn.catalog.columns import find_columns, missing_column, read_known_table
from pricedawn.catalog.rows import Row
from pricedawn.catalog.vocabulary import means
from pricedawn.model.offer import Availability, Listing
from pricedawn.model.product import CatalogProblem

# What we would pay comes first: beside a cost, a column headed "price" is the suggested retail price.
_AMOUNTS = ("cost", "supplier_price", "net_price", "case_price", "gross_cost", "price")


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
    left_out: int = 0  # rows that could not be read


def read_price_list(
    content: bytes,
    file: str,
    currency: str,
    *,
    columns: Mapping[str, str] | None = None,
    decimal_separator: str | None = None,
) -> PriceList:
    """`currency` is that of the amounts that name none. Raises UserError when the whole file is unusable."""
    table = read_known_table(content, file, columns or {})
    cells = Cells(table, find_columns(table, columns or {}), currency, decimal_separator)
    if "title" not in cells.columns:
        raise missing_column(table, "title", "Rename the column that names the products.")
    amounts = [name for name in _AMOUNTS if name in (columns or {})] or [n for n in _AMOUNTS if n in cells.columns]
    if not amounts:
        raise missing_column(table, "price", 'Head the amounts "price" or "cost".')
    items: dict[str | None, PriceListItem] = {}
    left_out = 0
    for row in table.rows:
        if cells.is_caption(row):
            continue
        if not (item := _item(cells, row, amounts[0], currency)):
            left_out += 1
            continue
        first = items.setdefault(item.variant_id, item)
        if (first.price, first.currency) != (item.price, item.currency):
            cells.complain(row, amounts[0], f'"{item.title}" is listed with two prices, so neither is used.')
            items[item.variant_id] = replace(first, price=None)
    return PriceList(tuple(items.values()), cells.all_problems(), left_out)


def _item(cells: Cells, row: Row, amount: str, currency: str) -> PriceListItem | None:
    title, sku, gtin = cells.text(row, "title"), cells.code(row, "sku"), cells.gtin(row)
    if not title:
        cells.complain(row, "title", "the title is missing, so the row is left out.")
        return None
    try:
        currency = (cells.raw(row, amount) and cells.currency_of(row, amount)) or currency
    except BadCell as error:
        cells.complain(row, amount, str(error))
        return None
    units = cells.count(row, "units_per_case")
    units = units if units and units > 0 else None
    by_the_unit = cells.is_headed(amount, "per_unit")
    if not units and not by_the_unit and (amount == "case_price" or cells.raw(row, "units_per_case")):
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
        price=cells.money(row, amount, currency),
        currency=currency,
        availability=_availability(stock, cells.raw(row, "availability") or cells.raw(row, "stock")),
        units_per_case=units,
        units_priced=1 if by_the_unit else units,
        case_price=amount == "case_price",
        stock=stock,
    )


def _availability(stock: int | None, word: str) -> Availability:
    if stock is None and word.isdecimal():
        stock = int(word[:9])
    if means("out_of_stock", word) or (stock is not None and stock <= 0):
        return Availability.OUT_OF_STOCK
    return Availability.IN_STOCK if stock or means("in_stock", word) else Availability.UNKNOWN
