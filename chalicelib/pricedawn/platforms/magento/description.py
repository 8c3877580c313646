"""Magento, as the registry lists it."""

from pricedawn.platforms.description import PlatformDescription, PlatformExport
from pricedawn.platforms.magento import export, page

DESCRIPTION = PlatformDescription(
    name="magento",
    display_name="Magento",
    read_page=page.read_page,
    export=PlatformExport(
        is_export=export.is_export, product_rows=export.product_rows, layout_headers=export.LAYOUT_HEADERS
    ),
)
