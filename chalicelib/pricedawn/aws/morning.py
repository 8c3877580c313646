"""The morning function: run the pipeline's last step, the report."""

from typing import Any

from pricedawn.aws.consumer import ClaimedJob, consume
from pricedawn.aws.worker import run_step
from pricedawn.model.clock import Clock
from pricedawn.model.job import JobOutcome


def handle(event: dict[str, Any], invocation: Any, clock: Clock | None = None) -> dict[str, Any]:
    return consume("morning", _report_unless_late, event=event, invocation=invocation, clock=clock)


def _report_unless_late(claimed: ClaimedJob) -> JobOutcome:
    """Drop a message from an earlier day: it would send today's report before today's crawl."""
    if claimed.ticket.stamp != str(claimed.deployment.context.today):
        return JobOutcome()
    return run_step(claimed)
