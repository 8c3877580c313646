"""Read every rival's matched offers, and turn them into quotes."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from pricedawn.compare.market import Market
from pricedawn.compare.quotes import Rival, as_lapsed, make_quote
from pricedawn.compare.silence import last_price
from pricedawn.compare.still_holds import barcode_changed, decision_in_force, match_holds
from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.context import Context
from pricedawn.jobs.history.lapsed_matches import matches_to_remember, still_remembered
from pricedawn.jobs.history.trails import STORE_THREADS, SiteTrails, advance_trails, backfill_trails, load_trails
from pricedawn.jobs.morning.equivalents import equivalents_of_site, with_equivalents
from pricedawn.jobs.offers.health import hold_on, with_site_doubt
from pricedawn.jobs.pricing.exchange_rates import load_rates
from pricedawn.jobs.pricing.market import market_of, usual_currency
from pricedawn.jobs.sites import Site, load_rival_sites
from pricedawn.model.comparison import SILENT, Quote
from pricedawn.model.coverage import CoverageState
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.model.morning import RejectedOffer
from pricedawn.model.offer import Offer
from pricedawn.model.product import Product
from pricedawn.model.rate import Rate
from pricedawn.model.review import Decision
from pricedawn.model.status import SiteStatus
from pricedawn.model.trail import RememberedMatch, Trail
from pricedawn.store.tables.matches import DECISIONS, MATCHES
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.overrides import CLEARED_DOUBTS, IGNORED_RIVALS
from pricedawn.text.names import name_key

BACKFILL_FOR = timedelta(seconds=20)
"""The time allowed for fetching history that only charts and trends need. What a verdict needs is always fetched."""

_OFFERS_A_READ = 1000


@dataclass
class Rivals:
    rates: dict[str, Rate]
    statuses: list[SiteStatus]  # of every site, whatever its role
    quotes: dict[str, list[Quote]] = field(default_factory=lambda: defaultdict(list))  # by SKU
    rejected: dict[str, list[RejectedOffer]] = field(default_factory=lambda: defaultdict(list))  # by SKU
    holds_until: datetime | None = None  # when the first of the prices turns stale
    by_site: dict[str, Rival] = field(default_factory=dict)  # by site key
    trails: dict[str, SiteTrails] = field(default_factory=dict)  # by site key, for the caller to save


class _MatchedOffer(NamedTuple):
    product: Product
    match: Match
    offer: Offer


@dataclass(frozen=True, kw_only=True)
class _StoredSite:
    """What is stored of one rival that bears on our catalogue."""

    site: Site
    kept: SiteTrails
    matched: list[_MatchedOffer]
    lapsed: list[tuple[RememberedMatch, Offer]]
    rejected: list[RejectedOffer]


def read_rivals(context: Context, catalog: Iterable[Product]) -> Rivals:
    """Gather every competitor's quotes for the catalogue."""
    products = {product.sku: product for product in catalog}
    rivals = Rivals(load_rates(context), site_statuses(context))
    market = market_of(context, rivals.rates)
    set_aside = {status.name for status in rivals.statuses if status.coverage.state is CoverageState.SET_ASIDE}
    sites = load_rival_sites(context)
    with ThreadPoolExecutor(STORE_THREADS) as pool:
        matches_of_sites = list(pool.map(partial(_matches_to_show, context, products), sites))
        stored_sites = [
            _read_site(context, site, matches, products=products, pool=pool)
            for site, matches in zip(sites, matches_of_sites, strict=True)
        ]
    deadline = context.clock.now() + BACKFILL_FOR
    while stored_sites:
        stored = stored_sites.pop(0)  # so that its old trails can be freed
        site = stored.site
        rival = rival_of(context, site, market, last_rates=stored.kept.rates)
        rival = replace(rival, set_aside=site.name in set_aside)
        quotes, trails = _quotes_of_site(context, stored, rival=rival, products=products, deadline=deadline)
        rivals.by_site[site.key] = rival
        rivals.holds_until = _first_to_turn_stale(stored, rival, before=rivals.holds_until)
        rivals.trails[site.key] = trails
        for quote in quotes:
            rivals.quotes[quote.match.sku].append(quote)
        for rejected in stored.rejected:
            rivals.rejected[rejected.match.sku].append(rejected)
    return rivals


