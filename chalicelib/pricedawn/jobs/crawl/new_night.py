"""What a site's last night leaves to the next."""

from dataclasses import replace

from pricedawn.jobs.crawl.refusals import refused_nights
from pricedawn.jobs.offers.health import hold_on
from pricedawn.model.site import Night, SiteRecord

_CURRENCY_MEMORY = 0.8  # a night's share of the one before: a site that changes currency is doubted for a few nights


def carried_over(record: SiteRecord, tonight: Night) -> SiteRecord:
    return replace(
        record,
        currencies={code: count * _CURRENCY_MEMORY for code, count in record.currencies.items()},
        earlier_hold=hold_on(record, tonight.day),
        earlier_refused_nights=refused_nights(record),
    )


def was_clean(night: Night) -> bool:
    return night.requests > 0 and not night.refusals and not night.stop
