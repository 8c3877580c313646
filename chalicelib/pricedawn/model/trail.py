"""An offer's last few weeks, small enough to keep those of a whole site in one file."""

from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from pricedawn.model.offer import Availability, PricePoint

DAY = timedelta(days=1)
WINDOW = timedelta(days=28)


class Run(NamedTuple):
    """Days in a row with the same price point."""

    first: date
    last: date
    price: Decimal | None
    currency: str | None
    out_of_stock: bool
    doubted: bool


class Trail(NamedTuple):
    through: date  # no price point up to this day is missing
    runs: tuple[Run, ...] = ()


def with_points(runs: Iterable[Run], points: Iterable[PricePoint]) -> tuple[Run, ...]:
    """Each point, in order of day, replaces whatever was known from its day on."""
    result = list(runs)
    for point in points:
        while result and result[-1].first >= point.day:
            result.pop()
        if result and result[-1].last >= point.day:
            result[-1] = result[-1]._replace(last=point.day - DAY)
        state = (point.price, point.currency, point.availability is Availability.OUT_OF_STOCK, point.doubted)
        joins = result and result[-1].last + DAY == point.day and result[-1][2:] == state
        result.append(Run(result.pop().first if joins else point.day, point.day, *state))
    return tuple(result)
