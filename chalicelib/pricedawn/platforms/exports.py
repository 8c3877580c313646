"""Tell a shop platform's export from a plain list."""

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import places_like
from pricedawn.formats.table.entry import ProductRow
from pricedawn.formats.table.rows import FileTable
from pricedawn.platforms.description import PlatformExport
from pricedawn.platforms.registry import PLATFORMS


def entries_of(cells: Cells) -> list[ProductRow]:
    """Give a row for each product in the table, read in the way of the platform that exported it, if one did."""
    export = _export_of(cells.table)
    if export:
        return list(export.product_rows(cells))
    return [ProductRow(row) for row in cells.table.rows]


def layout_columns(table: FileTable) -> list[int]:
    """Give the places of the columns that tell an export's reader how its rows relate, such as a variant's parent."""
    export = _export_of(table)
    if not export or not export.layout_headers:
        return []
    return places_like(table, export.layout_headers)


def _export_of(table: FileTable) -> PlatformExport | None:
    exports = (platform.export for platform in PLATFORMS if platform.export)
    return next((export for export in exports if export.is_export(table)), None)
