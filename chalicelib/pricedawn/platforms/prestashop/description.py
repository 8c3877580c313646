"""PrestaShop, as the registry lists it. It has no public list, so its pages are read."""

import re

from pricedawn.platforms.description import PlatformDescription, PlatformExport, PlatformMarks
from pricedawn.platforms.prestashop import export, page

DESCRIPTION = PlatformDescription(
    name="prestashop",
    display_name="PrestaShop",
    marks=PlatformMarks(
        in_headers=re.compile(r"^set-cookie:.*\bprestashop-[0-9a-f]{32}=|^powered-by: prestashop", re.M),
        in_page=re.compile(rb"var prestashop ?=|content=.PrestaShop|/modules/ps_[a-z]{1,30}/"),
    ),
    usual_sitemaps=("/1_index_sitemap.xml",),  # its own module writes this one, once the owner has run it
    read_page=page.read_page,
    read_variants=page.read_variants,
    export=PlatformExport(is_export=export.is_export, product_rows=export.product_rows),
)
