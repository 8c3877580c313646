"""The export of PrestaShop's list of products, in English or Spanish. It has no combinations."""

from collections.abc import Iterator

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import place_of
from pricedawn.formats.table.entry import ProductRow, identity_of
from pricedawn.formats.table.rows import FileTable

_NAME = "prestashop"
_ID_HEADERS = ("Product ID", "ID del producto", "ID")
_REFERENCE_HEADERS = ("Reference", "Referencia")
_NET_HEADERS = ("Price (tax excl.)", "Precio (imp. excl.)", "Base price", "Precio base")
_GROSS_HEADERS = ("Price (tax incl.)", "Precio (imp. incl.)", "Final price", "Precio final")


def is_export(table: FileTable) -> bool:
    """Tell PrestaShop's export by its ids and references, beside its two prices."""
    needed = (_ID_HEADERS, _REFERENCE_HEADERS, _NET_HEADERS, _GROSS_HEADERS)
    return all(place_of(table, *headers) is not None for headers in needed)


def product_rows(cells: Cells) -> Iterator[ProductRow]:
    """Give each row, which goes by its reference. An import names it by its id, and takes the price without tax."""
    table = cells.table
    id_column = place_of(table, *_ID_HEADERS) or 0
    if "sku" not in cells.mapped:
        cells.columns["sku"] = place_of(table, *_REFERENCE_HEADERS) or 0
    net_column = place_of(table, *_NET_HEADERS) or 0
    reads_gross = cells.columns.get("price") != net_column
    if reads_gross:
        cells.columns["net_price"] = net_column
    for row in table.rows:
        product_id = row.cells[id_column]
        net_price = cells.money(row, "net_price") if reads_gross else None
        if not product_id:
            yield ProductRow(row)
            continue
        yield ProductRow(
            row=row,
            platform=_NAME if net_price or not reads_gross else None,
            spare_key=f"id:{product_id}",
            identity=identity_of(cells, row, [id_column]),
            net_price=net_price,
        )
