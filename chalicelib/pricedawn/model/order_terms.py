"""What a supplier asks and gives when we order one of its offers: cases, a least order, volume prices, a lead time."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from pricedawn.model.money import Money


class Counted(StrEnum):
    """What a list's quantity counts."""

    AS_PRICED = "as_priced"  # it doesn't say, so whatever the price buys: a unit or a case
    UNITS = "units"
    CASES = "cases"


@dataclass(frozen=True, slots=True)
class Quantity:
    count: int
    of: Counted = Counted.AS_PRICED

    @property
    def is_a_single_one(self) -> bool:
        """Whether it asks for no more than any order has."""
        return self.count == 1 and self.of is not Counted.CASES

    @property
    def rank(self) -> tuple[bool, int]:
        """Sorts quantities before a case's size is known: any count of cases comes after those of units."""
        return self.of is Counted.CASES, self.count

    def in_units(self, *, units_priced: int, units_per_case: int) -> int:
        if self.of is Counted.UNITS:
            return self.count
        if self.of is Counted.CASES:
            return self.count * units_per_case
        return self.count * units_priced


@dataclass(frozen=True, slots=True)
class VolumePrice:
    """A price that takes the offer's place from a quantity on. Its currency, VAT and case are the offer's."""

    start: Quantity
    price: Decimal  # after any discount


@dataclass(frozen=True, slots=True, kw_only=True)
class OrderTerms:
    """The terms of one offer. A supplier that states none has the defaults."""

    discount: Decimal | None = None  # a share of the list price; the offer's price is already net of it
    volume_prices: tuple[VolumePrice, ...] = ()
    least_order: Quantity | None = None
    lead_days: int | None = None  # 0 is at once; of a range, its end
    least_amount: Money | None = None  # of a whole order, with VAT if the prices have it
