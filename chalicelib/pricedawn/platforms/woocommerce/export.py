"""WooCommerce's product export, in English or Spanish. A variation names its parent by SKU or as "id:50"."""

from collections.abc import Iterator

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import place_of, places_like
from pricedawn.formats.table.entry import (
    ProductRow,
    cell_at,
    identity_of,
    inherit,
    prefer_column,
    with_fields,
    with_options,
)
from pricedawn.formats.table.rows import FileTable, Row
from pricedawn.formats.table.vocabulary import means
from pricedawn.platforms.export_rows import filled_cells
from pricedawn.platforms.woocommerce import NAME

LAYOUT_HEADERS = r"type|tipo|parent|superior|padre|principal|attribute\d+values|valoresatributo\d+"

_TYPE_HEADERS = ("Type", "Tipo")
_COST_HEADER = (
    r"cost[eo]s?(l[oa]s?)?(bienes|productos?|mercancias?|articulos?|ventas?)(vendid[oa]s?)?|meta(alg)?wccogcost"
)
_TYPES = {"simple", "variable", "variation", "grouped", "external"}
_TYPES_NOT_SOLD_THEMSELVES = {"variable", "grouped"}


def is_export(table: FileTable) -> bool:
    """Tell WooCommerce's export by its regular prices and its types of product."""
    if place_of(table, "Regular price", "Precio normal", "Precio regular") is None:
        return False
    type_column = place_of(table, *_TYPE_HEADERS)
    return any(_types_of(row, type_column) & _TYPES for row in table.rows)


def product_rows(cells: Cells) -> Iterator[ProductRow]:
    """Give a row for each simple product, and for each variation, completed from its parent's row."""
    table = cells.table
    type_column = place_of(table, *_TYPE_HEADERS)
    id_column = place_of(table, "ID")
    parent_column = place_of(table, "Parent", "Superior", "Padre", "Principal")
    option_columns = places_like(table, r"attribute\d+values|valoresatributo\d+")
    _tell_stock_flag_from_count(cells)
    prefer_column(cells, "cost", *[table.header[place] for place in _cost_columns(cells)])
    parents = _parents_by_name(cells, type_column, id_column)
    for row in table.rows:
        if _types_of(row, type_column) & _TYPES_NOT_SOLD_THEMSELVES:
            continue
        parent = parents.get(cell_at(row, parent_column))
        if parent:
            row = _completed_variation(cells, row, parent=parent, option_columns=option_columns)
        yield _with_identity(cells, row, id_column)


def _tell_stock_flag_from_count(cells: Cells) -> None:
    """Read "¿Existencias?" as availability. It holds the 1 or 0 of "In stock?", but is headed like a count of units."""
    flag_column = place_of(cells.table, "¿Existencias?")
    if flag_column is None or not cells.table.header[flag_column].endswith("?"):
        return
    cells.columns["availability"] = flag_column
    if cells.columns.get("stock") == flag_column:
        del cells.columns["stock"]


def _cost_columns(cells: Cells) -> list[int]:
    """Give the columns with data that hold the cost of goods: WooCommerce's own in any wording, or an extension's."""
    places = places_like(cells.table, _COST_HEADER)
    return [place for place in places if any(row.cells[place] for row in cells.table.rows)]


def _parents_by_name(cells: Cells, type_column: int | None, id_column: int | None) -> dict[str, Row]:
    """Give the row of each product that has variations, under both names by which they may refer to it."""
    parents = {}
    for row in cells.table.rows:
        if "variable" not in _types_of(row, type_column):
            continue
        sku = cells.raw(row, "sku")
        if sku:
            parents[sku] = row
        parents[f"id:{cell_at(row, id_column)}"] = row
    return parents


def _completed_variation(cells: Cells, row: Row, *, parent: Row, option_columns: list[int]) -> Row:
    row = inherit(cells, row, parent)
    parent_published = cells.raw(parent, "published")
    if means("no", parent_published):
        row = with_fields(cells, row, published=parent_published)
    if cells.raw(row, "tax_class") == "parent":
        row = with_fields(cells, row, tax_class=cells.raw(parent, "tax_class"))
    row = with_fields(cells, row, tax_status=cell_at(parent, cells.columns.get("tax_status")))  # it has none of its own
    if cells.raw(row, "stock") == "parent":  # one stock for all of the variations
        row = with_fields(cells, row, stock="")
    return with_options(cells, row, filled_cells(row, option_columns))


def _with_identity(cells: Cells, row: Row, id_column: int | None) -> ProductRow:
    """Name the row for an import by its id, and by its SKU only if the file has no ids.

    An import writes every column that it is given, so a SKU beside the id would be overwritten.
    """
    identifying = id_column
    spare_key = None
    if id_column is None:
        identifying = cells.columns.get("sku")
    else:
        spare_key = f"id:{row.cells[id_column]}"
    if identifying is None or not row.cells[identifying]:
        return ProductRow(row)
    identity = identity_of(cells, row, [identifying])
    return ProductRow(row=row, platform=NAME, spare_key=spare_key, identity=identity, import_erases_sales=True)


def _types_of(row: Row, type_column: int | None) -> set[str]:
    """Give the words of a type such as "simple, virtual"."""
    return {word.strip() for word in cell_at(row, type_column).lower().split(",")}
