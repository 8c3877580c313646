"""Suggested prices as a file that the merchant's shop can import, and the file that undoes it."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from pricedawn.model.comparison import Comparison
from pricedawn.model.money import money_field
from pricedawn.model.product import Product, ShopRow
from pricedawn.report.csv_table import as_text, write_csv

NAMES = {
    "suggested": "suggested-prices.csv",
    "undo": "undo-prices.csv",
    "suggested_sale": "suggested-sale-prices.csv",
    "undo_sale": "undo-sale-prices.csv",
}

_Line = tuple[ShopRow, Decimal, Decimal]  # with the new price and the old


@dataclass(frozen=True)
class PriceFiles:
    contents: dict[str, bytes]  # by the keys of NAMES
    changed: int
    left_out: int


def price_files(comparisons: Sequence[Comparison], currency: str) -> PriceFiles:
    """Each file has one price column: an importer takes a blank cell as an order to erase that price."""
    by_column: dict[str, list[_Line]] = defaultdict(list)
    changed = left_out = 0
    # A row that was added to an export by hand has no name that the platform knows.
    exported = any(item.product.shop_row and item.product.shop_row.platform for item in comparisons)
    for family in _families(comparisons):
        if not (advised := sum(item.suggested_price is not None for item in family)):
            continue
        lines = [line for item in family if (line := _line(item))]
        if len(lines) < len(family) or (exported and not lines[0][0].platform):
            left_out += advised
            continue
        changed += advised
        for line in lines:
            by_column[line[0].price_column].append(line)
    groups = sorted(by_column.values(), key=lambda lines: any(row.regular_price for row, *_ in lines)) or [[]]
    contents = {}
    for suffix, lines in zip(("", "_sale")[: len(groups)], groups, strict=True):
        contents[f"suggested{suffix}"] = _csv([(row, new) for row, new, _ in lines], currency)
        contents[f"undo{suffix}"] = _csv([(row, old) for row, _, old in lines], currency)
    return PriceFiles(contents, changed, left_out)


def _families(comparisons: Sequence[Comparison]) -> Iterator[list[Comparison]]:
    """Shopify overwrites a product as a whole, so all of its variants go in the file together."""
    by_handle = defaultdict(list)
    for item in comparisons:
        row = item.product.shop_row
        if row and row.platform == "shopify":
            handles = [cell for header, cell in row.identity if "handle" in header.lower()]
            by_handle[handles[0] if handles else item.product.sku].append(item)
        else:
            yield [item]
    yield from by_handle.values()


def _line(item: Comparison) -> _Line | None:
    row, old = _row(item.product), item.product.price
    new = item.suggested_price or old
    if not (old and new) or (item.suggested_price and row.regular_price and new >= row.regular_price):
        return None
    # Made safe for a spreadsheet, such a cell would name another product in the shop.
    return None if any(as_text(cell) != cell for _, cell in row.identity) else (row, new, old)


def _row(product: Product) -> ShopRow:
    return product.shop_row or ShopRow(platform="", identity=(("sku", product.sku),), price_column="price")


def _csv(prices: list[tuple[ShopRow, Decimal]], currency: str) -> bytes:
    headers = dict.fromkeys(header for row, _ in prices for header, _ in row.identity)
    columns = [*headers, prices[0][0].price_column] if prices else ["sku", "price"]
    file = io.StringIO()
    write_csv(
        file, columns, ({**dict(row.identity), row.price_column: money_field(price, currency)} for row, price in prices)
    )
    return file.getvalue().encode()
