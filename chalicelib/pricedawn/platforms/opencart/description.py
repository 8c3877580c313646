"""OpenCart, as the registry lists it. It has no public list, and its pages have no markup."""

import re

from pricedawn.platforms.description import PlatformDescription, PlatformMarks
from pricedawn.platforms.opencart import page

DESCRIPTION = PlatformDescription(
    name="opencart",
    display_name="OpenCart",
    marks=PlatformMarks(
        in_headers=re.compile(r"^set-cookie:.*\bocsessid=", re.M),
        in_page=re.compile(rb"catalog/view/(?:javascript|theme|stylesheet)/"),
    ),
    usual_sitemaps=("/index.php?route=extension/feed/google_sitemap",),  # version 3's; version 4 has none
    read_variants=page.read_variants,
)
