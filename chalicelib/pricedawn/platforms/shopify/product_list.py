"""Shopify: `/meta.json` for the currency, `/products.json` for the list, and a product's own JSON for barcodes."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from pricedawn.model.address import origin_of
from pricedawn.model.offer import Listing, PriceSource
from pricedawn.model.platform import Api, ListedProduct, Step
from pricedawn.platforms.replies import ListPage, NotAList, Reply, count_of, entries, following, query_value, records_at
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.currencies import currency_code
from pricedawn.text.shop_json import amount_at, at, stocked, text_at
from pricedawn.text.variants import variant_title

PAGE_SIZE = 250
_VISITORS_CURRENCY = re.compile(r"\bcart_currency=([A-Z]{3})")


def first_step(home: str, currency: str | None) -> Step:
    return Step(api=Api.SHOPIFY, kind="currency", url=f"{origin_of(home)}/meta.json", currency=currency)


def read(step: Step, reply: Reply) -> ListPage:
    if step.kind == "currency":
        return _meta(step, reply)
    found = entries(at(reply.json(), "products"), "id")
    # The list names no currency, and a shop with several markets may convert for the place that we ask from.
    if (shown := _VISITORS_CURRENCY.search(reply.headers.get("Set-Cookie", ""))) and shown[1] != step.currency:
        raise NotAList(f"its prices may be in {shown[1]} or in {step.currency}")
    if not found:
        return ListPage()
    page = int(query_value(step.url, "page"))
    return ListPage(
        products=tuple(_product(each, reply.url, step.currency) for each in found if text_at(each, "handle")),
        steps=(following(step, reply, [each["id"] for each in found], page=page + 1),),
        counted=len(found),
        paged=page > 1 or len(found) >= PAGE_SIZE,
    )


def barcodes_url(product_url: str) -> str:
    return f"{product_url}.json"


def read_barcodes(reply: Reply) -> list[Listing]:
    if not (variants := records_at(reply.json(), "product", "variants")):
        raise NotAList("the reply is no product")
    return [
        Listing(url=reply.url, variant_id=text_at(each, "id"), gtin=parse_gtin(text_at(each, "barcode")))
        for each in variants
    ]


def _meta(step: Step, reply: Reply) -> ListPage:
    meta = None
    with suppress(NotAList):
        meta = reply.json() if reply.ok else None
    if not (currency := currency_code(text_at(meta, "currency")) or step.currency):
        raise NotAList("it names no currency")
    url = f"{origin_of(reply.url)}/products.json?limit={PAGE_SIZE}&page=1"
    return ListPage(
        steps=(replace(step, kind="products", url=url, currency=currency),),
        announced=count_of(text_at(meta, "published_products_count")),
    )


def _product(product: dict[str, Any], list_url: str, currency: str | None) -> ListedProduct:
    url = f"{origin_of(list_url)}/products/{quote(product['handle'], safe='', errors='replace')}"
    variants = [each for each in records_at(product, "variants") if text_at(each, "id")]
    listings = tuple(
        Listing(
            url=f"{url}?variant={variant['id']}" if len(variants) > 1 else url,
            title=variant_title(text_at(product, "title"), text_at(variant, "title")),
            brand=text_at(product, "vendor"),
            sku=text_at(variant, "sku"),
            gtin=parse_gtin(text_at(variant, "barcode")),
            variant_id=text_at(variant, "id"),
            description=text_at(product, "body_html"),
            image_url=text_at(variant, "featured_image", "src") or text_at(product, "images", 0, "src"),
            price=amount_at(variant, "price"),
            was_price=amount_at(variant, "compare_at_price"),
            currency=currency,
            availability=stocked(variant.get("available")),
            price_source=PriceSource.API,
        )
        for variant in variants
    )
    return ListedProduct(url=url, product_id=product["id"], listings=listings)
