"""The counts that tell whether a site broke, and the hold that follows."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from enum import StrEnum


class Alarm(StrEnum):
    OFFERS_VANISHED = "offers_vanished"
    PRICES_JUMPED = "prices_jumped"
    BARCODES_VANISHED = "barcodes_vanished"


@dataclass(frozen=True, slots=True)
class HealthCount:
    """Counts of known offers, in one night."""

    checked: int = 0
    struck: int = 0
    recovered: int = 0

    def __add__(self, other: "HealthCount") -> "HealthCount":
        return HealthCount(self.checked + other.checked, self.struck + other.struck, self.recovered + other.recovered)


HealthCounts = Mapping[Alarm, HealthCount]


@dataclass(frozen=True, slots=True, kw_only=True)
class Hold:
    """While it lasts, none of the site's prices decides a verdict."""

    alarm: Alarm
    struck: int
    checked: int
    until: date  # the first day on which they count again, at the latest
