"""Read every rival's matched offers, and turn them into quotes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

from pricedawn.compare.quotes import Market, Rival, quote, still_holds
from pricedawn.jobs.context import Context
from pricedawn.jobs.history.trails import THREADS, SiteTrails, advance, backfill, load_trails
from pricedawn.jobs.offers.health import hold_on, with_site_doubt
from pricedawn.jobs.pricing.exchange_rates import load_rates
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
"""For history that only charts and trends need. What a verdict needs is always fetched."""

_BATCH = 1000


@dataclass
class Rivals:
    rates: dict[str, Rate]
    quotes: dict[str, list[Quote]] = field(default_factory=lambda: defaultdict(list))  # by SKU
    trails: dict[str, SiteTrails] = field(default_factory=dict)  # by site key, for the caller to save


def read_rivals(context: Context, catalog: Iterable[Product]) -> Rivals:
    products = {product.sku: product for product in catalog}
    rivals = Rivals(load_rates(context))
    market = market_of(context, rivals.rates)
    sites = [site for site in load_sites(context) if site.settings.role == "competitor"]
    with ThreadPoolExecutor(THREADS) as pool:
        matches = list(pool.map(partial(_matches, context, products), sites))
        offers = [
            read_offers(context, site, {match.offer_id for match in found}, pool)
            for site, found in zip(sites, matches, strict=True)
        ]
    deadline = context.clock.now() + BACKFILL_FOR
    for site, found, by_id in zip(sites, matches, offers, strict=True):
        pairs = [(match, by_id[match.offer_id]) for match in found if match.offer_id in by_id]
        pairs = [(match, offer) for match, offer in pairs if still_holds(match, products[match.sku], offer)]
        quotes, rivals.trails[site.key] = _quotes(context, site, pairs, products, market, deadline)
        for made in quotes:
            rivals.quotes[made.match.sku].append(made)
    return rivals


def market_of(context: Context, rates: Mapping[str, Rate]) -> Market:
    shop = context.settings.shop
    return Market(
        now=context.clock.now(),
        currency=shop.currency,
        vat=shop.vat,
        rates={currency: rate.value for currency, rate in rates.items()},
        ignored_sellers=frozenset(map(name_key, (shop.name, *context.settings.pricing.ignore_sellers))),
    )


def _matches(context: Context, products: Mapping[str, Product], site: Site) -> list[Match]:
    """The identical ones, and for each product without any the closest similar one."""
    found = [match for match in context.store.query(MATCHES, site.key) if match.sku in products]
    identical = [match for match in found if match.kind is MatchKind.IDENTICAL]
    settled = {match.sku for match in identical}
    closest = {match.sku: match for match in sorted(found, key=lambda match: match.score) if match.sku not in settled}
    return [*identical, *closest.values()]


def read_offers(context: Context, site: Site, wanted: set[str], pool: ThreadPoolExecutor) -> dict[str, Offer]:
    ids = sorted(wanted)
    batches = (ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH))
    found = pool.map(partial(context.store.get_many, OFFERS, site.key), batches)
    hold = hold_on(site.record, context.today)
    return {external_id: with_site_doubt(offer, hold) for batch in found for external_id, offer in batch.items()}


def _quotes(
    context: Context,
    site: Site,
    pairs: list[tuple[Match, Offer]],
    products: Mapping[str, Product],
    market: Market,
    deadline: datetime,
) -> tuple[list[Quote], SiteTrails]:
    known = load_trails(context.files, site.key)
    rival = rival_of(context, site, known)
    followed = {offer.external_id: offer for match, offer in pairs if match.kind is MatchKind.IDENTICAL}
    trails, behind = advance(context, known.trails, followed.values())
    late = {offer.external_id for offer in behind}
    silent = {
        offer.external_id
        for match, offer in pairs
        if offer.external_id in late and quote(products[match.sku], match, offer, (), rival, market).standing in SILENT
    }
    backfill(context, trails, [offer for offer in behind if offer.external_id in silent])
    backfill(context, trails, [offer for offer in behind if offer.external_id not in silent], deadline)
    runs = {external_id: trail.runs for external_id, trail in trails.items()}
    quotes = [quote(products[m.sku], m, offer, runs.get(m.offer_id, ()), rival, market) for m, offer in pairs]
    return quotes, SiteTrails(trails, {**known.rates, **market.rates})


def rival_of(context: Context, site: Site, known: SiteTrails) -> Rival:
    ignored = list(context.store.query(IGNORED_RIVALS, site.key))
    return Rival(
        name=site.name,
        currency=site.settings.currency or site.record.currency or context.settings.shop.currency,
        prices_include_vat=site.settings.prices_include_vat,
        nights_off=site.settings.schedule.nights_off,
        last_rates=known.rates,
        ignored_skus=frozenset(choice.sku for choice in ignored if choice.sku),
        ignored_brands=frozenset(name_key(choice.brand) for choice in ignored if choice.brand),
        cleared={item.external_id: item for item in context.store.query(CLEARED_DOUBTS, site.key)},
    )
