"""Say which hosts have work left, and when. This reads control rows only, so it can run every minute."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

from pricedawn.fetch.pace import believable, ready_at
from pricedawn.jobs.admin.status import all_paused
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.refusals import next_visit
from pricedawn.jobs.sites import Site, host_delays, load_sites
from pricedawn.model.address import digest
from pricedawn.model.cards import CardCount
from pricedawn.model.coverage import PriceCount
from pricedawn.model.host import HostRecord, Lease
from pricedawn.model.site import Night, Phase
from pricedawn.model.status import TURNED_AWAY, SiteState
from pricedawn.settings.root import Settings
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HOSTS

MAX_HOSTS_A_SHARD = 25

# A shop that turned us away has given its answer for the night. After these ends it has given none.
_WORTH_ANOTHER_TRY = (SiteState.UNREACHABLE, SiteState.NO_SITEMAP, SiteState.PRIVATE_ADDRESS, SiteState.CRASHED)
_SETTINGS_THAT_THE_CRAWL_IGNORES = {"schedule", "freight_share", "freight_amount", "duty_share"}
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Round:
    """One pass over the sites that have work left for a day."""

    day: date
    retry_before: datetime  # a site that failed before this moment is tried again


@dataclass(frozen=True)
class Shard:
    """The hosts for one worker. It only says whose turn it is, so a lost or doubled one costs nothing."""

    round: Round
    hosts: tuple[str, ...]


@dataclass(frozen=True)
class PendingHost:
    host: str
    ready_at: datetime
    lease: Lease | None
    phase: Phase


def pending_host(record: HostRecord, *, delay: float, phase: Phase, now: datetime) -> PendingHost:
    """Say when the host's pace allows the next request, and who holds it now."""
    allowed_at = ready_at(believable(record.pace, now), delay) or now
    lease = record.lease if record.lease and record.lease.holds_at(now) else None
    return PendingHost(host=record.host, ready_at=max(now, allowed_at), lease=lease, phase=phase)


def pending_hosts(context: Context, round_: Round) -> list[PendingHost]:
    """List the hosts with work left, the soonest ready first. Of those ready now, the longest unasked leads."""
    if all_paused(context.store):
        return []
    now = context.clock.now()
    delays = host_delays(context.settings)
    records = {record.host: record for record in context.store.query(HOSTS, CONTROL)}
    pending = []
    for site in load_sites(context):
        night = night_to_work_on(context.settings, site, round_)
        if not night:
            continue
        host = site.scope.host
        record = records.setdefault(host, HostRecord(host=host))
        waiting = pending_host(record, delay=delays[host], phase=night.phase, now=now)
        pending.append(replace(waiting, ready_at=max(waiting.ready_at, night.resume_at or now)))
    pending.sort(key=lambda each: (each.ready_at, records[each.host].pace.answered_at or _NEVER))
    soonest: dict[str, PendingHost] = {}
    for each in pending:  # several sites may share a host
        soonest.setdefault(each.host, each)
    return list(soonest.values())


def pack(round_: Round, hosts: Sequence[str], size: int = MAX_HOSTS_A_SHARD) -> list[Shard]:
    """Split the hosts into shards of at most `size`."""
    return [Shard(round_, tuple(hosts[start : start + size])) for start in range(0, len(hosts), size)]


def night_to_work_on(settings: Settings, site: Site, round_: Round) -> Night | None:
    """Give the night that a worker would take up at this site, or None when there is nothing to do."""
    if site.record.paused or site.settings.price_list:
        return None
    comes_back = next_visit(site.record)
    if comes_back and round_.day < comes_back:
        return None

    night = site.record.night
    settings_digest = _settings_digest(settings, site)
    new_night = Night(day=round_.day, settings_digest=settings_digest)
    if not night:
        return new_night
    settings_changed = night.settings_digest != settings_digest
    if night.day > round_.day:  # a shard that comes late
        return None
    reread_is_asked = site.record.rereads_asked != site.record.rereads
    if not settings_changed and not reread_is_asked and site.rests_until(round_.day):
        return None
    if night.day < round_.day:
        return new_night
    return _rest_of_tonight(night, round_, settings_digest=settings_digest, reread_is_asked=reread_is_asked)


def _rest_of_tonight(night: Night, round_: Round, *, settings_digest: str, reread_is_asked: bool) -> Night | None:
    """Give what is left to do of a night that has begun, or None."""
    if night.stop in TURNED_AWAY:
        return None
    if reread_is_asked:
        again = night.begun_again(settings_digest)
        return replace(again, due=0, read=0, failures={}, prices=PriceCount(), no_price_because=None, cards=CardCount())
    if night.settings_digest != settings_digest or _is_due_another_try(night, round_):
        return night.begun_again(settings_digest)
    if night.phase is Phase.OVER:
        return None
    return night


def _settings_digest(settings: Settings, site: Site) -> str:
    """Give a digest of the settings that bear on how this site is crawled."""
    site_settings = site.settings.model_dump_json(exclude_defaults=True, exclude=_SETTINGS_THAT_THE_CRAWL_IGNORES)
    return digest(site_settings, settings.bot.name)


def _is_due_another_try(night: Night, round_: Round) -> bool:
    if night.stop not in _WORTH_ANOTHER_TRY or not night.ended_at:
        return False
    return night.ended_at < round_.retry_before
