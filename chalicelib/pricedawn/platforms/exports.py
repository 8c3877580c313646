"""Tell a shop platform's export from a plain list."""

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.entry import ProductRow
from pricedawn.platforms.jumpseller import export as jumpseller
from pricedawn.platforms.shopify import export as shopify
from pricedawn.platforms.woocommerce import export as woocommerce


def entries_of(cells: Cells) -> list[ProductRow]:
    for platform in (shopify, woocommerce, jumpseller):
        if platform.wrote(cells.table):
            return list(platform.entries(cells))
    return list(map(ProductRow, cells.table.rows))
