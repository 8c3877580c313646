"""Jumpseller, as the registry lists it. It has no public list, so its sitemap and pages are read."""

import re

from pricedawn.platforms.description import PlatformDescription, PlatformExport, PlatformMarks
from pricedawn.platforms.jumpseller import NAME, export, page

DESCRIPTION = PlatformDescription(
    name=NAME,
    display_name="Jumpseller",
    marks=PlatformMarks(
        in_headers=re.compile(r"^(x-)?jumpseller-", re.M),
        in_page=re.compile(rb"//(?:assets|images|cdn|files)\w{0,3}\.jumpseller\.com"),
    ),
    read_page=page.read_page,
    export=PlatformExport(
        is_export=export.is_export,
        product_rows=export.product_rows,
        family_of=export.family_of,
        layout_headers=export.LAYOUT_HEADERS,
        carries_stock=True,
    ),
)
