"""On which nights a site is read."""

from dataclasses import dataclass
from datetime import date, timedelta

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


@dataclass(frozen=True, slots=True)
class Schedule:
    every: int = 1  # days from one reading to the next, unless `weekdays` names them
    weekdays: frozenset[int] = frozenset()  # Monday is 0

    def next_after(self, day: date) -> date:
        """Give the day of the next reading, after one on this day."""
        if not self.weekdays:
            return day + timedelta(days=self.every)
        following = day + timedelta(days=1)
        while following.weekday() not in self.weekdays:
            following += timedelta(days=1)
        return following

    @property
    def nights_off(self) -> timedelta:
        """The most nights in a row with no reading. The site's prices stay fresh that much longer."""
        a_week = [date.min + timedelta(days=number) for number in range(len(WEEKDAYS))]
        longest_wait = max(self.next_after(day) - day for day in a_week)
        return longest_wait - timedelta(days=1)
