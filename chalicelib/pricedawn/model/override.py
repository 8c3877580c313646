"""Choices that a person made about whose prices count."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal


@dataclass(frozen=True, slots=True, kw_only=True)
class IgnoredRival:
    """A rival whose prices don't count for one product, or for one brand."""

    site: str
    sku: str | None = None
    brand: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ClearedDoubt:
    """A doubted price that a person vouched for, or marked as wrong. That holds until the offer's price moves."""

    site: str
    external_id: str
    price: Decimal
    currency: str | None = None
    price_moves: int = 0  # the offer's, at the time
    day: date | None = None  # on which the offer had last been seen
    wrong: bool = False
