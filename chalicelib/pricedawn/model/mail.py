"""The control row that lets an email go out once."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from email.utils import parseaddr
from enum import StrEnum

from pricedawn.model.clock import is_in_the_future
from pricedawn.model.period import Period

CLAIM_FOR = timedelta(minutes=10)
"""A run that claimed a message and said nothing for this long has died."""


@dataclass(frozen=True, slots=True, kw_only=True)
class MailRecord:
    name: str  # such as "morning:2030-03-04"
    claimed_at: datetime
    claim: str | None = None  # set while a run is sending
    sent_at: datetime | None = None  # when it last reached anyone
    mailed_to: tuple[str, ...] = ()  # the addresses that the last attempt reached
    deferred: tuple[str, ...] = ()  # those that the server turned away for now, which the next run mails
    refused: tuple[str, ...] = ()  # those that it turned away for good


class Delivery(StrEnum):
    SENT = "sent"
    ALREADY_SENT = "already_sent"
    BEING_SENT = "being_sent"  # by another run
    NO_RECIPIENTS = "no_recipients"
    NO_SERVER = "no_server"
    PARTLY_SENT = "partly_sent"  # some readers have it, and the next run tries the others again


def claim_holds(claimed_at: datetime, now: datetime) -> bool:
    """Tell whether the run that claimed an email or an alert then may still be sending it."""
    return now - claimed_at < CLAIM_FOR and not is_in_the_future(claimed_at, now)


def mailbox_key(reader: str) -> str:
    """Give one key for an address, whatever its capitals and the name before it."""
    _, mailbox = parseaddr(reader)
    return mailbox.casefold()


def morning_email_name(day: date) -> str:
    """Give the name of the record of that day's report email."""
    return f"morning:{day}"


def watchlist_email_name(day: date, watchlist_key: str) -> str:
    return f"{morning_email_name(day)}:{watchlist_key}"


def weekly_email_name(day: date, weekday: int) -> str:
    """Give the name of the record of the opportunities email that was last due on `day`. Monday is weekday 0."""
    days_since_due = (day.weekday() - weekday) % 7
    return f"weekly:{day - timedelta(days=days_since_due)}"


def summary_email_name(day: date) -> str:
    """Give the name of the record of the summary of the week before that day's."""
    return f"summary:{Period.week_before(day).first}"
