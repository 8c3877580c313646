"""What a site's last night leaves to the next."""

from dataclasses import replace

from pricedawn.model.site import Night, SiteRecord

_CURRENCY_MEMORY = 0.8  # a night's share of the one before: a site that changes currency is doubted for a few nights


def carried_over(record: SiteRecord, tonight: Night) -> SiteRecord:
    return replace(
        record,
        currencies={code: count * _CURRENCY_MEMORY for code, count in record.currencies.items()},
        earlier_hold=record.hold_on(tonight.day),
        earlier_refused_nights=record.refused_nights,
    )


def was_clean(night: Night) -> bool:
    return night.requests > 0 and not night.refusals and not night.stop
