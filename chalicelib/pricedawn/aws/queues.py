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
_Short = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]


@dataclass(frozen=True)
class Message:
    """It only says whose turn it is. What to do is in the ticket."""

    queue: QueueName
    ticket: _Short
    token: _Short


def read_message(body: str) -> Message:
    return msgspec.json.decode(body, type=Message)


def send(stack: Stack, tickets: Tickets, queue: QueueName, ticket: Ticket) -> None:
    try:
        _send(stack, Message(queue, ticket.name, ticket.token or ""))
    except Exception:
        tickets.recall(ticket)  # so that the next minute tries again
        raise


def depth(url: str) -> int:
    """The messages that wait, and those that a function holds."""
    names = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]
    with reaching(url):
        found = client("sqs").get_queue_attributes(QueueUrl=url, AttributeNames=names)["Attributes"]
    return sum(int(found[name]) for name in names)


def redrive(stack: Stack) -> Iterator[Message | str]:
    """Empty the dead-letter queue. Gives each message that went back, and the text of each that is none of ours."""
    url = stack.dead_letter_queue
    with reaching(url):
        sqs = client("sqs")
        while letters := sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=10, WaitTimeSeconds=1).get("Messages"):
            for letter in letters:
                try:
                    message = read_message(letter["Body"])
                except (msgspec.DecodeError, RecursionError):
                    yield letter["Body"]
                else:
                    _send(stack, message)
                    yield message
                sqs.delete_message(QueueUrl=url, ReceiptHandle=letter["ReceiptHandle"])


def _send(stack: Stack, message: Message) -> None:
    url = stack.queue(message.queue)
    with reaching(url):
        client("sqs").send_message(QueueUrl=url, MessageBody=msgspec.json.encode(message).decode())
