"""WooCommerce, as the registry lists it."""

import re

from pricedawn.platforms.description import KeyFormat, ListApi, PlatformDescription, PlatformExport, PlatformMarks
from pricedawn.platforms.woocommerce import NAME, api_access, export, page, prices, product_list

DESCRIPTION = PlatformDescription(
    name=NAME,
    display_name="WooCommerce",
    marks=PlatformMarks(
        in_page=re.compile(rb"/plugins/woocommerce/|woocommerce-(?:no-js|page)|content=.WooCommerce"),
        in_robots=re.compile(r"/woocommerce_uploads/|/wc-logs/"),
    ),
    read_home=api_access.with_api_root,
    lists=(
        ListApi(
            name=product_list.REST_API,
            display_name="REST API",
            page_size=product_list.PAGE_SIZE,
            read=product_list.read,
            key=KeyFormat(
                example="CONSUMER_KEY:CONSUMER_SECRET", prefixes=("ck_", "cs_"), authorization=api_access.authorization
            ),
            lacks_barcodes=True,  # it has a field for them, which a shop may leave blank
            conditional_means_net=True,
        ),
        ListApi(
            name=product_list.STORE_API,
            display_name="Store API",
            page_size=product_list.PAGE_SIZE,
            read=product_list.read,
            lacks_barcodes=True,
            conditional_means_net=True,
        ),
    ),
    first_steps=product_list.first_steps,
    password_form=re.compile(rb"<form\s[^<>]{0,500}?(?:post-password-form|action=postpass)"),
    usual_sitemaps=("/wp-sitemap.xml", "/?sitemap=index"),  # the second is for plain permalinks
    read_page=page.read_page,
    price_api=prices.WooCommercePrices,
    export=PlatformExport(
        is_export=export.is_export, product_rows=export.product_rows, layout_headers=export.LAYOUT_HEADERS
    ),
)
