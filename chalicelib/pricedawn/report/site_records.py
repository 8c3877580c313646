"""Sites' states as output records."""

from pricedawn.model.status import SiteStatus

SITE_COLUMNS = (
    "site",
    "url",
    "role",
    "platform",
    "state",
    "coverage",
    "expected_offers",
    "priced_offers",
    "last_read_at",
    "last_priced_on",
    "trouble_since",
    "held_until",
    "cause",
)


def site_record(status: SiteStatus) -> dict[str, object]:
    coverage = status.coverage
    cause = coverage.cause or status.detail
    hold = status.hold_to_show
    return {
        "site": status.name,
        "url": status.url or None,
        "role": status.role,
        "platform": status.platform,
        "state": status.state,
        "coverage": coverage.state,
        "expected_offers": coverage.expected_offers,
        "priced_offers": coverage.priced_offers,
        "last_read_at": status.last_read_at and status.last_read_at.isoformat(timespec="seconds"),
        "last_priced_on": coverage.last_priced_on and coverage.last_priced_on.isoformat(),
        "trouble_since": coverage.since and coverage.since.isoformat(),
        "held_until": hold and hold.until.isoformat(),
        "cause": str(cause) if cause else None,
    }
