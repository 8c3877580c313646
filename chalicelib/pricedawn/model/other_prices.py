"""What a shopper may pay besides the shelf price: less on a condition, and more for delivery."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

_LOWEST_SHARE = Decimal("0.3")  # of the shelf price


class PriceKind(StrEnum):
    """What a shopper must do, or have, to get a price."""

    QUANTITY = "quantity"
    CARD = "card"
    MEMBER = "member"
    COUPON = "coupon"
    PAYMENT = "payment"


@dataclass(frozen=True, slots=True, kw_only=True)
class OtherPrice:
    """A price that only some shoppers get, in the currency of its listing."""

    kind: PriceKind
    price: Decimal  # for one unit
    min_quantity: int = 1
    label: str = ""  # the shop's own words


@dataclass(frozen=True, slots=True, kw_only=True)
class Shipping:
    """What it costs to have an order delivered."""

    cost: Decimal
    free_from: Decimal | None = None  # an order of at least this much ships free

    def on(self, order: Decimal) -> Decimal:
        """Give what is charged on an order of this amount."""
        if self.free_from is not None and order >= self.free_from:
            return Decimal(0)
        return self.cost


def is_believable_saving(other_price: Decimal, *, shelf_price: Decimal) -> bool:
    """Tell whether another price is lower, but not so low that it is likelier an instalment or a misreading."""
    return shelf_price * _LOWEST_SHARE <= other_price < shelf_price


def delivered(price: Decimal, shipping: Shipping | None) -> Decimal:
    """Give what one unit costs at the shopper's door. With no shipping, that is its price."""
    if shipping is None:
        return price
    return price + shipping.on(price)
