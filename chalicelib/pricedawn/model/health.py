"""The counts that tell whether a site broke, and the hold that follows.

They are structs, and not dataclasses, because `suspicious_offers` is stored and printed under the key "struck".
"""

from collections.abc import Mapping
from datetime import date
from enum import StrEnum

import msgspec


class Alarm(StrEnum):
    OFFERS_VANISHED = "offers_vanished"
    PRICES_JUMPED = "prices_jumped"
    BARCODES_VANISHED = "barcodes_vanished"


class HealthCount(msgspec.Struct, frozen=True):
    """For one alarm and one night: how many known offers were checked, and what they showed."""

    checked: int = 0
    suspicious_offers: int = msgspec.field(default=0, name="struck")
    recovered: int = 0

    def __add__(self, other: "HealthCount") -> "HealthCount":
        return HealthCount(
            checked=self.checked + other.checked,
            suspicious_offers=self.suspicious_offers + other.suspicious_offers,
            recovered=self.recovered + other.recovered,
        )


HealthCounts = Mapping[Alarm, HealthCount]


class Hold(msgspec.Struct, frozen=True, kw_only=True):
    """While it lasts, none of the site's prices decides a verdict."""

    alarm: Alarm
    suspicious_offers: int = msgspec.field(name="struck")
    checked: int
    until: date  # the first day on which they count again, at the latest

    @property
    def struck(self) -> int:
        """The name that release 0.1 gave to `suspicious_offers`, for programs that read a site's status."""
        return self.suspicious_offers
