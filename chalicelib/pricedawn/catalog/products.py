"""Products out of the merchant's file."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime

from pricedawn.catalog.figures import order_quantity
from pricedawn.catalog.price_columns import choose_price_column
from pricedawn.catalog.sale_prices import CurrentPrice, note_unread_sale_columns, price_now, scheduled_sale_price
from pricedawn.catalog.vat import VatReader, VatTerms
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import field_name, find_columns, missing_column, place_of, read_known_table
from pricedawn.formats.table.entry import ProductRow
from pricedawn.formats.table.rows import FileTable, Row
from pricedawn.formats.table.vocabulary import means
from pricedawn.language.problem import Problem
from pricedawn.model.product import Catalog, Product, ShopRow
from pricedawn.platforms.exports import entries_of, layout_columns
from pricedawn.text.names import tags_in

_RENAME_OR_MAP = Problem.of("column.rename_or_map")
_KNOWN_BUT_UNREAD = (
    "net_price",
    "gross_cost",
    "supplier_price",
    "case_price",
    "units_per_case",
    "size",
    "packaging",
    "total",
)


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
    vat: VatTerms | None = None,
) -> Catalog:
    """Read a catalogue. A bad row or cell is listed in the result. Raises UserError if the whole file is unusable.

    `now`, in the shop's time zone, decides which sales are active. `key` is the header to prefer for `Product.sku`.
    With no currency, prices are optional. The fields in `elsewhere` may have their mapped column in another file.
    """
    table = read_known_table(content, file, columns or {})
    mapped = _mapped_here(table, columns or {}, elsewhere)
    if key != "sku" and place_of(table, key) is not None:
        mapped["sku"] = key
    cells = Cells(table, find_columns(table, mapped), currency, decimal_separator=decimal_separator)
    cells.mapped = frozenset(mapped)
    if "title" not in cells.columns:
        raise missing_column(table, field_name("title"), _RENAME_OR_MAP)
    vat = vat or VatTerms()
    choose_price_column(cells, is_mapped="price" in mapped, prices_include_vat=vat.prices_include_vat)
    cells.note_gross_costs()

    entries = [entry for entry in entries_of(cells) if _is_published(cells, entry.row)]
    if entries and not entries[0].spare_key and cells.columns.keys().isdisjoint(("sku", "gtin")):
        raise missing_column(table, key, _RENAME_OR_MAP)
    if any(entry.platform for entry in entries):  # its own columns say what it charges, and take the new prices
        cells.columns.pop("web_price", None)
    else:
        note_unread_sale_columns(cells)

    rows = [entry.row for entry in entries]
    products = _products(cells, entries, now, VatReader(cells=cells, rows=rows, terms=vat))
    has_prices = any(product.price for product in products)
    if currency and products and not has_prices and not cells.problems:
        cells.complain_of_column(cells.header("price"), Problem.of("column.no_prices"))
    next_sale_date = min((instant for instant in cells.sale_dates if instant >= now), default=None)
    return Catalog(
        products=products,
        problems=cells.all_problems(),
        valid_until=next_sale_date,
        ignored_columns=_ignored_columns(cells, entries),
        ends_in_mid_line=table.ends_in_mid_line,
    )


def _mapped_here(table: FileTable, columns: Mapping[str, str], elsewhere: Collection[str]) -> dict[str, str]:
    """Give the mapped headers, but for those that this table lacks and another file may have."""
    mapped = {}
    for field, header in columns.items():
        if field not in elsewhere or place_of(table, header) is not None:
            mapped[field] = header
    return mapped


def _ignored_columns(cells: Cells, entries: list[ProductRow]) -> tuple[str, ...]:
    """Give the headers of the columns that have data and gave no field, nor a platform's name for a row."""
    table = cells.table
    read = {place for field, place in cells.columns.items() if field not in _KNOWN_BUT_UNREAD}
    read.update(layout_columns(table))
    identifying = {header for entry in entries for header, _ in entry.identity}
    ignored = []
    for place, header in enumerate(table.header):
        if header and place not in read and header not in identifying and any(row.cells[place] for row in table.rows):
            ignored.append(header)
    return tuple(ignored)


def _is_published(cells: Cells, row: Row) -> bool:
    for field in ("status", "published"):
        state = cells.raw(row, field)
        if state and (means("unpublished", state) or means("no", state)):
            return False
    return True


