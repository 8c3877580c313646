"""The state of Next.js and its like. Each shop shapes its own, so the product is found by its name."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from pricedawn.extract.names import same_page, share_within, words_of
from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.lenient_json import objects_within, parse_json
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
_STREAM_CALL = "self.__next_f.push("
_STREAM_REFERENCE = re.compile(r"\$[\w@]+(?::|$)")  # to another row of the stream
NAME_KEYS = ("name", "title", "productName", "displayName")
_ADDRESS_KEYS = ("handle", "slug", "url", "urlKey", "url_key", "link", "path", "permalink", "canonicalUrl")
_PRICE_KEYS = (
    "salePrice",
    "sellingPrice",
    "currentPrice",
    "finalPrice",
    "offerPrice",
    "sale_price",
    "price",
    "priceV2",
)
_FORMER_PRICE_KEYS = ("compareAtPrice", "compare_at_price", "listPrice", "originalPrice", "regularPrice", "wasPrice")
_PRICE_GROUP_KEYS = ("prices", "priceInfo", "pricing", "price")
KEYS_OF_A_PRODUCT = frozenset((*_PRICE_KEYS, *_PRICE_GROUP_KEYS, "variants"))


def app_state_product(document: Document, name: str, currency: str | None) -> Described | None:
    """Find the priced record with this name. The shallowest wins, since recommended products lie deeper."""
    name_words = words_of(name)
    if not name_words:
        return None
    for record in objects_within(app_states(document), MAX_NODES):
        if KEYS_OF_A_PRODUCT.isdisjoint(record) or "@type" in record:
            continue
        title = first_text(record, NAME_KEYS)
        if not title or not _is_the_pages_product(record, title, name_words=name_words, page_url=document.url):
            continue
        listings = priced_listings(record, title, currency)
        if listings:
            brand = text_at(record, "brand") or text_at(record, "brand", "name") or text_at(record, "vendor")
            return Described(title, None, tuple(replace(listing, brand=brand) for listing in listings))
    return None


def _is_the_pages_product(record: dict[str, Any], title: str, *, name_words: frozenset[str], page_url: str) -> bool:
    """Whether the record has the page's name, or much of it and the page's address."""
    title_words = words_of(title)
    if title_words == name_words:
        return True
    if share_within(title_words, name_words) <= 0.5:
        return False
    addresses = [(text_at(record, key) or "").lstrip("/") for key in _ADDRESS_KEYS]
    return any(address and same_page(f"/{address}", page_url) for address in addresses)


def app_states(document: Document) -> Iterator[Any]:
    """Give the JSON of each state that mentions a price. "rice" finds both `price` and `salePrice`."""
    for script in document.scripts(tag=b"__next_data__", holding=b"rice"):
        yield parse_json(script.strip())
    stream = []  # newer Next.js sends its state in pieces, as rows of "id:JSON"
    for script in document.scripts(starting=(b"window.__", b"self.__next_f", b"__")):
        if script.startswith(_STREAM_CALL):
            arguments = parse_json(script, len(_STREAM_CALL))
            if isinstance(arguments, list):
                stream += [piece for piece in arguments[1:] if isinstance(piece, str)]
            continue
        assignment = _ASSIGNMENT.match(script)
        if assignment and "rice" in script:
            yield parse_json(script, assignment.end())
    for row in "".join(stream).split("\n"):
        if 'rice"' in row:
            yield parse_json(row, row.find(":") + 1)


def priced_listings(product: dict[str, Any], title: str, currency: str | None) -> list[Listing]:
    """List the product's variants that have a price, or else the product itself if it has one."""
    variants = _variants(product)
    listings = []
    for variant in variants:
        option = first_text(variant, ("title", "name")) if len(variants) > 1 else None
        listing = _listing(variant, variant_title(title, option), currency)
        if listing:
            listings.append(listing)
    if listings:
        return listings
    listing = _listing(product, variant_title(title, None), currency)
    return [listing] if listing else []


def _variants(product: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the product's variants, from a plain list or from GraphQL's `nodes` or `edges`."""
    found = product.get("variants")
    variants = records(found) or records(at(found, "nodes")) or records(at(found, "edges"))
    return [variant["node"] if isinstance(variant.get("node"), dict) else variant for variant in variants]


def _listing(record: dict[str, Any], title: str | None, currency: str | None) -> Listing | None:
    """Make a listing of a record that has a price."""
    price = _price(record, _PRICE_KEYS, currency)
    if not price or not price.amount:
        return None
    former = _price(record, _FORMER_PRICE_KEYS, currency)
    available = next((record[key] for key in ("availableForSale", "available", "inStock") if key in record), None)
    barcodes = (parse_gtin(text_at(record, key)) for key in ("gtin", "ean", "barcode", "upc"))
    record_id = text_at(record, "id") or ""
    variant_id = None
    if "/ProductVariant/" in record_id:  # Shopify's, as in gid://shopify/ProductVariant/123
        variant_id = record_id.rpartition("/")[2]
    return Listing(
        url="",
        title=title,
        sku=text_at(record, "sku"),
        gtin=next(filter(None, barcodes), None),
        variant_id=variant_id,
        price=price.amount,
        was_price=former.amount if former else None,
        currency=price.currency,
        availability=stocked(available),
        price_source=PriceSource.EMBEDDED,
        doubts=(Doubt.AMBIGUOUS_NUMBER,) if price.ambiguous else (),
    )


def _price(record: dict[str, Any], keys: tuple[str, ...], usual_currency: str | None) -> Price | None:
    """Return the first price under one of the keys, in the record itself or in a group such as `prices`."""
    for holder in (record, *map(record.get, _PRICE_GROUP_KEYS)):
        for key in keys:
            value = at(holder, key)
            if value is None:
                continue
            currency = _stated_currency([value, holder, record]) or usual_currency
            price = _read_price(value, currency)
            if price:
                return price
    return None


def _stated_currency(holders: list[Any]) -> str | None:
    for holder in holders:
        currency = currency_code(text_at(holder, "currencyCode")) or currency_code(text_at(holder, "currency"))
        if currency:
            return currency
    return None


def _read_price(value: Any, currency: str | None) -> Price | None:
    """Read a number, a text or an object with an amount. A large whole number is ambiguous: it may be in cents."""
    cents = amount_at(value, "centAmount")
    if cents:
        return Price(cents / Decimal(10) ** decimals_of(currency), currency)
    text = text_at(value) or first_text(value, ("amount", "value", "price"))
    if not text or _STREAM_REFERENCE.match(text):
        return None
    price = parse_price(text, currency, machine=True)
    if price and text.isdigit() and price.amount >= 100 and decimals_of(currency) > 0:
        return replace(price, ambiguous=True)
    return price


def first_text(record: Any, keys: tuple[str, ...]) -> str | None:
    for key in keys:
        text = text_at(record, key)
        if text:
            return text
    return None
