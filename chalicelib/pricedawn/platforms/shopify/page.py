"""Shopify: every theme carries the variants for analytics, and most carry them again with stock and barcodes."""

import re
from typing import Any

from stringzilla import find

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document, unescaped
from pricedawn.formats.html.lenient_json import parse_json
from pricedawn.model.offer import Listing, PriceSource
from pricedawn.platforms.page_state import records, value_after, with_query
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.currencies import currency_code
from pricedawn.text.shop_json import amount_at, at, stocked, text_at
from pricedawn.text.variants import variant_title

_CURRENCY = re.compile(r"""ShopifyAnalytics\.meta\.currency ?= ?['"]([A-Z]{3})""")
_MAX_VARIANTS_JSON = 600_000


def shopify_product(document: Document, currency: str | None) -> Described | None:
    if not document.loads(b"/cdn/shop", b"shopify"):
        return None
    script = next(document.scripts(holding=b'var meta = {"'), "")
    meta = value_after(script, "var meta")
    variants = records(at(meta, "product", "variants"))
    if not variants:
        return Described(None, None, ()) if at(meta, "page", "pageType") in ("collection", "searchresults") else None
    stated = _CURRENCY.search(script)
    currency = currency_code(stated[1]) if stated else currency
    details = _theme_variants(document, text_at(variants[0], "id") or "")
    listings = []
    for variant in variants:
        number = text_at(variant, "id") or ""
        detail = details.get(number)
        listings.append(
            Listing(
                url=with_query(document.url, {"variant": number}) if len(variants) > 1 else "",
                title=variant_title(text_at(variant, "name"), text_at(variant, "public_title")),
                brand=text_at(meta, "product", "vendor"),
                sku=text_at(variant, "sku"),
                gtin=parse_gtin(text_at(detail, "barcode")),
                variant_id=number,
                price=amount_at(variant, "price", decimals=2),  # even in a currency that has no cents
                was_price=amount_at(detail, "compare_at_price", decimals=2),
                currency=currency,
                availability=stocked(at(detail, "available")),
                price_source=PriceSource.EMBEDDED,
            )
        )
    return Described(None, None, tuple(listings))


def _theme_variants(document: Document, first_id: str) -> dict[str, Any]:
    for quote in ('"', "&quot;"):
        start = find(document.body, f"[{{{quote}id{quote}:{first_id},{quote}title{quote}".encode(errors="replace"))
        if start >= 0:
            end = document.body.find(b"</script" if quote == '"' else b'"', start, start + _MAX_VARIANTS_JSON)
            text = document.decode(document.body[start : end if end > 0 else start + _MAX_VARIANTS_JSON])
            variants = records(parse_json(text if quote == '"' else unescaped(text)))
            # Only Liquid's own form counts in cents.
            return {text_at(v, "id") or "": v for v in variants if (text_at(v, "price") or "").isdigit()}
    return {}
