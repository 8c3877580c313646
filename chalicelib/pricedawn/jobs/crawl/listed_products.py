"""Store the products of one reply of a list, and count what they say of the list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from pricedawn.jobs.crawl.list_samples import sample_of
from pricedawn.jobs.crawl.locked_products import is_locked
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.language.problem import Problem
from pricedawn.model.coverage import PriceCount
from pricedawn.model.offer import Availability, Doubt, Listing, Offer, Withdrawal
from pricedawn.model.page import Page, PageState, page_key
from pricedawn.model.platform import ListedProduct, ListSample
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import PAGES

_SMALLEST_MOVE = Decimal("0.03")  # of a price; under the lowest usual rate of VAT


@dataclass
class ReplyTally:
    """What one reply's products add to the list's cursor, which explains the fields."""

    priced: int = 0
    lost_price: int = 0
    moved: int = 0
    samples: list[ListSample] = field(default_factory=list)

    def add(self, product: ListedProduct, *, moved: bool = False, lost_price: bool = False) -> None:
        self.priced += any(listing.price for listing in product.listings)
        self.lost_price += lost_price
        self.moved += moved
        sample = sample_of(product, moved=moved)
        if sample:
            self.samples.append(sample)


def record_products(visit: Visit, products: Sequence[ListedProduct]) -> ReplyTally:
    """Store each product's offers, and a row for its page, so that the pages can take over if the list closes."""
    tally = ReplyTally()
    if not products:
        return tally
    visit.offers.prepare({page_key(product.url): product.listings for product in products})
    new_tonight = 0
    for product in products:
        stored_page = visit.batch.get(PAGES, page_key(product.url))
        page = _page_row(visit, product, stored_page)
        is_new_tonight = not stored_page or stored_page.in_list_on != visit.night.day
        new_tonight += is_new_tonight
        if not is_locked(page):
            before = visit.batch.get_many(OFFERS, page.offer_ids)
            page = replace(page, offer_ids=_record_offers(visit, product, page.offer_ids))
            after = visit.batch.get_many(OFFERS, page.offer_ids)
            tally.add(product, moved=_has_moved(before, after), lost_price=_has_lost_its_price(before, product))
            _count_prices(visit, product, before=before, after=after, is_new_tonight=is_new_tonight)
        visit.batch.put(PAGES, [page])
    night = visit.night
    visit.night = replace(
        night, listed=night.listed + len(products), read=night.read + new_tonight, due=night.due + new_tonight
    )
    visit.record = replace(visit.record, last_read_at=visit.context.clock.now())
    return tally


def _page_row(visit: Visit, product: ListedProduct, stored: Page | None) -> Page:
    """Make the row of a page that is in tonight's list, with what it keeps from the stored one."""
    page = Page(
        site=visit.site.key,
        key=page_key(product.url),
        url=product.url,
        state=PageState.IN_LIST,
        tried_on=visit.night.day,
        read_on=visit.night.day,
        in_list_on=visit.night.day,
    )
    if not stored:
        return page
    if is_locked(stored):
        page = replace(page, failure=stored.failure, read_on=stored.read_on)
    return replace(page, offer_ids=stored.offer_ids, barcodes_asked=stored.barcodes_asked)


def _record_offers(visit: Visit, product: ListedProduct, earlier_ids: tuple[str, ...]) -> tuple[str, ...]:
    """Store the product's offers, withdraw those that it no longer has, and give the ids of all that it has."""
    key = page_key(product.url)
    variant_ids = {*product.variant_ids, *(listing.variant_id for listing in product.listings if listing.variant_id)}
    recorded_ids = visit.offers.record(key, product.listings, earlier_ids, listed_variants=variant_ids)
    missing_ids = set(earlier_ids) - set(recorded_ids)
    ids_to_come = []
    if not product.is_complete:  # variations may come in several replies, so those that it still names are not gone
        missing = visit.batch.get_many(OFFERS, missing_ids).values()
        ids_to_come = sorted(offer.external_id for offer in missing if offer.variant_id in product.variant_ids)
    visit.offers.withdraw(key, missing_ids - set(ids_to_come), Withdrawal.GONE)
    return (*recorded_ids, *ids_to_come)


def _has_moved(before: Mapping[str, Offer], after: Mapping[str, Offer]) -> bool:
    for offer_id, offer in after.items():
        old = before.get(offer_id)
        if old and old.price and offer.price and abs(offer.price - old.price) > old.price * _SMALLEST_MOVE:
            return True
    return False


def _has_lost_its_price(before: Mapping[str, Offer], product: ListedProduct) -> bool:
    had_a_price = any(offer.price for offer in before.values())
    return had_a_price and not any(listing.price or _is_sold_out(listing) for listing in product.listings)


def _count_prices(
    visit: Visit,
    product: ListedProduct,
    *,
    before: Mapping[str, Offer],
    after: Mapping[str, Offer],
    is_new_tonight: bool,
) -> None:
    """Add to the site's coverage those of the product's offers that were first seen today just now."""
    day_of = visit.context.settings.calendar.day_of
    today = day_of(visit.context.clock.now())
    counted_ids = {offer_id for offer_id, offer in before.items() if day_of(offer.seen_at) == today}
    fresh = [
        offer for offer_id, offer in after.items() if day_of(offer.seen_at) == today and offer_id not in counted_ids
    ]
    priced = [offer for offer in fresh if _has_our_price(offer) or _is_sold_out(offer)]
    # One that never had a price, such as "ask us", is not expected to have one.
    missed = [offer for offer in fresh if offer not in priced and _had_or_has_a_price(offer, before)]
    gave_a_price = is_new_tonight and any(_has_our_price(listing) for listing in product.listings)
    count = PriceCount(
        expected_offers=len(priced) + len(missed),
        priced_offers=len(priced),
        priced_pages=int(gave_a_price and bool(after)),
        unidentified_pages=int(gave_a_price and not after),
    )
    visit.night = replace(visit.night, prices=visit.night.prices + count)
    if any(Doubt.OTHER_COUNTRY in offer.doubts for offer in missed):
        cause = Problem.of("list.other_country", country=visit.platform_client.country)
        visit.night = replace(visit.night, no_price_because=cause)
    elif missed:
        visit.night = replace(visit.night, no_price_because=Problem.of("list.prices_missing"))


def _had_or_has_a_price(offer: Offer, before: Mapping[str, Offer]) -> bool:
    old = before.get(offer.external_id)
    return bool(offer.price or (old and old.price))


def _has_our_price(listing: Listing) -> bool:
    return bool(listing.price) and Doubt.OTHER_COUNTRY not in listing.doubts


def _is_sold_out(listing: Listing) -> bool:
    return listing.availability is Availability.OUT_OF_STOCK
