"""A product with its suppliers side by side, and what we would have to pay them to win with it."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from pricedawn.model.offer import Availability
from pricedawn.model.supply import Obstacle, Purchase, Supply


@dataclass(frozen=True, slots=True, kw_only=True)
class SupplierOption:
    """One supplier's offer of the product."""

    key: str  # names it in forms; for a product of ours it is also the key of their pairing
    supply: Supply
    purchase: Purchase | None  # at our usual quantity, or else the least that it sells; None if there is an obstacle
    is_current: bool = False  # the catalogue says that we buy from this supplier
    by_text: bool = False  # only its text says that it is this product

    @property
    def supplier(self) -> str:
        return self.supply.supplier

    @property
    def availability(self) -> Availability:
        """What the supplier says of its stock, unless that is too old to count."""
        if self.supply.obstacle is Obstacle.OUT_OF_STOCK:
            return Availability.OUT_OF_STOCK
        if self.supply.obstacle is Obstacle.STALE:
            return Availability.UNKNOWN
        return self.supply.offer.availability


@dataclass(frozen=True, slots=True, kw_only=True)
class RivalPrice:
    """The public price that beats us, for one unit, in our currency and with VAT."""

    site_name: str
    url: str | None
    seller: str | None
    price: Decimal
    seen_at: datetime
    shipping: Decimal | None = None
    shipping_unknown: bool = False
    is_promotion: bool = False
    is_equivalent: bool = False  # another size or brand, priced for as much as ours holds
    by_text: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class PriceRequest:
    """What one supplier is asked for. It holds nothing that this supplier may not see."""

    supplier: str
    option_key: str | None = None  # None if we have no usable price of theirs
    title: str
    gtin: str | None
    cut: Decimal  # a share of their price
    code: str | None = None  # theirs
    quantity: int | None = None  # the units that we usually order
    currency: str | None = None
    units_priced: int | None = None
    includes_vat: bool | None = None
    price: Decimal | None = None
    wanted_price: Decimal | None = None
    rival: RivalPrice | None = None  # None if it would name another supplier


@dataclass(frozen=True, slots=True, kw_only=True)
class LowEnough:
    """A supplier that already sells at the needed cost, and the smallest order that gets it."""

    option_key: str
    supplier: str
    purchase: Purchase


@dataclass(frozen=True, slots=True, kw_only=True)
class NeededCost:
    """A loss that no price above the margin floor wins, and the cost that would win it."""

    cost: Decimal | None  # landed; None if our shipping alone loses
    price_to_win: Decimal | None
    our_price: Decimal
    floor: Decimal  # today's
    min_margin: Decimal
    vat: Decimal
    rival: RivalPrice
    stake: Decimal | None  # the cost to shed, times the units sold or in stock; None if those are unknown
    our_shipping: Decimal = Decimal(0)  # on the winning price, when shipping is compared
    is_worst_case: bool = False  # the rival's shipping is unknown, so the cost is the one that wins even if it is free
    low_enough: tuple[LowEnough, ...] = ()
    requests: tuple[PriceRequest, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class SuppliedProduct:
    title: str
    options: tuple[SupplierOption, ...]  # the cheapest first, and those that can't be bought last
    sku: str | None = None  # None if we don't sell it
    gtin: str | None = None
    our_cost: Decimal | None = None
    usual_quantity: int | None = None
    current_supplier: str | None = None  # its site's name, or else what the catalogue calls it
    units_at_stake: int = 0
    needed: NeededCost | None = None

    @property
    def cheapest(self) -> SupplierOption | None:
        return next((option for option in self.options if option.purchase), None)

    @property
    def suppliers(self) -> set[str]:
        return {option.supplier for option in self.options}

    @property
    def loss_rests_on_text(self) -> bool:
        by_text = any(option.by_text and option.purchase for option in self.options)
        return self.needed is not None and (self.needed.rival.by_text or by_text)

    @property
    def saving_by_switching(self) -> Decimal | None:
        """How much less a unit lands at from the cheapest supplier than from the one that we buy from."""
        current = next((option.purchase for option in self.options if option.is_current and option.purchase), None)
        cheapest = self.cheapest
        if not current or not cheapest or not cheapest.purchase:
            return None
        return (current.cost.total - cheapest.purchase.cost.total) or None
