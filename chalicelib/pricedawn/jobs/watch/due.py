"""Say which checks and daytime reads are due. This reads control rows only, so it can run every minute."""

import math
from datetime import date, datetime, timedelta

from pricedawn.jobs.admin.status import all_paused
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.dispatch import PendingHost, pending_host
from pricedawn.jobs.offers.health import hold_on
from pricedawn.jobs.sites import Site, host_delays, load_sites
from pricedawn.jobs.watch.watchlists import load_watchlists
from pricedawn.language.problem import Problem
from pricedawn.model.clock import is_in_the_future
from pricedawn.model.host import HostRecord
from pricedawn.model.site import Phase
from pricedawn.model.watch import Check, SiteDay, is_under_way
from pricedawn.settings.watch import Watchlist
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HOSTS
from pricedawn.store.tables.watch import CHECKS, SITE_DAYS

_HOUR = timedelta(hours=1)
_EARLY_BY = timedelta(minutes=1)  # cron never starts at quite the same second
_NIGHT_GOES_ON_FOR = timedelta(minutes=15)  # after its last page, if it has not ended


def timed_watchlists(context: Context) -> list[Watchlist]:
    """List the watchlists that are checked by day."""
    return [watchlist for watchlist in load_watchlists(context) if watchlist.every_hours]


def interval_of(context: Context, watchlist: Watchlist) -> timedelta:
    interval = timedelta(hours=watchlist.every_hours or 24)
    if context.settings.crawl.allow_private_addresses:
        return interval
    return max(interval, _HOUR)  # the settings refuse less, but a saved watchlist may have it


def checks_in(span: timedelta, interval: timedelta) -> int:
    """Count the checks that a site's requests are spread over: one now, and at most one an hour for this long."""
    return max(math.ceil(span / max(interval, _HOUR)), 1)


def latest_checks(context: Context) -> dict[str, Check]:
    """Give each watchlist's latest check, by its key. One from a clock that ran ahead is forgotten."""
    now = context.clock.now()
    checks = context.store.query(CHECKS, CONTROL)
    return {check.watchlist: check for check in checks if not is_in_the_future(check.began_at, now)}


def site_days(context: Context) -> dict[str, SiteDay]:
    """Give today's daytime reads, by site."""
    today = context.today
    return {day.site: day for day in context.store.query(SITE_DAYS, CONTROL) if day.day == today}


def next_checks(context: Context) -> list[tuple[Watchlist, datetime]]:
    """Say when each watchlist is next due: an interval after its last check, and after the night's first site.

    None is due before the night has read a rival, while the crawl is paused, or until its last check has ended.
    """
    watchlists = timed_watchlists(context)
    if not watchlists or all_paused(context.store):
        return []
    read_at = _first_rival_read_at(context)
    if not read_at:
        return []
    checks = latest_checks(context)
    moments = []
    for watchlist in watchlists:
        last = checks.get(watchlist.key)
        if last and not last.has_ended:
            continue
        since = max(read_at, last.began_at) if last else read_at
        interval = interval_of(context, watchlist)
        moments.append((watchlist, since + max(interval - _EARLY_BY, interval / 2)))
    return moments


def due_watchlists(context: Context) -> list[Watchlist]:
    now = context.clock.now()
    return [watchlist for watchlist, due_at in next_checks(context) if due_at <= now]


def checks_to_end(context: Context, *, is_reading_over: bool = False) -> list[Check]:
    """List the checks whose pages have been read, or whose time is up."""
    open_checks = [check for check in latest_checks(context).values() if not check.has_ended]
    if not open_checks or is_reading_over:
        return open_checks
    now = context.clock.now()
    busy_sites = {key for key, day in site_days(context).items() if day.has_work(context.today, now)}
    return [
        check for check in open_checks if busy_sites.isdisjoint(check.sites) or not is_under_way(check.began_at, now)
    ]


def pending_daytime_hosts(context: Context) -> list[PendingHost]:
    """List the hosts that have pages waiting to be read by day."""
    now = context.clock.now()
    hosts = sorted({day.host for day in site_days(context).values() if day.has_work(context.today, now)})
    if not hosts or all_paused(context.store):
        return []
    delays = host_delays(context.settings)
    records = {record.host: record for record in context.store.query(HOSTS, CONTROL)}
    pending = []
    for host in filter(delays.__contains__, hosts):  # a site may have left the settings since
        record = records.get(host) or HostRecord(host=host)
        pending.append(pending_host(record, delay=delays[host], phase=Phase.PAGES, now=now))
    return pending


def is_crawled_rival(site: Site) -> bool:
    return site.settings.role == "competitor" and not site.settings.price_list


def why_left_alone(site: Site, today: date, now: datetime) -> Problem | None:
    """Say why the site gets no daytime request now. Only one whose night went well gets any."""
    record = site.record
    night = record.night
    if record.paused:
        return Problem.of("watch.site_paused")
    if not night or night.day != today:
        return Problem.of("watch.no_night")
    if night.stop or night.refusals_in_a_row:
        return Problem.of("watch.night_stopped")
    if night.phase is not Phase.OVER and record.last_read_at and now - record.last_read_at < _NIGHT_GOES_ON_FOR:
        return Problem.of("watch.night_goes_on")
    if hold_on(record, today):
        return Problem.of("watch.site_held")
    return None


def _first_rival_read_at(context: Context) -> datetime | None:
    today = context.today
    moments = []
    for site in filter(is_crawled_rival, load_sites(context)):
        night = site.record.night
        if night and night.day == today and night.prices.priced_offers:
            moments.append(night.ended_at or site.record.last_read_at)
    return min(filter(None, moments), default=None)
