"""The figures behind the alarms and the dashboard. They come every minute, so that silence is an alarm too."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from pricedawn.aws.deployment import Deployment
from pricedawn.aws.tasks import report_is_made
from pricedawn.aws.timetable import Timetable
from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.pipeline import CATALOG
from pricedawn.model.clock import is_in_the_future
from pricedawn.model.coverage import CoverageState
from pricedawn.model.fleet import Fleet, Ticket
from pricedawn.model.job import JobName
from pricedawn.model.mail import morning_email_name
from pricedawn.model.status import SiteState, SiteStatus
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.mail import MAIL

_REPORT_IS_LATE_AFTER = timedelta(minutes=45)


def health(deployment: Deployment, fleet: Fleet, times: Timetable, known: Mapping[JobName, Ticket]) -> dict[str, int]:
    """Give each metric's value, by the name that the alarms know it by."""
    statuses = site_statuses(deployment.context)
    crawled = [status for status in statuses if not status.is_price_list]
    catalog = known.get(JobName(CATALOG))
    return {
        "PagesToday": sum(status.read for status in crawled),
        "RefusalsToday": sum(status.refusals for status in crawled),
        "NightWithoutPages": _night_failed(crawled, fleet, times),
        "BlindSites": sum(status.coverage.state is CoverageState.BLIND for status in statuses),
        "ReportOverdue": not report_is_made(times, known) and _email_is_overdue(deployment, fleet, times),
        "BrokenUpload": bool(deployment.settings_problem or (catalog and catalog.problem)),
    }


def was_stopped_today(fleet: Fleet, times: Timetable) -> bool:
    return fleet.stopped or (fleet.last_stopped_at is not None and fleet.last_stopped_at >= times.opens)


def _night_failed(statuses: Sequence[SiteStatus], fleet: Fleet, times: Timetable) -> bool:
    """Tell whether the window closed and no site gave a price. A stop is somebody's choice, and no failure."""
    if times.is_open or fleet.since > times.opens or was_stopped_today(fleet, times):
        return False
    due = [status.coverage for status in statuses if status.state is not SiteState.PAUSED and not status.rests_until]
    if any(coverage.state in (CoverageState.READ, CoverageState.PARTLY_READ) for coverage in due):
        return False
    return any(coverage.is_trouble for coverage in due)


def _email_is_overdue(deployment: Deployment, fleet: Fleet, times: Timetable) -> bool:
    """Tell whether today's email is late. One that was sent by hand, with `report`, counts as sent."""
    if times.morning < fleet.since or times.now < times.morning + _REPORT_IS_LATE_AFTER:
        return False
    mail = deployment.store.get(MAIL, CONTROL, morning_email_name(times.day))
    return not (mail and mail.sent_at) or is_in_the_future(mail.sent_at, times.now)
