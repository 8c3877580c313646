"""Leave a shop that refuses us night after night alone, for longer and longer, up to a week."""

from datetime import date, timedelta

from pricedawn.model.site import SiteRecord
from pricedawn.model.status import TURNED_AWAY

DAYS_TO_NEXT_VISIT = (1, 1, 2, 4, 7)  # after one refused night, two in a row, and so on


def refused_nights(record: SiteRecord) -> int:
    """Count the refused nights in a row. A shop that served most of what was due has not refused the night."""
    night = record.night
    if not night:
        return record.earlier_refused_nights
    served_most = night.read > night.due / 2
    if night.stop in TURNED_AWAY and not served_most:
        return record.earlier_refused_nights + 1
    if night.read or night.listed:
        return 0
    return record.earlier_refused_nights


def next_visit(record: SiteRecord) -> date | None:
    """Give the first day on which we may come back, if the shop refused its last night."""
    nights = refused_nights(record)
    if not record.night or nights <= record.earlier_refused_nights:
        return None
    step = min(nights, len(DAYS_TO_NEXT_VISIT)) - 1
    return record.night.day + timedelta(days=DAYS_TO_NEXT_VISIT[step])
