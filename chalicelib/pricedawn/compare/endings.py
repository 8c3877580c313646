"""Prices that end as the merchant likes: 12990 ends in 990, and 12.99 in 0.99."""

from collections.abc import Iterable, Sequence
from decimal import Decimal


def ending_below(price: Decimal, endings: Sequence[Decimal]) -> Decimal | None:
    """The highest price with one of the endings that is not above this one."""
    return max((below for below, _ in _neighbours(price, endings) if below > 0), default=None)


def ending_above(price: Decimal, endings: Sequence[Decimal]) -> Decimal | None:
    return min((above for _, above in _neighbours(price, endings)), default=None)


def _neighbours(price: Decimal, endings: Sequence[Decimal]) -> Iterable[tuple[Decimal, Decimal]]:
    for ending in endings:
        period = 10 ** len(str(int(ending))) if ending >= 1 else 1
        below = price - (price + period - ending) % period
        yield below, below if below == price else below + period
