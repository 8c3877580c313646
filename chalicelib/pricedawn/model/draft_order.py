"""An order that a buyer may send to a supplier. We send nothing."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from pricedawn.model.money import Money
from pricedawn.model.supplied_product import SuppliedProduct, SupplierOption
from pricedawn.model.supply import Purchase


@dataclass(frozen=True, slots=True, kw_only=True)
class TickedOffer:
    title: str  # to name it by, should its supplier no longer have it
    units: int | None = None  # None until a buyer sets them
    row: str | None = None  # the key of the opportunity that was ticked


@dataclass(frozen=True, slots=True)
class Draft:
    """What the buyers have ticked. It holds no prices: those are the last morning's."""

    ticks: dict[str, TickedOffer]  # by the option's key


@dataclass(frozen=True, slots=True, kw_only=True)
class OrderLine:
    product: SuppliedProduct
    option: SupplierOption
    purchase: Purchase
    was_raised: bool = False  # the buyer typed less than the least order

    @property
    def amount(self) -> Decimal:
        """What the supplier charges, in its currency."""
        return Money(self.purchase.amount, self.purchase.cost.currency).rounded()


@dataclass(frozen=True, slots=True, kw_only=True)
class DraftOrder:
    supplier: str
    lines: tuple[OrderLine, ...]

    @property
    def totals(self) -> dict[str, Decimal]:
        """What the supplier charges, by currency: a price list may use several."""
        totals: dict[str, Decimal] = defaultdict(Decimal)
        for line in self.lines:
            totals[line.purchase.cost.currency] += line.amount
        return dict(totals)

    @property
    def landed_total(self) -> Decimal:
        return sum((line.purchase.landed_total for line in self.lines), Decimal(0))

    @property
    def least_amount(self) -> Money | None:
        """The least that the supplier takes an order for. Of sheets that differ, the highest."""
        stated = (line.option.supply.order_terms.least_amount for line in self.lines)
        return max(filter(None, stated), key=lambda least: least.amount, default=None)

    @property
    def shortfall(self) -> Decimal | None:
        """What the order lacks to reach the least amount. None if there is none, or the currencies differ."""
        least = self.least_amount
        if not least or not least.currency or self.totals.keys() != {least.currency}:
            return None
        return max(least.amount - self.totals[least.currency], Decimal(0))

    @property
    def lead_days(self) -> int | None:
        """The days until all has come. It is unknown if any line's is."""
        days = [line.option.supply.order_terms.lead_days for line in self.lines]
        known = [count for count in days if count is not None]
        return max(known) if len(known) == len(days) else None


@dataclass(frozen=True, slots=True)
class DraftOrders:
    orders: list[DraftOrder]
    is_suggestion: bool  # nothing is ticked, and these are the best opportunities
