"""What each site lists, what we read, and what is due tonight."""

from datetime import date

from pricedawn.model.cards import KnownCategory
from pricedawn.model.host import RobotsFile
from pricedawn.model.page import GivenPage, Page, PlanChunk, SitemapChunk, SitemapFile, page_key
from pricedawn.model.platform import ProductOnTrial, QueuedStep
from pricedawn.store.table import Table


def plan_of(site: str, day: date) -> str:
    """Give the partition of a night's plan."""
    return f"{site}#{day}"


def plan_place(start: int) -> str:
    """Give a place in a plan as a sort key, padded so that keys sort as numbers do."""
    return f"{start:08}"


MAX_BYTES_A_CHARACTER = 6  # as an escape in JSON; for keeping a row within the size of one item

PAGES = Table("page", Page, lambda page: (page.site, page.key))
GIVEN_PAGES = Table("given_page", GivenPage, lambda page: (page.site, page_key(page.url)))
CATEGORIES = Table("category", KnownCategory, lambda page: (page.site, page.key), expires=lambda page: page.expires)
ROBOTS = Table("robots", RobotsFile, lambda file: (file.origin, "robots.txt"))
SITEMAPS = Table("sitemap", SitemapFile, lambda file: (file.site, page_key(file.url)))
SITEMAP_CHUNKS = Table("sitemap_chunk", SitemapChunk, lambda chunk: (chunk.site, chunk.name))
LIST_STEPS = Table(
    "list_step",
    QueuedStep,
    lambda item: (plan_of(item.site, item.day), plan_place(item.place)),
    expires=lambda item: item.expires,
)
PRODUCTS_ON_TRIAL = Table(
    "product_on_trial",
    ProductOnTrial,
    lambda item: (plan_of(item.site, item.day), plan_place(item.place)),
    expires=lambda item: item.expires,
)
PLANS = Table(
    "plan",
    PlanChunk,
    lambda chunk: (plan_of(chunk.site, chunk.day), plan_place(chunk.start)),
    expires=lambda chunk: chunk.expires,
)
