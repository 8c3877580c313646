"""Compare the catalogue with the rivals, write the day's report, and mail it."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from email.message import EmailMessage

from pricedawn.compare.advice import advise
from pricedawn.compare.blind_spots import blind_spots
from pricedawn.compare.changes import Snapshot, find_changes, take_snapshot
from pricedawn.compare.index import price_indices
from pricedawn.compare.margin_effect import margin_effect
from pricedawn.compare.morning_summary import (
    count_unknowns,
    count_verdicts,
    price_actions,
    reach_of,
    still_to_do,
    without_advice_for,
)
from pricedawn.compare.priority import most_pressing_first, stakes_of, weight_of
from pricedawn.compare.verdict import judge
from pricedawn.jobs.buying.answers import forget_expired_answers, without_answered
from pricedawn.jobs.buying.opportunities import find_opportunities
from pricedawn.jobs.buying.weekly_email import mail_weekly
from pricedawn.jobs.context import Context
from pricedawn.jobs.history.keeping import keep_morning
from pricedawn.jobs.history.trails import save_trails
from pricedawn.jobs.history.weekly_summary import mail_summary
from pricedawn.jobs.matching.summary import matching_summary
from pricedawn.jobs.morning.idle_rules import idle_rule_notices
from pricedawn.jobs.morning.mailing import send_once, shop_wording
from pricedawn.jobs.morning.missing_products import keep_missing
from pricedawn.jobs.morning.old_reports import delete_old_reports, lighten_old_reports
from pricedawn.jobs.morning.report_files import write_report
from pricedawn.jobs.morning.rivals import Rivals, read_rivals
from pricedawn.jobs.morning.running_sales import with_running_sales
from pricedawn.jobs.morning.snapshots import load_snapshots, save_snapshot, terms_of_comparison
from pricedawn.jobs.morning.stored_result import keep_result, load_result, result_inputs
from pricedawn.jobs.morning.vat_gap import vat_gap_notice
from pricedawn.jobs.morning.waiting_review import waiting_review
from pricedawn.jobs.pricing.todo_list import keep_todo
from pricedawn.jobs.review.worklists import keep_worklists
from pricedawn.jobs.sites import load_sites
from pricedawn.jobs.watch.alert_queue import queue_morning_alerts
from pricedawn.jobs.watch.notices import watchlist_notices
from pricedawn.jobs.watch.outbox import outbox_notices
from pricedawn.jobs.watch.own_reports import OwnReport, report_to_watchlists
from pricedawn.language.errors import UserError
from pricedawn.language.problem import StoredProblem
from pricedawn.match.garbage_collection import seldom_collecting
from pricedawn.model.comparison import Comparison, Verdict
from pricedawn.model.coverage import CoverageState
from pricedawn.model.mail import Delivery, morning_email_name
from pricedawn.model.morning import Morning
from pricedawn.model.product import Catalog
from pricedawn.report import overview
from pricedawn.report.links import Links
from pricedawn.report.price_file_notes import price_file_notices
from pricedawn.report.price_files import PriceFiles, price_files
from pricedawn.report.wording import Wording
from pricedawn.store.file_names import REPORT_PAGE, report_file

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ReportSummary:
    day: date
    counts: dict[Verdict, int]
    files: tuple[str, ...]  # names in `context.files`, the page first
    delivery: Delivery
    weekly: Delivery | None = None  # None when there are no opportunities to look for
    week_summary: Delivery | None = None  # None when nobody gets one, or there is no week to tell of
    opportunities: int = 0
    suggested: int = 0  # prices to change
    notices: tuple[str, ...] = ()  # the lines at the top of the report
    watchlists: tuple[OwnReport, ...] = ()  # of those that have readers

    @property
    def mailed(self) -> bool:
        return self.delivery is Delivery.SENT

    @property
    def deliveries(self) -> set[Delivery]:
        """What became of the morning's emails, of every kind."""
        of_watchlists = (report.delivery for report in self.watchlists)
        return set(filter(None, (self.delivery, self.weekly, self.week_summary, *of_watchlists)))


@seldom_collecting(200_000)
def compare_catalog(context: Context, catalog: Catalog) -> list[Comparison]:
    """Give every product its verdict and its advice, in the catalogue's order. The morning's serve while they hold."""
    stored = load_result(context, catalog)
    if stored is not None:
        return stored
    return compare_with(context, catalog, read_rivals(context, catalog.products))


