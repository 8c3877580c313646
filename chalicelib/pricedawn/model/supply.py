"""What a supplier sells, and what one unit of it costs us."""

import math
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from enum import StrEnum

from pricedawn.model.offer import Offer
from pricedawn.model.order_terms import OrderTerms


@dataclass(frozen=True, slots=True, kw_only=True)
class Packing:
    """What a price list says of an offer in columns that a shop's page doesn't have."""

    site: str
    external_id: str
    units_per_case: int | None = None
    units_priced: int | None = None  # how many units the price buys; None when only the title can tell
    case_price: bool = False  # its header says so; a bare "price" beside a case size may still be a unit's
    order_terms: OrderTerms = field(default_factory=OrderTerms)
    category: str | None = None  # from its column, or the heading above it


@dataclass(frozen=True, slots=True, kw_only=True)
class LandingTerms:
    """What turns a supplier's price into a landed cost: its VAT, freight and duty."""

    prices_include_vat: bool = True
    freight_share: Decimal = Decimal(0)
    freight_amount: Decimal = Decimal(0)  # for each unit, in our currency
    duty_share: Decimal = Decimal(0)  # of the goods and their freight, as customs count it


@dataclass(frozen=True, slots=True, kw_only=True)
class LandedCost:
    """Each step from the price asked to the cost. From `goods` on, each is for one unit, net and in our currency."""

    price: Decimal
    currency: str
    units: int
    rate: Decimal
    vat: Decimal  # that the price includes
    goods: Decimal
    freight: Decimal
    duty: Decimal

    @property
    def total(self) -> Decimal:
        return self.goods + self.freight + self.duty


@dataclass(frozen=True, slots=True, kw_only=True)
class Purchase:
    """An order of one offer that its supplier would take."""

    units: int  # of the product: what was wanted, raised to the least order and to whole cases
    units_per_case: int  # 1 if it is sold singly
    cost: LandedCost  # of one unit, at the price for that many
    volume_from: int | None = None  # the units from which that price holds, if it is a volume price

    @property
    def cases(self) -> int:
        return self.units // self.units_per_case

    @property
    def amount(self) -> Decimal:
        """What the supplier charges for it all, in its currency and with VAT if its prices have it."""
        return self.cost.price * self.units / self.cost.units

    @property
    def landed_total(self) -> Decimal:
        return self.cost.total * self.units


@dataclass(frozen=True, slots=True)
class PastCost:
    """A price that a supplier has asked, and its landed cost at today's rate and terms."""

    since: date  # or from before, if it is the first that is known
    price: Decimal
    total: Decimal


class Obstacle(StrEnum):
    """Why a row lacks a figure."""

    NO_RATE = "no_rate"
    DOUBTED = "doubted"
    UNCLEAR_CASE = "unclear_case"
    IMPLAUSIBLE = "implausible"
    STALE = "stale"
    NO_PRICE = "no_price"
    OUT_OF_STOCK = "out_of_stock"
    NO_RIVAL = "no_rival"
    NO_RIVAL_PRICE = "no_rival_price"
    NO_OWN_COST = "no_own_cost"


@dataclass(frozen=True, slots=True, kw_only=True)
class Supply:
    """A supplier's offer, as a source of one product."""

    supplier: str  # its name
    offer: Offer
    currency: str
    units: int  # of the product, that the price buys
    cost: LandedCost | None  # at the last price seen, which can be acted on only if there is no obstacle
    obstacle: Obstacle | None = None
    was: LandedCost | None = None  # before a recent change of price, at today's rate
    since: date | None = None  # that change, or the day on which it ran out
    units_per_case: int = 1  # it is ordered in multiples of this
    order_terms: OrderTerms = field(default_factory=OrderTerms)
    volume_costs: tuple[tuple[int, LandedCost], ...] = ()  # from so many units on, this cost; the fewest first
    history: tuple[PastCost, ...] = ()  # its recent prices at the smallest quantity, the oldest first
    category: str | None = None  # in the supplier's list

    @property
    def least_units(self) -> int:
        """The fewest units that the supplier's least order asks for."""
        least = self.order_terms.least_order
        return least.in_units(units_priced=self.units, units_per_case=self.units_per_case) if least else 1

    @property
    def least_cases(self) -> int:
        return max(math.ceil(self.least_units / self.units_per_case), 1)
