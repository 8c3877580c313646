"""Shop platforms, and the way through their lists of products."""

from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum

from pricedawn.language.problem import StoredProblem
from pricedawn.model.offer import Listing

Platform = str
"""A platform's name, as its description in `platforms/` gives it."""

Api = str
"""The name of one of a platform's lists of products."""

NO_PLATFORM: Platform = "sitemap"
"""Stands for the platform of any other shop, which is read from its sitemap."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Recognition:
    """A shop's platform, with what its home page says of its lists."""

    platform: Platform = NO_PLATFORM
    home: str  # the home page's address, after redirects
    api_root: str | None = None  # where the shop says that its API is
    currency: str | None = None
    sales_channel: str | None = None  # which of the shop's assortments its visitors see


@dataclass(frozen=True, slots=True, kw_only=True)
class ListedProduct:
    """A product as a platform's list gives it, with a listing for each variant and seller."""

    url: str
    product_id: str
    listings: tuple[Listing, ...]
    variant_ids: tuple[str, ...] = ()  # those that another reply may give
    is_complete: bool = False  # no other reply has more of them, so one without a listing is not on sale


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """One request of a list, with all that is needed to understand its reply."""

    api: Api
    kind: str  # what it asks for, in the platform's own terms
    url: str
    currency: str | None = None
    parents: tuple[ListedProduct, ...] = ()  # whose variations it asks for; the one listing is what they share
    categories: tuple[str, ...] = ()  # those below the one that it asks for
    previous: str | None = None  # a digest of the page before
    filters: tuple[str, ...] = ()  # that the searches which follow from it keep
    country: str | None = None  # whose prices it asks for


@dataclass(frozen=True, slots=True)
class QueuedStep:
    """A step that waits in the store, so that any worker can take it."""

    site: str
    day: date
    place: int  # in the night's queue
    step: Step
    expires: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class ProductOnTrial:
    """A product of a distrusted list, which waits in the store until the list has been checked."""

    site: str
    day: date
    place: int  # in the list
    product: ListedProduct
    expires: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class ListedPrice:
    """What a list asks for one variant."""

    amount: Decimal
    variant_id: str | None = None
    sku: str | None = None


class Agreement(StrEnum):
    """What a product's page says of the list's prices for it."""

    AGREES = "agrees"
    DISAGREES = "disagrees"
    UNCLEAR = "unclear"  # the page failed, or has no price that can be compared


@dataclass(frozen=True, slots=True, kw_only=True)
class ListSample:
    """A listed product whose page may be read to check the list."""

    url: str
    currency: str | None
    prices: tuple[ListedPrice, ...]
    has_every_price: bool = True
    moved: bool = False  # its price has moved since the last night
    agreement: Agreement | None = None  # None until its page is read
    difference: StoredProblem | None = None  # set if the page disagrees


@dataclass(frozen=True, slots=True, kw_only=True)
class ListTrust:
    """What the checks of a site's list have found so far."""

    checked_on: date | None = None
    disputed_urls: tuple[str, ...] = ()  # the pages that disagreed, which the next check reads first
    lost_because: StoredProblem | None = None  # while this is set, none of the list's prices is stored
    pages_refused: bool = False  # the shop stopped the last check, so only the weekly one is tried


@dataclass(frozen=True, slots=True, kw_only=True)
class ListCursor:
    """How far tonight's list has come. The steps themselves are stored apart, as `QueuedStep`s."""

    api: Api
    done: int = 0  # the place of the next step to take
    queued: int = 1  # the place of the next step to add
    tries: int = 0  # at the current step
    failed: int = 0  # steps given up
    announced: int | None = None  # products, by the shop's own count
    counted: int = 0  # products in its replies
    paged: bool = False  # it took several replies, so a product may have slipped between two
    asked_for_matched: bool = False  # the matched offers that a list of what is for sale left out
    on_trial: bool = False  # the list has lost our trust, so its products wait until it is checked
    priced: int = 0  # products with a price
    lost_price: int = 0  # products that had a price, and now have none though they are not sold out
    moved: int = 0  # products whose price moved
    samples: tuple[ListSample, ...] = ()


@dataclass(frozen=True, slots=True)
class PlatformRefusals:
    """The last shops to refuse us, of a platform whose shops share one defence."""

    platform: Platform
    hosts: dict[str, datetime] = field(default_factory=dict)  # when each refused us
