"""When today's crawl runs and its report is due, in the merchant's time zone."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from pricedawn.model.fleet import Fleet
from pricedawn.settings.root import Settings

_RETRY_AFTER = timedelta(hours=1)


@dataclass(frozen=True, kw_only=True)
class Timetable:
    now: datetime
    day: date
    opens: datetime
    closes: datetime
    morning: datetime
    ends: datetime  # when the next day begins
    retry_before: datetime

    @property
    def is_open(self) -> bool:
        return self.now < self.closes


def timetable(settings: Settings, fleet: Fleet, now: datetime) -> Timetable:
    calendar, length = settings.calendar, timedelta(minutes=settings.crawl.max_minutes)
    day = calendar.day_of(now)
    opens, ends = calendar.start_of(day), calendar.start_of(day + timedelta(days=1))
    asked_at = max(opens, fleet.asked_at or opens)  # `fleet crawl-now` opens the window again
    first = opens.astimezone(calendar.zone).date()
    on = first if settings.report.at >= calendar.opens else first + timedelta(days=1)
    return Timetable(
        now=now,
        day=day,
        opens=opens,
        closes=min(asked_at + length, ends),
        morning=datetime.combine(on, settings.report.at, calendar.zone).astimezone(UTC),
        ends=ends,
        retry_before=max(now - _RETRY_AFTER, asked_at),
    )
