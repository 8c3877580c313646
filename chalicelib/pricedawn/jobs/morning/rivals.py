"""Read every rival's matched offers, and turn them into quotes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from pricedawn.compare.market import Market
from pricedawn.compare.quotes import Rival, make_quote
from pricedawn.compare.still_holds import match_holds
from pricedawn.jobs.context import Context
from pricedawn.jobs.history.trails import STORE_THREADS, SiteTrails, advance_trails, backfill_trails, load_trails
from pricedawn.jobs.offers.health import hold_on, with_site_doubt
from pricedawn.jobs.pricing.exchange_rates import load_rates
from pricedawn.jobs.pricing.market import market_of, usual_currency
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.comparison import SILENT, Quote
from pricedawn.model.match import Match, MatchKind
from pricedawn.model.offer import Offer
from pricedawn.model.product import Product
from pricedawn.model.rate import Rate
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.overrides import CLEARED_DOUBTS, IGNORED_RIVALS
from pricedawn.text.names import name_key

BACKFILL_FOR = timedelta(seconds=20)
"""The time allowed for fetching history that only charts and trends need. What a verdict needs is always fetched."""

_OFFERS_A_READ = 1000


@dataclass
class Rivals:
    rates: dict[str, Rate]
    quotes: dict[str, list[Quote]] = field(default_factory=lambda: defaultdict(list))  # by SKU
    trails: dict[str, SiteTrails] = field(default_factory=dict)  # by site key, for the caller to save


class _MatchedOffer(NamedTuple):
    product: Product
    match: Match
    offer: Offer


def read_rivals(context: Context, catalog: Iterable[Product]) -> Rivals:
    """Gather every competitor's quotes for the catalogue."""
    products = {product.sku: product for product in catalog}
    rivals = Rivals(load_rates(context))
    market = market_of(context, rivals.rates)
    sites = [site for site in load_sites(context) if site.settings.role == "competitor"]
    matched: dict[str, list[_MatchedOffer]] = {}
    with ThreadPoolExecutor(STORE_THREADS) as pool:
        matches_of_sites = list(pool.map(partial(_matches_to_show, context, products), sites))
        for site, matches in zip(sites, matches_of_sites, strict=True):
            offers = read_offers(context, site, {match.offer_id for match in matches}, pool=pool)
            matched[site.key] = _those_that_hold(matches, products, offers)
    deadline = context.clock.now() + BACKFILL_FOR
    for site in sites:
        quotes, trails = _quotes_of_site(context, site, matched[site.key], market=market, deadline=deadline)
        rivals.trails[site.key] = trails
        for quote in quotes:
            rivals.quotes[quote.match.sku].append(quote)
    return rivals


def read_offers(context: Context, site: Site, offer_ids: set[str], *, pool: ThreadPoolExecutor) -> dict[str, Offer]:
    """Read a site's offers by id, each marked as doubted if the site is on hold."""
    ids = sorted(offer_ids)
    batches = [ids[start : start + _OFFERS_A_READ] for start in range(0, len(ids), _OFFERS_A_READ)]
    hold = hold_on(site.record, context.today)
    offers = {}
    for batch in pool.map(partial(context.store.get_many, OFFERS, site.key), batches):
        for offer_id, offer in batch.items():
            offers[offer_id] = with_site_doubt(offer, hold)
    return offers


def rival_of(context: Context, site: Site, market: Market, *, last_rates: Mapping[str, Decimal]) -> Rival:
    """Gather a site's settings and the editors' choices about it."""
    ignored = list(context.store.query(IGNORED_RIVALS, site.key))
    return Rival(
        name=site.name,
        market=market,
        currency=usual_currency(context, site),
        prices_include_vat=site.settings.prices_include_vat,
        nights_off=site.settings.schedule.nights_off,
        last_rates=last_rates,
        ignored_skus=frozenset(choice.sku for choice in ignored if choice.sku),
        ignored_brands=frozenset(name_key(choice.brand) for choice in ignored if choice.brand),
        cleared={cleared.external_id: cleared for cleared in context.store.query(CLEARED_DOUBTS, site.key)},
    )


def _matches_to_show(context: Context, products: Mapping[str, Product], site: Site) -> list[Match]:
    """Return the identical matches, and for each product without any the closest similar one."""
    matches = [match for match in context.store.query(MATCHES, site.key) if match.sku in products]
    identical = [match for match in matches if match.kind is MatchKind.IDENTICAL]
    skus_with_identical = {match.sku for match in identical}
    closest = {}
    for match in sorted(matches, key=lambda match: match.score):
        if match.sku not in skus_with_identical:
            closest[match.sku] = match
    return [*identical, *closest.values()]


def _those_that_hold(
    matches: Iterable[Match], products: Mapping[str, Product], offers: Mapping[str, Offer]
) -> list[_MatchedOffer]:
    holding = []
    for match in matches:
        product = products[match.sku]
        offer = offers.get(match.offer_id)
        if offer and match_holds(match, our_gtin=product.gtin, offer_gtin=offer.gtin):
            holding.append(_MatchedOffer(product, match, offer))
    return holding


def _quotes_of_site(
    context: Context, site: Site, matched: list[_MatchedOffer], *, market: Market, deadline: datetime
) -> tuple[list[Quote], SiteTrails]:
    """Bring the recent prices of a site's offers up to date, and return its quotes with them."""
    kept = load_trails(context.files, site.key)
    rival = rival_of(context, site, market, last_rates=kept.rates)
    identical = {offer.external_id: offer for _, match, offer in matched if match.kind is MatchKind.IDENTICAL}
    trails, lacking_days = advance_trails(context, kept.trails, identical.values())

    # A silent offer's past prices can decide a verdict, so those are fetched however long it takes.
    silent_ids = _silent_among(lacking_days, matched, rival)
    backfill_trails(context, trails, [offer for offer in lacking_days if offer.external_id in silent_ids])
    backfill_trails(context, trails, [offer for offer in lacking_days if offer.external_id not in silent_ids], deadline)

    runs = {offer_id: trail.runs for offer_id, trail in trails.items()}
    quotes = [
        make_quote(product, match, offer, rival=rival, runs=runs.get(match.offer_id, ()))
        for product, match, offer in matched
    ]
    return quotes, SiteTrails(trails, {**kept.rates, **market.rates})


def _silent_among(offers: Iterable[Offer], matched: Iterable[_MatchedOffer], rival: Rival) -> set[str]:
    """Return the ids of those offers that may be on sale at a price that we don't know."""
    ids = {offer.external_id for offer in offers}
    return {
        offer.external_id
        for product, match, offer in matched
        if offer.external_id in ids and make_quote(product, match, offer, rival=rival).standing in SILENT
    }
