"""Find, in the graph of products, those that rivals list and we don't."""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

from pricedawn.match.graph import ProductGraph
from pricedawn.match.item import Item
from pricedawn.match.market import MarketItems
from pricedawn.model.match import Match, MatchKind
from pricedawn.model.missing_products import MissingProduct, MissingProducts, RivalListing

MAX_CANDIDATES = 20_000  # the morning compares each one's title with what people search for


def find_missing(
    market: MarketItems, graph: ProductGraph, matches: Mapping[str, Sequence[Match]], day: date
) -> MissingProducts:
    """List them by how many rivals do. One is left out if any offer of it is ours by name, or waits for review."""
    maybe_ours = {item.product for item in market.ours}
    listings: dict[str, dict[str, Item]] = defaultdict(dict)  # by product and site
    without_barcode = 0
    for shop in market.shops:
        matched = {match.offer_id for match in matches[shop.site] if match.kind is MatchKind.IDENTICAL or match.review}
        detached = graph.detached[shop.site]
        for item in shop.items:
            if item.key in matched:
                maybe_ours.add(item.product)
            elif shop.is_supplier or not item.live or item.second_hand:
                continue
            elif item.product and item.barcode and item.key not in detached:
                listings[item.product].setdefault(shop.site, item)
            else:
                without_barcode += 1
    missing = sorted(listings.keys() - maybe_ours)
    most_listed = heapq.nlargest(MAX_CANDIDATES, missing, key=lambda product: len(listings[product]))
    products = tuple(_product_of(listings[product]) for product in most_listed)
    return MissingProducts(day=day, products=products, total=len(missing), without_barcode=without_barcode)


def _product_of(by_site: Mapping[str, Item]) -> MissingProduct:
    fullest = max(by_site.values(), key=lambda item: (bool(item.brand), len(item.title)))
    assert fullest.gtin
    listings = tuple(RivalListing(site=site, offer_id=item.key) for site, item in by_site.items())
    return MissingProduct(gtin=fullest.gtin, title=fullest.title, brand=fullest.brand, listings=listings)
