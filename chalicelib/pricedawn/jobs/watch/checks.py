"""Begin a watchlist's check by queueing its pages, and end it by raising its alerts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from pricedawn.jobs.context import Context
from pricedawn.jobs.sites import Site
from pricedawn.jobs.watch.alert_delivery import AlertRun
from pricedawn.jobs.watch.alerts import raise_alerts
from pricedawn.jobs.watch.due import checks_in, interval_of, site_days, timed_watchlists, why_left_alone
from pricedawn.jobs.watch.pages import PagesSeenAt, pages_by_site
from pricedawn.jobs.watch.shares import Need, pages_for_next_check
from pricedawn.language.problem import Problem
from pricedawn.model.product import Catalog
from pricedawn.model.watch import MAX_DAYTIME_REQUESTS, Check, SiteDay
from pricedawn.settings.watch import Watchlist
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.watch import CHECKS, SITE_DAYS


def begin_checks(
    context: Context, catalog: Catalog, due: Sequence[Watchlist], *, with_fresh_pages: bool = False
) -> None:
    """Queue these watchlists' pages at each site, as far as its requests for the day allow.

    A page that was read in the last half interval, for whatever reason, is left out unless `with_fresh_pages`.
    """
    if not due:
        return
    now = context.clock.now()
    checks = {}
    for watchlist in due:
        fresh_since = now if with_fresh_pages else now - interval_of(context, watchlist) / 2
        checks[watchlist.key] = Check(watchlist=watchlist.key, began_at=now, fresh_since=fresh_since)
    watchlists = timed_watchlists(context)  # those that are not due keep their shares
    checks_left = _checks_left_today(context, watchlists)
    for site, pages in pages_by_site(context, catalog, watchlists):
        checks_here = [check for check in checks.values() if check.watchlist in pages]
        if not checks_here or why_left_alone(site, context.today, now):
            continue
        left_out = _queue_pages(context, site, checks_here, pages=pages, checks_left=checks_left)
        for check in checks_here:
            over_limit = dict(check.over_limit)
            if left_out.get(check.watchlist):
                over_limit[site.key] = left_out[check.watchlist]
            checks[check.watchlist] = replace(check, sites=(*check.sites, site.key), over_limit=over_limit)
    context.store.put(CHECKS, checks.values())


def end_checks(
    context: Context, catalog: Catalog, checks: Sequence[Check], *, deadline: datetime | None = None
) -> AlertRun:
    """Raise the checks' alerts, and store what each read and did not. If this is cut short, it can be done again."""
    checked = {check.watchlist for check in checks}
    watchlists = {watchlist.key: watchlist for watchlist in timed_watchlists(context) if watchlist.key in checked}
    found = pages_by_site(context, catalog, list(watchlists.values()))
    days = site_days(context)
    ended = []
    for check in checks:
        pages = [(site, pages[check.watchlist]) for site, pages in found if check.watchlist in pages]
        outcome = _with_outcome(context, check, pages, days)
        if not pages and check.watchlist in watchlists:
            outcome = replace(outcome, notes=(_why_no_pages(watchlists[check.watchlist], catalog),))
        ended.append(outcome)
    alerts = raise_alerts(context, catalog, list(watchlists.values()), deadline=deadline)
    context.store.put(CHECKS, ended)
    return alerts


def _checks_left_today(context: Context, watchlists: Sequence[Watchlist]) -> dict[str, int]:
    day_ends_at = context.settings.calendar.start_of(context.today + timedelta(days=1))
    time_left = day_ends_at - context.clock.now()
    return {watchlist.key: checks_in(time_left, interval_of(context, watchlist)) for watchlist in watchlists}


