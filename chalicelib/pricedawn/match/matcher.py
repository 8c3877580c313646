"""Run the matcher's steps in order: find and compare candidates, score them, and rule on each."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pricedawn.match.garbage_collection import seldom_collecting
from pricedawn.match.graph import tie_products
from pricedawn.match.item import Item
from pricedawn.match.links.matches import matches_by_site, supplier_links
from pricedawn.match.links.precision import measure_precision
from pricedawn.match.links.rulings import rule, threshold_of
from pricedawn.match.market import MarketItems, MarketMatches, ShopItems
from pricedawn.match.memory import MarketMemory
from pricedawn.match.scoring.candidates import Candidates
from pricedawn.match.scoring.prior import Prior, shipped_prior
from pricedawn.match.scoring.scorer import score
from pricedawn.match.search.finding import compare_candidates
from pricedawn.match.search.listings import Listings
from pricedawn.match.shared_barcodes import BarcodeSplitter
from pricedawn.model.match import Match


@seldom_collecting()
def match_market(
    market: MarketItems, memory: MarketMemory | None = None, out_of_time: Callable[[], bool] = lambda: False
) -> MarketMatches | None:
    """Match every shop's items with ours. None if time ran out: `memory`, changed in place, holds the work done.

    The items' `product` must be set, as `tie_products` does. Keys must be unique in each shop.
    """
    candidates = compared_candidates(market, memory or MarketMemory(), out_of_time)
    if candidates is None:
        return None
    return score_and_rule(candidates, shipped_prior())


@seldom_collecting()
def match_items(
    ours: Sequence[Item], theirs: Sequence[Item], *, embedder: object = None, site: str = "", formula: object = None
) -> list[Match]:
    """Match two lists, as a market of one shop. Each match has our item's key as `sku`, and theirs as `offer_id`.

    Keys must be unique in each list. `embedder` and `formula` are accepted for older callers, and ignored.
    """
    result = match_market(tied_copy(MarketItems(ours=ours, shops=[ShopItems(site=site, items=theirs)])))
    return result.matches[site] if result else []


def tied_copy(market: MarketItems) -> MarketItems:
    """Copy a market that has no stored graph, and tie the copy's items into products."""
    shops = [replace(shop, items=_untied_copies(shop.items)) for shop in market.shops]
    copy = replace(market, ours=_untied_copies(market.ours), shops=shops)
    tie_products(copy, [], BarcodeSplitter())
    return copy


def compared_candidates(
    market: MarketItems, memory: MarketMemory, out_of_time: Callable[[], bool]
) -> Candidates | None:
    """Find and compare the market's candidates. None if time ran out first."""
    listings = Listings(market, memory.corpus)
    products = compare_candidates(listings, memory, out_of_time)
    if products is None:
        return None
    return Candidates(listings, products, memory.pairs)


def score_and_rule(candidates: Candidates, prior: Prior) -> MarketMatches:
    """Score the candidates with this prior, and rule on them."""
    threshold = threshold_of(candidates)
    scores = score(candidates, prior)
    rulings = rule(candidates, scores, threshold)
    precision = measure_precision(candidates, scores, threshold)
    return MarketMatches(
        matches=matches_by_site(candidates, scores, rulings),
        supplier_links=supplier_links(candidates, rulings),
        text_precision=precision.share_right,
        labelled_pairs=precision.pairs,
    )


def _untied_copies(items: Sequence[Item]) -> list[Item]:
    return [replace(item, product=None) for item in items]
