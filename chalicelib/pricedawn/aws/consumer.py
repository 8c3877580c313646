"""What every function behind a queue does with a message: claim its ticket, work, and hand the ticket back."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord

from pricedawn.aws.clients import client, reaching
from pricedawn.aws.deployment import Deployment, open_deployment, open_store
from pricedawn.aws.queues import QueueName, read_message
from pricedawn.aws.secrets import hide_secrets
from pricedawn.aws.stack import Stack, stack_in
from pricedawn.aws.telemetry import count, start_logging
from pricedawn.aws.tickets import JobOutcome, Tickets
from pricedawn.jobs.context import SystemClock
from pricedawn.language.errors import UserError
from pricedawn.model.clock import Clock
from pricedawn.model.fleet import Ticket
from pricedawn.store.protocol import StoreUnavailable

_TIME_TO_WIND_UP = timedelta(minutes=2)  # the longest request takes 90 seconds, and then comes a save
_CLOCKS_DIFFER = timedelta(seconds=30)
_RETRY_SECONDS = 60

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ClaimedJob:
    deployment: Deployment
    ticket: Ticket  # its `until` outlasts the function
    deadline: datetime  # start nothing after it


def consume(
    queue: QueueName,
    work: Callable[[ClaimedJob], JobOutcome],
    event: dict[str, Any],
    invocation: Any,
    clock: Clock | None,
) -> dict[str, Any]:
    start_logging(invocation)
    stack, clock = stack_in(), clock or SystemClock()

    def take(record: SQSRecord) -> None:
        ends_at = clock.now() + timedelta(milliseconds=invocation.get_remaining_time_in_millis())
        try:
            _take_turn(stack, clock, queue, work, record.body, ends_at)
        except Exception:
            log.exception("The message %s failed.", record.message_id)
            count(stack, {"Failures": 1})
            _retry_soon(stack.queue(queue), record)
            raise

    # Raising would have Lambda log the error itself, where no secret is hidden.
    processor = BatchProcessor(EventType.SQS, raise_on_entire_batch_failure=False)
    return dict(process_partial_response(event, take, processor, invocation))


def _take_turn(
    stack: Stack, clock: Clock, queue: QueueName, work: Callable[[ClaimedJob], JobOutcome], body: str, ends_at: datetime
) -> None:
    message, tickets = read_message(body), Tickets(open_store(stack), clock)
    if message.queue != queue:
        raise ValueError(f"This message is for the {message.queue} queue.")
    if not (ticket := tickets.claim(message.ticket, message.token, ends_at + _CLOCKS_DIFFER)):
        log.info("%s: a doubled or late message was dropped.", message.ticket)
        return
    try:
        outcome = work(ClaimedJob(open_deployment(stack, clock), ticket, ends_at - _TIME_TO_WIND_UP))
    except Exception as error:
        with suppress(StoreUnavailable):
            tickets.fail(ticket, hide_secrets(str(error) if isinstance(error, UserError) else repr(error)))
        raise
    tickets.hand_back(ticket, outcome)
    log.info("%s: %s.", ticket.name, "done" if outcome.finished else "to be continued")


def _retry_soon(url: str, record: SQSRecord) -> None:
    """So a message that fails is a dead letter within minutes, while one that is only throttled expires first."""
    with suppress(StoreUnavailable), reaching(url):
        client("sqs").change_message_visibility(
            QueueUrl=url, ReceiptHandle=record.receipt_handle, VisibilityTimeout=_RETRY_SECONDS
        )
