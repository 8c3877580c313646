"""New prices as a file that the merchant's shop can import, and the file that undoes it."""

import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from pricedawn.language.problem import Problem
from pricedawn.model.comparison import Comparison
from pricedawn.model.entered_price import entered_price, shelf_price_of
from pricedawn.model.product import Product, ShopRow
from pricedawn.model.sale_harm import harm_to_sale
from pricedawn.platforms.registry import description_of
from pricedawn.report.csv_table import as_text, write_csv

NAMES = {
    "suggested": "suggested-prices.csv",
    "undo": "undo-prices.csv",
    "suggested_sale": "suggested-sale-prices.csv",
    "undo_sale": "undo-sale-prices.csv",
}


@dataclass(frozen=True)
class LeftOut:
    """A new price that could not be imported safely."""

    sku: str
    title: str
    reason: Problem


@dataclass(frozen=True)
class PriceFiles:
    contents: dict[str, bytes]  # by the keys of NAMES
    changed: int  # new prices that are in the files
    left_out_rows: tuple[LeftOut, ...] = ()  # those that are not
    carries_stock: bool = False  # an import sets each product's stock back to the catalogue's


@dataclass(frozen=True, kw_only=True)
class _PriceLine:
    row: ShopRow
    new_figure: Decimal
    old_figure: Decimal


def price_files(comparisons: Sequence[Comparison], currency: str, *, shop_vat: Decimal = Decimal(0)) -> PriceFiles:
    """Make the files of suggested prices, and those that undo them."""
    suggested = {each.product.sku: each.suggested_price for each in comparisons if each.suggested_price is not None}
    return files_for([each.product for each in comparisons], suggested, currency, shop_vat=shop_vat)


def files_for(
    products: Sequence[Product], new_prices: Mapping[str, Decimal], currency: str, *, shop_vat: Decimal = Decimal(0)
) -> PriceFiles:
    """Make the files that give these SKUs their new prices, and those that undo them.

    Pass the whole catalogue: some importers need a changed variant's siblings too.
    """
    is_export = any(_shop_row(product).platform for product in products)
    lines: list[_PriceLine] = []
    left_out = []
    changed = 0
    for family in _families(products):
        to_change = [product for product in family if product.sku in new_prices]
        if not to_change:
            continue
        family_harm = _harm_to_family(family, is_export=is_export)
        changes = {}
        for product in to_change:
            reason = family_harm or _harm_of_price(product, new_prices[product.sku], currency, shop_vat=shop_vat)
            if reason:
                left_out.append(LeftOut(sku=product.sku, title=product.title, reason=reason))
            else:
                changes[product.sku] = new_prices[product.sku]
        if changes:
            changed += len(changes)
            lines += [_line(_as_imported(each, shop_vat), changes.get(each.sku), currency) for each in family]
    exports = [description_of(platform).export for platform in {line.row.platform for line in lines}]
    carries_stock = any(export and export.carries_stock for export in exports)
    return PriceFiles(
        contents=_contents(lines), changed=changed, left_out_rows=tuple(left_out), carries_stock=carries_stock
    )


def _families(products: Sequence[Product]) -> list[list[Product]]:
    """Group the variants that must be in a file together, because their platform overwrites a product as a whole."""
    alone = []
    by_family = defaultdict(list)
    for product in products:
        export = description_of(_shop_row(product).platform).export
        if export and export.family_of:
            by_family[export.family_of(product)].append(product)
        else:
            alone.append([product])
    return [*alone, *by_family.values()]


def _harm_to_family(family: list[Product], *, is_export: bool) -> Problem | None:
    """Say why these rows can't be imported at any price, if they can't."""
    rows = [_shop_row(product) for product in family]
    if is_export and not rows[0].platform:
        return Problem.of("price_file.added_by_hand")
    if len({row.identity for row in rows}) < max(len(rows), rows[0].family_size):
        return Problem.of("price_file.variant_missing")
    if not all(product.price for product in family):
        return Problem.of("price_file.no_price")
    for row in rows:
        for _, cell in (*row.identity, *row.row_above):
            if as_text(cell) != cell.replace("\r\n", "\n"):  # made safe for a spreadsheet, it would change the shop
                return Problem.of("price_file.formula")
    return None


def _harm_of_price(product: Product, price: Decimal, currency: str, *, shop_vat: Decimal) -> Problem | None:
    """Say what harm an import of this price would do, if any."""
    row = _shop_row(product)
    harm = harm_to_sale(price, regular_price=row.regular_price, sale_price=row.scheduled_sale_price)
    if harm:
        return harm
    if row.net_price and shelf_price_of(_as_imported(product, shop_vat), row.net_price, currency) != product.price:
        return Problem.of("price_file.net_unknown")
    return None


def _as_imported(product: Product, shop_vat: Decimal) -> Product:
    """Mark the product as net if we read its gross price, and its importer takes the net one."""
    net_price = _shop_row(product).net_price
    if not net_price:
        return product
    return replace(product, entered_net=True, net_price=net_price, vat=product.vat_or(shop_vat))


def _line(product: Product, new_price: Decimal | None, currency: str) -> _PriceLine:
    """Make a product's line. With no new price it keeps its own, beside a sibling that changes."""
    assert product.price
    return _PriceLine(
        row=_shop_row(product),
        new_figure=entered_price(product, new_price or product.price, currency),
        old_figure=entered_price(product, product.price, currency),
    )


def _shop_row(product: Product) -> ShopRow:
    """Give the columns by which an import names the product. For a plain list that is its SKU."""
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
        contents[f"suggested{suffix}"] = _csv([(line.row, line.new_figure) for line in group])
        contents[f"undo{suffix}"] = _csv([(line.row, line.old_figure) for line in group])
    return contents


def _has_sale_prices(lines: list[_PriceLine]) -> bool:
    return any(line.row.regular_price for line in lines)


def _csv(prices: list[tuple[ShopRow, Decimal]]) -> bytes:
    """Write the columns that the importer needs. The price comes last, unless it has a place among them."""
    records = []
    for row, price in prices:
        if row.row_above:
            records.append(dict(row.row_above))
        records.append({**dict(row.identity), row.price_column: f"{price:f}"})
    columns = list(dict.fromkeys(header for record in records for header in record)) or ["sku", "price"]
    file = io.StringIO()
    write_csv(file, columns, records)
    return file.getvalue().encode()
