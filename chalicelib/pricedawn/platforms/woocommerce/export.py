"""WooCommerce's product export, in English or Spanish. A variation names its parent by SKU or as "id:50"."""

from collections.abc import Iterator

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import place_of, places_like
from pricedawn.formats.table.entry import ProductRow, cell_at, identity_of, inherit, with_fields, with_options
from pricedawn.formats.table.rows import FileTable, Row
from pricedawn.formats.table.vocabulary import means

_TYPE = ("Type", "Tipo")
_KINDS = {"simple", "variable", "variation", "grouped", "external"}
_NOT_SOLD_ITSELF = {"variable", "grouped"}


def wrote(table: FileTable) -> bool:
    kind = place_of(table, *_TYPE)
    has_price = place_of(table, "Regular price", "Precio normal", "Precio regular") is not None
    return has_price and any(_kinds(row, kind) & _KINDS for row in table.rows)


def entries(cells: Cells) -> Iterator[ProductRow]:
    table = cells.table
    kind, number = place_of(table, *_TYPE), place_of(table, "ID")
    parent_place = place_of(table, "Parent", "Superior", "Padre", "Principal")
    attributes = places_like(table, r"attribute\d+values|valoresatributo\d+")
    _tell_flag_from_count(cells)
    parents = {
        name: row
        for row in table.rows
        if "variable" in _kinds(row, kind)
        for name in (cells.raw(row, "sku"), f"id:{cell_at(row, number)}")
        if name
    }
    for row in table.rows:
        if _kinds(row, kind) & _NOT_SOLD_ITSELF:
            continue
        if parent := parents.get(cell_at(row, parent_place)):
            row = _variation(cells, row, parent, attributes)
        # An import writes every column that it is given, so the SKU is used only where there is no id.
        identifying = number if number is not None else cells.columns.get("sku")
        if identifying is None or not row.cells[identifying]:
            yield ProductRow(row)
        else:
            spare_key = None if number is None else f"id:{row.cells[number]}"
            yield ProductRow(row, "woocommerce", spare_key, identity_of(cells, row, [identifying]))


def _tell_flag_from_count(cells: Cells) -> None:
    """In Spanish, the 1 or 0 of "In stock?" is headed like a count of units."""
    if (flag := place_of(cells.table, "¿Existencias?")) is not None and cells.table.header[flag].endswith("?"):
        cells.columns["availability"] = flag
        if cells.columns.get("stock") == flag:
            del cells.columns["stock"]


def _variation(cells: Cells, row: Row, parent: Row, attributes: list[int]) -> Row:
    row = inherit(cells, row, parent)
    if means("no", published := cells.raw(parent, "published")):
        row = with_fields(cells, row, published=published)
    if cells.raw(row, "stock") == "parent":  # one stock for all of the variations
        row = with_fields(cells, row, stock="")
    return with_options(cells, row, [row.cells[place] for place in attributes if row.cells[place]])


def _kinds(row: Row, place: int | None) -> set[str]:
    return {kind.strip() for kind in cell_at(row, place).lower().split(",")}
