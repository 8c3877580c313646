"""Read chosen matches, each with its product and its offer."""

from collections.abc import Callable, Mapping, Sequence

from pricedawn.compare.market import Market
from pricedawn.compare.review_order import sales_at_stake
from pricedawn.jobs.context import Context
from pricedawn.jobs.pricing.market import load_market, usual_currency
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.match import Match, MatchKind
from pricedawn.model.offer import Availability
from pricedawn.model.product import Product
from pricedawn.model.review import DoubtfulPair
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS


def review_queue(context: Context, products: Sequence[Product], limit: int | None = None) -> list[DoubtfulPair]:
    """List the doubtful matches, the most valuable first. Programs written for release 0.1 call this."""
    return most_valuable_pairs(context, products, lambda match: match.review)[:limit]


def most_valuable_pairs(
    context: Context, products: Sequence[Product], wanted: Callable[[Match], bool]
) -> list[DoubtfulPair]:
    """List the `wanted` matches of live offers, by how much an answer is worth.

    The reranker is asked in this order. For people it only breaks the ties of `compare/review_order.py`.
    """
    products_by_sku = {product.sku: product for product in products}
    sites = load_sites(context)
    pairs = []
    skus_with_a_rival = set()
    for site in sites:
        matches = []
        for match in context.store.query(MATCHES, site.key):
            if wanted(match) and match.sku in products_by_sku:
                matches.append(match)
            elif match.kind is MatchKind.IDENTICAL and site.settings.role == "competitor":
                skus_with_a_rival.add(match.sku)
        pairs += _with_live_offers(context, site, matches, products_by_sku=products_by_sku)

    market = load_market(context)
    currencies = {site.key: usual_currency(context, site) for site in sites}

    def value(pair: DoubtfulPair) -> float:
        currency = pair.offer.currency or currencies[pair.match.site]
        return _value_of_answer(pair, market, currency=currency, has_a_rival=pair.product.sku in skus_with_a_rival)

    return sorted(pairs, key=value, reverse=True)


def live_pairs(
    context: Context, products: Sequence[Product], *, sites: Sequence[Site], wanted: Callable[[Match], bool]
) -> list[DoubtfulPair]:
    """List the `wanted` matches of these sites' live offers, in no particular order."""
    products_by_sku = {product.sku: product for product in products}
    pairs = []
    for site in sites:
        stored = context.store.query(MATCHES, site.key)
        matches = [match for match in stored if wanted(match) and match.sku in products_by_sku]
        pairs += _with_live_offers(context, site, matches, products_by_sku=products_by_sku)
    return pairs


def _with_live_offers(
    context: Context, site: Site, matches: Sequence[Match], *, products_by_sku: Mapping[str, Product]
) -> list[DoubtfulPair]:
    offers = context.store.get_many(OFFERS, site.key, {match.offer_id for match in matches})
    pairs = []
    for match in matches:
        offer = offers.get(match.offer_id)
        if offer and not offer.withdrawn:
            product = products_by_sku[match.sku]
            pairs.append(DoubtfulPair(product=product, site_name=site.name, offer=offer, match=match))
    return pairs


def _value_of_answer(pair: DoubtfulPair, market: Market, *, currency: str, has_a_rival: bool) -> float:
    """Estimate the sales at stake, times the chance that a yes changes the verdict."""
    product = pair.product
    value = sales_at_stake(product, price_if_unknown=1) * pair.match.score
    if pair.offer.price is None or pair.offer.availability is Availability.OUT_OF_STOCK:
        return value / 10
    their_price = market.convert(pair.offer.price, currency)
    if their_price and product.price and their_price < product.price:
        value *= 2
    if not has_a_rival:
        value *= 2
    return value
