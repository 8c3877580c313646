"""Whose turn it is. This reads control rows only, so it can run every minute."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from pricedawn.fetch.pace import ready_at
from pricedawn.jobs.admin.status import all_paused
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.refusals import next_visit
from pricedawn.jobs.sites import Site, host_delays, load_sites
from pricedawn.model.address import digest
from pricedawn.model.host import HostRecord, Lease
from pricedawn.model.site import Night, Phase
from pricedawn.model.status import TURNED_AWAY, SiteState
from pricedawn.settings.root import Settings
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HOSTS

MAX_HOSTS_A_SHARD = 25

# A shop that turned us away has given its answer for the night. These were nobody's answer.
_WORTH_ANOTHER_TRY = (SiteState.UNREACHABLE, SiteState.NO_SITEMAP, SiteState.PRIVATE_ADDRESS, SiteState.CRASHED)
_NOT_FOR_THE_CRAWL = {"schedule", "freight_share", "freight_amount", "duty_share"}


@dataclass(frozen=True)
class Round:
    day: date
    retry_before: datetime  # a site that failed before this moment is tried again


@dataclass(frozen=True)
class Shard:
    """It only says whose turn it is, so a lost or doubled one costs nothing."""

    round: Round
    hosts: tuple[str, ...]


@dataclass(frozen=True)
class PendingHost:
    host: str
    ready_at: datetime
    lease: Lease | None
    phase: Phase


def pending_hosts(context: Context, round_: Round) -> list[PendingHost]:
    """The hosts with work left, the soonest ready first. Of those ready now, the longest unasked leads."""
    if all_paused(context.store):
        return []
    now, delays = context.clock.now(), host_delays(context.settings)
    records = {record.host: record for record in context.store.query(HOSTS, CONTROL)}
    pending = []
    for site in load_sites(context):
        if night := night_to_work_on(context.settings, site, round_):
            host = site.scope.host
            record = records.get(host) or HostRecord(host=host)
            ready = max(filter(None, (now, ready_at(record.pace, delays[host]), night.resume_at)))
            pending.append(PendingHost(host, ready, record.lease, night.phase))
    soonest: dict[str, PendingHost] = {}
    asked = {host: record.pace.answered_at.timestamp() for host, record in records.items() if record.pace.answered_at}
    for each in sorted(pending, key=lambda each: (each.ready_at, asked.get(each.host, 0))):
        soonest.setdefault(each.host, each)
    return list(soonest.values())


def pack(round_: Round, hosts: Sequence[str], size: int = MAX_HOSTS_A_SHARD) -> list[Shard]:
    return [Shard(round_, tuple(hosts[start : start + size])) for start in range(0, len(hosts), size)]


def night_to_work_on(settings: Settings, site: Site, round_: Round) -> Night | None:
    """Where a worker would begin with this site, or None when there is nothing to do."""
    night = site.record.night
    wanted = digest(site.settings.model_dump_json(exclude_defaults=True, exclude=_NOT_FOR_THE_CRAWL), settings.bot.name)
    if site.record.paused or site.settings.price_list or (night and night.day > round_.day):
        return None
    if round_.day < (next_visit(site.record) or date.min):
        return None
    if night and night.settings_digest == wanted and site.rests_until(round_.day):
        return None
    if not night or night.day < round_.day:
        return Night(day=round_.day, settings_digest=wanted)
    if night.stop in TURNED_AWAY:
        return None
    failed_earlier = night.stop in _WORTH_ANOTHER_TRY and night.ended_at and night.ended_at < round_.retry_before
    if failed_earlier or night.settings_digest != wanted:
        return night.begun_again(wanted)
    return None if night.phase is Phase.OVER else night
