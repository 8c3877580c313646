"""Shop platforms, and the way through their lists of products."""

from dataclasses import dataclass, field
from datetime import date, datetime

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


@dataclass(frozen=True, slots=True, kw_only=True)
class ListedProduct:
    """A product as a platform's list gives it, with a listing for each variant and seller."""

    url: str
    product_id: str
    listings: tuple[Listing, ...]
    variant_ids: tuple[str, ...] = ()  # all of them, where a reply may hold only some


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


@dataclass(frozen=True, slots=True)
class QueuedStep:
    """A step that waits in the store, so that any worker can take it."""

    site: str
    day: date
    place: int  # in the night's queue
    step: Step
    expires: datetime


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


@dataclass(frozen=True, slots=True)
class PlatformRefusals:
    """The last shops to refuse us, of a platform whose shops share one defence."""

    platform: Platform
    hosts: dict[str, datetime] = field(default_factory=dict)  # when each refused us
