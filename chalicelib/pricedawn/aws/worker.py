"""The worker function: run one job of the pipeline."""

import logging
import uuid
from functools import cache
from typing import Any

from pricedawn.aws.consumer import ClaimedJob, consume
from pricedawn.aws.notices import notices
from pricedawn.jobs import pipeline
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.pricing.apply_tasks import do_open_tasks
from pricedawn.jobs.pricing.applying import APPLY_JOB
from pricedawn.jobs.steps import Job
from pricedawn.jobs.watch.outbox import ALERTS_JOB
from pricedawn.model.clock import Clock
from pricedawn.model.job import JobOutcome

log = logging.getLogger(__name__)


def handle(event: dict[str, Any], invocation: Any, clock: Clock | None = None) -> dict[str, Any]:
    return consume("work", run_step, event=event, invocation=invocation, clock=clock)


def run_step(claimed: ClaimedJob) -> JobOutcome:
    """Run the step that the ticket names, until it is done or the function's time is nearly up."""
    context = claimed.deployment.context
    name = claimed.ticket.job
    if name.step == APPLY_JOB:
        return JobOutcome(finished=do_open_tasks(context, owner=uuid.uuid4().hex, deadline=claimed.deadline))
    if name.step == ALERTS_JOB:
        return _send_alerts(claimed)
    if name.step not in {step.name for step in pipeline.all_steps()}:  # an earlier release sent it
        return JobOutcome()
    job = Job(
        context=context,
        catalog=cache(lambda: load_catalog(context)),
        deadline=claimed.deadline,
        notices=lambda: notices(claimed.deployment),
    )
    outcome = pipeline.step_named(name.step).run(job)
    if outcome.problem:
        log.warning("%s: %s", name, outcome.problem)
    return outcome


def _send_alerts(claimed: ClaimedJob) -> JobOutcome:
    """Send what is due. A channel that fails is not this job's failure: its outbox has the cause, and the next try."""
    from pricedawn.jobs.watch.alert_delivery import deliver_alerts

    for problem in deliver_alerts(claimed.deployment.context, deadline=claimed.deadline).problems:
        log.warning("%s", problem)
    return JobOutcome()
