"""The morning function: write the report and mail it."""

from typing import Any

from pricedawn.aws.consumer import ClaimedJob, consume
from pricedawn.aws.notices import notices
from pricedawn.aws.tickets import JobOutcome
from pricedawn.jobs.access.links import report_links
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.morning.report import make_report
from pricedawn.model.clock import Clock
from pricedawn.model.mail import Delivery


def handle(event: dict[str, Any], invocation: Any, clock: Clock | None = None) -> dict[str, Any]:
    return consume("morning", _report, event, invocation, clock)


def _report(turn: ClaimedJob) -> JobOutcome:
    context = turn.deployment.context
    if turn.ticket.stamp != str(context.today):  # so late that today's report would go out before its night
        return JobOutcome()
    summary = make_report(context, load_catalog(context), notices=notices(turn.deployment), links=report_links(context))
    return JobOutcome(finished=Delivery.BEING_SENT not in (summary.delivery, summary.weekly))
