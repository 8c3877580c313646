"""Magento, as the registry lists it. We know only its pages."""

from pricedawn.platforms.description import PlatformDescription
from pricedawn.platforms.magento import page

DESCRIPTION = PlatformDescription(name="magento", display_name="Magento", read_page=page.read_page)
