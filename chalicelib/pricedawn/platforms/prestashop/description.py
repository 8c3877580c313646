"""PrestaShop, as the registry lists it. We know only its pages."""

from pricedawn.platforms.description import PlatformDescription
from pricedawn.platforms.prestashop import page

DESCRIPTION = PlatformDescription(name="prestashop", display_name="PrestaShop", read_page=page.read_page)
