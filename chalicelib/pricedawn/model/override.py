"""Choices that a person made about whose prices count."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True, slots=True, kw_only=True)
class IgnoredRival:
    """A rival whose prices don't count for one product, or for one brand."""

    site: str
    sku: str | None = None
    brand: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ClearedDoubt:
    """A doubted price that a person vouched for. That holds while the offer asks this price."""

    site: str
    external_id: str
    price: Decimal
    currency: str | None = None
