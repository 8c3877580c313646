"""Fetch one page, and store what it shows."""

import logging
from dataclasses import dataclass, field

from pricedawn.discover.due import after_failure, excused, moved
from pricedawn.extract.page import EXTRACTOR_VERSION, read_page
from pricedawn.fetch.errors import FetchFailed, Forbidden, SiteStopped
from pricedawn.fetch.limits import MAX_REDIRECTS
from pricedawn.fetch.transport import Response, conditional_headers
from pricedawn.jobs.crawl.fatal_pages import FatalPageWatch
from pricedawn.jobs.crawl.planning import page_filter
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.address import digest, origin_of
from pricedawn.model.frozen import replace
from pricedawn.model.offer import Doubt, Withdrawal
from pricedawn.model.page import Page, PageState, PlannedPage, page_key
from pricedawn.model.reading import PageKind, Reading
from pricedawn.store.tables.pages import PAGES

log = logging.getLogger(__name__)

_GONE = (404, 410)
_MOVED_FOR_GOOD = (301, 308)
_TRIES_AT_AN_EMPTIED_PAGE = 6


@dataclass
class Attempt:
    """One planned page, with those that it redirected to. Its pages are still to be put in the batch."""

    pages: list[Page] = field(default_factory=list)
    failure: FetchFailed | None = None  # the pages are as they were before it
    outcome: str | None = None  # for a page that answered, but has nothing for us


class PageReader:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._offers, self._filter = visit, visit.offers, page_filter(visit)
        settings = visit.site.settings
        self._hints = settings.page_hints(visit.record.currency or visit.context.settings.shop.currency)
        self._reader = digest(EXTRACTOR_VERSION, self._hints)
        self._witness = FatalPageWatch(visit)

    def read(self, planned: PlannedPage) -> Attempt:
        page, tried_today = self._page(planned.url)
        if tried_today:
            return Attempt()
        self._offers.change_announced = moved(page, planned.lastmod, self._visit.record.lastmod_floor)
        attempt = Attempt([replace(page, lastmod=planned.lastmod, listed=planned.listed)])
        try:
            self._follow(attempt)
        except FetchFailed as error:
            attempt.failure = error
        except SiteStopped:
            # It goes to the back, or one guarded page would end every night before the others had their turn.
            self._visit.batch.put(PAGES, map(excused, attempt.pages))
            raise
        return attempt

    def take(self, hops: list[Response], with_offers: bool) -> list[Page]:
        """The pages of answers that we already have, as read. Any that has offers to account for is left as it is."""
        pages = list({page.key: page for page, _ in (self._page(hop.url) for hop in hops)}.values())
        if with_offers:
            pages[-1] = self._answered(pages[-1], hops[-1], False, [])
        last = [pages.pop()] if with_offers else []
        return [*(_read(page) for page in pages if not page.offer_ids), *last]

    def _page(self, url: str) -> tuple[Page, bool]:
        key, today = page_key(url), self._visit.context.today
        if page := self._visit.batch.get(PAGES, key):
            return replace(page, url=url, tried_on=today, redirects_to=None), page.tried_on >= today
        return Page(
            site=self._visit.site.key, key=key, url=url, state=PageState.READ, tried_on=today, listed=False
        ), False

    def _follow(self, attempt: Attempt) -> None:
        """A redirect leads to a page in its own right, which is not read twice in a day either."""
        pages, asked, for_good = attempt.pages, set(), True
        for _ in range(MAX_REDIRECTS + 1):
            page = pages[-1]
            asked.add(page.url)
            conditional = page.reader == self._reader and self._offers.can_confirm(page.key, page.offer_ids)
            headers = conditional_headers(page.validators if conditional else None)
            response = self._visit.client.get(page.url, headers)
            if not response.is_redirect:
                pages[-1] = self._answered(page, response, bool(headers), pages[:-1])
                return self._settle(attempt, pages[:-1], pages[-1], for_good)
            url = self._checked(response.target())
            for_good &= response.status in _MOVED_FOR_GOOD
            if url in asked:
                break
            if page_key(url) == page.key:
                pages[-1] = replace(page, url=url)
                continue
            target, tried_today = self._page(url)
            if tried_today:
                return self._settle(attempt, pages[:], target, for_good)
            pages.append(target)
        raise FetchFailed("too_many_redirects")

    def _checked(self, url: str) -> str:
        if not self._filter.scope.holds(url):
            raise FetchFailed("off_site", origin_of(url))
        if self._filter.excludes(url):
            raise FetchFailed("excluded")
        if not self._visit.client.allows(url):
            raise Forbidden
        return url

    def _answered(self, page: Page, response: Response, conditional: bool, came_from: list[Page]) -> Page:
        if response.status == 304 and conditional:
            self._offers.confirm(page.offer_ids)
            return _read(page)
        if response.status in _GONE:
            return self._gone(page, f"http_{response.status}")
        if response.status != 200:
            raise FetchFailed(f"http_{response.status}", f"HTTP {response.status}")
        with self._witness.parsing(page.key):
            reading = self._parse(response)
        if reading.kind is PageKind.NOT_FOUND:
            return self._gone(page, "not_found")
        scope = self._filter.scope
        listings = [each if scope.holds(each.url) else replace(each, url=page.url) for each in reading.listings]
        previous = page.offer_ids or [each for hop in came_from for each in hop.offer_ids]
        ids = self._offers.record(page.key, listings, previous, [hop.key for hop in came_from])
        understood = ids or reading.kind is PageKind.CATEGORY
        hides_variants = any(Doubt.RANGE in each.doubts for each in listings)  # which a list may have shown
        how = Withdrawal.GONE if understood and not hides_variants else Withdrawal.VANISHED
        lost = self._offers.withdraw(page.key, set(page.offer_ids) - set(ids), how)
        if lost and not understood and page.failures < _TRIES_AT_AN_EMPTIED_PAGE:
            return after_failure(page, "no_offer", had_offers=True)
        return replace(_read(page), offer_ids=ids, validators=response.validators, reader=self._reader)

    def _parse(self, response: Response) -> Reading:
        try:
            return read_page(response.body, response.url, self._hints, response.headers.get("Content-Type"))
        except Exception as error:  # one page never stops the others
            log.warning("%s: skipped, since the parser failed on it: %r", response.url, error)
            raise FetchFailed("parser", repr(error)) from error

    def _gone(self, page: Page, cause: str) -> Page:
        had_offers = self._offers.withdraw(page.key, page.offer_ids, Withdrawal.GONE) > 0
        return replace(after_failure(page, cause, had_offers), offer_ids=(), validators=None)

    def _settle(self, attempt: Attempt, hops: list[Page], last: Page, for_good: bool) -> None:
        """Offers that did not come along to the last page are withdrawn."""
        attempt.outcome = last.failure
        # A temporary redirect to a page with no product may be a queue or a maintenance notice.
        how = Withdrawal.GONE if for_good or last.offer_ids or last.failure else Withdrawal.VANISHED
        for place, hop in enumerate(hops):
            lost = self._offers.withdraw(hop.key, hop.offer_ids, how)
            if lost and how is Withdrawal.VANISHED and hop.failures < _TRIES_AT_AN_EMPTIED_PAGE:
                attempt.pages[place] = after_failure(hop, "no_offer", had_offers=True)
            else:
                attempt.pages[place] = replace(_read(hop), offer_ids=(), validators=None, redirects_to=last.key)


def _read(page: Page) -> Page:
    return replace(page, state=PageState.READ, read_on=page.tried_on, failure=None, failures=0)
