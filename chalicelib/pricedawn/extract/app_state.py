"""The state of Next.js and its like. Each shop shapes its own, so the product is found by its name."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from pricedawn.extract.names import same_page, share_within, words_of
from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.lenient_json import parse_json
from pricedawn.model.frozen import replace
from pricedawn.model.money import decimals_of
from pricedawn.model.offer import Doubt, Listing, PriceSource
from pricedawn.platforms.page_state import records
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.currencies import currency_code
from pricedawn.text.prices import Price, parse_price
from pricedawn.text.shop_json import amount_at, at, stocked, text_at
from pricedawn.text.variants import variant_title

MAX_NODES = 30_000
_ASSIGNMENT = re.compile(r"\s*(?:window\.)?__[A-Z_]{3,30}__\s*=\s*(?=\{)")
_STREAMED = "self.__next_f.push("
_REFERENCE = re.compile(r"\$[\w@]+(?::|$)")  # to another row of a stream
_NAMES = ("name", "title", "productName", "displayName")
_CURRENT = ("salePrice", "sellingPrice", "currentPrice", "finalPrice", "offerPrice", "sale_price", "price", "priceV2")
_FORMER = ("compareAtPrice", "compare_at_price", "listPrice", "originalPrice", "regularPrice", "wasPrice")
_HOLDERS = ("prices", "priceInfo", "pricing", "price")
_PRICED = frozenset((*_CURRENT, *_HOLDERS, "variants"))


def app_state_product(document: Document, name: str, currency: str | None) -> Described | None:
    wanted = words_of(name)
    for record in _records(document) if wanted else ():
        if _PRICED.isdisjoint(record) or "@type" in record:
            continue
        title = next(filter(None, (text_at(record, key) for key in _NAMES)), None)
        if title and _is_ours(record, title, wanted, document.url):
            variants = _variants(record)
            listings = [_listing(variant, title, len(variants) > 1, currency) for variant in variants]
            listings = [listing for listing in listings if listing.price] or [_listing(record, title, False, currency)]
            if listings[0].price:
                brand = text_at(record, "brand") or text_at(record, "brand", "name") or text_at(record, "vendor")
                return Described(title, None, tuple(replace(listing, brand=brand) for listing in listings))
    return None


def _is_ours(record: dict[str, Any], title: str, wanted: frozenset[str], page_url: str) -> bool:
    words = words_of(title)
    if words == wanted:
        return True
    slug = text_at(record, "handle") or text_at(record, "slug")
    return bool(slug and share_within(words, wanted) > 0.5 and same_page(f"/{slug}", page_url))


def _records(document: Document) -> Iterator[dict[str, Any]]:
    """The shallowest first, since the page's own product lies above those that it recommends."""
    nodes = list(_states(document))
    for node in nodes:
        if isinstance(node, dict):
            yield node
        if len(nodes) < MAX_NODES and isinstance(node, dict | list):
            nodes += [v for v in (node.values() if isinstance(node, dict) else node) if isinstance(v, dict | list)]


def _states(document: Document) -> Iterator[Any]:
    stream = []
    for script in document.scripts(tag=b"__next_data__", holding=b"rice"):
        yield parse_json(script.strip())
    for script in document.scripts(starting=(b"window.__", b"self.__next_f", b"__")):
        if script.startswith(_STREAMED):
            chunk = parse_json(script, len(_STREAMED))
            stream += [part for part in chunk[1:] if isinstance(part, str)] if isinstance(chunk, list) else []
        elif (assignment := _ASSIGNMENT.match(script)) and "rice" in script:
            yield parse_json(script, assignment.end())
    for row in "".join(stream).split("\n"):
        if 'rice"' in row:
            yield parse_json(row, row.find(":") + 1)


def _variants(product: dict[str, Any]) -> list[dict[str, Any]]:
    found = product.get("variants")
    variants = records(found) or records(at(found, "nodes")) or records(at(found, "edges"))
    return [variant["node"] if isinstance(variant.get("node"), dict) else variant for variant in variants]


def _listing(record: dict[str, Any], product: str, is_variant: bool, currency: str | None) -> Listing:
    price, former = _price(record, _CURRENT, currency), _price(record, _FORMER, currency)
    available = next((record[key] for key in ("availableForSale", "available", "inStock") if key in record), None)
    number = text_at(record, "id") or ""
    return Listing(
        url="",
        title=variant_title(product, (text_at(record, "title") or text_at(record, "name")) if is_variant else None),
        sku=text_at(record, "sku"),
        gtin=next(filter(None, (parse_gtin(text_at(record, key)) for key in ("gtin", "ean", "barcode", "upc"))), None),
        variant_id=number.rpartition("/")[2] if "/ProductVariant/" in number else None,
        price=price.amount if price else None,
        was_price=former.amount if former else None,
        currency=price.currency if price else None,
        availability=stocked(available),
        price_source=PriceSource.EMBEDDED,
        doubts=(Doubt.AMBIGUOUS_NUMBER,) if price and price.ambiguous else (),
    )


def _price(record: dict[str, Any], keys: tuple[str, ...], currency: str | None) -> Price | None:
    for holder in (record, *map(record.get, _HOLDERS)):
        for key in keys:
            value = at(holder, key)
            places = [(place, name) for place in (value, holder, record) for name in ("currencyCode", "currency")]
            own = next(filter(None, (currency_code(text_at(*place)) for place in places)), currency)
            if cents := amount_at(value, "centAmount"):
                return Price(cents / Decimal(10) ** decimals_of(own), own)
            text = text_at(value) or text_at(value, "amount") or text_at(value, "value") or text_at(value, "price")
            if text and not _REFERENCE.match(text) and (price := parse_price(text, own, machine=True)):
                in_cents_maybe = text.isdigit() and price.amount >= 100 and decimals_of(own) > 0
                return replace(price, ambiguous=price.ambiguous or in_cents_maybe)
    return None
