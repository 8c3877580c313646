"""Read a page again by day. It renews the offers that the page has, and leaves all else to the night.

So it makes no offer, withdraws none, and moves none of the dates by which a night is planned.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pricedawn.discover.cards import with_unknown_card
from pricedawn.discover.shapes import section_of
from pricedawn.fetch.errors import FetchFailed
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl import no_price
from pricedawn.jobs.crawl.list_samples import is_same_price
from pricedawn.jobs.crawl.platform_client import PlatformClient, listings_on
from pricedawn.jobs.offers.batch import Batch
from pricedawn.jobs.offers.likeness import agree, differ
from pricedawn.jobs.offers.writer import OfferWriter
from pricedawn.jobs.sites import Site
from pricedawn.language.problem import Problem
from pricedawn.model.offer import Availability, Doubt, Listing, Offer
from pricedawn.model.page import Page, PageState, page_key
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import PAGES
from pricedawn.text.address_marks import without_marks


class NothingToStore(Exception):
    """The page is not asked for, or its answer can't be set beside what we hold. The site is not at fault."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


class OlderThanOurs(Exception):
    """A cache answered with a copy from before our last reading."""


@dataclass(frozen=True, kw_only=True)
class PageAgain:
    context: Context
    site: Site
    platform_client: PlatformClient
    batch: Batch
    writer: OfferWriter

    def read(self, key: str) -> bool:
        """Put the page's offers in the batch as they stand now, and tell whether it showed them all.

        Raises FetchFailed, NothingToStore or OlderThanOurs.
        """
        page = self._page_to_ask(key)
        stored = self.batch.read_ahead(OFFERS, page.offer_ids).values()
        held = [offer for offer in stored if offer.page == key and not offer.withdrawn]
        if not held:
            raise NothingToStore(Problem.of("watch.page_closed"))
        record = self.site.record
        answer = self.platform_client.get_product_page(record.platform, page.url)[-1]
        if page_key(without_marks(answer.url)) != key:
            raise FetchFailed("redirected", no_price.REDIRECTED)
        since_last_seen = self.context.clock.now() - max(offer.seen_at for offer in held)
        if answer.age_seconds > max(since_last_seen.total_seconds(), 0):
            raise OlderThanOurs
        hints = self.platform_client.page_hints(record.currency or self.context.settings.shop.currency)
        shown = [self._kept_on_site(listing, page) for listing in listings_on(answer, hints)]
        if not any(map(_tells_price_or_stock, shown)):
            raise FetchFailed("no_price", Problem.of("watch.no_price"))
        if page.state is PageState.IN_LIST:
            return self._renew_listed_offers(held, shown) == len(held)
        return self._renew_offers(page, held, shown) == len(held)

    def _page_to_ask(self, key: str) -> Page:
        page = self.batch.get(PAGES, key)
        if not page or page.failure or section_of(page.url) in self.site.record.closed_sections:
            raise NothingToStore(Problem.of("watch.page_closed"))
        page_filter = self.platform_client.filter
        if page_filter.excludes(page.url) or not page_filter.scope.holds(page.url):
            raise NothingToStore(Problem.of("crawl.excluded"))
        if not self.platform_client.client.allows(page.url):
            raise NothingToStore(Problem.of("fetch.forbidden"))
        return page

    def _kept_on_site(self, listing: Listing, page: Page) -> Listing:
        if self.platform_client.filter.scope.holds(listing.url):
            return listing
        return replace(listing, url=page.url)

    def _renew_offers(self, page: Page, held: Sequence[Offer], shown: Sequence[Listing]) -> int:
        """Store the offers that the page still shows, and count them."""
        listings = self.writer.identify_again(page.key, shown, page.offer_ids)
        pairs = [(offer, listings[offer.external_id]) for offer in held if offer.external_id in listings]
        if not pairs:
            raise FetchFailed("other_product", Problem.of("watch.other_product"))
        renewed = [self.writer.record_again(offer, listing) for offer, listing in pairs]
        if [_terms(offer) for offer in renewed] != [_terms(offer) for offer, _ in pairs]:
            # If the page changed back by night, its validators or its card would vouch for what we stored just now.
            self.batch.put(PAGES, [with_unknown_card(replace(page, validators=None))])
        return len(renewed)

    def _renew_listed_offers(self, held: Sequence[Offer], shown: Sequence[Listing]) -> int:
        """Do the same for offers from a platform's list. It describes them better, so take only price and stock."""
        renewed = 0
        for offer in held:
            listing = _listing_of(offer, shown, held=held)
            as_shown = listing and _with_shown_terms(offer, listing, is_net=not self.site.settings.prices_include_vat)
            if as_shown:
                self.writer.record_again(offer, as_shown)
                renewed += 1
        if not renewed:
            raise NothingToStore(Problem.of("watch.unlike_list"))
        return renewed


def _tells_price_or_stock(listing: Listing) -> bool:
    is_known = bool(listing.price) or listing.availability is Availability.OUT_OF_STOCK
    return is_known and Doubt.OTHER_COUNTRY not in listing.doubts


def _terms(offer: Offer) -> tuple[object, ...]:
    """Give all that a comparison takes from an offer."""
    prices = (offer.price, offer.was_price, offer.currency, offer.other_prices, offer.promotion_notes, offer.shipping)
    return *prices, offer.availability, offer.condition, offer.doubts, offer.title, offer.gtin, offer.seller


def _listing_of(offer: Offer, shown: Sequence[Listing], *, held: Sequence[Offer]) -> Listing | None:
    """Find the one listing on the page that is surely this offer."""
    candidates = [listing for listing in shown if listing.condition.second_hand == offer.condition.second_hand]
    if len({each.seller for each in held}) > 1:  # they may offer the same variant
        candidates = [listing for listing in candidates if agree(listing, offer, "seller")]
    for code in ("variant_id", "sku", "gtin"):
        same = [listing for listing in candidates if agree(listing, offer, code)]
        is_its_own_code = sum(agree(other, offer, code) and other.seller == offer.seller for other in held) == 1
        if len(same) == 1 and is_its_own_code:
            return same[0]
    if len(held) == len(candidates) == 1 and not differ(candidates[0], offer, "gtin"):
        return candidates[0]
    return None


def _with_shown_terms(offer: Offer, listing: Listing, *, is_net: bool) -> Offer | None:
    """Give the offer with its page's price and stock, or None if those can't stand in for the list's."""
    if offer.doubts or listing.doubts or listing.currency not in (None, offer.currency):
        return None
    if not _tells_price_or_stock(listing):
        return None
    if listing.availability is not Availability.UNKNOWN:
        offer = replace(offer, availability=listing.availability)
    if not listing.price or (offer.price and is_same_price(offer.price, listing.price, net_expected=False)):
        return offer
    if is_net:  # the page may show the same price with VAT
        return None
    return replace(
        offer,
        price=listing.price,
        was_price=listing.was_price,
        price_source=listing.price_source,
        shown=listing.shown,
        other_prices=listing.other_prices,
        promotion_notes=listing.promotion_notes,
    )
