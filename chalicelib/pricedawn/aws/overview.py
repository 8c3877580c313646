"""What `fleet status` shows."""

from dataclasses import dataclass
from datetime import datetime

from pricedawn.aws.deployment import Deployment
from pricedawn.aws.fleet import Throttle, strain_of
from pricedawn.aws.queues import depth
from pricedawn.aws.shards import shards_out
from pricedawn.aws.tasks import MORNING
from pricedawn.aws.tickets import Tickets
from pricedawn.aws.timetable import timetable
from pricedawn.jobs.admin.status import all_paused
from pricedawn.jobs.sites import load_sites


@dataclass(frozen=True, kw_only=True)
class Overview:
    stopped: bool
    paused: bool
    size: int
    reserved_concurrency: int | None
    strain: int
    shards: int
    hosts: int
    tasks: int
    window_open: bool
    window_closes: datetime
    report_due: datetime
    report_made: bool
    messages: dict[str, int]
    problems: dict[str, str]  # by job


def overview(deployment: Deployment) -> Overview:
    context, stack, zone = deployment.context, deployment.stack, deployment.context.settings.calendar.zone
    fleet, known = Throttle(stack, context.store, context.clock).look(), Tickets(context.store, context.clock).all()
    times = timetable(context.settings, fleet, context.clock.now())
    shards, sites = shards_out(known.values(), times), load_sites(context)
    names = {f"{job}:{site.key}": f"{job}:{site.name}" for job in ("match", "rematch") for site in sites}
    queues = {name: stack.queue(name) for name in ("crawl", "work", "morning")}
    due = times.morning
    if due < fleet.since:  # the stack is younger than today's morning
        due = timetable(context.settings, fleet, times.ends).morning
    return Overview(
        stopped=fleet.stopped,
        paused=all_paused(context.store),
        size=fleet.size,
        reserved_concurrency=fleet.reserved,
        strain=strain_of(fleet, times.now),
        shards=len(shards),
        hosts=sum(len(ticket.hosts) for ticket in shards),
        tasks=sum(ticket.is_out(times.now) for ticket in known.values()) - len(shards),
        window_open=times.is_open,
        window_closes=times.closes.astimezone(zone),
        report_due=due.astimezone(zone),
        report_made=MORNING in known and known[MORNING].done == str(times.day),
        messages={name: depth(url) for name, url in {**queues, "dead_letters": stack.dead_letter_queue}.items()},
        problems={names.get(name, name): ticket.problem for name, ticket in known.items() if ticket.problem},
    )
