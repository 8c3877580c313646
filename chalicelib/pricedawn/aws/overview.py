"""What `fleet status` shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from pricedawn.aws.deployment import Deployment
from pricedawn.aws.fleet import Throttle, strain_of
from pricedawn.aws.queues import depth
from pricedawn.aws.shards import shards_out
from pricedawn.aws.tasks import report_is_made
from pricedawn.aws.tickets import Tickets
from pricedawn.aws.timetable import timetable
from pricedawn.jobs.admin.status import all_paused, site_statuses
from pricedawn.jobs.context import Context
from pricedawn.jobs.pipeline import all_steps
from pricedawn.model.fleet import Ticket
from pricedawn.model.job import JobName
from pricedawn.model.status import SiteState


@dataclass(frozen=True, kw_only=True)
class Overview:
    stopped: bool
    paused: bool
    size: int
    reserved_concurrency: int | None
    strain: int
    shards: int
    hosts: int
    tasks: int  # jobs in flight, other than shards
    window_open: bool
    window_closes: datetime
    report_due: datetime
    report_made: bool
    messages: dict[str, int]  # by queue
    problems: dict[str, str]  # by job
    troubled_sites: dict[str, str]  # by name: its coverage, and the cause


def overview(deployment: Deployment) -> Overview:
    """Gather the state of the fleet, of the work in flight and of the queues."""
    context = deployment.context
    stack = deployment.stack
    zone = context.settings.calendar.zone
    fleet = Throttle(stack, context.store, context.clock).look()
    known = Tickets(context.store, context.clock).all()
    times = timetable(context.settings, fleet, context.clock.now())
    shards = shards_out(known.values(), times)
    queue_urls = {**stack.queues, "dead_letters": stack.dead_letter_queue}
    report_due = times.morning
    if report_due < fleet.since:  # the stack is younger than today's morning
        report_due = timetable(context.settings, fleet, times.ends).morning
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
        report_due=report_due.astimezone(zone),
        report_made=report_is_made(times, known),
        messages={name: depth(url) for name, url in queue_urls.items()},
        problems=_problems(known),
        troubled_sites=_troubled_sites(context, window_open=times.is_open),
    )


def _troubled_sites(context: Context, *, window_open: bool) -> dict[str, str]:
    """Describe each site whose prices we lack. While the window is open, one that waits for its turn is left out."""
    troubled = {}
    for status in site_statuses(context):
        coverage = status.coverage
        still_to_come = window_open and status.state in (SiteState.WAITING, SiteState.UNFINISHED)
        if coverage.is_trouble and not still_to_come:
            troubled[status.name] = f"{coverage.state.replace('_', ' ')}: {coverage.cause}"
    return troubled


def _problems(known: Mapping[JobName, Ticket]) -> dict[str, str]:
    """Give each failing job's problem. Tickets of jobs that only an earlier release had are left out."""
    current_jobs = {JobName(step.name) for step in all_steps()}
    problems = {}
    for job, ticket in known.items():
        is_shard = bool(ticket.hosts)
        if ticket.problem and (is_shard or job in current_jobs):
            problems[str(job)] = ticket.problem
    return problems