def _products(cells: Cells, entries: list[ProductRow], now: datetime, vat: VatReader) -> tuple[Product, ...]:
    """Make one product for each key. Of rows that share one the first counts, with no price if theirs differ."""
    products: dict[str, Product] = {}
    first_rows: dict[str, int] = {}
    for entry, key in zip(entries, _product_keys(cells, entries), strict=True):
        row = entry.row
        if not key:
            _note_missing_key(cells, row)
            continue
        if not cells.raw(row, "title"):
            if not cells.is_caption(row):
                cells.complain(row, "title", Problem.of("row.no_title"))
            continue
        if not cells.text(row, "title"):  # a formula's error, which is listed
            continue
        product = vat.complete(_product(cells, entry, key, now=now), row)
        if key not in products:
            products[key] = product
            first_rows[key] = row.number
        elif product.price != products[key].price:
            products[key] = replace(products[key], price=None)
            cells.complain(row, "sku", Problem.of("row.same_sku_other_price", sku=key, row=first_rows[key]))
        elif product != products[key]:
            cells.complain(row, "sku", Problem.of("row.same_sku", sku=key, row=first_rows[key]))
    return tuple(products.values())


def _product_keys(cells: Cells, entries: list[ProductRow]) -> list[str | None]:
    """Give what each entry goes by: its SKU, or the platform's own name for it if the SKU is missing or shared."""
    skus = [_sku_or_barcode(cells, entry.row) for entry in entries]
    sku_counts = Counter(skus)
    keys: list[str | None] = []
    for entry, sku in zip(entries, skus, strict=True):
        if entry.spare_key and (not sku or sku_counts[sku] > 1):
            keys.append(entry.spare_key)
        else:
            keys.append(sku)
    return keys


def _sku_or_barcode(cells: Cells, row: Row) -> str | None:
    if "sku" in cells.columns:
        return cells.code(row, "sku")
    return cells.gtin(row)


def _note_missing_key(cells: Cells, row: Row) -> None:
    if cells.is_caption(row):
        return
    if "sku" not in cells.columns:
        cells.complain(row, "gtin", Problem.of("row.no_barcode_nor_sku"))
    elif not cells.raw(row, "sku"):  # a SKU that is there but can't be read is listed already
        cells.complain(row, "sku", Problem.of("row.no_sku"))


def _product(cells: Cells, entry: ProductRow, key: str, *, now: datetime) -> Product:
    row = entry.row
    current = price_now(cells, row, now)
    stock = _stock(cells, row)
    return Product(
        sku=key,
        title=cells.text(row, "title") or "",
        brand=cells.text(row, "brand"),
        mpn=cells.code(row, "mpn"),
        gtin=cells.gtin(row),
        description=cells.description(row),
        category=cells.text(row, "category"),
        price=current.price,
        cost=cells.money(row, "cost"),
        stock=stock,
        units_sold=cells.count(row, "units_sold"),
        url=cells.address(row, "url"),
        image_url=cells.address(row, "image_url"),
        shop_row=_shop_row(cells, entry, key=key, current=current, now=now),
        tags=tags_in(cells.text(row, "tags")),
        rrp=cells.money(row, "rrp"),
        supplier=cells.text(row, "supplier"),
        order_quantity=order_quantity(cells, row),
    )


def _stock(cells: Cells, row: Row) -> int | None:
    stock = cells.count(row, "stock")
    availability = cells.raw(row, "availability")
    if stock is None and (availability == "0" or means("out_of_stock", availability)):
        return 0
    return stock


def _shop_row(cells: Cells, entry: ProductRow, *, key: str, current: CurrentPrice, now: datetime) -> ShopRow | None:
    """Say where a new price for the product belongs.

    A plain list's product needs this only during a sale, so that a new price is not taken for its regular one.
    """
    field = _field_of_current_price(cells, entry.row, current)
    regular_price = current.regular_price
    if entry.platform and "price" in cells.columns:
        return ShopRow(
            platform=entry.platform,
            identity=entry.identity,
            price_column=cells.header("net_price" if entry.net_price else field),
            regular_price=regular_price,
            scheduled_sale_price=scheduled_sale_price(cells, entry.row, now) if entry.import_erases_sales else None,
            row_above=entry.row_above,
            family_size=entry.family_size,
            net_price=entry.net_price,
        )
    if not regular_price:
        return None
    return ShopRow(platform="", identity=(("sku", key),), price_column=field, regular_price=regular_price)


def _field_of_current_price(cells: Cells, row: Row, current: CurrentPrice) -> str:
    has_only_a_sale_price = current.price and not cells.raw(row, "price")
    if cells.raw(row, "sale_price") and (current.regular_price or has_only_a_sale_price):
        return "sale_price"
    return "price"
