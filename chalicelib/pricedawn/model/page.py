"""Pages, the sitemaps that list them, and the plan of a night."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

from pricedawn.model.address import digest, host_of
from pricedawn.model.cards import CardClaim
from pricedawn.model.status import GONE_CAUSES


def page_key(url: str) -> str:
    """Return the key of a page, which is the same under http and https, with and without `www.`."""
    after_scheme = url.partition("://")[2]
    path_and_query = after_scheme.partition("/")[2]
    return digest(host_of(url), path_and_query)


def variant_urls(url: str, queries: tuple[str, ...]) -> list[str]:
    """Return the addresses at which a product's page shows its other variants."""
    joint = "&" if "?" in url else "?"
    return [f"{url}{joint}{query}" for query in queries]


class PageState(StrEnum):
    """A page that was never tried has no row."""

    READ = "read"
    FAILING = "failing"
    DROPPED = "dropped"
    IN_LIST = "in_list"  # a platform's list stands in for it, so it is due on a night when the list leaves it out


@dataclass(frozen=True, slots=True)
class Validators:
    """What a conditional request sends back to the shop."""

    etag: str | None = None
    last_modified: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Page:
    """What we remember of a page that was tried."""

    site: str
    key: str
    url: str
    state: PageState
    tried_on: date
    read_on: date | None = None
    listed: bool = True  # in the sitemaps, as of the site's `listed_on`
    last_listed_on: date | None = None  # set when it goes off the sitemaps
    lastmod: datetime | None = None  # as listed when it was last tried
    validators: Validators | None = None
    reader: str | None = None  # the extractor's version and the hints: when they change, a 304 is not enough
    offer_ids: tuple[str, ...] = ()
    failure: str | None = None
    failures: int = 0  # in a row
    in_list_on: date | None = None  # when a platform's list last had it
    redirects_to: str | None = None  # the key of the page that has its offers
    barcodes_asked: str | None = None  # a digest of the variants that we asked about; empty after a failure
    read_in_full_on: date | None = None  # the last time that it was no 304
    rereads: int = 0  # its site's, when it was last tried
    card_title: str | None = None  # these two are digests of what its card said, when it was last read or confirmed
    card_promotions: str | None = None
    unseen_variants: int = 0  # that its form offers, and whose prices it does not give
    variant_queries: tuple[str, ...] = ()  # each, added to its address, shows one of those
    variants_seen: int = 0  # how many of those addresses have been read

    @property
    def variant_urls(self) -> list[str]:
        return variant_urls(self.url, self.variant_queries)

    @property
    def variants_missing(self) -> int:
        """How many of its product's variants we have seen no price for, here or at their own addresses."""
        return max(self.unseen_variants - self.variants_seen, 0) if self.offer_ids else 0

    @property
    def is_gone(self) -> bool:
        return self.failure in GONE_CAUSES


@dataclass(frozen=True, slots=True)
class GivenPage:
    """A page that a user gave us. It is read every night, listed or not."""

    site: str
    url: str


@dataclass(frozen=True, slots=True)
class SitemapEntry:
    """An address in a sitemap."""

    url: str
    lastmod: datetime | None = None
    title: str | None = None
    is_sitemap: bool = False
    country: str | None = None  # that its hreflang link names
    maybe_translation: bool = False  # each of its versions has another language, so that country may mean nothing


@dataclass(frozen=True, slots=True, kw_only=True)
class SitemapFile:
    """What we remember of a sitemap. Its entries are in chunks."""

    site: str
    url: str
    read_on: date
    validators: Validators | None = None
    chunk_digests: tuple[str, ...] = ()
    has_children: bool = False
    whole: bool = True  # False when it broke off or passed a limit
    read_in_full_on: date | None = None  # the last time that it came with a body
    read_for: str | None = None  # the country whose alternate links were kept


@dataclass(frozen=True, slots=True)
class SitemapChunk:
    """Some of a sitemap's entries. They are kept, so that a 304 or a failure leaves us knowing what it lists."""

    site: str
    name: str
    entries: tuple[SitemapEntry, ...]


@dataclass(frozen=True, slots=True)
class PlannedPage:
    """A page that tonight's crawl is to read."""

    url: str
    lastmod: datetime | None = None
    listed: bool = True
    new: bool = False  # never tried
    nightly_offers: int = 0  # how many it has, if it is read every night
    card: CardClaim | None = None  # what a category page said of it tonight
    by_card: bool = False  # that card may stand in for it, while the site's cards are believed


@dataclass(frozen=True, slots=True)
class PlanChunk:
    """A stretch of a site's plan for one night."""

    site: str
    day: date
    start: int  # its first page's place in the plan
    pages: tuple[PlannedPage, ...]
    expires: datetime
