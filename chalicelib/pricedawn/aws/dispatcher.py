"""The dispatcher: every minute, send what is due. It alone sends messages, so no function feeds its own queue."""

import logging
from typing import Any

from pricedawn.aws.deployment import NoSettings, keep_good_settings, open_own_deployment
from pricedawn.aws.fleet import Throttle
from pricedawn.aws.health import health
from pricedawn.aws.shards import send_shards
from pricedawn.aws.stack import stack_in
from pricedawn.aws.tasks import send_tasks
from pricedawn.aws.telemetry import count, start_logging
from pricedawn.aws.tickets import Tickets
from pricedawn.aws.timetable import timetable
from pricedawn.model.clock import Clock

log = logging.getLogger(__name__)


def handle(invocation: Any, clock: Clock | None = None) -> dict[str, int]:
    """Send what is due, and publish and return the figures behind the alarms."""
    start_logging(invocation)
    figures = _dispatch(clock)
    count(stack_in(), figures)
    return figures


def _dispatch(clock: Clock | None) -> dict[str, int]:
    try:
        deployment = open_own_deployment(clock)
    except NoSettings as error:
        log.warning("%s", error)
        return {"BrokenUpload": 1}
    if deployment.settings_problem:
        log.warning("%s The last good settings stay in use.", deployment.settings_problem)
    else:
        keep_good_settings(deployment)
    context = deployment.context
    fleet = Throttle(deployment.stack, context.store, context.clock).look()
    times = timetable(context.settings, fleet, context.clock.now())
    known = Tickets(context.store, context.clock).all()
    in_flight = send_shards(deployment, fleet, times, known.values())
    send_tasks(deployment, fleet, times, known)
    return {"ShardsInFlight": in_flight, **health(deployment, fleet, times, known)}
