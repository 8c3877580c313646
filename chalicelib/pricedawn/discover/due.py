"""Which pages a night reads, and in what order. Pure rules."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from itertools import chain, zip_longest

from pricedawn.model.page import Page, PageState, PlannedPage, SitemapEntry
from pricedawn.model.status import GONE_CAUSES

REREAD_DAYS = range(23, 38)  # about a month, spread so that one first night does not come back as one heavy night
POSTPONED_DAYS = (1, 2, 4, 7)  # after the first failure in a row, the second, and so on
FIRST_RETRY_DAYS = 7  # of a dropped page, unless the shop said that it does not exist
MIN_MASS_MOVE = 5  # pages: on a tiny site, "most" proves nothing


@dataclass(frozen=True, kw_only=True)
class Frontier:
    """All that is known of a site's pages, by page key."""

    listed: Mapping[str, SitemapEntry]  # tonight, product sitemaps first
    pages: Mapping[str, Page]
    watched: Set[str]  # behind a comparison
    given: Mapping[str, str]  # by a user, with their addresses
    lastmod_floor: datetime | None  # lastmods up to this one are ignored
    rereads: int = 0  # the site's; a page that was tried before the latest is due

    @cached_property
    def has_offers(self) -> bool:
        return any(page.offer_ids for page in self.pages.values())


def raised_floor(frontier: Frontier, now: datetime) -> datetime | None:
    """Return the date up to which a site's lastmods are ignored.

    It rises when most of the site's lastmods move at once, since such a move says nothing of any one page.
    """
    dated_pages = 0
    moved_dates = []
    for key, entry in frontier.listed.items():
        if entry.lastmod and key in frontier.pages:
            dated_pages += 1
            if moved(frontier.pages[key], entry.lastmod, frontier.lastmod_floor):
                moved_dates.append(entry.lastmod)
    if len(moved_dates) < MIN_MASS_MOVE or 2 * len(moved_dates) <= dated_pages:
        return frontier.lastmod_floor
    # One date far ahead must not silence the others for good.
    believable_dates = [lastmod for lastmod in moved_dates if (lastmod - now).days < 1]
    return max(believable_dates or moved_dates)


def moved(page: Page, lastmod: datetime | None, floor: datetime | None) -> bool:
    """Whether the sitemap's lastmod says that the page changed since it was last tried."""
    if lastmod is None or lastmod == page.lastmod:
        return False
    return floor is None or lastmod > floor


def never_read(frontier: Frontier) -> list[str]:
    """Return the keys of the listed pages that were never tried, other than those that a user gave."""
    return [key for key in frontier.listed if key not in frontier.pages and key not in frontier.given]


def plan(frontier: Frontier, new: Iterable[str], day: date) -> list[PlannedPage]:
    """Order the night's pages: the never-read, then the stalest. Every other place goes to a page read nightly."""
    due = [page for page in frontier.pages.values() if _is_due(page, frontier, day)]
    due.sort(key=lambda page: (page.state is not PageState.READ, page.tried_on, page.read_in_full_on or date.min))
    nightly_keys = [key for key in frontier.given if key not in frontier.pages]
    other_keys = list(new)
    for page in due:
        if _is_nightly(page, frontier):
            nightly_keys.append(page.key)
        else:
            other_keys.append(page.key)
    alternating_keys = chain.from_iterable(zip_longest(other_keys, nightly_keys))
    return [_planned(key, frontier) for key in alternating_keys if key]


def unasked_offers(frontier: Frontier, planned: Iterable[PlannedPage], day: date) -> int:
    """Count the offers that should get a price every night, but whose pages are not in tonight's plan."""
    nightly = [page for page in frontier.pages.values() if _is_nightly(page, frontier) and page.tried_on != day]
    expected = sum(len(page.offer_ids) for page in nightly)
    return max(expected - sum(page.nightly_offers for page in planned), 0)


def was_tried_on(page: Page, day: date, rereads: int) -> bool:
    """Whether the page was tried that day, and not before a person asked us to read its site afresh."""
    return page.tried_on == day and not _awaits_reread(page, rereads)


def _awaits_reread(page: Page, rereads: int) -> bool:
    return page.rereads != rereads and page.state is not PageState.IN_LIST


def relisted(pages: Iterable[Page], listed: Set[str], complete: bool, last_pass: date | None) -> list[Page]:
    """Return the pages that came onto the sitemaps or went off them, marked so.

    Only a complete pass over the sitemaps can show that a page is no longer listed.
    """
    changed = []
    for page in pages:
        if page.key in listed and not page.listed:
            if page.state is PageState.DROPPED:  # its return is news, so it gets another try
                page = replace(page, state=PageState.FAILING)
            changed.append(replace(page, listed=True, last_listed_on=None))
        elif complete and page.listed and page.key not in listed:
            changed.append(replace(page, listed=False, last_listed_on=last_pass))
    return changed


def after_failure(page: Page, cause: str, had_offers: bool) -> Page:
    """Count a failure and postpone the page. One with no offers that fails the same way twice is dropped."""
    dropped = not had_offers and page.failure == cause
    state = PageState.DROPPED if dropped else PageState.FAILING
    return replace(page, state=state, failure=cause, failures=page.failures + 1)


def excused(page: Page) -> Page:
    """Postpone the page one night, with no step towards dropping it: it was the site that failed."""
    return replace(page, state=PageState.FAILING, failures=1)


def _is_nightly(page: Page, frontier: Frontier) -> bool:
    return page.key in frontier.given or page.key in frontier.watched


def _is_due(page: Page, frontier: Frontier, day: date) -> bool:
    entry = frontier.listed.get(page.key)
    days_since_try = (day - page.tried_on).days
    is_of_interest = entry or page.key in frontier.given or page.offer_ids
    if not is_of_interest or was_tried_on(page, day, frontier.rereads):
        return False
    if days_since_try < 0 or _awaits_reread(page, frontier.rereads) or not frontier.has_offers:
        return True
    if entry and moved(page, entry.lastmod, frontier.lastmod_floor):
        return True
    is_nightly = _is_nightly(page, frontier)
    days_between_reads = REREAD_DAYS[int(page.key, 16) % len(REREAD_DAYS)]
    if page.state is PageState.DROPPED and not is_nightly:
        if page.failures <= 2 and page.failure not in GONE_CAUSES:
            return days_since_try >= FIRST_RETRY_DAYS
        return days_since_try >= days_between_reads
    if page.state is not PageState.READ:
        failures = min(max(page.failures, 1), len(POSTPONED_DAYS))
        return days_since_try >= POSTPONED_DAYS[failures - 1]
    return is_nightly or days_since_try >= days_between_reads


def _planned(key: str, frontier: Frontier) -> PlannedPage:
    entry = frontier.listed.get(key)
    page = frontier.pages.get(key)
    nightly_offers = len(page.offer_ids) if page and _is_nightly(page, frontier) else 0
    if entry and page:
        # The stored address spares the redirect to https or www, for as long as it works.
        url = page.url if page.state is PageState.READ else entry.url
        return PlannedPage(url, entry.lastmod, nightly_offers=nightly_offers)
    if entry:
        return PlannedPage(entry.url, entry.lastmod, new=key not in frontier.given)
    if page:
        return PlannedPage(page.url, page.lastmod, listed=False, nightly_offers=nightly_offers)
    return PlannedPage(frontier.given[key], listed=False)