@seldom_collecting(200_000)  # looking for cycles took a sixth of a large morning
def make_report(
    context: Context,
    catalog: Catalog,
    *,
    resend: bool = False,
    notices: Sequence[StoredProblem] = (),
    links: Links | None = None,
) -> ReportSummary:
    """Write today's report from the stored offers and matches, and mail it. `notices` go at its top.

    Each email goes out once, unless `resend` is set. If one fails, the error is raised after all files are written.
    """
    words = shop_wording(context.settings)
    day = context.today
    inputs = result_inputs(context, catalog)
    rivals = read_rivals(context, catalog.products)
    comparisons = compare_with(context, catalog, rivals)
    vat_gap = vat_gap_notice(context.settings, comparisons, words)
    snapshots = load_snapshots(context)
    with_sales = with_running_sales(context, comparisons, rivals.by_site)
    morning, snapshot = _summarise(
        context,
        day=day,
        catalog=catalog,
        comparisons=with_sales,
        rivals=rivals,
        previous=snapshots.before(day),
        vat_gap=vat_gap,
    )

    found = opportunities = None
    supplier_failures: list[str] = []
    with _noting_supplier_failure(supplier_failures, words):
        found = find_opportunities(context, comparisons)
        opportunities = found and without_answered(context, found)
        forget_expired_answers(context)

    shop = context.settings.shop
    prices = price_files(without_advice_for(morning.answered, comparisons), shop.currency, shop_vat=shop.vat)
    if vat_gap:
        prices = PriceFiles(contents={}, changed=0)
    lines = [words.cause(notice) for notice in notices]
    lines += idle_rule_notices(context.settings, catalog, words, [rival.name for rival in morning.rivals])
    lines += _distrusted_list_notices(context, words)
    lines += map(words.cause, watchlist_notices(context, comparisons))
    lines += price_file_notices(prices, words)
    lines += supplier_failures
    lines += map(words.cause, outbox_notices(context, words.moment))
    lines += map(words.cause, keep_morning(context, morning, rivals, snapshots))
    morning = replace(morning, notices=tuple(lines), vat_gap=vat_gap, opportunities=opportunities)

    with _only_warning("Old reports could not be made smaller."):
        lighten_old_reports(context)
    files, message = write_report(context, morning, prices, links)
    _save_trails(context, rivals)
    keep_missing(context, catalog.products)
    if catalog.products:
        save_snapshot(context, snapshots, snapshot)
        queue_morning_alerts(context, comparisons, rivals.statuses)

    with _only_warning("Old reports could not be deleted."):
        delete_old_reports(context)
    with _only_warning("The morning's result could not be stored."):
        keep_result(context, inputs, comparisons, opportunities=found, holds_until=rivals.holds_until)
        keep_worklists(context, catalog.products, rivals)

    try:
        summary = ReportSummary(
            day=day,
            counts=morning.counts,
            files=files,
            delivery=_mail(context, day, message, resend=resend),
            suggested=len(morning.actions.to_lower) + len(morning.actions.to_raise),
            notices=tuple(overview.notices(morning, words)),
        )
        if opportunities:
            settled = sum(row.settled for row in opportunities.rows)
            summary = replace(summary, weekly=mail_weekly(context, opportunities), opportunities=settled)
        summary = replace(summary, week_summary=mail_summary(context))
    except UserError:
        report_to_watchlists(context, morning, with_sales, previous=snapshots.before(day), resend=resend)
        raise
    own_reports = report_to_watchlists(context, morning, with_sales, previous=snapshots.before(day), resend=resend)
    failures = [report.failure for report in own_reports if report.failure]
    if failures:
        raise UserError(" ".join([f"{context.files.locate(files[0])} was written.", *failures]))
    return replace(summary, watchlists=tuple(own_reports))


@contextmanager
def _only_warning(text: str) -> Iterator[None]:
    """Log a failure of the files or the store, in work that must not cost the email."""
    try:
        yield
    except (UserError, OSError) as error:
        log.warning("%s %s", text, error)


