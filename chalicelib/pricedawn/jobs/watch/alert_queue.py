"""Put what is news to a watchlist into its outboxes.

The lines and the new memory of prices are written first, under names of their own. One atomic change of the outbox
then adds both, or neither. So a kill loses no news, and of two runs that find the same news only one queues it.
"""

import logging
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pricedawn.compare.alerts import FollowedOffers, Move, News, Threshold, find_news, followed_as_reported
from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.morning.snapshots import load_snapshots
from pricedawn.jobs.watch.outbox import OutboxUnchanged, change_outbox, channels_of, delete_lines, outbox_of, save_lines
from pricedawn.jobs.watch.view import view_for
from pricedawn.jobs.watch.watchlists import load_watchlists
from pricedawn.model.alert import AlertLine, Channel, MovedOffer, Outbox, WaitingAlert
from pricedawn.model.comparison import Comparison, Verdict
from pricedawn.model.coverage import CoverageState
from pricedawn.model.margin import margin_of, without_vat
from pricedawn.model.status import SiteStatus
from pricedawn.report.clipping import clip
from pricedawn.report.links import web_link
from pricedawn.settings.root import Settings
from pricedawn.settings.watch import Watchlist
from pricedawn.store import file_names

MOST_WAITING = 24
"""Nothing is added to a full outbox. The first alert after it has room again tells all that has changed meanwhile."""

_MUTED_COVERAGE = (CoverageState.BLIND, CoverageState.SET_ASIDE)
_TRIES = 3  # against other runs that queue at the same moment

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Memory:
    """The prices that one channel has been told."""

    terms: str  # the currency, and the promotions that count. Once they change, these prices are forgotten
    followed: FollowedOffers


@dataclass(frozen=True, kw_only=True)
class _Findings:
    """What a check, or the morning's report, found for one watchlist."""

    context: Context
    watchlist: Watchlist
    comparisons: Sequence[Comparison]  # as its readers may see them
    muted_sites: frozenset[str]  # by name; their moves alert nobody
    is_morning: bool


def new_alert_id() -> str:
    return f"msg_{uuid.uuid4().hex}"


def queue_alerts(
    context: Context,
    watchlist: Watchlist,
    comparisons: Sequence[Comparison],
    sites: Sequence[SiteStatus],
    *,
    is_morning: bool = False,
) -> int:
    """Queue one message for each of the watchlist's channels that has news, and count them."""
    findings = _Findings(
        context=context,
        watchlist=watchlist,
        comparisons=view_for(watchlist, comparisons, context.today),
        muted_sites=frozenset(site.name for site in sites if site.coverage.state in _MUTED_COVERAGE),
        is_morning=is_morning,
    )
    channels = channels_of(watchlist)
    if is_morning and not watchlist.every_hours:  # its readers get the morning email alone
        channels = [channel for channel in channels if channel is not Channel.EMAIL]
    return sum(_queue_for_channel(findings, channel) for channel in channels)


def queue_morning_alerts(context: Context, comparisons: Sequence[Comparison], sites: Sequence[SiteStatus]) -> None:
    """Queue the night's news for every watchlist. After a failure it stays news, and the report goes on."""
    for watchlist in load_watchlists(context):
        try:
            queue_alerts(context, watchlist, comparisons, sites, is_morning=True)
        except Exception as error:
            log.warning('The alerts of "%s" could not be queued: %r', watchlist.name, error)


def _queue_for_channel(findings: _Findings, channel: Channel) -> bool:
    context = findings.context
    threshold = Threshold(findings.watchlist.min_change_share, findings.watchlist.min_change_amount)
    for _ in range(_TRIES):
        outbox = outbox_of(context.store, findings.watchlist, channel)
        if outbox.is_stopped or len(outbox.waiting) >= MOST_WAITING:
            return False
        before = _followed_so_far(findings, outbox)
        now = context.clock.now()
        news = find_news(findings.comparisons, before, threshold=threshold, muted_sites=findings.muted_sites, now=now)
        is_in_the_morning_email = channel is Channel.EMAIL and findings.is_morning and outbox.morning != context.today
        if is_in_the_morning_email:
            news = replace(news, moves=[])
        if _add_to_outbox(findings, outbox, news):
            return bool(news.moves)
    return False


