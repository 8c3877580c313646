"""What the readers of several platforms' exports share."""

from collections.abc import Iterable

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.rows import Row


def parent_row(cells: Cells, rows: list[Row]) -> Row:
    """Give the row that describes the whole product: the first of its rows with a title, or else the first."""
    for row in rows:
        if cells.raw(row, "title"):
            return row
    return rows[0]


def filled_cells(row: Row, columns: Iterable[int]) -> list[str]:
    """Give the row's cells in these columns, without the blank ones."""
    return [row.cells[column] for column in columns if row.cells[column]]
