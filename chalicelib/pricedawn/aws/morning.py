"""The morning function: write the report and mail it."""

from typing import Any

from pricedawn.aws.consumer import Turn, consume
from pricedawn.aws.notices import notices
from pricedawn.aws.tickets import Outcome
from pricedawn.jobs.catalog import load_catalog
from pricedawn.jobs.links import report_links
from pricedawn.jobs.morning import make_report
from pricedawn.model.clock import Clock
from pricedawn.model.mail import Delivery


def handle(event: dict[str, Any], invocation: Any, clock: Clock | None = None) -> dict[str, Any]:
    return consume("morning", _report, event, invocation, clock)


def _report(turn: Turn) -> Outcome:
    context = turn.deployment.context
    if turn.ticket.stamp != str(context.today):  # so late that today's report would go out before its night
        return Outcome()
    summary = make_report(context, load_catalog(context), notices=notices(turn.deployment), links=report_links(context))
    return Outcome(finished=Delivery.BEING_SENT not in (summary.delivery, summary.weekly))
