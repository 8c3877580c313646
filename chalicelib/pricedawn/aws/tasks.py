"""Queue the pipeline's jobs as they fall due. Each job runs once for each stamp of its inputs."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from pricedawn.aws.deployment import Deployment
from pricedawn.aws.queues import QueueName, send
from pricedawn.aws.tickets import Tickets
from pricedawn.aws.timetable import Timetable
from pricedawn.jobs import pipeline
from pricedawn.jobs.context import Context
from pricedawn.jobs.pricing.applying import APPLY_JOB, asked_at, open_tasks
from pricedawn.jobs.sites import load_sites
from pricedawn.jobs.steps import DayProgress
from pricedawn.jobs.watch.outbox import ALERTS_JOB, due_outboxes
from pricedawn.model.address import digest
from pricedawn.model.fleet import Fleet, Ticket
from pricedawn.model.job import JobName, JobOutcome

_STARTS_WITHIN = timedelta(minutes=30)  # or its message counts as lost
_MOST_JOBS_OUT = 40


@dataclass(frozen=True)
class DueJob:
    name: JobName
    stamp: str
    queue: QueueName = "work"


def send_tasks(deployment: Deployment, fleet: Fleet, times: Timetable, known: Mapping[JobName, Ticket]) -> None:
    """Send a message for each due job that is not queued or running already."""
    tickets = Tickets(deployment.store, deployment.context.clock)
    out = {name for name, ticket in known.items() if ticket.stamp and ticket.is_out(times.now)}
    for job in _due_jobs(deployment, fleet, times, known):
        if job.name in out:
            continue
        if job.queue == "work" and len(out) >= _MOST_JOBS_OUT:
            continue
        ticket = tickets.issue(job.name, _STARTS_WITHIN, stamp=job.stamp)
        if ticket:
            send(deployment.stack, tickets, job.queue, ticket)
            out.add(job.name)


def report_is_made(times: Timetable, known: Mapping[JobName, Ticket]) -> bool:
    return _is_done(_todays_report(times), known)


def _due_jobs(deployment: Deployment, fleet: Fleet, times: Timetable, known: Mapping[JobName, Ticket]) -> list[DueJob]:
    """List the worker's due jobs, and the report once its time has come and it can wait for them no longer."""
    context = deployment.context
    progress = DayProgress(
        context=context,
        day=times.day,
        sites=load_sites(context),
        outcomes={name: JobOutcome(result=ticket.result, problem=ticket.problem) for name, ticket in known.items()},
        settings_stamp=digest(deployment.settings_file.hex()),
        crawl_is_open=times.is_open,
        is_last_call=times.is_last_call,
        fleet_is_stopped=fleet.stopped,
    )
    due = _due_for_the_worker(progress, known)
    its_time_has_come = fleet.since <= times.morning <= times.now
    waits_for_jobs = bool(due) and times.report_can_wait
    if its_time_has_come and not waits_for_jobs and not report_is_made(times, known):
        due.append(_todays_report(times))
    return [*_prices_to_write(context), *_alerts_to_send(context), *_daytime_jobs(progress, known), *due]


def _prices_to_write(context: Context) -> list[DueJob]:
    """Give the job that applies and undoes batches, while a person waits for one. It is no step of the night."""
    asked = [(batch.id, task, asked_at(batch, task)) for batch, task in open_tasks(context)]
    if not asked:
        return []
    return [DueJob(JobName(APPLY_JOB), stamp=digest(*asked))]


def _alerts_to_send(context: Context) -> list[DueJob]:
    """Give the job that empties the outboxes. Each of them says when it is due, so the stamp is only the time."""
    if not due_outboxes(context):
        return []
    return [DueJob(JobName(ALERTS_JOB), stamp=context.clock.now().isoformat())]


def _due_for_the_worker(progress: DayProgress, known: Mapping[JobName, Ticket]) -> list[DueJob]:
    """Go through the steps until one must wait for an earlier one. A job that has failed holds nothing back."""
    due: list[DueJob] = []
    must_wait = False
    for step in pipeline.STEPS:
        if step.name in (pipeline.CRAWL, pipeline.REPORT):  # these go by the clock, and have functions of their own
            continue
        if must_wait and step.waits:
            break
        for planned in step.plan(progress):
            if planned.stamp is None:
                must_wait = True
                continue
            job = DueJob(JobName(step.name), planned.stamp)
            if _is_done(job, known):
                continue
            due.append(job)
            if not progress.outcome_of(job.name).problem:
                must_wait = True
    return due


def _daytime_jobs(progress: DayProgress, known: Mapping[JobName, Ticket]) -> list[DueJob]:
    """List the jobs that begin and end watchlists' checks. Their pages go to the fetchers, in shards."""
    jobs = []
    for step in pipeline.DAYTIME_STEPS:
        if step.name != pipeline.DAYTIME_READS:
            jobs += [DueJob(JobName(step.name), planned.stamp) for planned in step.plan(progress) if planned.stamp]
    return [job for job in jobs if not _is_done(job, known)]


def _todays_report(times: Timetable) -> DueJob:
    return DueJob(JobName(pipeline.REPORT), stamp=str(times.day), queue="morning")


def _is_done(job: DueJob, known: Mapping[JobName, Ticket]) -> bool:
    return job.name in known and known[job.name].done == job.stamp