def _first_to_turn_stale(stored: _StoredSite, rival: Rival, *, before: datetime | None) -> datetime | None:
    offers = [*(entry.offer for entry in stored.matched), *(offer for _, offer in stored.lapsed)]
    moments = [rival.market.staleness_turns_at(offer, rival.nights_off) for offer in offers]
    return min(filter(None, [before, *moments]), default=None)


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
        shipping=site.settings.shipping_terms,
        nights_off=site.settings.schedule.nights_off,
        last_rates=last_rates,
        ignored_skus=frozenset(choice.sku for choice in ignored if choice.sku),
        ignored_brands=frozenset(name_key(choice.brand) for choice in ignored if choice.brand),
        cleared={cleared.external_id: cleared for cleared in context.store.query(CLEARED_DOUBTS, site.key)},
    )


def _matches_to_show(context: Context, products: Mapping[str, Product], site: Site) -> list[Match]:
    """Return the identical matches, those that wait for review, and for each other product the closest similar one."""
    matches = [match for match in context.store.query(MATCHES, site.key) if match.sku in products]
    shown = [match for match in matches if match.kind is MatchKind.IDENTICAL or match.review]
    skus_shown = {match.sku for match in shown}
    closest = {}
    for match in sorted(matches, key=lambda match: match.score):
        if match.sku not in skus_shown:
            closest[match.sku] = match
    return [*shown, *closest.values()]


def _read_site(
    context: Context, site: Site, matches: list[Match], *, products: Mapping[str, Product], pool: ThreadPoolExecutor
) -> _StoredSite:
    """Read the offers that are matched now, those that were until lately, and those that a person rejected."""
    kept = load_trails(context.files, site.key)
    remembered = still_remembered(kept.matches, products, today=context.today, kept_on=kept.kept_on)
    decisions = list(context.store.query(DECISIONS, site.key))
    declared = equivalents_of_site(context, site, products, decisions=decisions)
    rejections = [decision for decision in decisions if not decision.same and decision.sku in products]
    offer_ids = {match.offer_id for match in matches}
    offer_ids.update(entry.match.offer_id for entry in remembered)
    offer_ids.update(decision.offer_id for decision in rejections)
    offer_ids.update(offer_id for _, offer_id in declared)
    offers = read_offers(context, site, offer_ids, pool=pool)

    matches = with_equivalents(matches, declared.values(), products=products, offers=offers)
    matched = those_that_hold(matches, products, offers)
    rejections = [decision for decision in rejections if (decision.sku, decision.offer_id) not in declared]
    rejected = _rejected_offers(site, rejections, offers)
    lapsed = _lapsed_matches(remembered, offers, matched=matched, rejected=rejected, declared=declared.keys())
    return _StoredSite(site=site, kept=kept, matched=matched, lapsed=lapsed, rejected=rejected)


def _lapsed_matches(
    remembered: Iterable[RememberedMatch],
    offers: Mapping[str, Offer],
    *,
    matched: Iterable[_MatchedOffer],
    rejected: Iterable[RejectedOffer],
    declared: Container[tuple[str, str]],
) -> list[tuple[RememberedMatch, Offer]]:
    """List the remembered matches that no longer hold, unless a person or a better match ended them.

    `declared` has the SKU and offer id of each equivalent that stands, whether or not it still holds.
    """
    identical = [match for _, match, _ in matched if match.kind is MatchKind.IDENTICAL]
    matched_skus = {match.sku for match in identical}
    settled_pairs = {(match.sku, match.offer_id) for _, match, _ in matched if match.kind is not MatchKind.SIMILAR}
    settled_pairs.update((entry.match.sku, entry.match.offer_id) for entry in rejected)
    lapsed = []
    for entry in remembered:
        match = entry.match
        offer = offers.get(match.offer_id)
        if offer is None or (match.sku, match.offer_id) in settled_pairs:
            continue
        undone = match.method is MatchMethod.PERSON and not barcode_changed(match.offer_gtin, offer.gtin)
        replaced = match.method is not MatchMethod.GTIN and match.sku in matched_skus
        if match.kind is MatchKind.EQUIVALENT:
            undone = (match.sku, match.offer_id) not in declared
            replaced = False
        if not undone and not replaced:
            lapsed.append((entry, offer))
    return lapsed


