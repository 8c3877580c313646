"""Tell a shop platform's export from a plain list."""

from collections.abc import Iterable

from pricedawn.catalog.cells import Cells
from pricedawn.catalog.entry import Entry


def entries_of(cells: Cells) -> Iterable[Entry]:
    return map(Entry, cells.table.rows)
