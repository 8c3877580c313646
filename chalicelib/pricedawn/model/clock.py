"""Time, as the jobs see it."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Protocol

NOON = time(12)

CLOCKS_MAY_DIFFER_BY = timedelta(hours=1)


def is_in_the_future(moment: datetime, now: datetime) -> bool:
    """Tell whether a stored time was written by a clock that ran ahead. Such a time counts as stale."""
    return moment - now > CLOCKS_MAY_DIFFER_BY


def is_recent(day: date | None, today: date, *, days: int) -> bool:
    """Tell whether a stored day is fewer than `days` ago. One in the future came from a wrong clock, so it is not."""
    return day is not None and 0 <= (today - day).days < days


class Clock(Protocol):
    def now(self) -> datetime:
        """The present, in UTC."""

    def sleep(self, seconds: float) -> None: ...


@dataclass(frozen=True, slots=True)
class Calendar:
    """The merchant's days. One begins when the crawl window opens, so that a night is never split."""

    zone: tzinfo
    opens: time

    def day_of(self, instant: datetime) -> date:
        """Give the day whose report a crawl at this instant is for."""
        day = instant.astimezone(self.zone).date() + self._lead
        if instant < self.start_of(day):
            return day - timedelta(days=1)
        return day

    def start_of(self, day: date) -> datetime:
        """Give the instant, in UTC, at which that day's crawl window opens."""
        return datetime.combine(day - self._lead, self.opens, self.zone).astimezone(UTC)

    @property
    def _lead(self) -> timedelta:
        """How far our day runs ahead of the calendar's. An evening's crawl is for the next morning's report."""
        if self.opens > NOON:
            return timedelta(days=1)
        return timedelta(0)
