"""Which category pages a night reads: the cheapest cover of the compared products, and a few more to learn from."""

import heapq
import math
from collections.abc import Mapping, Set
from dataclasses import dataclass
from datetime import date

from pricedawn.discover.card_addresses import product_slug
from pricedawn.discover.cards import CHECKS_A_NIGHT, FULL_READ_DAYS, claim_of
from pricedawn.discover.due import REREAD_DAYS
from pricedawn.model.cards import KnownCategory

MAX_CATEGORY_PAGES = 3000  # of a site
MAX_EXPLORED_A_NIGHT = 1000
MAX_PAGES_A_CATEGORY = 200
MAX_MENU_DEPTH = 3  # links from the home page, paging aside
MIN_COMPARED_PAGES = 8  # with fewer, the nightly checks would use up the saving
MIN_SAVED_PAGES = 2  # by one category page, which is itself a request
DAYS_A_WEEK = 7
_NIGHTLY_RETRIES = 3  # of a page that worked before; after those it is tried weekly
_SMALL_SHOP_PAGES = 100  # category pages


@dataclass(frozen=True, slots=True, kw_only=True)
class CategorySummary:
    """A known category page without its cards, which stay in the store: enough to choose whether to read it."""

    url: str
    tried_on: date
    read_on: date | None
    cards: tuple[int, ...]  # a hash of each one's address, to save memory
    compared: frozenset[str]  # the compared products for which it shows one price, by slug
    next_page: str | None
    links: tuple[str, ...]

    @property
    def has_failed(self) -> bool:
        """Whether its last try failed, so that all else here is from before."""
        return self.read_on != self.tried_on

    @classmethod
    def of(cls, known: KnownCategory, compared: Set[str]) -> "CategorySummary":
        priced = {product_slug(card.url) for card in known.cards if claim_of(card)}
        return cls(
            url=known.url,
            tried_on=known.tried_on,
            read_on=known.read_on,
            cards=tuple(hash(card.url) for card in known.cards),
            compared=frozenset(slug for slug in priced if slug in compared),
            next_page=known.next_page,
            links=known.links,
        )


def cheapest_cover(pages: Mapping[str, Set[str]], covered: Set[str]) -> list[str]:
    """Choose the pages to read, from what each shows. Each is the one that adds most to those before it."""
    shown = set(covered)
    waiting = [(-len(products), key) for key, products in pages.items()]
    heapq.heapify(waiting)
    chosen = []
    while waiting:
        _, key = heapq.heappop(waiting)
        gain = len(pages[key] - shown)
        if gain < MIN_SAVED_PAGES:
            continue
        if waiting and gain < -waiting[0][0]:  # gains only shrink, so no other needs counting again until its turn
            heapq.heappush(waiting, (-gain, key))
            continue
        chosen.append(key)
        shown |= pages[key]
    return chosen


def exploring_budget(compared_pages: int, *, finds_products: bool) -> int:
    """Say how many pages a night may read beside the cover. Learning to save requests must itself cost few."""
    if finds_products:
        return MAX_EXPLORED_A_NIGHT
    return min(compared_pages // 2, MAX_EXPLORED_A_NIGHT)


def days_between_searches(category_pages: int) -> int:
    """Say how often to look for new cards, at a shop whose products are in no sitemap."""
    if category_pages <= _SMALL_SHOP_PAGES:
        return 1
    return DAYS_A_WEEK


def is_due(key: str, page: CategorySummary, day: date, search_every: int | None) -> bool:
    """Tell whether to read again a page that is not in the cover.

    `search_every` is the days between reads, at a shop whose products we find only by their cards. Else it is None.
    """
    days_since_try = (day - page.tried_on).days
    if days_since_try < 0:  # the clock was wrong
        return True
    if page.has_failed and page.read_on:
        has_failed_for_long = (page.tried_on - page.read_on).days > _NIGHTLY_RETRIES
        return days_since_try >= (DAYS_A_WEEK if has_failed_for_long else 1)
    if search_every:
        return days_since_try >= search_every
    if page.has_failed:
        return days_since_try >= DAYS_A_WEEK
    return days_since_try >= REREAD_DAYS[int(key, 16) % len(REREAD_DAYS)]


def requests_a_night(*, products: int, compared: int, cards_a_page: int) -> int:
    """Reckon what the compared products cost a night, before the pages of those whose prices moved.

    It supposes the worst, that they are spread over all the category pages.
    """
    if compared < MIN_COMPARED_PAGES or cards_a_page < MIN_SAVED_PAGES:
        return compared
    full_reads = max(CHECKS_A_NIGHT, math.ceil(compared / min(FULL_READ_DAYS)))
    return min(compared, math.ceil(products / cards_a_page) + full_reads)
