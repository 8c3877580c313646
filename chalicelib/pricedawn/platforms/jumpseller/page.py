"""Jumpseller: variants with their discounts, which its JSON-LD leaves out."""

import re
from typing import Any

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document, unescaped
from pricedawn.formats.html.lenient_json import parse_json
from pricedawn.model.offer import Availability, Listing, PriceSource
from pricedawn.platforms.page_state import records, with_query
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.shop_json import amount_at, at, stocked, text_at

_LISTENER = re.compile(r"""productVariantListener\s*\(.{0,300}?["']?product["']?\s*:\s*('?)""", re.DOTALL)
_PRODUCT_ID = re.compile(rb"""product-json["'][^<>]{0,100}data-productid=["'](\d{1,15})""")
_QUOTED = re.compile(r"(?:[^'\\]|\\.)*+")


def jumpseller_product(document: Document, currency: str | None) -> Described | None:
    if not document.loads(b"jumpseller", b"product-json"):
        return None
    state = _state(document)
    entries = [entry for entry in records(state) if isinstance(entry.get("variant"), dict)]
    listings = [_variant(entry, document.url, currency) for entry in entries]
    product = at(state, "product") or state
    if not listings and isinstance(product, dict) and "stock_unlimited" in product:
        listings = [_variant({"variant": product}, "", currency)]
    if not listings and state == [] and (number := _PRODUCT_ID.search(document.body)):
        listings = [Listing(url="", variant_id=number[1].decode())]
    return Described(None, None, tuple(listings), titles_are_options=True) if listings else None


def _state(document: Document) -> Any:
    """The first on the page is the main product's; later ones belong to cards."""
    for script in document.scripts(tag=b"product-json"):
        return parse_json(script.strip())
    for script in document.scripts(holding=b"productVariantListener"):
        if not (call := _LISTENER.search(script)):
            continue
        if not call[1]:
            return parse_json(script, call.end())
        quoted = _QUOTED.match(script, call.end())
        text = quoted[0].replace("\\'", "'") if quoted else ""
        return parse_json(script, call.end()) or parse_json(text) or parse_json(unescaped(text.replace('\\"', '"')))
    return None


def _variant(entry: dict[str, Any], page_url: str, currency: str | None) -> Listing:
    variant = entry["variant"]
    number = text_at(variant, "id")
    listed = amount_at(variant, "price") or amount_at(entry, "price")
    discount = amount_at(variant, "discount") or amount_at(entry, "discount") or 0
    known = "stock" in variant or "stock_unlimited" in variant
    in_stock = variant.get("stock_unlimited") is True or amount_at(variant, "stock") is not None
    return Listing(
        url=with_query(page_url, {"variant_id": number}) if number and page_url else "",
        title=" / ".join(filter(None, (text_at(value, "value", "name") for value in records(entry.get("values"))))),
        sku=text_at(variant, "sku"),
        gtin=parse_gtin(text_at(variant, "barcode")),
        variant_id=number,
        price=listed - discount if listed and listed > discount else None,
        was_price=listed if discount else amount_at(variant, "compare_at_price"),
        currency=currency,
        availability=stocked(in_stock) if known else Availability.UNKNOWN,
        price_source=PriceSource.EMBEDDED,
    )
