"""Send messages, count them, and bring dead ones back."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

from pricedawn.aws.clients import client, reaching
from pricedawn.aws.stack import Stack
from pricedawn.aws.tickets import Tickets
from pricedawn.model.fleet import Ticket

QueueName = Literal["crawl", "work", "morning"]
_ShortText = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]


@dataclass(frozen=True)
class QueueMessage:
    """Names a ticket, which says what to do."""

    queue: QueueName
    ticket: _ShortText
    token: _ShortText


@dataclass(frozen=True)
class ForeignMessage:
    """A dead letter that is none of ours."""

    body: str


def read_message(body: str) -> QueueMessage:
    return msgspec.json.decode(body, type=QueueMessage)


def send(stack: Stack, tickets: Tickets, queue: QueueName, ticket: Ticket) -> None:
    """Send the ticket's message. If that fails the ticket is recalled, so that the next minute tries again."""
    try:
        _send(stack, QueueMessage(queue, ticket.name, ticket.token or ""))
    except Exception:
        tickets.recall(ticket)
        raise


def depth(url: str) -> int:
    """Count the messages that wait in the queue, and those that a function holds."""
    names = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]
    with reaching(url):
        found = client("sqs").get_queue_attributes(QueueUrl=url, AttributeNames=names)["Attributes"]
    return sum(int(found[name]) for name in names)


def redrive(stack: Stack) -> Iterator[QueueMessage | ForeignMessage]:
    """Empty the dead-letter queue, and give each message. Ours go back to their queues, and the others are dropped."""
    url = stack.dead_letter_queue
    with reaching(url):
        sqs = client("sqs")
        while True:
            letters = sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=10, WaitTimeSeconds=1).get("Messages")
            if not letters:
                return
            for letter in letters:
                yield _send_back(stack, letter["Body"])
                sqs.delete_message(QueueUrl=url, ReceiptHandle=letter["ReceiptHandle"])


def _send_back(stack: Stack, body: str) -> QueueMessage | ForeignMessage:
    try:
        message = read_message(body)
    except (msgspec.DecodeError, RecursionError):
        return ForeignMessage(body)
    _send(stack, message)
    return message


def _send(stack: Stack, message: QueueMessage) -> None:
    url = stack.queue(message.queue)
    with reaching(url):
        client("sqs").send_message(QueueUrl=url, MessageBody=msgspec.json.encode(message).decode())
