"""Tell a shop platform's export from a plain list."""

from pricedawn.catalog import jumpseller, shopify, woocommerce
from pricedawn.catalog.cells import Cells
from pricedawn.catalog.entry import Entry


def entries_of(cells: Cells) -> list[Entry]:
    for platform in (shopify, woocommerce, jumpseller):
        if platform.wrote(cells.table):
            return list(platform.entries(cells))
    return list(map(Entry, cells.table.rows))
