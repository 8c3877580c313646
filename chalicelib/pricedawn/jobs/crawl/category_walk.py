"""Read tonight's category pages into the store, where the plan finds their cards."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from pricedawn.discover import cards, categories
from pricedawn.discover.card_addresses import product_slug
from pricedawn.discover.categories import CategorySummary
from pricedawn.discover.due import after_failure
from pricedawn.discover.shapes import section_of
from pricedawn.fetch.errors import SiteStopped
from pricedawn.jobs.crawl.coverage import was_blind
from pricedawn.jobs.crawl.known_categories import home_address, keep_category, known_categories, note_failure
from pricedawn.jobs.crawl.nightly_pages import NightlyPages
from pricedawn.jobs.crawl.page_reader import Attempt, PageReader
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.language.problem import Problem
from pricedawn.model.category import CategoryPage
from pricedawn.model.clock import is_recent
from pricedawn.model.page import Page, PlannedPage, page_key
from pricedawn.model.status import SiteState
from pricedawn.store.tables.pages import CATEGORIES, PAGES

MAX_FAILED_IN_A_ROW = 3  # then the products' own pages show whether the site is at fault
_PAGES_AT_A_BLIND_SITE = 3
_DAYS_AWAY_AFTER_A_REFUSAL = 7
_PAGES_BETWEEN_SAVES = 15
_ROWS_FOR_ONE_LOOK_UP = 8  # DynamoDB charges as much for one row by its key as for this many in a query


class _Link(NamedTuple):
    url: str
    depth: int  # how many menus lie between it and the home page
    earlier_pages: int = 0  # of its category
    earlier_cards: frozenset[int] = frozenset()  # on those pages


class CategoryWalk:
    """Reads the cheapest cover of the compared products. Then it follows menus and paging to pages that are due.

    It keeps no cursor. A later worker walks them all again, and takes from the store those that were read tonight.
    """

    def __init__(self, visit: Visit, nightly: NightlyPages, *, has_sitemap: bool) -> None:
        self._visit = visit
        self._nightly = nightly
        self._day = visit.night.day
        self._reader = PageReader(visit)
        self._home = home_address(visit)
        self._finds_products = not has_sitemap or visit.record.card_trust.finds_products
        self._compared: set[str] = set()  # by slug
        self._pages: dict[str, CategorySummary] = {}  # by key
        self._shifted: set[str] = set()  # the keys of pages to which a neighbour's cards may have moved

    def run(self) -> None:
        visit = self._visit
        if is_recent(visit.record.card_trust.turned_away_on, self._day, days=_DAYS_AWAY_AFTER_A_REFUSAL):
            return
        self._compared = self._products_worth_covering()
        if not self._compared and not self._finds_products:
            return
        visit.save()  # the home page may be in the batch
        self._pages = {known.key: CategorySummary.of(known, self._compared) for known in known_categories(visit)}
        self._read_cover()
        self._explore()

    def _products_worth_covering(self) -> set[str]:
        """Give the compared products that a card could confirm tonight, unless they are too few to gain by it."""
        visit = self._visit
        is_in_doubt = was_blind(visit.record) or visit.record.earlier_hold
        if is_in_doubt or not cards.are_believed(visit.record.card_trust, self._day):
            return set()
        products = {product_slug(row.url) for row in self._nightly_rows() if self._nightly.card_could_confirm(row)}
        if len(products) < categories.MIN_COMPARED_PAGES:
            return set()
        return products

    def _nightly_rows(self) -> Iterable[Page]:
        """Give the nightly pages' rows, or all the site's if that costs less."""
        store = self._visit.context.store
        site = self._visit.site
        keys = self._nightly.keys
        last_night = site.record.night
        if last_night and 0 < last_night.listed <= len(keys) * _ROWS_FOR_ONE_LOOK_UP:
            return store.query(PAGES, site.key)
        return store.get_many(PAGES, site.key, keys).values()

    def _read_cover(self) -> None:
        covered = {slug for page in self._pages.values() if page.read_on == self._day for slug in page.compared}
        working = {key: page for key, page in self._pages.items() if page.compared and not page.has_failed}
        untried = {key: page.compared for key, page in working.items() if self._may_ask(page.url)}
        page_before = {page_key(page.next_page): key for key, page in self._pages.items() if page.next_page}
        for key in categories.cheapest_cover(untried, covered):
            before = self._pages[key]
            if not self._may_ask(before.url):
                continue
            self._read(before.url, is_surely_category=before.url != self._home)
            after = self._pages[key]
            if len(before.compared - after.compared) >= categories.MIN_SAVED_PAGES:
                # Its cards have moved, most likely to the page before it or the one after.
                self._shifted.add(page_before.get(key, key))
                self._shifted.add(page_key(after.next_page or after.url))

    def _explore(self) -> None:
        """Go over all that the home page and the sitemaps lead to, and read what is new or due, within the budget."""
        visit = self._visit
        budget = categories.exploring_budget(len(self._compared), finds_products=self._finds_products)
        if was_blind(visit.record):
            budget = _PAGES_AT_A_BLIND_SITE
        search_every = None
        if self._finds_products:
            with_cards = [page for page in self._pages.values() if page.cards]
            search_every = categories.days_between_searches(len(with_cards))
        waiting = deque([_Link(self._home, depth=0), *self._in_sitemaps()])
        seen: set[str] = set()
        forbidden = 0
        while waiting and len(seen) < categories.MAX_CATEGORY_PAGES and visit.night.cards.explored < budget:
            link = waiting.popleft()
            key = page_key(link.url)
            if key in seen:
                continue
            seen.add(key)
            if link.depth and not visit.client.allows(link.url):
                forbidden += 1
                continue
            if self._is_due(link, search_every) and self._may_ask(link.url):
                self._read(link.url, is_surely_category=bool(link.earlier_pages), is_exploring=True)
            page = self._pages.get(key)
            if not page:
                continue
            if link.depth < categories.MAX_MENU_DEPTH and not link.earlier_pages:
                waiting.extend(_Link(url, link.depth + 1) for url in page.links)
            next_page = _next_page(link, page)
            if next_page:
                waiting.appendleft(next_page)
        visit.night = replace(visit.night, cards=replace(visit.night.cards, forbidden=forbidden))

    def _in_sitemaps(self) -> list[_Link]:
        pages = self._visit.context.store.get_many(PAGES, self._visit.site.key, self._pages)
        return [_Link(self._pages[key].url, depth=1) for key, page in sorted(pages.items()) if page.listed]

    def _is_due(self, link: _Link, search_every: int | None) -> bool:
        key = page_key(link.url)
        page = self._pages.get(key)
        if not page:
            return len(self._pages) < categories.MAX_CATEGORY_PAGES
        if key in self._shifted:
            return True
        is_known_to_lead_to_products = page.cards or link.depth == 0 or link.earlier_pages
        if search_every and not is_known_to_lead_to_products:
            search_every = categories.DAYS_A_WEEK
        return categories.is_due(key, page, self._day, search_every)

    def _may_ask(self, url: str) -> bool:
        visit = self._visit
        page = self._pages.get(page_key(url))
        if (page and page.tried_on == self._day) or visit.night.cards.failures_in_a_row >= MAX_FAILED_IN_A_ROW:
            return False
        if url != self._home and not visit.platform_client.filter.wants(url):
            return False
        return section_of(url) not in visit.record.closed_sections and visit.client.allows(url)

    def _read(self, url: str, *, is_surely_category: bool, is_exploring: bool = False) -> None:
        """Ask for the page, and keep what it shows. A product's page is left to the plan."""
        visit = self._visit
        key = page_key(url)
        stored = visit.batch.get(PAGES, key)
        planned = PlannedPage(url, listed=False)
        if stored:
            planned = PlannedPage(url, stored.lastmod, listed=stored.listed)
            if stored.offer_ids and url != self._home:
                return
        try:
            attempt = self._reader.read_category(planned, is_surely_category=is_surely_category)
        except SiteStopped as stop:
            self._stay_away_after(stop, url)
            raise
        if not attempt.pages:
            return
        has_failed = self._has_failed(key, attempt)
        self._keep(url, attempt, has_failed=has_failed)
        known = visit.batch.get(CATEGORIES, key)
        if known:
            self._pages[key] = CategorySummary.of(known, self._compared)
        self._count(attempt, has_failed=has_failed, is_exploring=is_exploring)
        if visit.save_is_due or visit.night.cards.requests % _PAGES_BETWEEN_SAVES == 0:
            visit.save()

    def _has_failed(self, key: str, attempt: Attempt) -> bool:
        """Tell whether the try failed. A page that has lost all its cards or links did: it may be under maintenance."""
        if attempt.failure or attempt.is_gone:
            return True
        before = self._pages.get(key)
        now = attempt.category or CategoryPage()
        if not before or now.cards:
            return False
        if before.url != self._home and before.cards:
            return True
        return bool(before.links) and not now.menu_links

    def _keep(self, url: str, attempt: Attempt, *, has_failed: bool) -> None:
        visit = self._visit
        pages = attempt.pages
        if attempt.failure:
            pages = [after_failure(page, attempt.failure.cause, had_offers=bool(page.offer_ids)) for page in pages]
        visit.batch.put(PAGES, pages)
        if has_failed:
            note_failure(visit, url)
        else:
            keep_category(visit, url, attempt.category or CategoryPage())

    def _count(self, attempt: Attempt, *, has_failed: bool, is_exploring: bool) -> None:
        night = self._visit.night
        failures_in_a_row = 0
        if has_failed:
            failures_in_a_row = night.cards.failures_in_a_row + 1
        count = replace(
            night.cards,
            requests=night.cards.requests + 1,
            explored=night.cards.explored + is_exploring,
            failures_in_a_row=failures_in_a_row,
        )
        self._visit.night = replace(night, cards=count, prices=night.prices + attempt.prices)

    def _stay_away_after(self, stop: SiteStopped, url: str) -> None:
        """Leave guarded category pages alone, or they would end every night before a product had its turn."""
        visit = self._visit
        if stop.state not in (SiteState.BOT_CHECK, SiteState.BLOCKED):
            return
        note_failure(visit, url)
        if self._nightly.keys:
            trust = cards.distrusted(visit.record.card_trust, self._day, Problem.of("cards.turned_away", url=url))
            visit.record = replace(visit.record, card_trust=replace(trust, turned_away_on=self._day))


def _next_page(link: _Link, page: CategorySummary) -> _Link | None:
    """Give the page after this one. Paging ends at a page that adds no card to those before it."""
    if not page.next_page or link.earlier_cards.issuperset(page.cards):
        return None
    pages_so_far = link.earlier_pages + 1
    if pages_so_far >= categories.MAX_PAGES_A_CATEGORY:
        return None
    return _Link(page.next_page, link.depth, pages_so_far, link.earlier_cards.union(page.cards))
