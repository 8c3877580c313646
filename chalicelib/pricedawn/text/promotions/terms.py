"""A promotion's terms, and the price for one unit that they come to."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto

from pricedawn.model.frozen import replace
from pricedawn.model.offer import Doubt, Listing
from pricedawn.model.other_prices import OtherPrice, PriceKind, is_believable_saving
from pricedawn.text.prices import Price

_LOWEST_FOR_ONE = Decimal("0.5")  # under this, an amount beside "club" or "card" is more likely a fee
SHOPS_ROUNDING = Decimal("0.01")  # of a price, by which a shop's own sum may differ from ours


class Form(Enum):
    """How a promotion is stated."""

    SHARE = auto()  # "3x2", "2da al 70%", "10% off with code SUN"
    UNIT_PRICE = auto()  # "$650 c/u llevando 2", "$14.990 con tarjeta"
    TOTAL = auto()  # "2 por $3.000"
    UNIT_PRICE_OR_TOTAL = auto()  # "llevando 2: $1.500"
    LAST_UNIT_PRICE = auto()  # "2ª unidad a 1 €"
    AMOUNT_OFF = auto()  # "save $50 with code SUN"
    UNCLEAR = auto()  # a promotion that we can't work out
    # These are none of the product's promotions:
    LABEL = auto()  # "Precio con tarjeta", with no amount
    CAMPAIGN = auto()  # "hasta 2x1"
    INSTALMENTS = auto()
    OTHER_AMOUNT = auto()  # "anticipo $600 por transferencia", "hazte socio por $900"
    FREE_SHIPPING = auto()  # its amount is the least order


STATED_PRICES = (Form.UNIT_PRICE, Form.TOTAL, Form.UNIT_PRICE_OR_TOTAL)
NOT_PRICE_CUTS = (Form.CAMPAIGN, Form.INSTALMENTS, Form.FREE_SHIPPING)  # shops call these promotions too
_PRICE_CUTS = (*STATED_PRICES, Form.SHARE, Form.LAST_UNIT_PRICE, Form.AMOUNT_OFF, Form.UNCLEAR)


@dataclass(frozen=True, slots=True, kw_only=True)
class Promotion:
    form: Form
    label: str = ""  # the shop's own words
    needs: PriceKind | None = None  # besides a quantity
    min_quantity: int = 1
    share: Decimal | None = None  # of the price, for each unit
    amount: Price | None = None  # the one in its text
    names_goods: bool = False  # as in "2x1 en vinos", which may be a banner for other products

    @property
    def kind(self) -> PriceKind | None:
        """What a shopper needs. None for a plain discount, which is in the price already."""
        if self.needs is None and self.min_quantity > 1:
            return PriceKind.QUANTITY
        return self.needs

    @property
    def offers_less(self) -> bool:
        """Whether it offers the product for less than its price, on some condition."""
        return self.form is Form.UNCLEAR or (self.form in _PRICE_CUTS and self.kind is not None)

    def other_price(self, price: Decimal, currency: str | None) -> OtherPrice | None:
        """Work out what one unit comes to, given the price for everyone. None if that is not a believable saving."""
        if self.amount and currency and self.amount.currency not in (None, currency):
            return None
        unit_price = self._unit_price(price)
        if self.kind is None or unit_price is None or not is_believable_saving(unit_price, shelf_price=price):
            return None
        if self.form is Form.UNIT_PRICE and self.min_quantity == 1 and unit_price < price * _LOWEST_FOR_ONE:
            return None
        return OtherPrice(kind=self.kind, price=unit_price, min_quantity=self.min_quantity, label=self.label)

    def _unit_price(self, price: Decimal) -> Decimal | None:
        if self.form is Form.SHARE and self.share:
            return price * self.share
        if self.amount is None:
            return None
        amount = self.amount.amount
        if self.form in (Form.TOTAL, Form.UNIT_PRICE_OR_TOTAL) and amount > price:  # "3 x $400" may be instalments
            return amount / self.min_quantity
        if self.share and abs(price * self.share - amount) > price * SHOPS_ROUNDING:
            return None  # the amount in "10% off orders of $50" is no price
        if self.form in (Form.UNIT_PRICE, Form.UNIT_PRICE_OR_TOTAL):
            return amount
        if self.form is Form.LAST_UNIT_PRICE:
            return (price * (self.min_quantity - 1) + amount) / self.min_quantity
        if self.form is Form.AMOUNT_OFF:
            return price - amount
        return None


def with_promotions(listing: Listing, promotions: Iterable[Promotion]) -> Listing:
    """Add each promotion to a listing: as another price where it can be worked out, or else as a note.

    A price that the shop states comes before our own sum for the same condition.
    """
    other_prices = list(listing.other_prices)
    notes = list(listing.promotion_notes)
    price_cuts = [promotion for promotion in promotions if promotion.offers_less]
    if not price_cuts:
        return listing
    for promotion in sorted(price_cuts, key=lambda promotion: promotion.form not in STATED_PRICES):
        is_stated = promotion.form in STATED_PRICES
        other = None
        # A price that may be conditional itself is no base for a sum.
        if listing.price and (is_stated or Doubt.CONDITIONAL not in listing.doubts):
            other = promotion.other_price(listing.price, listing.currency)
        if other is None:
            if promotion.form in (Form.SHARE, Form.UNCLEAR):
                notes.append(promotion.label)
        elif not any(_is_the_same_price(other, known) for known in other_prices):
            other_prices.append(other)
    return replace(listing, other_prices=tuple(other_prices), promotion_notes=tuple(dict.fromkeys(notes)))


def _is_the_same_price(one: OtherPrice, other: OtherPrice) -> bool:
    """Whether two prices have one condition, and differ by no more than a shop's rounding."""
    if (one.kind, one.min_quantity) != (other.kind, other.min_quantity):
        return False
    return abs(one.price - other.price) <= max(one.price * SHOPS_ROUNDING, Decimal("0.01"))
