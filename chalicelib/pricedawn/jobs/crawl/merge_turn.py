"""Merge a site's duplicate offers when that is due."""

import logging
from dataclasses import replace
from datetime import timedelta

from pricedawn.jobs.crawl.planning import WHOLE_SITE_IN_MEMORY
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.jobs.crawl.worker import Later, LeaseLost
from pricedawn.jobs.offers.merging import merge_duplicates

_MERGE_EVERY = timedelta(days=30)
_ONE_DAY = timedelta(days=1)
log = logging.getLogger(__name__)


def merge_if_due(visit: Visit) -> None:
    """Merge once a month, and whenever there may be new duplicates. A failure costs only the merge, until tomorrow."""
    day = visit.night.day
    merged_on = visit.record.merged_on
    if merged_on and day - _MERGE_EVERY < merged_on <= day:
        return
    try:
        with WHOLE_SITE_IN_MEMORY:
            visit.check_lease()
            merge_duplicates(visit.context, visit.site.key, visit.checkpoint)
    except (Later, LeaseLost):
        raise
    except Exception as error:  # if the store itself is down, the next save says so
        log.warning(
            "%s: its duplicate offers were not merged, and are tried again tomorrow: %r", visit.site.name, error
        )
        due_tomorrow = day + _ONE_DAY - _MERGE_EVERY
        visit.record = replace(visit.record, merged_on=due_tomorrow)
    else:
        visit.record = replace(visit.record, merged_on=day)
