"""Store the products of one reply of a list."""

from collections.abc import Sequence
from dataclasses import replace

from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.offer import Withdrawal
from pricedawn.model.page import Page, PageState, page_key
from pricedawn.model.platform import ListedProduct
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import PAGES


def record_products(visit: Visit, products: Sequence[ListedProduct]) -> None:
    """Store each product's offers, and a row for its page, so that the pages can take over if the list closes."""
    if not products:
        return
    visit.offers.prepare({page_key(product.url): product.listings for product in products})
    new_tonight = 0
    for product in products:
        stored_page = visit.batch.get(PAGES, page_key(product.url))
        if not stored_page or stored_page.in_list_on != visit.night.day:
            new_tonight += 1
        _record_product(visit, product, stored_page)
    night = visit.night
    visit.night = replace(
        night, listed=night.listed + len(products), read=night.read + new_tonight, due=night.due + new_tonight
    )
    visit.record = replace(visit.record, last_read_at=visit.context.clock.now())


def _record_product(visit: Visit, product: ListedProduct, stored_page: Page | None) -> None:
    earlier_ids: tuple[str, ...] = ()
    barcodes_asked = None
    if stored_page:
        earlier_ids = stored_page.offer_ids
        barcodes_asked = stored_page.barcodes_asked
    page = Page(
        site=visit.site.key,
        key=page_key(product.url),
        url=product.url,
        state=PageState.IN_LIST,
        tried_on=visit.night.day,
        read_on=visit.night.day,
        in_list_on=visit.night.day,
        offer_ids=_record_offers(visit, product, earlier_ids),
        barcodes_asked=barcodes_asked,
    )
    visit.batch.put(PAGES, [page])


def _record_offers(visit: Visit, product: ListedProduct, earlier_ids: tuple[str, ...]) -> tuple[str, ...]:
    """Store the product's offers, withdraw those that it no longer has, and give the ids of all that it has."""
    key = page_key(product.url)
    variant_ids = {*product.variant_ids, *(listing.variant_id for listing in product.listings if listing.variant_id)}
    recorded_ids = visit.offers.record(key, product.listings, earlier_ids, listed_variants=variant_ids)
    missing_ids = set(earlier_ids) - set(recorded_ids)
    # Variations may come in several replies, so those that the product still names are not gone.
    missing = visit.batch.get_many(OFFERS, missing_ids).values()
    ids_to_come = sorted(offer.external_id for offer in missing if offer.variant_id in product.variant_ids)
    visit.offers.withdraw(key, missing_ids - set(ids_to_come), Withdrawal.GONE)
    return (*recorded_ids, *ids_to_come)
