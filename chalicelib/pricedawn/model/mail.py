"""The control row that lets an email go out once."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum


@dataclass(frozen=True, slots=True, kw_only=True)
class MailRecord:
    name: str  # such as "morning:2030-03-04"
    claimed_at: datetime
    claim: str | None = None  # set while a run is sending
    sent_at: datetime | None = None


class Delivery(StrEnum):
    SENT = "sent"
    ALREADY_SENT = "already_sent"
    BEING_SENT = "being_sent"  # by another run
    NO_RECIPIENTS = "no_recipients"
    NO_SERVER = "no_server"


def morning_email_name(day: date) -> str:
    """Give the name of the record of that day's report email."""
    return f"morning:{day}"
