"""Magento's product export: a row for each product, and one more for each store view that overrides something."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import place_of
from pricedawn.formats.table.entry import ProductRow, cell_at, identity_of, prefer_column, with_fields
from pricedawn.formats.table.rows import FileTable, Row
from pricedawn.language.problem import Problem

LAYOUT_HEADERS = r"storeviewcode|producttype|productonline|additionalattributes"
_NAME = "magento"
_TYPES_NOT_SOLD_THEMSELVES = ("configurable", "grouped")
_DISABLED = ("0", "2")  # in `product_online`
_MIDNIGHT = re.compile(r",? (12:00\sAM|0?0:00(:00)?)$")  # a sale's last day counts whole
_ATTRIBUTES = {"gtin": ("gtin", "ean", "ean13", "upc", "barcode"), "brand": ("brand", "manufacturer"), "mpn": ("mpn",)}
_ATTRIBUTE = re.compile(r'(?:^|,)(\w+)=(?:"([^"]*)"|(.*?))(?=,\w+=|$)', re.DOTALL)


def is_export(table: FileTable) -> bool:
    """Tell Magento's export by its SKUs, beside a header of its own."""
    return place_of(table, "sku") is not None and place_of(table, "store_view_code", "attribute_set_code") is not None


def product_rows(cells: Cells) -> Iterator[ProductRow]:
    """Give the default row of each enabled product that is sold itself."""
    _unpack_attributes(cells)
    table = cells.table
    prefer_column(cells, "availability", "is_in_stock")
    sku_column = place_of(table, "sku") or 0
    view_column = place_of(table, "store_view_code")
    type_column = place_of(table, "product_type")
    online_column = place_of(table, "product_online")
    if cells.columns.get("category") == type_column:  # "simple" is no category
        cells.columns.pop("category", None)

    default_rows = {row.cells[sku_column]: row for row in table.rows if not cell_at(row, view_column)}
    for row in table.rows:
        default_row = default_rows.get(row.cells[sku_column])
        if cell_at(row, view_column) and default_row:
            _note_own_price(cells, row, default_row, view=cell_at(row, view_column))
            continue
        if cell_at(row, type_column) in _TYPES_NOT_SOLD_THEMSELVES or cell_at(row, online_column) in _DISABLED:
            continue
        dates = {name: _MIDNIGHT.sub("", cells.raw(row, name)) for name in ("sale_starts", "sale_ends")}
        row = with_fields(cells, row, **dates)
        if cells.raw(row, "availability") == "0":
            row = with_fields(cells, row, stock="0")
        identifying = [sku_column]
        if view_column is not None and row.cells[view_column]:
            identifying.append(view_column)
        yield ProductRow(row=row, platform=_NAME, identity=identity_of(cells, row, identifying))


def _note_own_price(cells: Cells, row: Row, default_row: Row, *, view: str) -> None:
    """List a store view's price that differs from the default one. We can't tell which view is being compared."""
    for name in ("price", "sale_price"):
        if cells.raw(row, name) not in ("", cells.raw(default_row, name)):
            cells.complain(row, name, Problem.of("row.store_view_price", view=view))


def _unpack_attributes(cells: Cells) -> None:
    """Add a column for the barcode, the brand and the MPN, which Magento packs into one cell as "ean=1,brand=Lila"."""
    table = cells.table
    packed_column = place_of(table, "additional_attributes")
    if packed_column is None:
        return
    fields = [field for field in _ATTRIBUTES if field not in cells.columns]
    rows = []
    for row in table.rows:
        attributes = {name: quoted or bare for name, quoted, bare in _ATTRIBUTE.findall(row.cells[packed_column])}
        added = [next(filter(None, map(attributes.get, _ATTRIBUTES[field])), "") for field in fields]
        rows.append(Row(row.number, (*row.cells, *added)))
    cells.columns.update({field: len(table.header) + offset for offset, field in enumerate(fields)})
    header = (*table.header, *[table.header[packed_column]] * len(fields))
    cells.table = replace(table, header=header, rows=tuple(rows))
