"""Everything that a morning's report says."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from functools import cached_property

from pricedawn.model.comparison import Comparison, Gap, Limit, Quote, Standing, Verdict
from pricedawn.model.match import MatchingSummary
from pricedawn.model.opportunity import Opportunities
from pricedawn.model.product import Catalog
from pricedawn.model.rate import Rate
from pricedawn.model.status import SiteState, SiteStatus

OwnPrices = dict[str, tuple[tuple[date, Decimal], ...]]
"""By SKU, each of our recent prices with the first morning that had it."""


class ChangeKind(StrEnum):
    NEW_LOSS = "new_loss"
    NEW_WIN = "new_win"
    RIVAL_CUT = "rival_cut"
    RIVAL_OUT = "rival_out"


@dataclass(frozen=True, slots=True)
class Change:
    kind: ChangeKind
    comparison: Comparison
    quote: Quote
    was: Decimal | None = None  # what that offer asked, in our money, if it has moved since
    ours_was: Decimal | None = None  # if we have


class Reach(StrEnum):
    """How much of the market the night saw."""

    FULL = "full"
    PARTIAL = "partial"
    FAILED = "failed"
    STOPPED = "stopped"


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

    @property
    def value(self) -> float:
        return self.series[-1]

    @property
    def position(self) -> Verdict:
        return Verdict.LOSE if self.value > 101 else Verdict.WIN if self.value < 99 else Verdict.TIE

    @property
    def trend(self) -> float | None:
        """Points gained in the last seven days, or in as many as there are."""
        return self.value - self.series[-8:][0] if len(self.series) > 1 else None


@dataclass(frozen=True, kw_only=True)
class Morning:
    shop: str
    day: date
    made_at: datetime
    vat: Decimal
    catalog: Catalog
    comparisons: list[Comparison]  # the most pressing first
    weight: Weight
    stakes: dict[str, Decimal]  # by SKU
    since: date | None  # the last report's day
    changes: dict[ChangeKind, list[Change]]
    own_prices: OwnPrices
    overall: PriceIndex | None
    indices: dict[Grouping, list[PriceIndex]]
    sites: list[SiteStatus]
    matching: MatchingSummary
    rates: list[Rate] = field(default_factory=list)
    notices: tuple[str, ...] = ()
    opportunities: Opportunities | None = None

    @property
    def rivals(self) -> list[SiteStatus]:
        return [site for site in self.sites if site.role == "competitor"]

    @property
    def reach(self) -> Reach:
        if self.sites and all(site.state is SiteState.PAUSED for site in self.sites):
            return Reach.STOPPED
        if all(site.read_in_full for site in self.rivals):
            return Reach.FULL
        return (
            Reach.PARTIAL
            if any(site.read or site.offers or site.read_in_full for site in self.rivals)
            else Reach.FAILED
        )

    @cached_property
    def counts(self) -> dict[Verdict, int]:
        found = Counter(comparison.verdict for comparison in self.comparisons)
        return {verdict: found[verdict] for verdict in (Verdict.LOSE, Verdict.TIE, Verdict.WIN, Verdict.UNKNOWN)}

    @cached_property
    def unknowns(self) -> list[tuple[Gap | Standing, int]]:
        return Counter(item.why_unknown for item in self.comparisons if item.why_unknown).most_common()

    @cached_property
    def todo(self) -> list[Comparison]:
        """Every price to change, and every loss."""
        return [item for item in self.comparisons if item.suggested_price or item.verdict is Verdict.LOSE]

    @cached_property
    def to_lower(self) -> list[Comparison]:
        return [item for item in self.todo if item.suggested_price and item.suggested_price < (item.product.price or 0)]

    @cached_property
    def to_raise(self) -> list[Comparison]:
        return [item for item in self.todo if item.suggested_price and item.suggested_price > (item.product.price or 0)]

    @cached_property
    def to_defend(self) -> list[Comparison]:
        """Prices to lower, and losses that we can do nothing about."""
        return [item for item in self.todo if (item.suggested_price or 0) <= (item.product.price or 0)]

    @cached_property
    def stuck(self) -> list[Comparison]:
        return [item for item in self.todo if item.advice and Limit.CANNOT_WIN in item.advice.limits]
