"""Store the products of one reply of a list."""

from collections.abc import Sequence
from dataclasses import replace

from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.address import digest
from pricedawn.model.offer import Offer, Withdrawal
from pricedawn.model.page import Page, PageState, page_key
from pricedawn.model.platform import ListedProduct
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import PAGES


def record_products(visit: Visit, products: Sequence[ListedProduct]) -> None:
    """Each gets its page's row, so that the pages can take over on a night when the list is closed."""
    if not products:
        return
    visit.offers.prepare({page_key(product.url): product.listings for product in products})
    fresh = sum(_record(visit, product) for product in products)
    night = visit.night
    visit.night = replace(night, listed=night.listed + len(products), read=night.read + fresh, due=night.due + fresh)
    visit.record = replace(visit.record, last_read_at=visit.context.clock.now())


def variants_digest(offers: Sequence[Offer]) -> str:
    """It changes when a product's barcodes are worth asking for again."""
    return digest(*sorted(f"{offer.variant_id} {offer.sku}" for offer in offers))


def _record(visit: Visit, product: ListedProduct) -> bool:
    """Whether it is the product's first showing tonight."""
    key, day = page_key(product.url), visit.night.day
    old = visit.batch.get(PAGES, key)
    before = old.offer_ids if old else ()
    variants = {*product.variant_ids, *(each.variant_id for each in product.listings if each.variant_id)}
    ids = visit.offers.record(key, product.listings, before, listed_variants=variants)
    others = visit.batch.get_many(OFFERS, set(before) - set(ids)).values()
    # Variations may come in several replies.
    to_come = sorted(offer.external_id for offer in others if offer.variant_id in product.variant_ids)
    visit.offers.withdraw(key, set(before) - {*ids, *to_come}, Withdrawal.GONE)
    page = Page(
        site=visit.site.key,
        key=key,
        url=product.url,
        state=PageState.IN_LIST,
        tried_on=day,
        read_on=day,
        in_list_on=day,
        offer_ids=(*ids, *to_come),
        barcodes_asked=old.barcodes_asked if old else None,
    )
    visit.batch.put(PAGES, [page])
    return not old or old.in_list_on != day
