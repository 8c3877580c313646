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
from pricedawn.aws.deployment import Deployment, open_own_deployment, open_store
from pricedawn.aws.queues import QueueName, read_message
from pricedawn.aws.secrets import hide_secrets
from pricedawn.aws.stack import Stack, stack_in
from pricedawn.aws.telemetry import count, start_logging
from pricedawn.aws.tickets import Tickets
from pricedawn.jobs.context import SystemClock
from pricedawn.language.errors import UserError
from pricedawn.model.clock import Clock
from pricedawn.model.fleet import Ticket
from pricedawn.model.job import JobOutcome
from pricedawn.store.protocol import StoreUnavailable

_TIME_TO_WIND_UP = timedelta(minutes=2)  # the longest request takes 90 seconds, and then comes a save
_CLOCK_SKEW = timedelta(seconds=30)
_RETRY_SECONDS = 60

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ClaimedJob:
    deployment: Deployment
    ticket: Ticket  # its `until` outlasts the function
    deadline: datetime  # start nothing after it


@dataclass(frozen=True, kw_only=True)
class _Consumer:
    """One invocation of a function behind a queue."""

    queue: QueueName
    work: Callable[[ClaimedJob], JobOutcome]
    stack: Stack
    clock: Clock
    invocation: Any

    def take(self, record: SQSRecord) -> None:
        """Work on one message. A failure is logged and counted, and leaves the message in the queue."""
        try:
            self._claim_and_work(record.body)
        except Exception:
            log.exception("The message %s failed.", record.message_id)
            count(self.stack, {"Failures": 1})
            _retry_soon(self.stack.queue(self.queue), record)
            raise

    def _claim_and_work(self, body: str) -> None:
        killed_at = self.clock.now() + timedelta(milliseconds=self.invocation.get_remaining_time_in_millis())
        message = read_message(body)
        if message.queue != self.queue:
            raise ValueError(f"This message is for the {message.queue} queue.")
        tickets = Tickets(open_store(self.stack), self.clock)
        ticket = tickets.claim(message.ticket, message.token, until=killed_at + _CLOCK_SKEW)
        if ticket is None:
            log.info("%s: a doubled or late message was dropped.", message.ticket)
            return
        try:
            deployment = open_own_deployment(self.clock)
            outcome = self.work(ClaimedJob(deployment, ticket, deadline=killed_at - _TIME_TO_WIND_UP))
        except Exception as error:
            with suppress(StoreUnavailable):
                tickets.fail(ticket, hide_secrets(_described(error)))
            raise
        tickets.hand_back(ticket, outcome)
        log.info("%s: %s.", ticket.name, "done" if outcome.finished else "to be continued")


def consume(
    queue: QueueName,
    work: Callable[[ClaimedJob], JobOutcome],
    *,
    event: dict[str, Any],
    invocation: Any,
    clock: Clock | None,
) -> dict[str, Any]:
    """Do the work for each message of the event, and give Lambda the list of those that failed."""
    start_logging(invocation)
    consumer = _Consumer(queue=queue, work=work, stack=stack_in(), clock=clock or SystemClock(), invocation=invocation)
    # Raising would have Lambda log the error itself, where no secret is hidden.
    processor = BatchProcessor(EventType.SQS, raise_on_entire_batch_failure=False)
    return dict(process_partial_response(event, consumer.take, processor, invocation))


def _described(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    return repr(error)


def _retry_soon(url: str, record: SQSRecord) -> None:
    """Have SQS offer the message again in a minute, so that one that keeps failing soon becomes a dead letter.

    A message that Lambda only throttles keeps the queue's long wait, and expires before it can become one.
    """
    with suppress(StoreUnavailable), reaching(url):
        client("sqs").change_message_visibility(
            QueueUrl=url, ReceiptHandle=record.receipt_handle, VisibilityTimeout=_RETRY_SECONDS
        )
