"""Shop platforms, and the way through their lists of products."""

from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum

from pricedawn.model.offer import Listing


class Platform(StrEnum):
    SITEMAP = "sitemap"  # any other shop
    SHOPIFY = "shopify"
    WOOCOMMERCE = "woocommerce"
    JUMPSELLER = "jumpseller"
    VTEX = "vtex"


class Api(StrEnum):
    SHOPIFY = "shopify"
    WOOCOMMERCE_REST = "woocommerce_rest"
    WOOCOMMERCE_STORE = "woocommerce_store"
    VTEX = "vtex"


@dataclass(frozen=True, slots=True, kw_only=True)
class Recognition:
    """What a look at a shop's front door showed."""

    platform: Platform = Platform.SITEMAP
    home: str  # where its redirects ended
    api_root: str | None = None  # as WordPress announces it
    currency: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ListedProduct:
    url: str
    product_id: str
    listings: tuple[Listing, ...]
    variant_ids: tuple[str, ...] = ()  # all of them, where a reply may hold only some


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """One request of a list, with all that is needed to understand its reply."""

    api: Api
    kind: str
    url: str
    currency: str | None = None
    parents: tuple[ListedProduct, ...] = ()  # whose variations it asks for; the one listing is what they share
    categories: tuple[str, ...] = ()  # those below the one that it asks for
    previous: str | None = None  # a digest of the page before


@dataclass(frozen=True, slots=True)
class QueuedStep:
    site: str
    day: date
    place: int
    step: Step
    expires: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class ListCursor:
    """How far tonight's list has come. Its steps are items apart."""

    api: Api
    done: int = 0
    queued: int = 1
    tries: int = 0  # at the current step
    failed: int = 0  # steps given up
    announced: int | None = None  # products, by the shop's own count
    counted: int = 0  # products in its replies
    paged: bool = False  # so a product may have slipped between two replies


@dataclass(frozen=True, slots=True)
class PlatformRefusals:
    """A platform's shops share its defences, so what some of them say holds for the others."""

    platform: Platform
    hosts: dict[str, datetime] = field(default_factory=dict)  # the latest to refuse us, and when
