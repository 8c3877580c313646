"""Products out of the merchant's file."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime
from decimal import Decimal

from pricedawn.catalog.sales import price_now, unread_sale_columns
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import find_columns, missing_column, place_of, read_known_table
from pricedawn.formats.table.entry import ProductRow
from pricedawn.formats.table.rows import Row
from pricedawn.formats.table.vocabulary import means
from pricedawn.model.product import Catalog, CatalogProblem, Product, ShopRow
from pricedawn.platforms.exports import entries_of

_NAME_IT = "Rename the column, or name it under [catalog.columns]."


def read_catalog(
    content: bytes,
    file: str,
    currency: str | None,
    *,
    now: datetime,
    key: str = "sku",
    columns: Mapping[str, str] | None = None,
    decimal_separator: str | None = None,
    elsewhere: Collection[str] = (),
) -> Catalog:
    """Raises UserError when the whole file is unusable; a bad row or cell is listed in the result.

    `now`, in the shop's time zone, decides which sales are active. `key` is the header to prefer for `Product.sku`.
    With no currency, prices are optional. The fields in `elsewhere` may have their mapped column in another file.
    """
    mapped = dict(columns or {})
    table = read_known_table(content, file, mapped)
    mapped = {name: to for name, to in mapped.items() if name not in elsewhere or place_of(table, to) is not None}
    if key != "sku" and place_of(table, key) is not None:
        mapped["sku"] = key
    cells = Cells(table, find_columns(table, mapped), currency, decimal_separator)
    if "price" in mapped:
        cells.columns.pop("web_price", None)
    _require_columns(cells)
    entries = [entry for entry in entries_of(cells) if _is_on_sale(cells, entry.row)]
    if entries and not entries[0].spare_key and not cells.columns.keys() & {"sku", "gtin"}:
        raise missing_column(table, key, _NAME_IT)
    if any(entry.platform for entry in entries):  # its own columns say what it charges, and take the new prices
        cells.columns.pop("web_price", None)
    else:
        cells.problems.extend(unread_sale_columns(cells))
    products = _products(cells, entries, now)
    if currency and products and not any(product.price for product in products) and not cells.problems:
        message = "no product has a price. If the cells hold formulas, open the file and save it again."
        cells.problems.append(CatalogProblem(file=file, column=table.header[cells.columns["price"]], message=message))
    valid_until = min((instant for instant in cells.sale_dates if instant >= now), default=None)
    return Catalog(products=products, problems=cells.all_problems(), valid_until=valid_until)


def _require_columns(cells: Cells) -> None:
    table, columns = cells.table, cells.columns
    if "title" not in columns:
        raise missing_column(table, "title", _NAME_IT)
    for other in ("web_price", "sale_price"):
        if "price" not in columns and other in columns:
            columns["price"] = columns.pop(other)
    if "price" not in columns and cells.currency:
        net = "net_price" in columns and f'"{table.header[columns["net_price"]]}" lacks VAT: add what shoppers pay.'
        raise missing_column(table, "price", net or _NAME_IT)
    cells.note_gross_costs()


def _is_on_sale(cells: Cells, row: Row) -> bool:
    states = cells.raw(row, "status"), cells.raw(row, "published")
    return not any(means("unpublished", state) or means("no", state) for state in states if state)


def _products(cells: Cells, entries: list[ProductRow], now: datetime) -> tuple[Product, ...]:
    skus = [cells.code(entry.row, "sku") if "sku" in cells.columns else cells.gtin(entry.row) for entry in entries]
    uses = Counter(skus)
    products: dict[str, Product] = {}
    first_rows: dict[str, int] = {}
    for entry, sku in zip(entries, skus, strict=True):
        row = entry.row
        key = entry.spare_key if entry.spare_key and (not sku or uses[sku] > 1) else sku
        if not key or not cells.raw(row, "title"):
            _explain_skipped(cells, row, "title" if key else "sku")
            continue
        product = _product(cells, entry, key, now)
        first_row = first_rows.setdefault(key, row.number)
        if (first := products.setdefault(key, product)) != product:
            outcome = "This row is left out"
            if first.price != product.price:
                products[key], outcome = replace(first, price=None), "Their prices differ, so neither is used"
            cells.complain(row, "sku", f'"{key}" is also in row {first_row}. {outcome}. Give each its own SKU.')
    return tuple(products.values())


def _explain_skipped(cells: Cells, row: Row, lacking: str) -> None:
    if cells.is_caption(row) or cells.raw(row, lacking):
        return
    if lacking not in cells.columns:
        cells.complain(row, "gtin", 'with no barcode and no column headed "SKU", the row is left out.')
    elif lacking == "sku":
        cells.complain(row, lacking, "the SKU is missing, so the row is left out.")
    else:
        cells.complain(row, lacking, "the title is missing, so the row is left out.")


def _product(cells: Cells, entry: ProductRow, key: str, now: datetime) -> Product:
    row = entry.row
    price, regular_price = price_now(cells, row, now)
    stock = cells.count(row, "stock")
    if stock is None and (state := cells.raw(row, "availability")) and (means("out_of_stock", state) or state == "0"):
        stock = 0
    return Product(
        sku=key,
        title=cells.text(row, "title") or "",
        brand=cells.text(row, "brand"),
        mpn=cells.code(row, "mpn"),
        gtin=cells.gtin(row),
        description=cells.description(row),
        category=cells.text(row, "category"),
        price=price,
        cost=cells.money(row, "cost"),
        stock=stock,
        units_sold=cells.count(row, "units_sold"),
        url=cells.address(row, "url"),
        image_url=cells.address(row, "image_url"),
        shop_row=_shop_row(cells, entry, key, price, regular_price),
    )


def _shop_row(
    cells: Cells, entry: ProductRow, key: str, price: Decimal | None, regular: Decimal | None
) -> ShopRow | None:
    """A plain list's product needs one only during a sale, so that a new price is not taken for its regular one."""
    on_sale = cells.raw(entry.row, "sale_price") and (regular or (price and not cells.raw(entry.row, "price")))
    field = "sale_price" if on_sale else "price"
    if entry.platform and "price" in cells.columns:
        header = cells.table.header[cells.columns[field]]
        return ShopRow(platform=entry.platform, identity=entry.identity, price_column=header, regular_price=regular)
    if not regular:
        return None
    return ShopRow(platform="", identity=(("sku", key),), price_column=field, regular_price=regular)
