"""Which pages a night reads, and in what order. Pure rules."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import chain, zip_longest

from pricedawn.model.page import Page, PageState, PlannedPage, SitemapEntry

REREAD_DAYS = range(23, 38)  # about a month, spread so that one first night does not come back as one heavy night
POSTPONED_DAYS = (1, 2, 4, 7)
MIN_MASS_MOVE = 5  # pages: on a tiny site, "most" proves nothing


@dataclass(frozen=True, kw_only=True)
class Frontier:
    """All that is known of a site's pages, by page key."""

    listed: Mapping[str, SitemapEntry]  # tonight, product sitemaps first
    pages: Mapping[str, Page]
    watched: Set[str]  # behind a comparison
    given: Mapping[str, str]  # by a user, with their addresses
    lastmod_floor: datetime | None


def raised_floor(frontier: Frontier, now: datetime) -> datetime | None:
    """A lastmod that moves on most of a site's pages at once says nothing, tonight or later."""
    dated = [(frontier.pages[key], entry) for key, entry in frontier.listed.items() if key in frontier.pages]
    floor = frontier.lastmod_floor
    later = [entry.lastmod for page, entry in dated if entry.lastmod and moved(page, entry.lastmod, floor)]
    if len(later) < MIN_MASS_MOVE or 2 * len(later) <= sum(bool(entry.lastmod) for _, entry in dated):
        return floor
    # One date far ahead must not silence the others for good.
    return max((lastmod for lastmod in later if (lastmod - now).days < 1), default=max(later))


def moved(page: Page, lastmod: datetime | None, floor: datetime | None) -> bool:
    return lastmod is not None and lastmod != page.lastmod and (floor is None or lastmod > floor)


def never_read(frontier: Frontier) -> list[str]:
    return [key for key in frontier.listed if key not in frontier.pages and key not in frontier.given]


def plan(frontier: Frontier, new: Iterable[str], day: date) -> list[PlannedPage]:
    """Never-read pages, then the stalest. Every other place goes to a page behind a comparison."""
    due = [page for page in frontier.pages.values() if _is_due(page, frontier, day)]
    due.sort(key=lambda page: (page.state is not PageState.READ, page.read_on or page.tried_on))
    nightly = {*frontier.watched, *frontier.given}
    first = [*(key for key in frontier.given if key not in frontier.pages), *(p.key for p in due if p.key in nightly)]
    others = chain(new, (page.key for page in due if page.key not in nightly))
    return [_planned(key, frontier) for pair in zip_longest(others, first) for key in pair if key]


def relisted(pages: Iterable[Page], listed: Set[str], complete: bool, last_pass: date | None) -> list[Page]:
    """The pages whose mark changes. Only a complete pass over the sitemaps can show that one is no longer listed."""
    changed = []
    for page in pages:
        if page.key in listed and not page.listed:
            # A dropped page that went off the list and came back is news, as a moved lastmod is.
            state = PageState.FAILING if page.state is PageState.DROPPED else page.state
            changed.append(replace(page, listed=True, last_listed_on=None, state=state))
        elif complete and page.listed and page.key not in listed:
            changed.append(replace(page, listed=False, last_listed_on=last_pass))
    return changed


def after_failure(page: Page, cause: str, had_offers: bool) -> Page:
    """A page with offers is postponed. One with none that fails the same way twice is dropped."""
    dropped = not had_offers and page.failure == cause
    state = PageState.DROPPED if dropped else PageState.FAILING
    return replace(page, state=state, failure=cause, failures=page.failures + 1)


def excused(page: Page) -> Page:
    """The site failed, not the page: it waits one night, and comes no nearer to being dropped."""
    return replace(page, state=PageState.FAILING, failures=1)


def _is_due(page: Page, frontier: Frontier, day: date) -> bool:
    entry, given = frontier.listed.get(page.key), page.key in frontier.given
    age = (day - page.tried_on).days
    if age < 1 or not (entry or given or page.offer_ids):
        return False
    if entry and moved(page, entry.lastmod, frontier.lastmod_floor):
        return True
    nightly = given or page.key in frontier.watched
    if page.state is PageState.DROPPED and not nightly:
        return False
    if page.state is not PageState.READ:
        return age >= POSTPONED_DAYS[min(max(page.failures, 1), len(POSTPONED_DAYS)) - 1]
    return nightly or age >= REREAD_DAYS[int(page.key, 16) % len(REREAD_DAYS)]


def _planned(key: str, frontier: Frontier) -> PlannedPage:
    entry, page = frontier.listed.get(key), frontier.pages.get(key)
    if not entry:
        return PlannedPage(page.url if page else frontier.given[key], page.lastmod if page else None, listed=False)
    if not page:
        return PlannedPage(entry.url, entry.lastmod, new=key not in frontier.given)
    # The stored address spares the redirect to https or www, for as long as it works.
    return PlannedPage(page.url if page.state is PageState.READ else entry.url, entry.lastmod)
