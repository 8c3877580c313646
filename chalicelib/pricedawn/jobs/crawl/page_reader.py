"""Fetch one page, and store what it shows."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

from pricedawn.discover.due import after_failure, excused, moved
from pricedawn.extract.page import EXTRACTOR_VERSION, read_page
from pricedawn.fetch.errors import BadStatus, FetchFailed, ParserFailed, SiteStopped, TooManyRedirects
from pricedawn.fetch.limits import MAX_REDIRECTS
from pricedawn.fetch.transport import Response, conditional_headers
from pricedawn.jobs.crawl.fatal_pages import FatalPageWatch
from pricedawn.jobs.crawl.planning import page_filter
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.language.problem import Problem
from pricedawn.model.address import digest, origin_of
from pricedawn.model.frozen import replace
from pricedawn.model.offer import Doubt, Listing, Withdrawal
from pricedawn.model.page import Page, PageState, PlannedPage, page_key
from pricedawn.model.reading import PageKind, Reading
from pricedawn.model.status import GONE_STATUSES, NOT_FOUND, http_cause
from pricedawn.store.tables.pages import PAGES

log = logging.getLogger(__name__)

OFF_SITE = "off_site"  # the cause for a page that redirects out of the site
_NOT_MODIFIED = 304
_PERMANENT_REDIRECTS = (301, 308)
_TRIES_AT_AN_EMPTIED_PAGE = 6


@dataclass
class Attempt:
    """What came of one planned page. The caller still has to put its pages in the batch."""

    pages: list[Page] = field(default_factory=list)  # the planned page, and those that it redirected to
    failure: FetchFailed | None = None  # the pages are then as they were before it
    empty_because: str | None = None  # the cause, for a page that answered but has nothing for us


class PageReader:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._offers = visit.offers
        self._filter = page_filter(visit)
        currency = visit.record.currency or visit.context.settings.shop.currency
        self._hints = visit.site.settings.page_hints(currency)
        self._reader_digest = digest(EXTRACTOR_VERSION, self._hints)
        self._fatal_pages = FatalPageWatch(visit)

    def read(self, planned: PlannedPage) -> Attempt:
        """Fetch the page and record its offers. One that was already tried today gives an empty attempt."""
        page, tried_today = self._load_page(planned.url)
        if tried_today:
            return Attempt()
        self._offers.change_announced = moved(page, planned.lastmod, self._visit.record.lastmod_floor)
        attempt = Attempt([replace(page, lastmod=planned.lastmod, listed=planned.listed)])
        try:
            self._follow_redirects(attempt)
        except FetchFailed as error:
            attempt.failure = error
        except SiteStopped:
            # It goes to the back, or one guarded page would end every night before the others had their turn.
            self._visit.batch.put(PAGES, map(excused, attempt.pages))
            raise
        return attempt

    def take(self, hops: list[Response], with_offers: bool) -> list[Page]:
        """Give the pages of a chain of answers that we already have, marked as read.

        `with_offers` records the last one's offers. Any other page that has offers is left out, to be read in its turn.
        """
        pages_by_key = {}
        for hop in hops:
            page, _ = self._load_page(hop.url)
            pages_by_key[page.key] = page
        pages = list(pages_by_key.values())
        recorded = []
        if with_offers:
            recorded.append(self._after_answer(pages.pop(), hops[-1], came_from=[]))
        return [_as_read(page) for page in pages if not page.offer_ids] + recorded

    def _load_page(self, url: str) -> tuple[Page, bool]:
        """Give the page for this address, marked as tried today, and whether it already was."""
        key = page_key(url)
        today = self._visit.context.today
        stored = self._visit.batch.get(PAGES, key)
        if stored:
            return replace(stored, url=url, tried_on=today, redirects_to=None), stored.tried_on >= today
        new = Page(site=self._visit.site.key, key=key, url=url, state=PageState.READ, tried_on=today, listed=False)
        return new, False

    def _follow_redirects(self, attempt: Attempt) -> None:
        """Ask for the attempt's page, and add each page that it redirects to. None of them is read twice in a day."""
        pages = attempt.pages
        asked = set()
        permanent = True
        for _ in range(MAX_REDIRECTS + 1):
            page = pages[-1]
            asked.add(page.url)
            headers = self._conditional_headers(page)
            response = self._visit.client.get(page.url, headers)
            if not response.is_redirect:
                came_from = pages[:-1]
                if headers and response.status == _NOT_MODIFIED:
                    self._offers.confirm(page.offer_ids)
                    pages[-1] = _as_read(page)
                else:
                    pages[-1] = self._after_answer(page, response, came_from)
                self._finish(attempt, came_from, destination=pages[-1], permanent=permanent)
                return
            url = response.target()
            self._check_redirect(url)
            permanent = permanent and response.status in _PERMANENT_REDIRECTS
            if url in asked:
                break
            if page_key(url) == page.key:  # another spelling of the same page
                pages[-1] = replace(page, url=url)
                continue
            target, tried_today = self._load_page(url)
            if tried_today:
                self._finish(attempt, list(pages), destination=target, permanent=permanent)
                return
            pages.append(target)
        raise TooManyRedirects

    def _conditional_headers(self, page: Page) -> dict[str, str]:
        """Give the headers that let the shop answer "not modified", if we could rest on what we read last time."""
        if page.reader == self._reader_digest and self._offers.can_confirm(page.key, page.offer_ids):
            return conditional_headers(page.validators)
        return {}

    def _check_redirect(self, url: str) -> None:
        """Raise unless a page's redirect may be followed to this address."""
        if not self._filter.scope.holds(url):
            raise FetchFailed(OFF_SITE, Problem.of("crawl.other_address", address=origin_of(url)))
        if self._filter.excludes(url):
            raise FetchFailed("excluded", Problem.of("crawl.excluded"))
        self._visit.client.check(url)  # now, so that no page is stored for an address that we won't ask for

    def _after_answer(self, page: Page, response: Response, came_from: list[Page]) -> Page:
        """Record and withdraw offers as the answer says, and give the page's new state."""
        if response.status in GONE_STATUSES:
            return self._after_gone(page, http_cause(response.status))
        if response.status != 200:
            raise BadStatus(response.status)
        with self._fatal_pages.parsing(page.key):
            reading = self._parse(response)
        if reading.kind is PageKind.NOT_FOUND:
            return self._after_gone(page, NOT_FOUND)

        listings = [self._kept_on_site(listing, page) for listing in reading.listings]
        earlier_ids = page.offer_ids or [offer_id for hop in came_from for offer_id in hop.offer_ids]
        offer_ids = self._offers.record(page.key, listings, earlier_ids, [hop.key for hop in came_from])

        understood = bool(offer_ids) or reading.kind is PageKind.CATEGORY
        withdrawal = _withdrawal_of_missing_offers(listings, understood)
        withdrawn = self._offers.withdraw(page.key, set(page.offer_ids) - set(offer_ids), withdrawal)
        if withdrawn and not understood and page.failures < _TRIES_AT_AN_EMPTIED_PAGE:
            return _as_emptied(page)
        return replace(_as_read(page), offer_ids=offer_ids, validators=response.validators, reader=self._reader_digest)

    def _parse(self, response: Response) -> Reading:
        try:
            return read_page(response.body, response.url, self._hints, response.headers.get("Content-Type"))
        except Exception as error:  # one page never stops the others
            log.warning("%s: skipped, since the parser failed on it: %r", response.url, error)
            raise ParserFailed(error) from error

    def _kept_on_site(self, listing: Listing, page: Page) -> Listing:
        """Give the listing the page's address, if its own points out of the site."""
        if self._filter.scope.holds(listing.url):
            return listing
        return replace(listing, url=page.url)

    def _after_gone(self, page: Page, cause: str) -> Page:
        withdrawn = self._offers.withdraw(page.key, page.offer_ids, Withdrawal.GONE)
        failed = after_failure(page, cause, had_offers=withdrawn > 0)
        return replace(failed, offer_ids=(), validators=None)

    def _finish(self, attempt: Attempt, redirecting: list[Page], *, destination: Page, permanent: bool) -> None:
        """Note how the attempt ended. Withdraw the redirecting pages' offers that did not come along."""
        attempt.empty_because = destination.failure
        withdrawal = Withdrawal.GONE
        if not (permanent or destination.offer_ids or destination.failure):
            # A temporary redirect to a page with no product may be a queue or a maintenance notice.
            withdrawal = Withdrawal.VANISHED
        for place, hop in enumerate(redirecting):
            withdrawn = self._offers.withdraw(hop.key, hop.offer_ids, withdrawal)
            if withdrawn and withdrawal is Withdrawal.VANISHED and hop.failures < _TRIES_AT_AN_EMPTIED_PAGE:
                hop = _as_emptied(hop)
            else:
                hop = replace(_as_read(hop), offer_ids=(), validators=None, redirects_to=destination.key)
            attempt.pages[place] = hop


def _withdrawal_of_missing_offers(listings: Sequence[Listing], understood: bool) -> Withdrawal:
    """Say whether an offer that a page no longer shows is gone, or is only out of our sight."""
    hides_variants = any(Doubt.RANGE in listing.doubts for listing in listings)  # which a list may have shown
    if understood and not hides_variants:
        return Withdrawal.GONE
    return Withdrawal.VANISHED


def _as_read(page: Page) -> Page:
    return replace(page, state=PageState.READ, read_on=page.tried_on, failure=None, failures=0)


def _as_emptied(page: Page) -> Page:
    """Mark a page whose offers vanished as failing, so that it is tried again soon."""
    return after_failure(page, "no_offer", had_offers=True)
