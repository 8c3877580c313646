"""An offer's last few weeks, small enough to keep those of a whole site in one file."""

from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

TRAIL_LENGTH = timedelta(days=28)  # how far back a trail goes


class PriceRun(NamedTuple):
    """Days in a row with the same price point."""

    first: date
    last: date
    price: Decimal | None
    currency: str | None
    out_of_stock: bool
    doubted: bool


class Trail(NamedTuple):
    through: date  # no price point up to this day is missing
    runs: tuple[PriceRun, ...] = ()
