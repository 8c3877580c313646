"""An offer's last few weeks, small enough to keep those of a whole site in one file."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from pricedawn.model.gtin import Gtin
from pricedawn.model.match import Match
from pricedawn.model.other_prices import OtherPrice

TRAIL_LENGTH = timedelta(days=42)
"""How far back a trail goes: over a rival's 30 days of silence, and its last week before them."""


class PriceRun(NamedTuple):
    """Days in a row with the same price point."""

    first: date
    last: date
    price: Decimal | None
    currency: str | None
    out_of_stock: bool
    doubted: bool
    other_prices: tuple[OtherPrice, ...] = ()


class Trail(NamedTuple):
    through: date  # no price point up to this day is missing
    runs: tuple[PriceRun, ...] = ()
    merges: int = 0  # the offer's, when the trail began: a merge changes its history


@dataclass(frozen=True, slots=True, kw_only=True)
class RememberedMatch:
    """The match of an offer that beat us."""

    match: Match
    our_gtin: Gtin | None
    last_held: date
