"""What goes into reading a page, and what comes out."""

from dataclasses import dataclass
from enum import StrEnum

from pricedawn.model.offer import Listing


@dataclass(frozen=True, slots=True, kw_only=True)
class PageHints:
    """What we know about a site that its pages may leave unsaid."""

    currency: str | None = None
    price_selector: str | None = None
    trust_visible_prices: bool = False
    net_expected: bool = False  # its prices are known to lack tax, so "+ VAT" beside one is no doubt
    country: str | None = None  # ours, as in "CL": a price that a page states for another one is doubted


class PageKind(StrEnum):
    PRODUCT = "product"
    CATEGORY = "category"  # search results too
    NOT_FOUND = "not_found"
    BOT_CHECK = "bot_check"
    NEEDS_JAVASCRIPT = "needs_javascript"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Reading:
    """What a page is, and the offers on it."""

    kind: PageKind
    listings: tuple[Listing, ...] = ()  # the main one first
    unseen_variants: int = 0  # that its form offers, and whose prices it does not give
    variant_queries: tuple[str, ...] = ()  # each, added to its address, shows one of those
