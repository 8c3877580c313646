"""Deal the hosts that have work left, by night or by day, into as many shards as the fleet has room for."""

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
from pricedawn.jobs.watch.due import pending_daytime_hosts
from pricedawn.model.fleet import Fleet, Ticket
from pricedawn.model.job import JobName
from pricedawn.model.site import Phase
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HOSTS

_SHARD = "shard"  # stands for the step in the name of a shard's ticket
_STARTS_WITHIN = timedelta(minutes=5)  # or its message counts as lost
_WORTH_WAITING_FOR = timedelta(seconds=30)  # a host that is ready this soon is sent now, and not a minute later


def shards_out(tickets: Iterable[Ticket], times: Timetable) -> list[Ticket]:
    """Pick the tickets of the shards that are queued or running."""
    return [ticket for ticket in tickets if ticket.job.step == _SHARD and ticket.is_out(times.now)]


def send_shards(deployment: Deployment, fleet: Fleet, times: Timetable, known: Iterable[Ticket]) -> int:
    """Fill the fleet's free places, and give the number of shards in flight.

    Each shard has a numbered ticket, so two dispatchers at once can't exceed the fleet's size.
    """
    context = deployment.context
    tickets = Tickets(context.store, context.clock)
    out = shards_out(known, times)
    if fleet.stopped:
        for ticket in out:
            tickets.recall(ticket)
        return sum(ticket.started for ticket in out)
    strain = strain_of(fleet, times.now)
    room = _halved(fleet.size, strain) - len(out)
    if room <= 0:
        return len(out)
    taken = {host for ticket in out for host in ticket.hosts}
    hosts = _free_hosts(context, times, taken)
    shards = _deal(times.round, hosts, room=room, size=_halved(MAX_HOSTS_A_SHARD, strain))
    for shard, name in zip(shards, _free_names(out), strict=False):
        issued = tickets.issue(name, _STARTS_WITHIN, hosts=shard.hosts)
        if issued:
            send(deployment.stack, tickets, "crawl", issued)
    return len(out) + len(shards)


def _halved(number: int, halvings: int) -> int:
    return max(number >> halvings, 1)


def _free_hosts(context: Context, times: Timetable, taken: set[str]) -> list[PendingHost]:
    """List the hosts that a fetcher could start on, the longest unvisited first, so that a small fleet goes round."""
    by_host = {pending.host: pending for pending in pending_daytime_hosts(context)}
    if times.is_open:
        by_host |= {each.host: each for each in pending_hosts(context, times.round) if each.ready_at < times.closes}
    soon = times.now + _WORTH_WAITING_FOR
    free = []
    for pending in by_host.values():
        is_leased = pending.lease is not None and pending.lease.until > times.now
        if pending.host not in taken and pending.ready_at < soon and not is_leased:
            free.append(pending)
    if not free:
        return []
    records = context.store.query(HOSTS, CONTROL)
    visited_at = {record.host: record.pace.answered_at.timestamp() for record in records if record.pace.answered_at}
    return sorted(free, key=lambda pending: visited_at.get(pending.host, 0))


def _deal(round_: Round, hosts: list[PendingHost], *, room: int, size: int) -> list[Shard]:
    """Pack hosts into at most `room` shards. Sitemaps take much memory, so they get their own while there is room."""
    chosen = hosts[: room * size]
    at_sitemaps = [pending.host for pending in chosen if pending.phase is not Phase.PAGES]
    at_pages = [pending.host for pending in chosen if pending.phase is Phase.PAGES]
    apart = pack(round_, at_sitemaps, size) + pack(round_, at_pages, size)
    if len(apart) <= room:
        return apart
    return pack(round_, at_sitemaps + at_pages, size)


def _free_names(out: list[Ticket]) -> Iterator[JobName]:
    taken = {ticket.job for ticket in out}
    for number in count(1):
        name = JobName(_SHARD, str(number))
        if name not in taken:
            yield name
