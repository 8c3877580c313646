"""Magento, as the registry lists it. It has no list that robots.txt usually allows, so its pages are read."""

import re

from pricedawn.platforms.description import PlatformDescription, PlatformExport, PlatformMarks
from pricedawn.platforms.magento import export, page

DESCRIPTION = PlatformDescription(
    name="magento",
    display_name="Magento",
    marks=PlatformMarks(
        in_headers=re.compile(r"^x-magento-", re.M),
        in_page=re.compile(rb"text/x-magento-init|/static/(?:version\d{1,12}/)?frontend/|Mage\.Cookies"),
    ),
    read_page=page.read_page,
    export=PlatformExport(
        is_export=export.is_export, product_rows=export.product_rows, layout_headers=export.LAYOUT_HEADERS
    ),
)
