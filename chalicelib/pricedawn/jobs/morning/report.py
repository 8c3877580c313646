"""Compare the catalogue with the rivals, write the day's report, and mail it."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache, partial
from typing import TypeVar

from pricedawn.compare.advice import advise
from pricedawn.compare.changes import Snapshot, find_changes, take_snapshot
from pricedawn.compare.index import price_indices
from pricedawn.compare.priority import most_pressing_first, stakes_of, weight_of
from pricedawn.compare.verdict import judge
from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.buying.opportunities import find_opportunities
from pricedawn.jobs.buying.weekly_email import mail_weekly
from pricedawn.jobs.context import Context
from pricedawn.jobs.history.trails import save_trails
from pricedawn.jobs.matching.all_sites import matching_summary
from pricedawn.jobs.matching.suppliers import match_suppliers
from pricedawn.jobs.morning.mailing import send_once, shop_wording
from pricedawn.jobs.morning.report_files import keep_undo_files, write_report
from pricedawn.jobs.morning.rivals import Rivals, read_rivals
from pricedawn.jobs.morning.snapshots import load_snapshots, save_snapshot
from pricedawn.jobs.sites import load_sites
from pricedawn.language.errors import UserError
from pricedawn.match.collecting import seldom_collecting
from pricedawn.model.comparison import Comparison, Verdict
from pricedawn.model.mail import Delivery
from pricedawn.model.morning import Morning
from pricedawn.model.product import Catalog
from pricedawn.report.links import Links
from pricedawn.report.overview import notices as notices_of
from pricedawn.report.price_files import price_files
from pricedawn.settings.pricing import can_be_charged
from pricedawn.text.names import name_key

MATCH_SUPPLIERS_FOR = timedelta(minutes=4)
"""Of a Lambda's fifteen. What is left goes on the next morning, unless `match_suppliers` is called earlier."""

T = TypeVar("T")
log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ReportSummary:
    day: date
    counts: dict[Verdict, int]
    files: tuple[str, ...]  # names in `context.files`, the page first
    delivery: Delivery
    weekly: Delivery | None = None  # None when there are no opportunities to look for
    opportunities: int = 0
    suggested: int = 0  # prices to change
    notices: tuple[str, ...] = ()  # the lines at the top of the report

    @property
    def mailed(self) -> bool:
        return self.delivery is Delivery.SENT


def compare_catalog(context: Context, catalog: Catalog) -> list[Comparison]:
    """One for every product, in the catalogue's order."""
    return _compare(context, catalog, read_rivals(context, catalog.products))


@seldom_collecting(200_000)  # looking for cycles took a sixth of a large morning
def make_report(
    context: Context, catalog: Catalog, *, resend: bool = False, notices: Sequence[str] = (), links: Links | None = None
) -> ReportSummary:
    """It matches no rival to the catalogue. Each email goes out once, and a failed one raises when all is written."""
    failures: list[str] = []
    deadline = context.clock.now() + MATCH_SUPPLIERS_FOR
    suppliers = _aside(context, failures, lambda: match_suppliers(context, catalog.products, deadline))
    day, rivals, snapshots = context.today, read_rivals(context, catalog.products), load_snapshots(context)
    comparisons = _compare(context, catalog, rivals)
    morning, snapshot = _morning(context, day, catalog, comparisons, rivals, snapshots.before(day))
    prices, words = price_files(comparisons, context.settings.shop.currency), shop_wording(context.settings)
    by_hand = [words("notice.not_importable", prices.left_out)] if prices.left_out else []
    found = None
    if suppliers:
        found = _aside(context, failures, partial(find_opportunities, context, comparisons, suppliers))
    del suppliers  # all of their offers, which the rendering has no room for
    notices = (*notices, *_idle_rules(context, catalog), *by_hand, *failures)
    morning = replace(morning, notices=notices, opportunities=found)
    if (earlier := snapshots.on(day)) and earlier.own_prices != snapshot.own_prices:
        keep_undo_files(context, day)
    files, message = write_report(context, morning, prices, links)
    for site, trails in rivals.trails.items():
        if trails.trails:  # an empty catalogue, or matches not made yet, must not erase them
            save_trails(context.files, site, trails)
    if catalog.products:
        save_snapshot(context, snapshots, snapshot)
    try:
        delivery = send_once(context, f"morning:{day}", message, resend=resend)
    except UserError as error:
        raise UserError(f"{context.files.locate(files[0])} was written, but not mailed. {error}") from error
    return ReportSummary(
        day=day,
        counts=morning.counts,
        files=files,
        suggested=len(morning.to_lower) + len(morning.to_raise),
        notices=tuple(notices_of(morning, words)),
        delivery=delivery,
        weekly=mail_weekly(context, found) if found else None,
        opportunities=sum(row.settled for row in found.rows) if found else 0,
    )


