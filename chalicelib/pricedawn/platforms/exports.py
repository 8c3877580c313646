"""Tell a shop platform's export from a plain list."""

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.entry import ProductRow
from pricedawn.platforms.registry import PLATFORMS


def entries_of(cells: Cells) -> list[ProductRow]:
    """Give a row for each product in the table, read in the way of the platform that exported it, if one did."""
    for platform in PLATFORMS:
        if platform.export and platform.export.is_export(cells.table):
            return list(platform.export.product_rows(cells))
    return [ProductRow(row) for row in cells.table.rows]
