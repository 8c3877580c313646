"""What people answered to the rows of a list, such as the suggested prices."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum


class AnswerKind(StrEnum):
    APPROVED = "approved"
    SNOOZED = "snoozed"
    DISMISSED = "dismissed"
    ORDERED = "ordered"  # from a supplier


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """A person's latest word on one row. The row stays off the list until the day comes, or the facts change."""

    row: str  # the row's key; for a suggested price, the SKU
    kind: AnswerKind
    by: str | None = None
    at: datetime
    until: date | None = None  # the day on which the row returns
    facts: str | None = None  # a digest of what must stay as it was, such as the rival's price
    batch: str | None = None  # of an approval

    def has_expired(self, today: date) -> bool:
        return self.until is not None and self.until <= today


@dataclass(frozen=True, slots=True, kw_only=True)
class AnswerGroup:
    """A share of one list's answers. They are stored in groups, since a page reads them all."""

    list_name: str
    number: int
    answers: tuple[Answer, ...] = ()