def _aside(context: Context, failures: list[str], work: Callable[[], T]) -> T | None:
    """No trouble with suppliers may cost the day's prices. The report says what is missing."""
    try:
        return work()
    except Exception as error:
        log.debug("The opportunities could not be worked out.", exc_info=True)
        failures.append(shop_wording(context.settings)("notice.no_opportunities", problem=repr(error)))
        return None


def _compare(context: Context, catalog: Catalog, rivals: Rivals) -> list[Comparison]:
    shop, today = context.settings.shop, context.today
    policy_for = cache(partial(context.settings.pricing.policy_for, shop.currency))
    judged = (judge(product, rivals.quotes.get(product.sku, ()), shop.currency, today) for product in catalog.products)
    return [
        replace(item, advice=advise(item, policy_for(item.product.brand, item.product.category), shop.vat, today))
        for item in judged
    ]


def _morning(
    context: Context, day: date, catalog: Catalog, found: list[Comparison], rivals: Rivals, before: Snapshot | None
) -> tuple[Morning, Snapshot]:
    weight, statuses = weight_of(catalog.products), site_statuses(context)
    stakes = stakes_of(found, weight)
    comparisons = most_pressing_first(found, stakes)
    read = {status.name for status in statuses if status.read_in_full}
    snapshot = take_snapshot(
        found, before, day, frozenset(site.key for site in load_sites(context) if site.name in read)
    )
    overall, indices = price_indices(comparisons, snapshot.own_prices, day)
    currencies = {quote.currency for item in found for quote in item.quotes}
    return Morning(
        shop=context.settings.shop.name,
        day=day,
        made_at=context.clock.now(),
        vat=context.settings.shop.vat,
        catalog=catalog,
        comparisons=comparisons,
        weight=weight,
        stakes=stakes,
        since=before.day if before else None,
        changes=find_changes(comparisons, before),
        own_prices=snapshot.own_prices,
        overall=overall,
        indices=indices,
        sites=statuses,
        matching=matching_summary(context),
        rates=[rate for currency, rate in sorted(rivals.rates.items()) if currency in currencies],
    ), snapshot


def _idle_rules(context: Context, catalog: Catalog) -> Iterator[str]:
    """A misspelt name would otherwise switch a rule off without a word."""
    settings, words = context.settings, shop_wording(context.settings)
    rivals = {name_key(name) for name, site in settings.sites.items() if site.role == "competitor"}
    for name in dict.fromkeys(name for rule in (settings.pricing, *settings.pricing.rules) for name in rule.against):
        if name_key(name) not in rivals:
            yield words("notice.unknown_site", name=name)
    for ending in dict.fromkeys(end for rule in (settings.pricing, *settings.pricing.rules) for end in rule.endings):
        if not can_be_charged(ending, settings.shop.currency):
            yield words("notice.odd_ending", ending=ending, currency=settings.shop.currency)
    kinds = {(product.brand, product.category) for product in catalog.products}
    for rule in settings.pricing.rules:
        if kinds and not any(rule.covers(*kind) for kind in kinds):
            yield words("notice.unused_rule", name=", ".join((*rule.brand, *rule.category)))