def _queue_pages(
    context: Context,
    site: Site,
    checks: Sequence[Check],
    *,
    pages: Mapping[str, PagesSeenAt],
    checks_left: Mapping[str, int],
) -> dict[str, int]:
    """Add each check's pages to the site's queue, the longest unread first. Give how many did not fit, by watchlist.

    Only a page that the night has given prices today is read again, so the night's counts stay its own.
    """
    now = context.clock.now()
    today = context.today
    day_began_at = context.settings.calendar.start_of(today)
    left_out: dict[str, int] = {}

    def with_pages(day: SiteDay | None) -> SiteDay:
        left_out.clear()
        if not day or day.day != today:
            day = SiteDay(site=site.key, host=site.scope.host, day=today, queued_at=now)
        if day.stop:
            return day
        if not day.has_work(today, now):
            day = replace(day, queue=(), old_copies=(), signs={})
        queue = list(day.queue)
        granted = dict(day.granted)
        allowed = _allowed_pages(day, pages, checks_left)
        for check in checks:
            seen_at = {key: max(at, day.partly_read.get(key, at)) for key, at in pages[check.watchlist].items()}
            stale = [key for key in seen_at if day_began_at <= seen_at[key] < check.fresh_since]
            wanted = sorted(set(stale) - {*queue, *day.failed, *day.old_copies}, key=lambda key: (seen_at[key], key))
            room = max(MAX_DAYTIME_REQUESTS - day.requests - len(queue), 0)
            chosen = wanted[: min(allowed[check.watchlist], room)]
            queue += chosen
            granted[check.watchlist] = granted.get(check.watchlist, 0) + len(chosen)
            left_out[check.watchlist] = len(wanted) - len(chosen)
        return replace(day, host=site.scope.host, queued_at=now, queue=tuple(queue), granted=granted)

    context.store.update(SITE_DAYS, CONTROL, site.key, with_pages)
    return left_out


def _allowed_pages(day: SiteDay, pages: Mapping[str, PagesSeenAt], checks_left: Mapping[str, int]) -> dict[str, int]:
    needs = {
        key: Need(pages=len(pages[key]), checks_left=checks_left[key], granted=day.granted.get(key, 0)) for key in pages
    }
    # Redirects, and watchlists that have been removed since, took requests that no watchlist is charged with.
    uncharged = day.requests + len(day.queue) - sum(need.granted for need in needs.values())
    return pages_for_next_check(needs, MAX_DAYTIME_REQUESTS - max(uncharged, 0))


def _why_no_pages(watchlist: Watchlist, catalog: Catalog) -> Problem:
    if any(map(watchlist.may_pick, catalog.products)):
        return Problem.of("watch.no_pages")
    return Problem.of("watch.picks_nothing")


def _with_outcome(
    context: Context, check: Check, pages: Sequence[tuple[Site, PagesSeenAt]], days: Mapping[str, SiteDay]
) -> Check:
    notes = []
    fresh_pages = 0
    for site, seen_at in pages:
        unread = {key: moment for key, moment in seen_at.items() if moment < check.fresh_since}
        fresh_pages += len(seen_at) - len(unread)
        for count, cause in _why_unread(context, check, site, unread=unread, day=days.get(site.key)):
            if count:
                notes.append(Problem.of("watch.unread", site=site.name, count=count, pages=len(seen_at), cause=cause))
    total = sum(len(seen_at) for _, seen_at in pages)
    return replace(check, has_ended=True, pages=total, fresh_pages=fresh_pages, notes=tuple(notes))


def _why_unread(
    context: Context, check: Check, site: Site, *, unread: PagesSeenAt, day: SiteDay | None
) -> Iterator[tuple[int, Problem]]:
    """Give each cause for which pages of the site were not read, after their number."""
    left_alone = why_left_alone(site, context.today, context.clock.now())
    if day and day.stop:
        left_alone = Problem.of("watch.stopped", cause=day.stop)
    if left_alone or not day:
        yield len(unread), left_alone or Problem.of("watch.not_reached")
        return
    day_began_at = context.settings.calendar.start_of(day.day)
    pages_by_cause = [
        ({key for key, moment in unread.items() if moment < day_began_at}, Problem.of("watch.missed_by_night")),
        (set(day.failed), Problem.of("watch.pages_failed", cause=day.failure or "")),
        (set(day.old_copies), Problem.of("watch.old_copy")),
        ({key for key, moment in day.partly_read.items() if moment >= check.fresh_since}, Problem.of("watch.in_part")),
    ]
    unexplained = set(unread)
    for keys, cause in pages_by_cause:
        yield len(unexplained & keys), cause
        unexplained -= keys
    others = len(unexplained)
    over_limit = min(check.over_limit.get(site.key, 0), others)
    if day.requests >= MAX_DAYTIME_REQUESTS:
        over_limit = others
    yield over_limit, Problem.of("watch.over_limit", most=MAX_DAYTIME_REQUESTS)
    yield others - over_limit, Problem.of("watch.not_reached")
