"""PrestaShop, as the registry lists it."""

from pricedawn.platforms.description import PlatformDescription, PlatformExport
from pricedawn.platforms.prestashop import export, page

DESCRIPTION = PlatformDescription(
    name="prestashop",
    display_name="PrestaShop",
    read_page=page.read_page,
    export=PlatformExport(is_export=export.is_export, product_rows=export.product_rows),
)
