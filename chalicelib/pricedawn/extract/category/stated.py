"""The cards that a page states for programs: in markup, and in the state of Next.js and its like."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any
from urllib.parse import urlsplit

from pricedawn.extract.app_state import KEYS_OF_A_PRODUCT, NAME_KEYS, app_states, first_text, priced_listings
from pricedawn.extract.category.addresses import Addresses
from pricedawn.extract.markup.json_ld import json_ld_things
from pricedawn.extract.markup.microdata import microdata_things
from pricedawn.extract.markup.products import described_products
from pricedawn.extract.markup.things import Thing
from pricedawn.formats.html.document import Document, unescaped
from pricedawn.formats.html.lenient_json import objects_within, parse_json
from pricedawn.model.category import Card
from pricedawn.model.offer import Availability, Doubt, Listing, PriceSource
from pricedawn.text.shop_json import text_at

MAX_NODES = 60_000
_MAX_NESTING = 4  # of lists in lists
_HOLDERS = ("mainentity", "itemlistelement", "item", "hasoffercatalog", "haspart")
_ADDRESS_KEYS = ("url", "link", "href", "permalink", "canonicalUrl", "productUrl", "pdpUrl", "path", "uri")
_SLUG_KEYS = ("handle", "slug", "urlKey", "url_key", "linkText")


def markup_cards(document: Document, addresses: Addresses, currency: str | None) -> Iterator[Card]:
    """Give a card for each product in JSON-LD or microdata that has an address of its own."""
    things = [*json_ld_things(document), *microdata_things(document, currency, rdfa=False)]
    for thing, outer_address in _listed_things(things, None, _MAX_NESTING):
        for product in described_products([thing], PriceSource.JSON_LD, currency=currency, country=None):
            offer_addresses = [listing.url for listing in product.listings]
            url = next(filter(None, map(addresses.whole, [product.url, outer_address, *offer_addresses])), None)
            if url:
                yield _card(url, product.title, product.listings)


def _listed_things(things: list[Thing], address: str | None, levels: int) -> Iterator[tuple[Thing, str | None]]:
    """Give the things and all that they list, each with the address of the entry that holds it."""
    for thing in things:
        yield thing, address
        if levels:
            for holder in _HOLDERS:
                entry_address = thing.text("url") if holder == "item" else None
                yield from _listed_things(thing.things(holder), entry_address, levels - 1)


def state_cards(document: Document, addresses: Addresses, currency: str | None, *, linked: list[str]) -> Iterator[Card]:
    """Give a card for each record with a name, a price and an address. A slug counts only if the page links to it."""
    records = objects_within(chain(app_states(document), _data_blocks(document)), MAX_NODES)
    products = [record for record in records if not KEYS_OF_A_PRODUCT.isdisjoint(record) and "@type" not in record]
    if not products:
        return
    links_by_slug = {urlsplit(url).path.rstrip("/").rpartition("/")[2]: url for url in linked}
    links_by_slug.pop("", None)
    for record in products:
        title = first_text(record, NAME_KEYS)
        stated = [text_at(record, key) or "" for key in _ADDRESS_KEYS]
        urls = [addresses.whole(address) for address in stated if address.startswith(("/", "http"))]
        urls += [links_by_slug.get(text_at(record, key) or "") for key in _SLUG_KEYS]
        url = next(filter(None, urls), None)
        if not title or not url:
            continue
        listings = priced_listings(record, title, currency)
        if listings:
            yield _card(url, title, listings)


def _data_blocks(document: Document) -> Iterator[Any]:
    """Give the JSON that a theme leaves for its own scripts."""
    for script in document.scripts(tag=b"application/json", holding=b"rice"):
        yield parse_json(script.strip())


def _card(url: str, title: str | None, listings: Sequence[Listing]) -> Card:
    title = " ".join(unescaped(title or "").split())[:200] or None
    stocks = {listing.availability for listing in listings}
    availability = stocks.pop() if len(stocks) == 1 else Availability.UNKNOWN
    priced = [listing for listing in listings if listing.price and Doubt.AMBIGUOUS_NUMBER not in listing.doubts]
    prices = {listing.price for listing in priced if listing.price}
    if not prices:
        return Card(url=url, title=title, availability=availability)
    return Card(
        url=url,
        title=title,
        price=min(prices),
        is_range=len(prices) > 1 or any(listing.doubts for listing in listings),
        currency=priced[0].currency,
        availability=availability,
    )
