"""Everything that a morning's report says."""

from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum

from pricedawn.model.comparison import Comparison, Gap, Quote, Standing, Verdict
from pricedawn.model.match import Match, MatchingSummary
from pricedawn.model.offer import Offer
from pricedawn.model.opportunity import Opportunities
from pricedawn.model.other_prices import OtherPrice
from pricedawn.model.product import Catalog
from pricedawn.model.rate import Rate
from pricedawn.model.status import SiteStatus

OwnPrices = dict[str, tuple[tuple[date, Decimal], ...]]
"""By SKU, each of our recent prices with the first morning that had it."""


class ChangeKind(StrEnum):
    NEW_LOSS = "new_loss"
    NEW_WIN = "new_win"
    RIVAL_CUT = "rival_cut"
    RIVAL_OUT = "rival_out"
    PROMOTION_STARTED = "promotion_started"
    PROMOTION_ENDED = "promotion_ended"


@dataclass(frozen=True, slots=True)
class Change:
    kind: ChangeKind
    comparison: Comparison
    quote: Quote
    was: Decimal | None = None  # what that offer asked, in our money, if it has moved since
    ours_was: Decimal | None = None  # if we have
    promotion: OtherPrice | None = None  # the one that started or ended

    @property
    def price(self) -> Decimal | None:
        """What the offer asks now: with the promotion that started, on the shelf beside `was`, or else as compared."""
        if self.kind is ChangeKind.PROMOTION_STARTED:
            return next(deal.price for deal in self.quote.deals if deal.promotion == self.promotion)
        if self.was or self.promotion:
            return self.quote.shelf_price
        return self.quote.price


class Reach(StrEnum):
    """How much of the market the night saw."""

    FULL = "full"  # no rival is in trouble
    PARTIAL = "partial"
    FAILED = "failed"  # no rival gave a price
    STOPPED = "stopped"  # every site is paused


class Weight(StrEnum):
    """What makes one product matter more than another."""

    SALES = "sales"
    STOCK = "stock"
    GAP = "gap"


class Grouping(StrEnum):
    RIVAL = "rival"
    BRAND = "brand"
    CATEGORY = "category"


@dataclass(frozen=True, slots=True)
class PriceIndex:
    """Our prices over theirs, where 100 is level."""

    name: str
    products: int
    series: tuple[float, ...]  # one value a day, today's last
    trend: float | None = None  # points gained in the last week

    @property
    def value(self) -> float:
        return self.series[-1]


@dataclass(frozen=True, slots=True, kw_only=True)
class BlindSpot:
    """A rival whose prices we lack this morning, wholly or for some products."""

    site: SiteStatus
    unsure_products: int  # that it sells, at a price that we could not confirm
    withheld_verdicts: int  # of those, the ones that would win or tie, had it not beaten us before it fell silent
    example: Quote | None  # one of its offers, silent for the commonest cause


@dataclass(frozen=True, slots=True, kw_only=True)
class WaitingReview:
    """The pairs that wait for a person's yes or no."""

    pairs: int = 0  # all that the review asks about
    with_suppliers: int = 0  # of those, the ones with a supplier's offer
    from_pasted_urls: int = 0  # of the rest, the ones that only a pasted URL raises; their effect is not worked out
    skus: frozenset[str] = frozenset()  # of the products in the matcher's pairs with rivals
    verdicts_at_stake: int = 0  # products whose verdict an answer could turn
    new_losses: int = 0  # of those, the ones that a yes would turn into a loss


@dataclass(frozen=True, slots=True, kw_only=True)
class RejectedOffer:
    """An offer of which a person said that it is not our product."""

    site_name: str
    offer: Offer
    match: Match  # as the person left it
    decided_at: datetime


@dataclass(frozen=True, kw_only=True)
class PriceActions:
    """The day's work, by what is to be done. A product may be in several of these lists."""

    to_lower: list[Comparison]
    to_raise: list[Comparison]
    to_defend: list[Comparison]  # the prices to lower that are not stuck
    stuck: list[Comparison]  # they can't win above the margin floor
    left_alone: list[Comparison] = field(default_factory=list)  # other losses with nothing to do
    under_floor: list[Comparison] = field(default_factory=list)  # the prices to raise that are under the margin floor
    with_room: list[Comparison] = field(default_factory=list)  # the other prices to raise


@dataclass(frozen=True, slots=True, kw_only=True)
class MarginEffect:
    """What the suggested prices would add to the margin, without VAT."""

    from_cuts: Decimal  # zero or less
    from_raises: Decimal
    margin_now: Decimal | None  # of the products with a suggestion; None unless each has a cost
    by_sales: bool  # counted on the units sold, and not on one unit of each

    @property
    def total(self) -> Decimal:
        return self.from_cuts + self.from_raises


@dataclass(frozen=True, kw_only=True)
class Morning:
    shop: str
    day: date
    made_at: datetime
    vat: Decimal
    catalog: Catalog
    comparisons: list[Comparison]  # the most pressing first
    counts: dict[Verdict, int]  # in the order in which a report shows them
    unknowns: list[tuple[Gap | Standing, int]]  # why verdicts are unknown, the commonest reason first
    todo: list[Comparison]  # every price to change, and every loss
    actions: PriceActions
    weight: Weight
    stakes: dict[str, Decimal]  # by SKU
    since: date | None  # the last report's day
    changes: dict[ChangeKind, list[Change]]
    own_prices: OwnPrices
    overall: PriceIndex | None
    indices: dict[Grouping, list[PriceIndex]]
    sites: list[SiteStatus]
    rivals: list[SiteStatus]  # the sites that are competitors
    reach: Reach
    matching: MatchingSummary
    blind_spots: list[BlindSpot] = field(default_factory=list)
    review: WaitingReview = WaitingReview()
    rejected: dict[str, list[RejectedOffer]] = field(default_factory=dict)  # by SKU
    rates: list[Rate] = field(default_factory=list)
    has_new_terms: bool = False  # other promotions or shipping count than in the last report
    notices: tuple[str, ...] = ()  # in the reader's language
    vat_gap: str = ""  # the warning, in that language, that our prices are about one VAT from the rivals'
    opportunities: Opportunities | None = None
    margin: MarginEffect | None = None
    answered: frozenset[str] = frozenset()  # SKUs that are off the to-do list: approved, snoozed or dismissed
    is_for_watchlist: bool = False
    shows_costs: bool = True
    shows_advice: bool = True  # if not, no product has any, and `todo` only lists the losses
