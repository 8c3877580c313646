"""The figures behind the alarms and the dashboard. They come every minute, so that silence is an alarm too."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from pricedawn.aws.deployment import Deployment
from pricedawn.aws.tasks import CATALOG, MORNING
from pricedawn.aws.timetable import Timetable
from pricedawn.jobs.admin.status import site_statuses
from pricedawn.model.fleet import Fleet, Ticket
from pricedawn.model.status import SiteState, SiteStatus
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.mail import MAIL

_REPORT_IS_LATE_AFTER = timedelta(minutes=45)


def health(deployment: Deployment, fleet: Fleet, times: Timetable, known: Mapping[str, Ticket]) -> dict[str, int]:
    sites = deployment.context.settings.sites
    statuses = [status for status in site_statuses(deployment.context) if not sites[status.name].price_list]
    return {
        "PagesToday": sum(status.read for status in statuses),
        "RefusalsToday": sum(status.refusals for status in statuses),
        "NightWithoutPages": _night_failed(statuses, fleet, times),
        "ReportOverdue": _report_is_overdue(deployment, fleet, times, known.get(MORNING)),
        "BrokenUpload": bool(deployment.settings_problem or (CATALOG in known and known[CATALOG].problem)),
    }


def was_stopped_today(fleet: Fleet, times: Timetable) -> bool:
    return fleet.stopped or (fleet.last_stopped_at is not None and fleet.last_stopped_at >= times.opens)


def _night_failed(statuses: Sequence[SiteStatus], fleet: Fleet, times: Timetable) -> bool:
    """A stop or a pause is somebody's choice, and a night with nothing due is no fault."""
    if times.is_open or fleet.since > times.opens or was_stopped_today(fleet, times):
        return False
    if any(status.read or status.offers for status in statuses):
        return False
    return any(s.state is not SiteState.PAUSED and (s.state is not SiteState.DONE or s.due) for s in statuses)


def _report_is_overdue(deployment: Deployment, fleet: Fleet, times: Timetable, morning: Ticket | None) -> bool:
    if times.morning < fleet.since or times.now < times.morning + _REPORT_IS_LATE_AFTER:
        return False
    if morning and morning.done == str(times.day):
        return False
    by_hand = deployment.store.get(MAIL, CONTROL, f"morning:{times.day}")
    return not (by_hand and by_hand.sent_at)
