"""Tiendanube's pages: the variants in an attribute of the product's element. Markup has only the first."""

import re
from typing import Any

from stringzilla import find

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.lenient_json import parse_json
from pricedawn.model.offer import Listing, PriceSource
from pricedawn.platforms.page_state import LIST_OF_PRODUCTS, records
from pricedawn.platforms.queries import with_query
from pricedawn.text.shop_json import amount_at, at, stocked, text_at

_TAG = re.compile(rb"""<(?:[^<>"']++|"[^"]*+"|'[^']*+'){1,100}+>""")
_TEMPLATE = re.compile(r"""LS\.template\s*=\s*["']([\w.-]{1,40})""")
_OPTIONS = ("option0", "option1", "option2")


def read_page(document: Document, currency: str | None) -> Described | None:
    """Give the variants of the page's own product, and not those of its cards. None for another platform's page."""
    position = find(document.html, b'id="single-product"')
    if position < 0:
        return None
    template = _TEMPLATE.search(next(document.scripts(holding=b"LS.template"), ""))
    if template and template[1] != "product":  # a deleted product's address may answer with other products
        return LIST_OF_PRODUCTS
    tag = _TAG.match(document.html, max(0, document.html.rfind(b"<", 0, position)))
    if not tag:
        return None
    variants = records(parse_json(document.attributes(tag[0]).get("data-variants", "")))
    variants = [variant for variant in variants if "price_number" in variant and variant.get("is_visible") is not False]
    if not variants:
        return None
    page_url = document.url if len(variants) > 1 else ""
    listings = tuple(_listing(variant, page_url, currency) for variant in variants)
    return Described(None, None, listings, titles_are_options=True)


def _listing(variant: dict[str, Any], page_url: str, currency: str | None) -> Listing:
    variant_id = text_at(variant, "id")
    url = ""
    if variant_id and page_url:
        url = with_query(page_url, {"variant": variant_id})
    options = [text_at(variant, name) for name in _OPTIONS]
    return Listing(
        url=url,
        title=" / ".join(option for option in options if option),
        sku=text_at(variant, "sku"),
        variant_id=variant_id,
        price=amount_at(variant, "price_number"),
        was_price=amount_at(variant, "compare_at_price_number"),
        currency=currency,
        availability=stocked(at(variant, "available")),
        price_source=PriceSource.EMBEDDED,
    )
