"""What a product's history says of single prices. A year has many such rows, so they are msgspec's structs."""

from datetime import date
from decimal import Decimal
from enum import StrEnum

import msgspec

from pricedawn.model.comparison import Verdict
from pricedawn.model.product import Product


class RivalMove(msgspec.Struct, frozen=True, gc=False):
    """A rival's first move after ours."""

    site: str  # its key
    days_later: int
    before: Decimal | None
    after: Decimal | None
    same_way: bool


class Outcome(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """What came after one of our own changes of price."""

    product: Product
    day: date
    is_cut: bool
    before: Decimal | None
    after: Decimal | None
    through: date  # a week later; sooner if we changed the price again, or the history ends
    verdict_before: Verdict
    verdict_after: Verdict  # on the first morning with the new price
    verdict_later: Verdict | None  # on the last morning up to `through`; None if there was no later one
    rival_moves: tuple[RivalMove, ...]
    units_before: int | None  # the catalogue's `units_sold` on the day before
    units_later: int | None  # on `through`; None if the catalogue brought no new figure


class Finding(StrEnum):
    INFLATED = "inflated"  # the price was lower in the 30 days before
    PERMANENT = "permanent"  # it has been shown for over 30 days, in which the "was" price was never asked
    REAL = "real"
    UNKNOWN = "unknown"


class Discount(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """A "was" price, as it was first shown."""

    product: Product
    site: str  # its key, or US
    url: str
    day: date  # when we first saw it; of a permanent one, that may have been earlier
    price: Decimal
    was_price: Decimal
    lowest_before: Decimal | None  # of those that we saw
    days_seen: int  # of the 30 before
    finding: Finding


class AgainstRecommended(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """One shop's price for one product, at its lowest beside the recommended price of the time."""

    product: Product
    site: str  # its key, or US
    url: str
    price: Decimal
    recommended: Decimal
    days_under: int  # by more than a tie
    under_at_the_end: bool

    @property
    def gap(self) -> Decimal:
        """As a share of the recommended price. It is negative under it."""
        return self.price / self.recommended - 1
