"""On which nights a site is read."""

from dataclasses import dataclass
from datetime import date, timedelta

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


@dataclass(frozen=True, slots=True)
class Schedule:
    every: int = 1  # days from one reading to the next, unless `weekdays` names them
    weekdays: frozenset[int] = frozenset()  # Monday is 0

    def next_after(self, day: date) -> date:
        waits = ((weekday - day.weekday() - 1) % 7 + 1 for weekday in self.weekdays)
        return day + timedelta(days=min(waits, default=self.every))

    @property
    def nights_off(self) -> timedelta:
        """The most in a row. Its prices stay fresh that much longer than those of a site that is read nightly."""
        days = [date.min + timedelta(days=weekday) for weekday in self.weekdays or {0}]  # date.min is a Monday
        return max(self.next_after(day) - day for day in days) - timedelta(days=1)
