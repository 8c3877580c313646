"""The outboxes: which are due, who may send from one, and what a failure does to it.

The dispatcher on AWS loads this every minute, so it imports nothing that writes or sends a message.
"""

import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pricedawn.jobs.context import Context
from pricedawn.jobs.watch.watchlists import load_watchlists
from pricedawn.language.problem import Problem
from pricedawn.model.alert import AlertLine, AlertPart, Channel, Outbox, WaitingAlert
from pricedawn.model.clock import is_in_the_future
from pricedawn.model.mail import claim_holds
from pricedawn.settings.watch import Watchlist
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.alerts import ALERT_PARTS, OUTBOXES

ALERTS_JOB = "alerts"

_RETRY_AFTER = (
    timedelta(seconds=5),
    timedelta(minutes=5),
    timedelta(minutes=30),
    timedelta(hours=2),
    timedelta(hours=5),  # and so on, for as long as it fails
)
_WARN_IF_UNTRIED_FOR = timedelta(days=1)
_LINES_A_PART = 50


class OutboxUnchanged(Exception):
    """Raised inside an update, to leave the stored outbox as it is."""


@dataclass(frozen=True, kw_only=True)
class Failure:
    """Why an alert did not reach everyone."""

    problem: Problem
    asked_pause: timedelta = timedelta()
    is_gone: bool = False  # the receiver wants nothing more
    is_about_the_message: bool = False  # so the next one may well pass
    readers_left: tuple[str, ...] | None = None  # of an email that reached some


def channels_of(watchlist: Watchlist) -> list[Channel]:
    channels = []
    if watchlist.to:
        channels.append(Channel.EMAIL)
    if watchlist.webhook:
        channels.append(Channel.WEBHOOK)
    return channels


def outbox_of(store: Store, watchlist: Watchlist, channel: Channel) -> Outbox:
    empty = Outbox(watchlist=watchlist.key, channel=channel)
    return store.get(OUTBOXES, CONTROL, empty.name) or empty


def change_outbox(store: Store, outbox: Outbox, how: Callable[[Outbox], Outbox]) -> Outbox | None:
    """Change the stored outbox atomically. Give None if `how` raised OutboxUnchanged."""
    empty = Outbox(watchlist=outbox.watchlist, channel=outbox.channel)
    try:
        return store.update(OUTBOXES, CONTROL, outbox.name, lambda stored: how(stored or empty))
    except OutboxUnchanged:
        return None


def outboxes_with_alerts(context: Context) -> list[tuple[Watchlist, Outbox]]:
    """List those in which something waits. One whose watchlist or channel was removed is left out."""
    outboxes = [outbox for outbox in context.store.query(OUTBOXES, CONTROL) if outbox.waiting]
    if not outboxes:
        return []
    return [
        (watchlist, outbox)
        for watchlist in load_watchlists(context)
        for outbox in outboxes
        if outbox.watchlist == watchlist.key and outbox.channel in channels_of(watchlist)
    ]


def due_outboxes(context: Context) -> list[tuple[Watchlist, Outbox]]:
    """List those from which an alert may be sent now."""
    now = context.clock.now()
    local_time = now.astimezone(context.settings.calendar.zone).time()
    return [
        (watchlist, outbox)
        for watchlist, outbox in outboxes_with_alerts(context)
        if _is_due(outbox, now) and not watchlist.is_quiet_at(local_time)
    ]


def claim(context: Context, outbox: Outbox) -> Outbox | None:
    """Take the right to send the outbox's first alert. None if nothing is due, or another run is sending."""
    now = context.clock.now()
    token = uuid.uuid4().hex

    def claimed(stored: Outbox) -> Outbox:
        if stored.claim != token and not _is_due(stored, now):
            raise OutboxUnchanged
        return replace(stored, claim=token, claimed_at=now)

    return change_outbox(context.store, outbox, claimed)


def record_sent(context: Context, claimed: Outbox) -> None:
    """Take the claimed alert out of its outbox, and give up the claim."""
    alert = claimed.waiting[0]

    def sent(stored: Outbox) -> Outbox:
        if stored.claim == claimed.claim:
            stored = replace(stored, claim=None, claimed_at=None)
        return replace(without_failures(stored), waiting=_without(alert, stored.waiting))

    change_outbox(context.store, claimed, sent)
    delete_lines(context.store, alert.id)


