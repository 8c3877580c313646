"""Suggested prices as a file that the merchant's shop can import, and the file that undoes it."""

import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from pricedawn.model.comparison import Comparison
from pricedawn.model.entered_price import entered_price
from pricedawn.model.product import ShopRow
from pricedawn.platforms.registry import description_of
from pricedawn.report.csv_table import as_text, write_csv

NAMES = {
    "suggested": "suggested-prices.csv",
    "undo": "undo-prices.csv",
    "suggested_sale": "suggested-sale-prices.csv",
    "undo_sale": "undo-sale-prices.csv",
}


@dataclass(frozen=True)
class PriceFiles:
    contents: dict[str, bytes]  # by the keys of NAMES
    changed: int  # suggestions that are in the files
    left_out: int  # suggestions that could not be imported safely


@dataclass(frozen=True, kw_only=True)
class _PriceLine:
    row: ShopRow
    new_price: Decimal
    old_price: Decimal


def price_files(comparisons: Sequence[Comparison], currency: str) -> PriceFiles:
    """Make the files of suggested prices, and those that undo them."""
    is_export = any(_shop_row(comparison).platform for comparison in comparisons)
    lines: list[_PriceLine] = []
    changed = 0
    left_out = 0
    for family in _families(comparisons):
        suggestions = len([comparison for comparison in family if comparison.suggested_price is not None])
        if not suggestions:
            continue
        family_lines = _lines_of(family, currency)
        # A row that was added to an export by hand has no name that the platform knows.
        added_by_hand = is_export and not _shop_row(family[0]).platform
        if added_by_hand or not family_lines:
            left_out += suggestions
        else:
            changed += suggestions
            lines += family_lines
    return PriceFiles(_contents(lines), changed, left_out)


def _families(comparisons: Sequence[Comparison]) -> list[list[Comparison]]:
    """Group the variants that must be in a file together, because their platform overwrites a product as a whole."""
    alone = []
    by_family = defaultdict(list)
    for comparison in comparisons:
        export = description_of(_shop_row(comparison).platform).export
        if export and export.family_of:
            by_family[export.family_of(comparison.product)].append(comparison)
        else:
            alone.append([comparison])
    return [*alone, *by_family.values()]


def _lines_of(family: list[Comparison], currency: str) -> list[_PriceLine]:
    """Give a line for each member of the family, or no line at all if one of them can't be imported safely."""
    lines = []
    for comparison in family:
        row = _shop_row(comparison)
        old_price = comparison.product.price
        suggested = comparison.suggested_price
        if not old_price:
            return []
        if suggested and row.regular_price and suggested >= row.regular_price:  # it would be no sale price
            return []
        # Made safe for a spreadsheet, such a cell would name another product in the shop.
        if any(as_text(cell) != cell for _, cell in row.identity):
            return []
        new_figure = entered_price(comparison.product, suggested or old_price, currency)
        old_figure = entered_price(comparison.product, old_price, currency)
        lines.append(_PriceLine(row=row, new_price=new_figure, old_price=old_figure))
    return lines


def _shop_row(comparison: Comparison) -> ShopRow:
    """Give the columns by which an import names the product. For a plain list that is its SKU."""
    product = comparison.product
    return product.shop_row or ShopRow(platform="", identity=(("sku", product.sku),), price_column="price")


def _contents(lines: list[_PriceLine]) -> dict[str, bytes]:
    """Write a pair of files for each price column. An importer takes a blank cell as an order to erase a price."""
    by_column = defaultdict(list)
    for line in lines:
        by_column[line.row.price_column].append(line)
    groups = sorted(by_column.values(), key=_has_sale_prices) or [[]]  # a second group holds the sale prices
    suffixes = ("", "_sale")[: len(groups)]
    contents = {}
    for suffix, group in zip(suffixes, groups, strict=True):
        contents[f"suggested{suffix}"] = _csv([(line.row, line.new_price) for line in group])
        contents[f"undo{suffix}"] = _csv([(line.row, line.old_price) for line in group])
    return contents


def _has_sale_prices(lines: list[_PriceLine]) -> bool:
    return any(line.row.regular_price for line in lines)


def _csv(prices: list[tuple[ShopRow, Decimal]]) -> bytes:
    """Write the rows' identifying columns, followed by the price column that they share."""
    columns = ["sku", "price"]
    if prices:
        identifying = dict.fromkeys(header for row, _ in prices for header, _ in row.identity)
        first_row = prices[0][0]
        columns = [*identifying, first_row.price_column]
    records = [{**dict(row.identity), row.price_column: f"{price:f}"} for row, price in prices]
    file = io.StringIO()
    write_csv(file, columns, records)
    return file.getvalue().encode()
