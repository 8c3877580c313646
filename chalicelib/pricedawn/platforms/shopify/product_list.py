"""Shopify's list: `/meta.json` for the currency, `/products.json` for products, and a product's JSON for barcodes."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from pricedawn.language.problem import Problem
from pricedawn.model.address import Scope, origin_of
from pricedawn.model.offer import Doubt, Listing, PriceSource
from pricedawn.model.platform import ListedProduct, Step
from pricedawn.platforms.description import ShopToList
from pricedawn.platforms.queries import api_url, query_value
from pricedawn.platforms.replies import (
    CURRENCY_STEP,
    PRODUCTS_STEP,
    ListPage,
    NotAList,
    Reply,
    believable_was_price,
    list_currency,
    next_page_step,
    records_at,
    records_with_ids,
    whole_number,
)
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.names import tags_in
from pricedawn.text.shop_json import amount_at, at, stocked, text_at
from pricedawn.text.variants import variant_title

API = "shopify"
PAGE_SIZE = 250
_VISITORS_CURRENCY = re.compile(r"\bcart_currency=([A-Z]{3})")
_VISITORS_COUNTRY = re.compile(r"\blocalization=([A-Z]{2})\b")
_COLLECTION = re.compile(r"/collections/[^/]+(?=/products/)")


def first_steps(shop: ShopToList) -> list[Step]:
    """Give the way into the list, unless the site is a market under a path: the list has only the main one's prices."""
    if Scope.of(shop.site_url).prefix not in ("", "/products"):
        return []
    return [replace(first_step(shop.recognition.home, shop.currency), country=shop.country)]


def first_step(home: str, currency: str | None) -> Step:
    """Make the step that asks for the shop's currency and its count of products."""
    return Step(api=API, kind=CURRENCY_STEP, url=f"{origin_of(home)}/meta.json", currency=currency)


def read(step: Step, reply: Reply) -> ListPage:
    """Read the reply to a step. Only an empty page tells us that the list has ended."""
    if step.kind == CURRENCY_STEP:
        return _read_meta(step, reply)
    records = records_with_ids(at(reply.json(), "products"), "id")
    _check_currency(step, reply)
    if not records:
        return ListPage()
    page = int(query_value(step.url, "page"))
    ids = [record["id"] for record in records]
    doubts = _country_doubts(step, reply)
    products = [_product(record, reply.url, step.currency, doubts) for record in records if text_at(record, "handle")]
    return ListPage(
        products=tuple(products),
        steps=(next_page_step(step, reply, ids, page=page + 1),),
        counted=len(records),
        paged=page > 1 or len(records) >= PAGE_SIZE,
    )


def country_headers(country: str) -> dict[str, str]:
    """Name the country whose prices we want, in the cookie that a shop's own country selector sets."""
    return {"Cookie": f"localization={country}"}


def barcodes_url(product_url: str) -> str:
    """Give the address of a product's own JSON, which has the barcodes that the list leaves out."""
    return f"{product_url}.json"


def read_barcodes(reply: Reply) -> list[Listing]:
    """Give the id and the barcode of each variant in a product's own JSON."""
    variants = records_at(reply.json(), "product", "variants")
    if not variants:
        raise NotAList(Problem.of("list.not_a_product"))
    return [
        Listing(url=reply.url, variant_id=text_at(variant, "id"), gtin=parse_gtin(text_at(variant, "barcode")))
        for variant in variants
    ]


def listed_url(url: str) -> str:
    """Take out of a product's address the collection that a shopper came through."""
    return _COLLECTION.sub("", url)


def _read_meta(step: Step, reply: Reply) -> ListPage:
    meta = reply.json_if_any()
    currency = list_currency(text_at(meta, "currency"), step)
    url = f"{origin_of(reply.url)}/products.json?limit={PAGE_SIZE}&page=1"
    if step.country:
        url = api_url(url, country=step.country)
    return ListPage(
        steps=(replace(step, kind=PRODUCTS_STEP, url=url, currency=currency),),
        announced=whole_number(text_at(meta, "published_products_count")),
    )


def _check_currency(step: Step, reply: Reply) -> None:
    """Raise NotAList if the shop may have converted its prices for the place that we ask from. The list won't say."""
    cookie = _VISITORS_CURRENCY.search(reply.headers.get("Set-Cookie", ""))
    if cookie and cookie[1] != step.currency:
        raise NotAList(Problem.of("list.two_currencies", shown=cookie[1], stated=step.currency))


def _country_doubts(step: Step, reply: Reply) -> tuple[Doubt, ...]:
    """Doubt the reply's prices if its cookie says that they are for another country than we asked for."""
    cookie = _VISITORS_COUNTRY.search(reply.headers.get("Set-Cookie", ""))
    if cookie and step.country and cookie[1] != step.country:
        return (Doubt.OTHER_COUNTRY,)
    return ()


def _tags(value: object) -> tuple[str, ...]:
    """Read a product's tags, which come as a list or as one text."""
    names = value if isinstance(value, list) else [value]
    return tags_in(",".join(name for name in names if isinstance(name, str)))


def _product(record: dict[str, Any], list_url: str, currency: str | None, doubts: tuple[Doubt, ...]) -> ListedProduct:
    handle = quote(record["handle"], safe="", errors="replace")
    url = f"{origin_of(list_url)}/products/{handle}"
    variants = [variant for variant in records_at(record, "variants") if text_at(variant, "id")]
    tags = _tags(record.get("tags"))
    listings = []
    for variant in variants:
        variant_url = url
        if len(variants) > 1:
            variant_url = f"{url}?variant={variant['id']}"
        price = amount_at(variant, "price")
        listing = Listing(
            url=variant_url,
            title=variant_title(text_at(record, "title"), text_at(variant, "title")),
            brand=text_at(record, "vendor"),
            sku=text_at(variant, "sku"),
            gtin=parse_gtin(text_at(variant, "barcode")),
            variant_id=text_at(variant, "id"),
            description=text_at(record, "body_html"),
            image_url=text_at(variant, "featured_image", "src") or text_at(record, "images", 0, "src"),
            price=price,
            was_price=believable_was_price(amount_at(variant, "compare_at_price"), price),
            currency=currency,
            availability=stocked(variant.get("available")),
            price_source=PriceSource.API,
            doubts=doubts,
            tags=tags,
        )
        listings.append(listing)
    return ListedProduct(url=url, product_id=record["id"], listings=tuple(listings))
