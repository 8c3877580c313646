"""Prices that end as the merchant likes: 12990 ends in 990, and 12.99 in 0.99."""

from collections.abc import Sequence
from decimal import Decimal


def ending_below(price: Decimal, endings: Sequence[Decimal]) -> Decimal | None:
    """Return the highest price with one of the endings that is not above this one."""
    candidates = [_round_down_to(ending, price) for ending in endings]
    return max((candidate for candidate in candidates if candidate > 0), default=None)


def ending_above(price: Decimal, endings: Sequence[Decimal]) -> Decimal | None:
    """Return the lowest price with one of the endings that is not below this one."""
    return min((_round_up_to(ending, price) for ending in endings), default=None)


def _round_down_to(ending: Decimal, price: Decimal) -> Decimal:
    period = _period_of(ending)
    excess = (price + period - ending) % period
    return price - excess


def _round_up_to(ending: Decimal, price: Decimal) -> Decimal:
    below = _round_down_to(ending, price)
    if below == price:
        return below
    return below + _period_of(ending)


def _period_of(ending: Decimal) -> Decimal:
    """Return how far apart the prices with an ending are: 1000 for 990, and 1 for 0.99."""
    if ending < 1:
        return Decimal(1)
    whole_digits = len(str(int(ending)))
    return Decimal(10**whole_digits)