def _distrusted_list_notices(context: Context, words: Wording) -> Iterator[str]:
    """Name each rival whose platform's list was caught giving other prices than its pages."""
    for site in load_sites(context):
        problem = site.record.list_trust.lost_because
        if problem and site.settings.role == "competitor":
            yield words("notice.list_set_aside", site=site.name, cause=words.cause(problem))


@contextmanager
def _noting_supplier_failure(notices: list[str], words: Wording) -> Iterator[None]:
    """Turn any error into a notice, since no trouble with suppliers may cost the day's prices."""
    try:
        yield
    except Exception as error:
        log.debug("The opportunities could not be worked out.", exc_info=True)
        cause = error.problem if isinstance(error, UserError) else repr(error)
        notices.append(words("notice.no_opportunities", problem=words.cause(cause)))


def compare_with(context: Context, catalog: Catalog, rivals: Rivals) -> list[Comparison]:
    shop = context.settings.shop
    today = context.today
    shipping = context.settings.compared_shipping
    comparisons = []
    for product in catalog.products:
        quotes = rivals.quotes.get(product.sku, ())
        comparison = judge(product, quotes, shop.currency, today, our_shipping=shipping)
        policy = context.settings.pricing.policy_of(product, shop.currency)
        advice = advise(comparison, policy, product.vat_or(shop.vat), today)
        comparisons.append(replace(comparison, advice=advice))
    return comparisons


def _summarise(
    context: Context,
    *,
    day: date,
    catalog: Catalog,
    comparisons: list[Comparison],
    rivals: Rivals,
    previous: Snapshot | None,
    vat_gap: str,
) -> tuple[Morning, Snapshot]:
    """Work out what the report says, and the snapshot that the next morning will compare itself with.

    It stores the to-do list on the way, since the report leaves out the rows that people have answered.
    """
    statuses = rivals.statuses
    rival_statuses = [status for status in statuses if status.role == "competitor"]
    names_read = {status.name for status in statuses if status.coverage.state is CoverageState.READ}
    sites_read = frozenset(site.key for site in load_sites(context) if site.name in names_read)
    terms = terms_of_comparison(context.settings)
    snapshot = take_snapshot(comparisons, previous, day, sites_read, terms=terms)

    weight = weight_of(catalog.products)
    stakes = stakes_of(comparisons, weight)
    ranked = most_pressing_first(comparisons, stakes)
    answered = keep_todo(context, ranked, warning=vat_gap)
    todo = still_to_do(ranked, answered)
    overall, indices = price_indices(ranked, snapshot.own_prices, day)
    currencies = {quote.currency for comparison in comparisons for quote in comparison.quotes}
    morning = Morning(
        shop=context.settings.shop.name,
        day=day,
        made_at=context.clock.now(),
        vat=context.settings.shop.vat,
        catalog=catalog,
        comparisons=ranked,
        counts=count_verdicts(ranked),
        unknowns=count_unknowns(ranked),
        todo=todo,
        actions=price_actions(todo),
        margin=margin_effect(without_advice_for(answered, ranked), context.settings.shop.vat),
        answered=answered,
        weight=weight,
        stakes=stakes,
        since=previous.day if previous else None,
        changes=find_changes(ranked, previous, terms=terms),
        has_new_terms=previous is not None and previous.terms != terms,
        own_prices=snapshot.own_prices,
        overall=overall,
        indices=indices,
        sites=statuses,
        rivals=rival_statuses,
        reach=reach_of(statuses, rival_statuses),
        matching=matching_summary(context),
        blind_spots=blind_spots(ranked, rival_statuses, day),
        review=waiting_review(context, ranked, rivals=rivals, day=day),
        rejected=dict(rivals.rejected),
        rates=[rate for currency, rate in sorted(rivals.rates.items()) if currency in currencies],
    )
    return morning, snapshot


def _save_trails(context: Context, rivals: Rivals) -> None:
    for site, trails in rivals.trails.items():
        if trails.trails:  # an empty catalogue, or matches not made yet, must not erase them
            save_trails(context.files, site, trails)


def _mail(context: Context, day: date, message: EmailMessage, *, resend: bool) -> Delivery:
    try:
        return send_once(context, morning_email_name(day), message, resend=resend)
    except UserError as error:
        page = context.files.locate(report_file(day, REPORT_PAGE))
        raise UserError(f"{page} was written, but not mailed. {error}") from error
