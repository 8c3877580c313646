"""Shopify, as the registry lists it."""

import re

from pricedawn.platforms.description import BarcodeRequest, ListApi, PlatformDescription, PlatformExport, PlatformMarks
from pricedawn.platforms.shopify import NAME, export, page, prices, product_list

DESCRIPTION = PlatformDescription(
    name=NAME,
    display_name="Shopify",
    marks=PlatformMarks(
        in_headers=re.compile(r"^(x-shopid|x-shopify-[\w-]+|(x-)?powered-by: shopify)\b", re.M),
        in_page=re.compile(rb"/cdn/shop/|Shopify\.(?:shop|theme) ?="),
        in_robots=re.compile(r"we use shopify|^#\s*shopify storefront|\bpreview_theme_id\b", re.I | re.M),
        shared_file_host=b"//cdn.shopify.com",  # the only mark of a shop with a storefront of its own making
    ),
    lists=(
        ListApi(
            name=product_list.API,
            display_name="product list",
            page_size=product_list.PAGE_SIZE,
            read=product_list.read,
            lacks_barcodes=True,
            barcode_request=BarcodeRequest(url_for=product_list.barcodes_url, read=product_list.read_barcodes),
        ),
    ),
    first_steps=product_list.first_steps,
    guarded_as_one=True,
    country_headers=product_list.country_headers,
    listed_url=product_list.listed_url,
    read_page=page.read_page,
    price_api=prices.ShopifyPrices,
    export=PlatformExport(
        is_export=export.is_export,
        product_rows=export.product_rows,
        layout_headers=export.LAYOUT_HEADERS,
        family_of=export.family_of,
    ),
)
