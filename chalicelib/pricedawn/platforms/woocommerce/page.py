"""WooCommerce's pages: the variations in the cart form, or the post id of a simple product."""

import re
from itertools import islice
from typing import Any

from stringzilla import find

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.lenient_json import parse_json
from pricedawn.model.offer import Availability, Listing, PriceSource
from pricedawn.platforms.page_state import LIST_OF_PRODUCTS, records
from pricedawn.platforms.queries import with_query
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.shop_json import amount_at, at, stocked, text_at

_POST_ID = re.compile(r"\bpostid-(\d{1,12})\b")
_VARIATIONS_FORM = re.compile(rb"<form\s[^<>]{0,2000}?data-product_variations")
_HYPHEN_FOR_A_SPACE = re.compile(r"(?<=\D)-|-(?=\D)")  # in "50-ml", but not in "38-40"
_BODY_TAG_WITHIN = 5000  # bytes after the head
_MAX_FORMS = 30
_MAX_CLASS_LISTS = 5


def read_page(document: Document, currency: str | None) -> Described | None:
    """Give the product's variations, or only its id if it has none. None for another platform's page."""
    start_of_body = document.html[document.head_end : document.head_end + _BODY_TAG_WITHIN]
    body_tag = start_of_body.partition(b">")[0]
    if b"woocommerce" not in body_tag:
        return None
    classes = document.attributes(body_tag).get("class", "")
    post_id = _POST_ID.search(classes)
    if not post_id or "single-product" not in classes:
        if "archive" in classes.split():
            return LIST_OF_PRODUCTS
        return None
    variations = _variations_of(document, post_id[1])
    charges_no_tax = _charges_no_tax(document, post_id[1])
    if variations is None:
        return Described(None, None, (Listing(url="", variant_id=post_id[1]),), charges_no_tax=charges_no_tax)
    if not variations:  # past thirty variations the form holds none, and the page has only the markup's range
        return None
    listings = tuple(_listing(variation, document.url, currency) for variation in variations)
    return Described(None, None, listings, titles_are_options=True, charges_no_tax=charges_no_tax)


def _charges_no_tax(document: Document, post_id: str) -> bool:
    """Whether the product's classes lack "taxable". A shop with taxes turned off may still mark its prices as net."""
    html = document.html
    for position in islice(document.places(f"post-{post_id} ".encode()), _MAX_CLASS_LISTS):
        classes = html[html.rfind(b'"', 0, position) + 1 : html.find(b'"', position)].split()
        if any(name.startswith(b"product-type-") for name in classes):
            return b"taxable" not in classes
    return False


def _variations_of(document: Document, post_id: str) -> list[dict[str, Any]] | None:
    """Give the variations in this product's form, or None if it has no such form. Other products may have theirs."""
    if find(document.html, b"data-product_variations") < 0:  # much quicker than the pattern
        return None
    for form in islice(_VARIATIONS_FORM.finditer(document.html), _MAX_FORMS):
        tag_end = document.html.find(b"<", form.end())
        tag = document.html[form.start() : tag_end]
        if re.search(rb"data-product_id=[\"']%b[\"']" % post_id.encode(), tag):
            return records(parse_json(document.attributes(tag).get("data-product_variations", "")))
    return None


def _listing(variation: dict[str, Any], page_url: str, currency: str | None) -> Listing:
    options = _chosen_options(variation)
    availability = stocked(at(variation, "is_in_stock"))
    if "available-on-backorder" in (text_at(variation, "availability_html") or ""):
        availability = Availability.BACKORDER
    return Listing(
        url=with_query(page_url, options),
        title=" / ".join(_HYPHEN_FOR_A_SPACE.sub(" ", value) for value in options.values()),
        sku=text_at(variation, "sku"),
        gtin=parse_gtin(text_at(variation, "global_unique_id")),
        variant_id=text_at(variation, "variation_id"),
        image_url=text_at(variation, "image", "url"),
        price=amount_at(variation, "display_price"),
        was_price=amount_at(variation, "display_regular_price"),
        currency=currency,
        availability=availability,
        price_source=PriceSource.EMBEDDED,
    )


def _chosen_options(variation: dict[str, Any]) -> dict[str, str]:
    """Give the options that a variation fixes. A blank one stands for any value."""
    attributes = at(variation, "attributes")
    if not isinstance(attributes, dict):
        return {}
    return {name: value for name, value in attributes.items() if value and isinstance(value, str)}
