"""A run of days that someone asks about."""

from dataclasses import dataclass
from datetime import date, timedelta

DAY = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Period:
    """Both days are included."""

    first: date
    last: date

    @staticmethod
    def ending(last: date, *, days: int) -> "Period":
        return Period(last - (days - 1) * DAY, last)

    @staticmethod
    def week_before(day: date) -> "Period":
        """Give the last whole week before that day's, from Monday to Sunday."""
        return Period.ending(day - day.isoweekday() * DAY, days=7)

    @staticmethod
    def month_before(day: date) -> "Period":
        last = day.replace(day=1) - DAY
        return Period(last.replace(day=1), last)

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def before(self) -> "Period":
        """The period to compare this one with: as many days just before it, or for a calendar month the one before."""
        if self == Period.month_before(self.last + DAY):
            return Period.month_before(self.first)
        return Period.ending(self.first - DAY, days=self.days)

    def each_day(self) -> list[date]:
        return [self.first + count * DAY for count in range(self.days)]

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last