def _followed_so_far(findings: _Findings, outbox: Outbox) -> FollowedOffers:
    """Give what the channel has been told. A new watchlist starts from today's report, if there is one yet."""
    context = findings.context
    memory = KeptFile(context.files, outbox.memory, _Memory).read() if outbox.memory else None
    if memory:
        return memory.followed if memory.terms == _terms(context.settings) else {}
    if findings.is_morning:
        return {}
    for snapshot in load_snapshots(context).days:
        if snapshot.day == context.today:
            day_began = context.settings.calendar.start_of(snapshot.day)
            promotions_count = bool(context.settings.pricing.count)
            return followed_as_reported(snapshot, seen_at=day_began, promotions_count=promotions_count)
    return {}


def _terms(settings: Settings) -> str:
    return " ".join([settings.shop.currency, *sorted(map(str, settings.pricing.count))])


def _add_to_outbox(findings: _Findings, seen: Outbox, news: News) -> bool:
    """Add the news to the outbox. False if another run has added its own since the outbox was `seen`."""
    context = findings.context
    folder = file_names.alert_memories(seen.watchlist, seen.channel)
    generation = seen.generation + 1
    memory = KeptFile(context.files, f"{folder}/{generation:09}-{uuid.uuid4().hex}.json.gz", _Memory)
    memory.write(_Memory(_terms(context.settings), news.followed))
    alerts = (_stored_alert(findings, seen.channel, news.moves),) if news.moves else ()

    def with_news(stored: Outbox) -> Outbox:
        if stored.memory == memory.name:  # the store repeated a write that had succeeded
            return stored
        if stored.memory != seen.memory:
            raise OutboxUnchanged
        morning = context.today if findings.is_morning else stored.morning
        waiting = (*stored.waiting, *alerts)
        return replace(stored, memory=memory.name, generation=generation, morning=morning, waiting=waiting)

    if not change_outbox(context.store, seen, with_news):
        memory.delete()
        for alert in alerts:
            delete_lines(context.store, alert.id)
        return False
    for name in context.files.names(folder):
        if name < f"{folder}/{generation:09}":  # a later one may be another run's, about to be added
            context.files.delete(name)
    return True


def _stored_alert(findings: _Findings, channel: Channel, moves: Sequence[Move]) -> WaitingAlert:
    context = findings.context
    alert = WaitingAlert(
        id=new_alert_id(),
        made_at=context.clock.now(),
        currency=context.settings.shop.currency,
        to=tuple(findings.watchlist.to) if channel is Channel.EMAIL else (),
    )
    lines = sorted((_line(findings, move) for move in moves), key=_most_pressing_first)
    save_lines(context.store, alert, lines)
    return alert


def _most_pressing_first(line: AlertLine) -> tuple[bool, float]:
    """Order losses first, and then by the depth of the cut."""
    return line.verdict is not Verdict.LOSE, float(line.change or 0)


def _line(findings: _Findings, move: Move) -> AlertLine:
    comparison = move.comparison
    product = comparison.product
    quote = move.quote
    line = AlertLine(
        kind=move.kind,
        sku=product.sku,
        title=clip(product.title, 200),
        site_name=quote.site_name,
        before=move.before,
        after=move.after,
        seen_at=quote.offer.seen_at,
        offer=MovedOffer(
            site=quote.offer.site,
            external_id=quote.offer.external_id,
            price=quote.offer.price,
            currency=quote.offer.currency,
            price_moves=quote.offer.price_moves,
            our_brand=product.brand,
        ),
        url=web_link(quote.offer.url),
        our_price=product.price,
        verdict=comparison.verdict,
        with_shipping=comparison.our_shipping is not None,
    )
    if move.after and quote.deal:
        line = replace(line, promotion=quote.deal.promotion)
    if move.after and (quote.currency != comparison.currency or quote.offer.price != move.after):
        line = replace(line, asked=quote.offer.price, asked_currency=quote.currency)
    best = comparison.best
    if best and best.deal and best is not quote:
        line = replace(line, best_site_name=best.site_name, best_price=best.deal.price)
    if product.cost is not None and product.price:
        net = without_vat(product.price, product.vat_or(findings.context.settings.shop.vat))
        line = replace(line, cost=product.cost, margin=margin_of(cost=product.cost, net=net))
    return line
