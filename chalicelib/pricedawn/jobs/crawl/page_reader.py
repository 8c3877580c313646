"""Fetch one page, and store what it shows."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from urllib.parse import urlsplit

from pricedawn.discover.card_addresses import is_filtered_or_sorted
from pricedawn.discover.cards import with_card
from pricedawn.discover.due import after_failure, excused, moved, was_tried_on
from pricedawn.extract.page import EXTRACTOR_VERSION, read_page
from pricedawn.fetch.errors import BadStatus, FetchFailed, ParserFailed, SiteStopped, TooManyRedirects
from pricedawn.fetch.limits import MAX_REDIRECTS
from pricedawn.fetch.transport import Response, conditional_headers
from pricedawn.jobs.crawl import no_price
from pricedawn.jobs.crawl.card_check import check_card
from pricedawn.jobs.crawl.countries import doubted_if_sent_abroad
from pricedawn.jobs.crawl.fatal_pages import FatalPageWatch
from pricedawn.jobs.crawl.known_categories import category_in, home_address, keep_category
from pricedawn.jobs.crawl.marked_addresses import get_page
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.language.problem import Problem
from pricedawn.model.address import digest, origin_of
from pricedawn.model.cards import CardClaim
from pricedawn.model.category import CategoryPage
from pricedawn.model.clock import is_recent
from pricedawn.model.coverage import PriceCount
from pricedawn.model.frozen import replace
from pricedawn.model.offer import Availability, Doubt, Listing, Offer, Withdrawal
from pricedawn.model.page import Page, PageState, PlannedPage, page_key
from pricedawn.model.reading import PageKind, Reading
from pricedawn.model.status import GONE_STATUSES, NOT_FOUND, http_cause
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import PAGES
from pricedawn.text.address_marks import without_marks

log = logging.getLogger(__name__)

OFF_SITE = "off_site"  # the cause for a page that redirects out of the site
_NOT_MODIFIED = 304
_PERMANENT_REDIRECTS = (301, 308)
_TRIES_AT_AN_EMPTIED_PAGE = 6
_READ_IN_FULL_EVERY_DAYS = 7
_DAYS_WITHOUT_VALIDATORS = 90  # after a site's were caught lying


@dataclass
class Attempt:
    """What came of one planned page. The caller still has to put its pages in the batch."""

    pages: list[Page] = field(default_factory=list)  # the planned page, and those that it redirected to
    failure: FetchFailed | None = None  # the pages are then as they were before it
    empty_because: str | None = None  # the cause, for a page that answered but has nothing for us
    prices: PriceCount = field(default_factory=PriceCount)
    problem: Problem | None = None  # why it gave no price
    is_gone: bool = False  # the shop says that there is no such page, or sends us to another
    size: int = 0  # of the last answer, in bytes
    pages_before: list[Page] = field(default_factory=list)
    needs_body: bool = False  # "not modified" would not do
    wants_category: bool = False  # it is asked for in search of cards and menus
    is_surely_category: bool = False  # so a lone card on it is not taken for a product's page
    category: CategoryPage | None = None  # what it showed, if that was wanted

    @property
    def asked(self) -> Page:
        """The planned page, as it was before its answer."""
        return self.pages_before[0]


class PageReader:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._offers = visit.offers
        self._filter = visit.platform_client.filter
        currency = visit.record.currency or visit.context.settings.shop.currency
        self._hints = visit.platform_client.page_hints(currency)
        self._country_headers = visit.platform_client.country_headers(visit.record.platform)
        self._reader_digest = digest(EXTRACTOR_VERSION, self._hints)
        self._fatal_pages = FatalPageWatch(visit)

    def read(self, planned: PlannedPage) -> Attempt:
        """Fetch the page and record its offers. One that was already tried today gives an empty attempt."""
        if planned.card:
            return self._read_and_check_card(planned, planned.card)
        return self._read(planned, Attempt())

    def read_category(self, planned: PlannedPage, *, is_surely_category: bool) -> Attempt:
        """Fetch a page for its cards and menus."""
        return self._read(planned, Attempt(needs_body=True, wants_category=True, is_surely_category=is_surely_category))

    def keep_as_category(self, url: str, response: Response) -> None:
        """Keep the cards and menus of an answer that we already have."""
        with self._fatal_pages.parsing(page_key(response.url)):
            category = category_in(response, self._visit.platform_client, self._hints)
        keep_category(self._visit, url, category)

    def confirm_by_card(self, planned: PlannedPage) -> Attempt | None:
        """Record a sighting of the page's offer on its card's word. Give None if the page must be read after all."""
        page, tried_today = self._load_page(planned.url)
        if not planned.card or tried_today or not self._can_confirm_offers(page):
            return None
        self._offers.change_announced = False
        self._offers.confirm(page.offer_ids)
        page = with_card(replace(page, lastmod=planned.lastmod, listed=planned.listed), planned.card)
        attempt = Attempt([_as_read(page)], pages_before=[page])
        self._count_prices(attempt, page)
        return attempt

    def _read_and_check_card(self, planned: PlannedPage, card: CardClaim) -> Attempt:
        page, _ = self._load_page(planned.url)
        held = self._stored_offers(page.offer_ids)
        attempt = self._read(planned, Attempt(needs_body=True))
        if len(attempt.pages) != 1 or attempt.problem:
            return attempt
        attempt.pages[0] = with_card(attempt.pages[0], card)
        found = self._stored_offers(attempt.pages[0].offer_ids)
        if len(held) == len(found) == 1 and page.reader == self._reader_digest and not found[0].doubts:
            check_card(self._visit, card, held=held[0], found=found[0])
        return attempt

    def _read(self, planned: PlannedPage, attempt: Attempt) -> Attempt:
        """Fill in the attempt, which so far says only how the page is to be read."""
        page, tried_today = self._load_page(planned.url)
        if tried_today:
            return Attempt()
        self._offers.change_announced = moved(page, planned.lastmod, self._visit.record.lastmod_floor)
        attempt.pages = [replace(page, lastmod=planned.lastmod, listed=planned.listed)]
        attempt.pages_before = list(attempt.pages)
        try:
            self._follow_redirects(attempt)
        except FetchFailed as error:
            attempt.failure = error
            attempt.problem = error.problem
            is_first_outage = error.is_outage and planned.new  # it may well have had a price
            attempt.prices = PriceCount(expected_offers=len(page.offer_ids) or int(is_first_outage))
        except SiteStopped:
            # It goes to the back, or one guarded page would end every night before the others had their turn.
            self._visit.batch.put(PAGES, map(excused, attempt.pages))
            raise
        return attempt

    def was_tried_today(self, url: str) -> bool:
        _, tried_today = self._load_page(url)
        return tried_today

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
            attempt = Attempt(pages_before=[pages.pop()])
            recorded.append(self._after_answer(attempt.asked, hops[-1], came_from=[], attempt=attempt))
            if urlsplit(hops[-1].url).path != "/":  # a home page's price says nothing of the site's other pages
                self._count_prices(attempt, recorded[0])
                self._visit.night = replace(self._visit.night, prices=self._visit.night.prices + attempt.prices)
        return [_as_read(page) for page in pages if not page.offer_ids] + recorded

    def _load_page(self, url: str) -> tuple[Page, bool]:
        """Give the page for this address, marked as tried today, and whether it already was."""
        key = page_key(url)
        today = self._visit.context.today
        stored = self._visit.batch.get(PAGES, key)
        rereads = self._visit.record.rereads
        if stored:
            page = replace(stored, url=url, tried_on=today, redirects_to=None, rereads=rereads)
            if stored.rereads != rereads:
                page = replace(page, validators=None)
            return page, was_tried_on(stored, today, rereads)
        new = Page(site=self._visit.site.key, key=key, url=url, state=PageState.READ, tried_on=today, listed=False)
        return replace(new, rereads=rereads), False

    def _follow_redirects(self, attempt: Attempt) -> None:
        """Ask for the attempt's page, and add each page that it redirects to. None of them is read twice in a day."""
        pages = attempt.pages
        asked = set()
        permanent = True
        for _ in range(MAX_REDIRECTS + 1):
            page = pages[-1]
            asked.add(page.url)
            headers = {} if attempt.needs_body else self._conditional_headers(page)
            is_spot_check = bool(headers) and self._is_spot_check_due()
            if is_spot_check:
                headers = {}
            response = get_page(self._visit.client, page.url, self._country_headers | headers)
            attempt.size = len(response.body)
            if not response.is_redirect:
                came_from = pages[:-1]
                if response.status in (200, _NOT_MODIFIED):
                    response.check_age()
                if headers and response.status == _NOT_MODIFIED:
                    self._offers.confirm(page.offer_ids)
                    pages[-1] = _as_read(page)
                else:
                    pages[-1] = self._after_answer(page, response, came_from=came_from, attempt=attempt)
                if is_spot_check and pages[-1].offer_ids:
                    self._visit.night = replace(self._visit.night, validators_checked=True)
                self._finish(attempt, came_from, destination=pages[-1], permanent=permanent)
                self._count_prices(attempt, pages[-1])
                return
            url = without_marks(response.target())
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
                self._count_prices(attempt, target, is_counted=True)
                return
            pages.append(target)
        raise TooManyRedirects

    def _conditional_headers(self, page: Page) -> dict[str, str]:
        """Give the headers that let the shop answer "not modified", if we could rest on what we read last time."""
        today = self._visit.context.today
        lied_on = self._visit.record.validators_lied_on
        if is_recent(lied_on, today, days=_DAYS_WITHOUT_VALIDATORS):
            return {}
        if not is_recent(page.read_in_full_on, today, days=_READ_IN_FULL_EVERY_DAYS):
            return {}
        if self._can_confirm_offers(page):
            return conditional_headers(page.validators)
        return {}

    def _can_confirm_offers(self, page: Page) -> bool:
        """Tell whether the page's stored offers are what we would read from it, if it has not changed."""
        return page.reader == self._reader_digest and self._offers.can_confirm(page.key, page.offer_ids)

    def _is_spot_check_due(self) -> bool:
        """Tell whether tonight still needs its one full read, which shows whether the other pages' 304s are true."""
        night = self._visit.night
        return night.planned > 1 and not night.validators_checked

    def _check_redirect(self, url: str) -> None:
        """Raise unless a page's redirect may be followed to this address."""
        if not self._filter.scope.holds(url):
            raise FetchFailed(OFF_SITE, Problem.of("crawl.other_address", address=origin_of(url)))
        if self._filter.excludes(url):
            raise FetchFailed("excluded", Problem.of("crawl.excluded"))
        self._visit.client.check(url)  # now, so that no page is stored for an address that we won't ask for

    def _after_answer(self, page: Page, response: Response, *, came_from: list[Page], attempt: Attempt) -> Page:
        """Record and withdraw offers as the answer says, note its kind in `attempt`, and give the new page."""
        if response.status in GONE_STATUSES:
            attempt.problem = no_price.why_no_price(PageKind.NOT_FOUND)
            attempt.is_gone = True
            return self._after_gone(page, http_cause(response.status))
        if response.status != 200:
            raise BadStatus(response.status)
        with self._fatal_pages.parsing(page.key):
            reading = self._parse(response)
            if attempt.is_surely_category and reading.kind is PageKind.PRODUCT and not came_from:
                reading = Reading(PageKind.CATEGORY)
            self._read_cards(page, response, reading, attempt)
        attempt.problem = no_price.why_no_price(reading.kind)
        if reading.kind is PageKind.NOT_FOUND:
            attempt.is_gone = True
            return self._after_gone(page, NOT_FOUND)

        listings = [self._kept_on_site(listing, page) for listing in reading.listings]
        if came_from:
            listings = doubted_if_sent_abroad(self._visit, listings, asked=came_from[0].url, answered=page.url)
        if any(listing.price and not listing.identifiable for listing in listings):
            attempt.problem = no_price.UNIDENTIFIED
        prices_before = self._prices_under_same_validators(page, response)
        earlier_ids = page.offer_ids or [offer_id for hop in came_from for offer_id in hop.offer_ids]
        offer_ids = self._offers.record(page.key, listings, earlier_ids, [hop.key for hop in came_from])

        if prices_before and _prices_of(self._stored_offers(page.offer_ids)) != prices_before:
            self._visit.record = replace(self._visit.record, validators_lied_on=page.tried_on)

        understood = bool(offer_ids) or reading.kind is PageKind.CATEGORY
        withdrawal = _withdrawal_of_missing_offers(listings, understood)
        withdrawn = self._offers.withdraw(page.key, set(page.offer_ids) - set(offer_ids), withdrawal)
        if withdrawn and not understood and page.failures < _TRIES_AT_AN_EMPTIED_PAGE:
            return _as_emptied(page)
        return replace(
            _as_read(page),
            offer_ids=offer_ids,
            unseen_variants=reading.unseen_variants,
            variant_queries=reading.variant_queries,
            validators=response.validators,
            reader=self._reader_digest,
            read_in_full_on=page.tried_on,
        )

    def _read_cards(self, page: Page, response: Response, reading: Reading, attempt: Attempt) -> None:
        """Read the cards and menus that are wanted, and those of a category page that a sitemap led to."""
        visit = self._visit
        kind = reading.kind
        if kind is PageKind.PRODUCT and not page.offer_ids and not any(each.identifiable for each in reading.listings):
            kind = PageKind.CATEGORY  # a plain list of names and prices passes for a product that nothing identifies
        if attempt.wants_category:
            is_home = attempt.asked.url == home_address(visit)
            if is_home or kind not in (PageKind.PRODUCT, PageKind.NOT_FOUND):
                attempt.category = category_in(response, visit.platform_client, self._hints)
        elif kind is PageKind.CATEGORY and not is_filtered_or_sorted(page.url):
            keep_category(visit, attempt.asked.url, category_in(response, visit.platform_client, self._hints))

    def _stored_offers(self, offer_ids: Sequence[str]) -> list[Offer]:
        return list(self._visit.batch.read_ahead(OFFERS, offer_ids).values())

    def _prices_under_same_validators(self, page: Page, response: Response) -> dict[str, Decimal | None]:
        """Give the page's stored prices, if the answer's validators say that it has not changed since."""
        if not page.validators or page.validators != response.validators or page.reader != self._reader_digest:
            return {}
        if not self._offers.can_confirm(page.key, page.offer_ids):
            return {}
        return _prices_of(self._stored_offers(page.offer_ids))

    def _count_prices(self, attempt: Attempt, destination: Page, *, is_counted: bool = False) -> None:
        """Put in the attempt what it gave, and why if that is no price. A page that is gone is expected to give none.

        `is_counted` says that it ended at a page that was read earlier tonight.
        """
        offers = [offer for offer in self._stored_offers(destination.offer_ids) if not offer.withdrawn]
        known = [offer for offer in offers if offer.price or offer.availability is Availability.OUT_OF_STOCK]
        ours = [offer for offer in known if Doubt.OTHER_COUNTRY not in offer.doubts]
        was_redirected = destination.key != attempt.asked.key
        address = urlsplit(destination.url)
        is_home = address.path == "/" and not address.query
        if was_redirected and (is_home or (not known and not attempt.is_gone)):
            attempt.problem = no_price.REDIRECTED
            attempt.is_gone = True
        elif ours:
            attempt.problem = None
            if not is_counted:
                has_price = any(offer.price for offer in ours)
                attempt.prices = PriceCount(
                    expected_offers=len(known), priced_offers=len(ours), priced_pages=int(has_price)
                )
        else:
            attempt.problem = attempt.problem or no_price.why_no_price(PageKind.PRODUCT if offers else PageKind.OTHER)
            if known:
                attempt.problem = no_price.OTHER_COUNTRY
            dropped = int(attempt.problem == no_price.UNIDENTIFIED)
            expected = 0 if attempt.is_gone else len(attempt.asked.offer_ids)
            attempt.prices = PriceCount(expected_offers=expected, unidentified_pages=dropped)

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


def _prices_of(offers: Sequence[Offer]) -> dict[str, Decimal | None]:
    return {offer.external_id: offer.price for offer in offers}


def _as_read(page: Page) -> Page:
    return replace(page, state=PageState.READ, read_on=page.tried_on, failure=None, failures=0)


def _as_emptied(page: Page) -> Page:
    """Mark a page whose offers vanished as failing, so that it is tried again soon."""
    return after_failure(page, "no_offer", had_offers=True)
