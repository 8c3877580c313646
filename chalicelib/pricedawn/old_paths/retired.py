"""Functions of release 0.1 that only programs written for it still call."""

from pricedawn.model.status import GONE_CAUSES, SiteState, SiteStatus


def read_in_full(site: SiteStatus) -> bool:
    """Whether nine in ten of a site's requests were answered. `site.coverage` tells which prices were obtained."""
    if site.state is not SiteState.DONE or site.failed_sitemaps or site.hold:
        return False
    gone = sum(site.failures.get(cause, 0) for cause in GONE_CAUSES)
    failed = sum(site.failures.values()) - gone
    return failed * 10 <= site.due and gone * 2 <= site.due
