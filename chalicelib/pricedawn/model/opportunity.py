"""What to buy, and what it would earn."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum

from pricedawn.model.address import digest
from pricedawn.model.demand import Keyword, SourceState
from pricedawn.model.margin import margin_of
from pricedawn.model.pairing import Pairing
from pricedawn.model.rate import Rate
from pricedawn.model.status import SiteStatus
from pricedawn.model.supplied_product import SuppliedProduct
from pricedawn.model.supply import LandedCost, Obstacle


class OpportunityKind(StrEnum):
    NEW_PRODUCT = "new_product"
    CHEAPER_SUPPLY = "cheaper_supply"
    PRICE_RISE = "price_rise"
    STOCK_OUT = "stock_out"
    UNCOVERED_KEYWORD = "uncovered_keyword"


UNSETTLED = "open"  # the section of the rows that lack their figure
_SECTION_OF_KIND = {
    OpportunityKind.NEW_PRODUCT: "add",
    OpportunityKind.CHEAPER_SUPPLY: "save",
    OpportunityKind.PRICE_RISE: "threat",
    OpportunityKind.STOCK_OUT: "threat",
    OpportunityKind.UNCOVERED_KEYWORD: "gap",
}
SECTIONS = (*dict.fromkeys(_SECTION_OF_KIND.values()), UNSETTLED)


@dataclass(frozen=True, slots=True, kw_only=True)
class Sale:
    """What is left of one unit sold at a price."""

    price: Decimal  # with VAT
    net: Decimal  # without VAT
    cost: Decimal
    fees: Decimal
    vat: Decimal | None = None  # None means the shop's

    @property
    def margin(self) -> Decimal:
        return margin_of(cost=self.cost, net=self.net)

    @property
    def margin_after_fees(self) -> Decimal:
        return margin_of(cost=self.cost + self.fees, net=self.net)


@dataclass(frozen=True, slots=True, kw_only=True)
class Opportunity:
    """One row of the buyers' report: a product to add, a saving, a threat, or a search that nothing answers."""

    kind: OpportunityKind
    title: str  # of the product, or the keyword
    gtin: str | None = None
    sku: str | None = None  # ours
    product_id: str | None = None  # of a product that we don't sell: the same whichever supplier is cheapest
    pairing: Pairing | None = None  # the supplier's listing beside our product, or else beside the rival's
    obstacle: Obstacle | None = None
    demand: float | None = None  # None when no source of demand counts
    keywords: tuple[Keyword, ...] = ()

    supplier: str | None = None
    supplier_site: str | None = None  # its key
    offer_id: str | None = None  # the supplier's
    supplier_url: str | None = None
    supplier_sku: str | None = None
    supplier_category: str | None = None
    discount: Decimal | None = None  # the share off its list price, which the cost already has
    supplier_currency: str | None = None
    seen_at: datetime | None = None
    cost: LandedCost | None = None
    was: LandedCost | None = None  # before a rise
    since: date | None = None  # the day of the rise, or on which it ran out
    next_supplier: str | None = None  # the cheapest of the others
    next_cost: Decimal | None = None

    market_price: Decimal | None = None
    market_site: str | None = None
    market_url: str | None = None
    market_by_text: bool = False  # that rival's offer is matched with our product by text alone
    rivals: int = 0  # sites that list it
    rivals_in_stock: int = 0
    at_market: Sale | None = None

    our_cost: Decimal | None = None
    units_sold: int | None = None
    at_our_price: Sale | None = None  # with the cost that we would pay from now on
    winning_price: Decimal | None = None  # the new floor, when it beats a rival that today's floor can't

    @property
    def key(self) -> str:
        """What names this row from one day to the next, in forms and in answers."""
        if self.is_threat:  # a product may have one from each supplier
            return digest(self.kind, self.sku, self.supplier_site, self.offer_id)
        return digest(self.kind, self.sku or self.product_id or self.title)

    @property
    def is_threat(self) -> bool:
        return _SECTION_OF_KIND[self.kind] == "threat"

    @property
    def section(self) -> str:
        """Where the report and the page list it."""
        return _SECTION_OF_KIND[self.kind] if self.settled else UNSETTLED

    @property
    def rests_on_text(self) -> bool:
        return self.market_by_text or bool(self.pairing and self.pairing.method.rests_on_text)

    @property
    def saving(self) -> Decimal | None:
        """How much less one unit would cost than it does today."""
        if self.kind is OpportunityKind.CHEAPER_SUPPLY and self.our_cost and self.cost:
            return self.our_cost - self.cost.total
        return None

    @property
    def settled(self) -> bool:
        """Whether the figure that makes it an opportunity is known."""
        if self.kind is OpportunityKind.NEW_PRODUCT:
            return self.at_market is not None
        if self.kind is OpportunityKind.CHEAPER_SUPPLY:
            return self.saving is not None
        return True


@dataclass(frozen=True, slots=True, kw_only=True)
class Opportunities:
    """A day's findings, with what they rest on."""

    shop: str
    day: date
    currency: str
    vat: Decimal
    rows: tuple[Opportunity, ...]  # kind by kind, the best first
    rates: tuple[Rate, ...] = ()
    missing_rates: tuple[str, ...] = ()
    demand_sources: tuple[SourceState, ...] = ()
    unread_suppliers: tuple[SiteStatus, ...] = ()
    unmatched_sites: tuple[str, ...] = ()  # whose matching with the suppliers did not end
    questions: tuple[Pairing, ...] = ()  # doubtful pairs of a supplier and a rival, which a yes would make a row
    products: tuple[SuppliedProduct, ...] = ()  # with their suppliers side by side, the most to gain first
    answered: int = 0  # rows left out, as dismissed or ordered
    inputs: str = ""  # a digest of what they rest on, besides the comparisons
    holds_until: datetime | None = None  # when the first of their prices turns stale


@dataclass(frozen=True, slots=True)
class WatchedPage:
    """A page that an opportunity rests on, so it is asked for on each of its site's nights."""

    site: str
    key: str
