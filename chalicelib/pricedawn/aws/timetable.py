"""When today's crawl runs and its report is due, in the merchant's time zone."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from pricedawn.jobs.crawl.dispatch import Round
from pricedawn.jobs.pipeline import crawl_round
from pricedawn.model.fleet import Fleet
from pricedawn.settings.root import Settings

_LAST_CALL = timedelta(minutes=30)  # this long before the report, sites are matched as far as they have been read
_REPORT_WAITS = timedelta(minutes=15)  # for matching, and then it names the sites that are not done


@dataclass(frozen=True, kw_only=True)
class Timetable:
    now: datetime
    day: date
    opens: datetime  # the crawl window, and with it the day
    closes: datetime
    morning: datetime  # when the report is due
    ends: datetime  # when the next day begins
    round: Round

    @property
    def is_open(self) -> bool:
        return self.now < self.closes

    @property
    def is_last_call(self) -> bool:
        return self.now >= self.morning - _LAST_CALL

    @property
    def report_can_wait(self) -> bool:
        """Whether the report may still wait for unfinished jobs. It never waits into the next day."""
        return self.now < min(self.morning + _REPORT_WAITS, self.ends - _REPORT_WAITS)


def timetable(settings: Settings, fleet: Fleet, now: datetime) -> Timetable:
    calendar = settings.calendar
    day = calendar.day_of(now)
    opens = calendar.start_of(day)
    ends = calendar.start_of(day + timedelta(days=1))
    crawl_began_at = max(opens, fleet.asked_at or opens)  # `fleet crawl-now` opens the window again
    report_date = opens.astimezone(calendar.zone).date()
    if settings.report.at < calendar.opens:  # the window opens in the evening before
        report_date += timedelta(days=1)
    return Timetable(
        now=now,
        day=day,
        opens=opens,
        closes=min(crawl_began_at + timedelta(minutes=settings.crawl.max_minutes), ends),
        morning=datetime.combine(report_date, settings.report.at, calendar.zone).astimezone(UTC),
        ends=ends,
        round=crawl_round(day, began_at=crawl_began_at, now=now),
    )
