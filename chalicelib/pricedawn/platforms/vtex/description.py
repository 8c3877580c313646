"""VTEX, as the registry lists it."""

import re

from pricedawn.platforms.description import ListApi, PlatformDescription, PlatformMarks
from pricedawn.platforms.vtex import page, product_list

DESCRIPTION = PlatformDescription(
    name="vtex",
    display_name="VTEX",
    marks=PlatformMarks(
        in_headers=re.compile(r"^(x-vtex-[\w-]+|(server|(x-)?powered(-by)?): vtex)\b", re.M),
        in_page=re.compile(rb"\.vtexassets\.com|\.vteximg\.com\.br"),
    ),
    read_home=product_list.with_home_page_facts,
    lists=(
        ListApi(
            name=product_list.API,
            display_name="catalogue search",
            page_size=product_list.PAGE_SIZE,
            read=product_list.read,
            steps_for_variants=product_list.steps_for_items,
        ),
    ),
    first_steps=product_list.first_steps,
    read_page=page.read_page,
)
