"""Page bytes in, listings out."""

from pricedawn.extract.described import filled
from pricedawn.extract.document import Document
from pricedawn.extract.markup.json_ld import json_ld_things
from pricedawn.extract.markup.microdata import microdata_things
from pricedawn.extract.markup.open_graph import open_graph_currency, open_graph_product
from pricedawn.extract.markup.products import described_products
from pricedawn.extract.tidy import tidied
from pricedawn.model.offer import PriceSource
from pricedawn.model.reading import PageHints, PageKind, Reading
from pricedawn.text.bot_check import is_bot_check

EXTRACTOR_VERSION = 1
"""Raised whenever the same bytes may give another answer."""


def read_page(body: bytes, url: str, hints: PageHints, content_type: str | None = None) -> Reading:
    if is_bot_check(body):
        return Reading(PageKind.BOT_CHECK)
    document = Document(body, url, content_type)
    currency = open_graph_currency(document) or hints.currency
    sources = []
    for things, source in ((json_ld_things, PriceSource.JSON_LD), (microdata_things, PriceSource.MICRODATA)):
        products = described_products(things(document), source, currency)
        own = [product for product in products if product.url and url.endswith(product.url)]
        sources += (own or products)[:1]
    open_graph = open_graph_product(document, currency)
    if not sources and not open_graph.priced:
        return Reading(PageKind.OTHER)
    first, *others = [*sources, open_graph]
    listings = list(first.listings)
    for other in others:
        alone = len(listings) == len(other.listings) == 1
        listings = [filled(listing, other.listings[0], same_variant=alone) for listing in listings]
    return Reading(PageKind.PRODUCT, tidied(listings, url))
