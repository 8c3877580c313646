"""Shopify's pages: every theme carries the variants for analytics, and most again with stock and barcodes."""

import re
from typing import Any

from stringzilla import find

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document, unescaped
from pricedawn.formats.html.lenient_json import parse_json
from pricedawn.model.offer import Listing, PriceSource
from pricedawn.platforms.page_state import LIST_OF_PRODUCTS, records, value_after
from pricedawn.platforms.queries import with_query
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.currencies import currency_code
from pricedawn.text.shop_json import amount_at, at, stocked, text_at
from pricedawn.text.variants import variant_title

_CURRENCY = re.compile(r"""ShopifyAnalytics\.meta\.currency ?= ?['"]([A-Z]{3})""")
_COUNTRY = re.compile(rb"""Shopify\.country = ['"]([A-Z]{2})['"]""")
_MAX_VARIANTS_JSON = 600_000  # bytes
_DECIMALS = 2  # it counts in cents, even in a currency that has none


def read_page(document: Document, currency: str | None) -> Described | None:
    """Give the variants that the page's analytics name, with what the theme adds. None for another platform's page."""
    if not document.loads(b"/cdn/shop", b"shopify"):
        return None
    script = next(document.scripts(holding=b'var meta = {"'), "")
    analytics = value_after(script, "var meta")
    variants = records(at(analytics, "product", "variants"))
    if not variants:
        if at(analytics, "page", "pageType") in ("collection", "searchresults"):
            return LIST_OF_PRODUCTS
        return None
    stated = _CURRENCY.search(script)
    if stated:
        currency = currency_code(stated[1])
    theme_variants = _theme_variants(document, first_id=text_at(variants[0], "id") or "")
    listings = []
    for variant in variants:
        variant_id = text_at(variant, "id") or ""
        in_theme = theme_variants.get(variant_id)
        url = ""
        if len(variants) > 1:
            url = with_query(document.url, {"variant": variant_id})
        listing = Listing(
            url=url,
            title=variant_title(text_at(variant, "name"), text_at(variant, "public_title")),
            brand=text_at(analytics, "product", "vendor"),
            sku=text_at(variant, "sku"),
            gtin=parse_gtin(text_at(in_theme, "barcode")),
            variant_id=variant_id,
            price=amount_at(variant, "price", decimals=_DECIMALS),
            was_price=amount_at(in_theme, "compare_at_price", decimals=_DECIMALS),
            currency=currency,
            availability=stocked(at(in_theme, "available")),
            price_source=PriceSource.EMBEDDED,
        )
        listings.append(listing)
    return Described(None, None, tuple(listings), country=_country(document))


def _country(document: Document) -> str | None:
    """Give the country whose prices the shop chose to show."""
    start = find(document.body, b"Shopify.country = ")
    if start < 0:
        return None
    stated = _COUNTRY.match(document.body, start)
    if not stated:
        return None
    return stated[1].decode()


def _theme_variants(document: Document, first_id: str) -> dict[str, Any]:
    """Give the theme's own copy of the variants, by id. One whose price is not in cents is in another form."""
    variants = records(parse_json(_theme_json(document, first_id)))
    in_cents = [variant for variant in variants if (text_at(variant, "price") or "").isdigit()]
    return {text_at(variant, "id") or "": variant for variant in in_cents}


def _theme_json(document: Document, first_id: str) -> str:
    """Find the list that begins with this variant, in a script or else in an attribute."""
    in_script = _text_between(document, f'[{{"id":{first_id},"title"', b"</script")
    if in_script:
        return in_script
    return unescaped(_text_between(document, f"[{{&quot;id&quot;:{first_id},&quot;title&quot;", b'"'))


def _text_between(document: Document, opening: str, closing: bytes) -> str:
    """Give the page's text from the start of `opening` up to `closing`. Empty if the page lacks the opening."""
    start = find(document.body, opening.encode(errors="replace"))
    if start < 0:
        return ""
    limit = start + _MAX_VARIANTS_JSON
    end = document.body.find(closing, start, limit)
    if end < 0:
        end = limit
    return document.decode(document.body[start:end])
