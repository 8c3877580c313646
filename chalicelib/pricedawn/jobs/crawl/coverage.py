"""Work out what we know of a site from its record."""

from pricedawn.model.coverage import Coverage, CoverageState
from pricedawn.model.site import SiteRecord
from pricedawn.model.status import GONE_CAUSES, SiteState, SiteStatus


def coverage_of(record: SiteRecord, status: SiteStatus) -> Coverage:
    """Give the site's coverage this morning."""
    gone = sum(status.failures.get(cause, 0) for cause in GONE_CAUSES)
    failed = sum(status.failures.values()) - gone
    is_whole = status.state is SiteState.DONE and not status.failed_sitemaps and not status.hold
    if is_whole and failed <= status.due / 10 and gone <= status.due / 2:
        return Coverage(state=CoverageState.READ)
    if status.read or status.offers:
        return Coverage(state=CoverageState.PARTLY_READ, cause=status.detail)
    return Coverage(state=CoverageState.UNREAD, cause=status.detail)
