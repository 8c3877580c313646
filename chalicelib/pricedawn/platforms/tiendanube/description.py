"""Tiendanube, as the registry lists it. It has no public list, so its sitemap and pages are read."""

import re

from pricedawn.platforms.description import PlatformDescription, PlatformMarks
from pricedawn.platforms.tiendanube import page

DESCRIPTION = PlatformDescription(
    name="tiendanube",
    display_name="Tiendanube",
    marks=PlatformMarks(in_page=re.compile(rb"LS\.store\s{0,5}="), shared_file_host=b".mitiendanube.com/"),
    read_page=page.read_page,
)
