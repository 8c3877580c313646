"""WooCommerce: the variations of the cart form, or the post id of a simple product."""

import re
from typing import Any

from stringzilla import find

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.lenient_json import parse_json
from pricedawn.model.offer import Availability, Listing, PriceSource
from pricedawn.platforms.page_state import records, with_query
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.shop_json import amount_at, at, stocked, text_at

_POST = re.compile(r"\bpostid-(\d{1,12})\b")
_FORM = re.compile(rb"<form\s[^<>]{0,2000}?data-product_variations")
_MAX_FORMS = 30


def woocommerce_product(document: Document, currency: str | None) -> Described | None:
    body = document.html[document.head_end : document.head_end + 5000].partition(b">")[0]
    if b"woocommerce" not in body:
        return None
    classes = document.attributes(body).get("class", "")
    post = _POST.search(classes)
    if not post or "single-product" not in classes:
        return Described(None, None, ()) if "archive" in classes.split() else None
    variations = _variations(document, post[1])
    if variations is None:
        return Described(None, None, (Listing(url="", variant_id=post[1]),))
    # Past thirty variations the form holds none, and the page has only the markup's range.
    listings = tuple(_variation(variation, document.url, currency) for variation in records(variations))
    return Described(None, None, listings, titles_are_options=True) if listings else None


def _variations(document: Document, post: str) -> Any:
    """Those of this post: other products on the page may have forms too."""
    forms = _FORM.finditer(document.html) if find(document.html, b"data-product_variations") >= 0 else ()
    for form, _ in zip(forms, range(_MAX_FORMS), strict=False):
        end = document.html.find(b"<", form.end())
        tag = document.html[form.start() : end]
        if re.search(rb"data-product_id=[\"']%b[\"']" % post.encode(), tag):
            return parse_json(document.attributes(tag).get("data-product_variations", "")) or []
    return None


def _variation(variation: dict[str, Any], page_url: str, currency: str | None) -> Listing:
    attributes = at(variation, "attributes")
    chosen = (
        {name: value for name, value in attributes.items() if value and isinstance(value, str)}
        if isinstance(attributes, dict)
        else {}
    )
    on_order = "available-on-backorder" in (text_at(variation, "availability_html") or "")
    return Listing(
        url=with_query(page_url, chosen),
        title=" / ".join(re.sub(r"(?<=\D)-|-(?=\D)", " ", value) for value in chosen.values()),
        sku=text_at(variation, "sku"),
        gtin=parse_gtin(text_at(variation, "global_unique_id")),
        variant_id=text_at(variation, "variation_id"),
        image_url=text_at(variation, "image", "url"),
        price=amount_at(variation, "display_price"),
        was_price=amount_at(variation, "display_regular_price"),
        currency=currency,
        availability=Availability.BACKORDER if on_order else stocked(at(variation, "is_in_stock")),
        price_source=PriceSource.EMBEDDED,
    )
