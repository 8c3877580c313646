"""VTEX's pages: `skuJson` in its older storefronts, and the query cache of its newer ones."""

from typing import Any
from urllib.parse import unquote, urlsplit

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.lenient_json import parse_json
from pricedawn.model.offer import Doubt, Listing, PriceSource
from pricedawn.platforms.page_state import records, value_after
from pricedawn.platforms.queries import with_query
from pricedawn.platforms.vtex.seller_offer import MAX_SELLERS, SellerRecords, is_sold_by_measure
from pricedawn.platforms.vtex.teasers import MAX_TEASERS
from pricedawn.text.shop_json import amount_at, at, stocked, text_at
from pricedawn.text.variants import variant_title

_SOLD_OUT_PRICE = "999987600"  # what the older storefront writes for an item that it can't sell
_FIELDS_OF_TEASERS = ("name", "value", "conditions", "effects", "parameters", "minimumQuantity")
_LEVELS_IN_TEASERS = 5  # the list, a teaser, its conditions, their parameters, and one of those


def read_page(document: Document, currency: str | None) -> Described | None:
    """Give the items in the page's state. None for any but a VTEX product's page."""
    if not document.loads(b"vtexassets.com", b"vteximg.com", b"vtex.com"):
        return None
    for script in document.scripts(holding=b"skuJson_0"):
        product = _from_sku_json(value_after(script, "var skuJson_0"), document.url, currency)
        if product.listings:
            return product
    for script in document.scripts(holding=b"commertialOffer"):
        cache = parse_json(script.strip()) or value_after(script, "__STATE__")
        if not isinstance(cache, dict):
            continue
        product = _from_query_cache(cache, document.url, currency)
        if product.listings:
            return product
    return None


def _from_sku_json(product: Any, page_url: str, currency: str | None) -> Described:
    items = records(at(product, "skus"))
    listings = []
    for item in items:
        url = ""
        item_name = None
        if len(items) > 1:
            url = with_query(page_url, {"idsku": text_at(item, "sku") or ""})
            item_name = text_at(item, "skuname")
        price = None
        if item.get("bestPrice") != _SOLD_OUT_PRICE:
            price = amount_at(item, "bestPrice", decimals=2)
        # Nothing here says whether `bestPrice` includes the tax.
        is_doubtful = is_sold_by_measure(item) or amount_at(item, "taxAsInt")
        listing = Listing(
            url=url,
            title=variant_title(text_at(product, "name"), item_name),
            sku=text_at(item, "sku"),
            variant_id=text_at(item, "sku"),
            image_url=text_at(item, "image"),
            seller=text_at(item, "seller"),
            price=price,
            was_price=amount_at(item, "listPrice", decimals=2),
            currency=currency,
            availability=stocked(item.get("available")),
            price_source=PriceSource.EMBEDDED,
            doubts=(Doubt.CONDITIONAL,) if is_doubtful else (),
        )
        listings.append(listing)
    return Described(None, None, tuple(listings), overrules_markup=any(listing.doubts for listing in listings))


def _from_query_cache(cache: dict[str, Any], page_url: str, currency: str | None) -> Described:
    offers = _offers_of(cache, _main_product(cache, page_url))
    listings = []
    for offer in offers:
        url = ""
        if offer.has_siblings:
            url = with_query(page_url, {"skuId": text_at(offer.item, "itemId") or ""})
        listings.append(offer.listing(url=url, currency=currency, source=PriceSource.EMBEDDED))
    return Described(None, None, tuple(listings), overrules_markup=any(offer.has_tax_or_measure for offer in offers))


def _main_product(cache: dict[str, Any], page_url: str) -> Any:
    """Find the product that the address names, as in `/its-name/p`. The cache holds others too."""
    path = unquote(urlsplit(page_url).path).casefold()
    slug = path.rstrip("/").removesuffix("/p").rpartition("/")[2]
    for record in cache.values():
        link_text = text_at(record, "linkText") or ""
        if link_text.casefold() == slug and _linked_records(cache, record, "items"):
            return record
    return None


def _offers_of(cache: dict[str, Any], product: Any) -> list[SellerRecords]:
    items = _linked_records(cache, product, "items")
    has_siblings = len(items) > 1
    return [
        SellerRecords(
            product=product, item=item, seller=seller, offer=_with_teasers(cache, offer), has_siblings=has_siblings
        )
        for item in items
        for seller in _linked_records(cache, item, "sellers")[:MAX_SELLERS]
        for offer in _linked_records(cache, seller, "commertialOffer")[:1]
    ]


def _with_teasers(cache: dict[str, Any], offer: Any) -> Any:
    """Put an offer's teasers into it. The cache keeps each part of them in an entry of its own."""
    if not at(offer, "teasers"):
        return offer
    return {**offer, "teasers": _followed(cache, offer["teasers"], _LEVELS_IN_TEASERS)}


def _followed(cache: dict[str, Any], value: Any, levels: int) -> Any:
    """Give a value with its links replaced by the entries that they name, down to so many levels."""
    if levels == 0:
        return value
    if isinstance(value, list):
        return [_followed(cache, member, levels - 1) for member in value[:MAX_TEASERS]]
    entry = cache.get(text_at(value, "id") or "", value)
    if not isinstance(entry, dict):
        return entry
    return {key: _followed(cache, entry[key], levels - 1) for key in _FIELDS_OF_TEASERS if key in entry}


def _linked_records(cache: dict[str, Any], record: Any, field: str) -> list[Any]:
    """Give the records in a field. Each is there itself, or is a link to another entry of the cache."""
    links = _field_value(record, field)
    if not isinstance(links, list):
        links = [links]
    return [cache.get(text_at(link, "id") or "", link) for link in records(links)]


def _field_value(record: Any, field: str) -> Any:
    """Give a field of a record, whose key may carry the query's arguments, as in `items({"filter":"ALL"})`."""
    if isinstance(record, dict):
        for key, value in record.items():
            if key.partition("(")[0] == field:
                return value
    return None