def _rejected_offers(site: Site, rejections: Iterable[Decision], offers: Mapping[str, Offer]) -> list[RejectedOffer]:
    rejected = []
    for decision in rejections:
        offer = offers.get(decision.offer_id)
        if not offer or not decision_in_force(decision, offer.gtin):
            continue
        match = Match(
            sku=decision.sku,
            site=site.key,
            offer_id=decision.offer_id,
            kind=MatchKind.SIMILAR,
            method=MatchMethod.PERSON,
            score=0,
        )
        rejected.append(RejectedOffer(site_name=site.name, offer=offer, match=match, decided_at=decision.decided_at))
    return rejected


def those_that_hold(
    matches: Iterable[Match], products: Mapping[str, Product], offers: Mapping[str, Offer]
) -> list[_MatchedOffer]:
    holding = []
    for match in matches:
        product = products[match.sku]
        offer = offers.get(match.offer_id)
        if offer is None or offer.retired_as_foreign:
            continue
        if match_holds(match, our_gtin=product.gtin, offer_gtin=offer.gtin):
            holding.append(_MatchedOffer(product, match, offer))
    return holding


def _quotes_of_site(
    context: Context, stored: _StoredSite, *, rival: Rival, products: Mapping[str, Product], deadline: datetime
) -> tuple[list[Quote], SiteTrails]:
    """Bring the recent prices of a site's offers up to date, and return its quotes with them."""
    trails = _updated_trails(context, stored, rival=rival, deadline=deadline)
    runs = {offer_id: trail.runs for offer_id, trail in trails.items()}
    quotes = [
        make_quote(product, match, offer, rival=rival, runs=runs.get(match.offer_id, ()))
        for product, match, offer in stored.matched
    ]
    remembered = matches_to_remember(quotes, products, context.today, our_shipping=rival.market.our_shipping)

    lapsed_quotes = {}
    for entry, offer in stored.lapsed:
        remembered.append(entry)
        quote = make_quote(products[entry.match.sku], entry.match, offer, rival=rival, runs=runs[offer.external_id])
        lapsed = as_lapsed(quote, entry.last_held)
        if lapsed and not rival.set_aside and last_price(lapsed, context.today):
            lapsed_quotes[entry.match.sku, offer.external_id] = lapsed
    quotes = _with_lapsed(quotes, lapsed_quotes)
    rates = {**stored.kept.rates, **rival.market.rates}
    return quotes, SiteTrails(trails=trails, rates=rates, matches=remembered, kept_on=context.today)


def _with_lapsed(quotes: Iterable[Quote], lapsed: dict[tuple[str, str], Quote]) -> list[Quote]:
    """Add the lapsed quotes, by SKU and offer id. One that is now matched as similar is shown once, as lapsed."""
    unique = []
    for quote in quotes:
        pair = (quote.match.sku, quote.match.offer_id)
        if pair not in lapsed:
            unique.append(quote)
        elif quote.match.review:
            lapsed[pair] = replace(lapsed[pair], match=quote.match)
    return [*unique, *lapsed.values()]


def _updated_trails(context: Context, stored: _StoredSite, *, rival: Rival, deadline: datetime) -> dict[str, Trail]:
    followed = {offer.external_id: offer for _, match, offer in stored.matched if match.kind is not MatchKind.SIMILAR}
    lapsed = {offer.external_id: offer for _, offer in stored.lapsed}
    followed.update(lapsed)
    trails, lacking_days = advance_trails(context, stored.kept.trails, followed.values(), nights_off=rival.nights_off)

    # A silent offer's past prices can decide a verdict, so those are fetched however long it takes.
    silent_ids = _silent_among(lacking_days, stored.matched, rival) | lapsed.keys()
    backfill_trails(context, trails, [offer for offer in lacking_days if offer.external_id in silent_ids])
    backfill_trails(context, trails, [offer for offer in lacking_days if offer.external_id not in silent_ids], deadline)
    return trails


def _silent_among(offers: Iterable[Offer], matched: Iterable[_MatchedOffer], rival: Rival) -> set[str]:
    """Return the ids of those offers that may be on sale at a price that we don't know."""
    ids = {offer.external_id for offer in offers}
    return {
        offer.external_id
        for product, match, offer in matched
        if offer.external_id in ids and make_quote(product, match, offer, rival=rival).standing in SILENT
    }