def record_failure(context: Context, claimed: Outbox, failure: Failure) -> None:
    now = context.clock.now()

    def failed(stored: Outbox) -> Outbox:
        if stored.claim != claimed.claim or claimed.waiting[0] not in stored.waiting:
            raise OutboxUnchanged
        return _after_failure(stored, failure, now)

    change_outbox(context.store, claimed, failed)


def without_failures(outbox: Outbox) -> Outbox:
    """Forget the outbox's failures, since a message has got through."""
    return replace(outbox, failures=0, failing_since=None, problem=None, retry_at=None, is_stopped=False)


def save_lines(store: Store, alert: WaitingAlert, lines: Sequence[AlertLine]) -> None:
    parts = [
        AlertPart(
            alert_id=alert.id, number=number, made_at=alert.made_at, lines=tuple(lines[start : start + _LINES_A_PART])
        )
        for number, start in enumerate(range(0, len(lines), _LINES_A_PART))
    ]
    store.put(ALERT_PARTS, parts)


def load_lines(store: Store, alert_id: str) -> tuple[AlertLine, ...]:
    return tuple(line for part in store.query(ALERT_PARTS, alert_id) for line in part.lines)


def delete_lines(store: Store, alert_id: str) -> None:
    store.delete(ALERT_PARTS, alert_id, [ALERT_PARTS.key(part)[1] for part in store.query(ALERT_PARTS, alert_id)])


def failure_of(watchlist: Watchlist, channel: Channel, cause: Problem) -> Problem:
    """Name the watchlist and the channel before the cause."""
    if channel is Channel.EMAIL:
        return Problem.of("alert.email_failed", watchlist=watchlist.name, cause=cause)
    return Problem.of("alert.webhook_failed", watchlist=watchlist.name, cause=cause)


def outbox_notices(context: Context, write_moment: Callable[[datetime], str]) -> Iterator[Problem]:
    """Say, for the morning's report, which watchlists' alerts are not getting through."""
    for watchlist, outbox in outboxes_with_alerts(context):
        if not outbox.problem or not outbox.failing_since:
            if context.clock.now() - outbox.waiting[0].made_at > _WARN_IF_UNTRIED_FOR:
                yield Problem.of("alert.never_tried", watchlist=watchlist.name)
            continue
        failure = failure_of(watchlist, outbox.channel, outbox.problem)
        waiting = len(outbox.waiting)
        if outbox.is_stopped:
            yield Problem.of("alert.stopped", failure=failure, watchlist=watchlist.name, waiting=waiting)
        else:
            since = write_moment(outbox.failing_since)
            yield Problem.of("alert.will_retry", failure=failure, since=since, waiting=waiting)


def _is_due(outbox: Outbox, now: datetime) -> bool:
    """Tell whether its first alert may be tried. No time from a clock that ran ahead holds it back."""
    if not outbox.waiting or outbox.is_stopped:
        return False
    if outbox.claimed_at and claim_holds(outbox.claimed_at, now):
        return False
    if outbox.retry_at is None:
        return True
    return outbox.retry_at <= now or is_in_the_future(outbox.retry_at - _RETRY_AFTER[-1], now)


def _after_failure(outbox: Outbox, failure: Failure, now: datetime) -> Outbox:
    """Wait longer each time. An alert that is itself the trouble goes last, so that it holds no other back."""
    first, *others = outbox.waiting
    if failure.readers_left is not None:
        first = replace(first, to=failure.readers_left)
    waiting = (*others, first) if failure.is_about_the_message else (first, *others)
    failures = outbox.failures + 1
    pause = _RETRY_AFTER[min(failures, len(_RETRY_AFTER)) - 1]
    pause = min(max(pause, failure.asked_pause), _RETRY_AFTER[-1])
    return replace(
        outbox,
        waiting=waiting,
        claim=None,
        claimed_at=None,
        failures=failures,
        failing_since=outbox.failing_since or now,
        problem=failure.problem,
        retry_at=now + pause,
        is_stopped=failure.is_gone,
    )


def _without(alert: WaitingAlert, waiting: Sequence[WaitingAlert]) -> tuple[WaitingAlert, ...]:
    return tuple(each for each in waiting if each.id != alert.id)
