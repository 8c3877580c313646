"""Deal the hosts that have work left into as many shards as the fleet has room for."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import count

from pricedawn.aws.deployment import Deployment
from pricedawn.aws.fleet import strain_of
from pricedawn.aws.queues import send
from pricedawn.aws.tickets import Tickets
from pricedawn.aws.timetable import Timetable
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.dispatch import MAX_HOSTS_A_SHARD, PendingHost, Round, Shard, pack, pending_hosts
from pricedawn.model.fleet import Fleet, Ticket
from pricedawn.model.site import Phase
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HOSTS

_PREFIX = "shard:"
_STARTS_WITHIN = timedelta(minutes=5)
_WORTH_WAITING_FOR = timedelta(seconds=30)  # a fetcher sleeps through a host's usual delay; it is not left a minute


def shards_out(tickets: Iterable[Ticket], times: Timetable) -> list[Ticket]:
    return [ticket for ticket in tickets if ticket.name.startswith(_PREFIX) and ticket.is_out(times.now)]


def send_shards(deployment: Deployment, fleet: Fleet, times: Timetable, known: Iterable[Ticket]) -> int:
    """Gives the number in flight. Each has a numbered ticket, so two dispatchers at once can't exceed the size."""
    context, out = deployment.context, shards_out(known, times)
    tickets = Tickets(context.store, context.clock)
    if fleet.stopped:
        for ticket in out:
            tickets.recall(ticket)
        return sum(ticket.started for ticket in out)
    strain = strain_of(fleet, times.now)
    room = max(fleet.size >> strain, 1) - len(out)
    if not times.is_open or room <= 0:
        return len(out)
    round_ = Round(times.day, times.retry_before)
    hosts = _free_hosts(context, round_, times, {host for ticket in out for host in ticket.hosts})
    shards = _deal(round_, hosts, room, max(MAX_HOSTS_A_SHARD >> strain, 1))
    for shard, name in zip(shards, _free_names(out), strict=False):
        if issued := tickets.issue(name, _STARTS_WITHIN, hosts=shard.hosts):
            send(deployment.stack, tickets, "crawl", issued)
    return len(out) + len(shards)


def _free_hosts(context: Context, round_: Round, times: Timetable, taken: set[str]) -> list[PendingHost]:
    """The longest unvisited first, so that a small fleet goes round them all. A lease that ran out holds nothing."""
    soon = min(times.now + _WORTH_WAITING_FOR, times.closes)
    free = [
        pending
        for pending in pending_hosts(context, round_)
        if pending.host not in taken and pending.ready_at < soon
        if not pending.lease or pending.lease.until <= times.now
    ]
    visits = {record.host: record.pace.answered_at for record in context.store.query(HOSTS, CONTROL)} if free else {}
    return sorted(free, key=lambda pending: visit.timestamp() if (visit := visits.get(pending.host)) else 0)


def _deal(round_: Round, hosts: list[PendingHost], room: int, size: int) -> list[Shard]:
    """Sitemaps take memory and pages don't, so they get shards of their own while there is room."""
    chosen = hosts[: room * size]
    sitemaps = [pending.host for pending in chosen if pending.phase is not Phase.PAGES]
    pages = [pending.host for pending in chosen if pending.phase is Phase.PAGES]
    apart = [*pack(round_, sitemaps, size), *pack(round_, pages, size)]
    return apart if len(apart) <= room else pack(round_, [*sitemaps, *pages], size)


def _free_names(out: list[Ticket]) -> Iterator[str]:
    taken = {ticket.name for ticket in out}
    return (name for number in count(1) if (name := f"{_PREFIX}{number}") not in taken)
