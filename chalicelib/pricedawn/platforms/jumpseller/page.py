"""Jumpseller's pages: variants with their discounts, which its JSON-LD leaves out."""

import re
from decimal import Decimal
from typing import Any

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document, unescaped
from pricedawn.formats.html.lenient_json import parse_json
from pricedawn.model.offer import Availability, Listing, PriceSource
from pricedawn.platforms.page_state import records
from pricedawn.platforms.queries import with_query
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.shop_json import amount_at, at, stocked, text_at

_LISTENER_CALL = re.compile(r"""productVariantListener\s*\(.{0,300}?["']?product["']?\s*:\s*(?P<quote>'?)""", re.DOTALL)
_PRODUCT_ID = re.compile(rb"""product-json["'][^<>]{0,100}data-productid=["'](\d{1,15})""")
_UP_TO_CLOSING_QUOTE = re.compile(r"(?:[^'\\]|\\.)*+")


def read_page(document: Document, currency: str | None) -> Described | None:
    """Give the variants in the page's state, or the product if it has none. None for another platform's page."""
    if not document.loads(b"jumpseller", b"product-json"):
        return None
    listings = _listings(document, currency)
    if not listings:
        return None
    return Described(None, None, tuple(listings), titles_are_options=True)


def _listings(document: Document, currency: str | None) -> list[Listing]:
    state = _main_products_state(document)
    entries = [entry for entry in records(state) if isinstance(entry.get("variant"), dict)]
    if entries:
        return [_listing(entry, document.url, currency) for entry in entries]
    product = at(state, "product") or state
    if isinstance(product, dict) and "stock_unlimited" in product:
        return [_listing({"variant": product}, "", currency)]
    if state == []:  # a product with no variants, of which the state gives only the id
        product_id = _PRODUCT_ID.search(document.body)
        if product_id:
            return [Listing(url="", variant_id=product_id[1].decode())]
    return []


def _main_products_state(document: Document) -> Any:
    """Give the first state on the page. Later ones belong to the cards of other products."""
    for script in document.scripts(tag=b"product-json"):
        return parse_json(script.strip())
    for script in document.scripts(holding=b"productVariantListener"):
        call = _LISTENER_CALL.search(script)
        if not call:
            continue
        state = parse_json(script, call.end())
        if call["quote"] and not state:
            return _escaped_state(script, call.end())
        return state
    return None


def _escaped_state(script: str, start: int) -> Any:
    """Parse a state that a theme wrote as a JavaScript string, perhaps with HTML entities too."""
    quoted = _UP_TO_CLOSING_QUOTE.match(script, start)
    if not quoted:
        return None
    text = quoted[0].replace("\\'", "'")
    return parse_json(text) or parse_json(unescaped(text.replace('\\"', '"')))


def _listing(entry: dict[str, Any], page_url: str, currency: str | None) -> Listing:
    variant = entry["variant"]
    variant_id = text_at(variant, "id")
    url = ""
    if variant_id and page_url:
        url = with_query(page_url, {"variant_id": variant_id})
    options = [text_at(option, "value", "name") for option in records(entry.get("values"))]
    full_price = amount_at(variant, "price") or amount_at(entry, "price")
    discount = amount_at(variant, "discount") or amount_at(entry, "discount") or Decimal(0)
    price = None
    if full_price and full_price > discount:
        price = full_price - discount
    return Listing(
        url=url,
        title=" / ".join(option for option in options if option),
        sku=text_at(variant, "sku"),
        gtin=parse_gtin(text_at(variant, "barcode")),
        variant_id=variant_id,
        price=price,
        was_price=full_price if discount else amount_at(variant, "compare_at_price"),
        currency=currency,
        availability=_availability(variant),
        price_source=PriceSource.EMBEDDED,
    )


def _availability(variant: dict[str, Any]) -> Availability:
    if "stock" not in variant and "stock_unlimited" not in variant:
        return Availability.UNKNOWN
    return stocked(variant.get("stock_unlimited") is True or amount_at(variant, "stock") is not None)
