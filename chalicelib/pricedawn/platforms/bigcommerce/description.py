"""BigCommerce, as the registry lists it. It has no public list, so its sitemap and pages are read."""

import re

from pricedawn.platforms.bigcommerce import page
from pricedawn.platforms.description import PlatformDescription, PlatformMarks

DESCRIPTION = PlatformDescription(
    name="bigcommerce",
    display_name="BigCommerce",
    marks=PlatformMarks(
        in_headers=re.compile(r"^x-bc-store-id:", re.M),
        in_page=re.compile(rb"\.bigcommerce\.com/s-\w{1,20}/stencil/|var BCData\b|content=.bigcommerce\.stencil"),
    ),
    usual_sitemaps=("/xmlsitemap.php",),
    read_page=page.read_page,
    read_variants=page.read_variants,
)
