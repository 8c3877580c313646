"""The market's history by product: our prices, each morning's verdicts, and the rivals' prices.

It is kept as steps. A step holds from its day until the next one. A day may have several, and the last is the day's.
A year has millions of them, so they are msgspec's structs. They are stored by position: add fields at the end only.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from operator import attrgetter
from typing import TypeVar

import msgspec

from pricedawn.model.comparison import Standing, Verdict
from pricedawn.model.other_prices import OtherPrice
from pricedawn.model.product import Product


class Step(msgspec.Struct, frozen=True, array_like=True, gc=False):
    day: date


class OwnStep(Step, frozen=True):
    """One of our products, as the catalogue had it."""

    at: datetime | None = None  # when a report first saw it; None if only the day is known
    price: Decimal | None = None  # with VAT
    cost: Decimal | None = None  # without VAT
    was_price: Decimal | None = None  # our regular price, while a sale is on
    rrp: Decimal | None = None
    out_of_stock: bool = False
    listed: bool = True  # False once it has left the catalogue


class VerdictStep(Step, frozen=True):
    """What the mornings said of a product. The figures are None when the verdict is unknown."""

    verdict: Verdict | None = None  # None while the product is not in the catalogue
    ours: Decimal | None = None  # as compared: the index is the geometric mean of `ours / best`
    best: Decimal | None = None
    site: str | None = None  # the key of the rival with the best price


class RivalStep(Step, frozen=True):
    """A rival's offer. It has figures only while its standing is COUNTS. They are in our currency and with VAT."""

    standing: Standing
    at: datetime | None = None  # when it was first seen so; None if only the day is known
    price: Decimal | None = None  # on the shelf
    was_price: Decimal | None = None  # set only when it is above the price
    promotions: tuple[OtherPrice, ...] = ()
    with_terms: Decimal | None = None  # the figure that was compared, where shipping or a promotion made it another
    stated: Decimal | None = None  # as the shop wrote it, where that is not `price`: foreign, or without VAT
    currency: str | None = None  # of `stated`, if it is not ours

    @property
    def compared(self) -> Decimal | None:
        """The figure that decides a verdict."""
        return self.with_terms or self.price

    @property
    def asked(self) -> Decimal | None:
        """The shop's own figure. A step that keeps it, and changes `price`, is a move of the exchange rate."""
        return self.stated or self.price


AnyStep = TypeVar("AnyStep", bound=Step)
_day_of = attrgetter("day")


def step_on(steps: Sequence[AnyStep], day: date) -> AnyStep | None:
    """Give the step that held at the end of that day, or None if the first came later."""
    count = bisect_right(steps, day, key=_day_of)
    return steps[count - 1] if count else None


def steps_through(steps: list[AnyStep], day: date) -> list[AnyStep]:
    """Leave out the steps after that day."""
    if steps and steps[-1].day > day:
        return steps[: bisect_right(steps, day, key=_day_of)]
    return steps


class UnitsSold(msgspec.Struct, array_like=True, gc=False):
    """The catalogue's `units_sold`, each time that it changed. It may do so daily, so these are plain numbers."""

    days: list[int] = []  # as `date.toordinal` gives them
    units: list[int | None] = []

    def on(self, day: date) -> int | None:
        """Give what the catalogue said on that day. It covers whatever period the merchant's file does."""
        count = bisect_right(self.days, day.toordinal())
        return self.units[count - 1] if count else None


@dataclass(slots=True, kw_only=True)
class OfferHistory:
    """A rival's offer that is identical to our product."""

    site: str  # its key
    site_name: str
    offer_id: str
    url: str = ""
    is_new: bool = False  # its first step is its arrival in the shop, and not only our first sight of it
    steps: Sequence[RivalStep] = ()


@dataclass(slots=True, kw_only=True)
class ProductHistory:
    """One product over a period. Steps end with it, and begin with the one in force at its start, or earlier."""

    product: Product  # only its SKU, title, brand, category, tags and VAT, as they last were
    is_new: bool = False  # it joined the catalogue after the first morning
    joined_on: date | None = None  # of a new one, whose first step may be before the period
    own: Sequence[OwnStep] = ()
    verdicts: Sequence[VerdictStep] = ()  # they speak only of days that had a morning
    offers: Sequence[OfferHistory] = ()  # a rival may have several
    sales: UnitsSold | None = None


class MorningRecord(msgspec.Struct, frozen=True, kw_only=True):
    """What one morning's report said of the whole shop."""

    day: date
    made_at: datetime
    counts: dict[Verdict, int]
    index: float | None = None  # against the best prices
    rival_indices: dict[str, float] = {}  # by site key
    rates: dict[str, Decimal] = {}  # our currency for one of theirs


class MarketChangeKind(StrEnum):
    CUT = "cut"
    RISE = "rise"
    SALE_STARTED = "sale_started"  # a "was" price appeared. The cut that came with it is a change of its own
    SALE_ENDED = "sale_ended"
    PROMOTION_STARTED = "promotion_started"
    PROMOTION_ENDED = "promotion_ended"
    OUT_OF_STOCK = "out_of_stock"
    BACK_IN_STOCK = "back_in_stock"
    NEW = "new"
    DROPPED = "dropped"


class MarketChange(msgspec.Struct, frozen=True, gc=False):
    """Something that a rival did, or that we did. `before` and `after` are shelf prices, in our currency."""

    day: date
    at: datetime | None
    kind: MarketChangeKind
    product: Product
    offer: OfferHistory | None  # None for ours
    before: Decimal | None
    after: Decimal | None
    was_price: Decimal | None = None  # of the sale that started or ended
    promotion: OtherPrice | None = None  # the one that started or ended
