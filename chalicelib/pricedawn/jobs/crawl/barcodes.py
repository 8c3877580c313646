"""Ask once for the barcodes that a list leaves out, first for the products that look like ours."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pricedawn.fetch.errors import CartAddress, FetchFailed, Forbidden, ParserFailed, TooLarge
from pricedawn.jobs.crawl.locked_products import is_locked, lock_product, may_have_opened
from pricedawn.jobs.crawl.pages import MAX_FAILURES_IN_A_ROW
from pricedawn.jobs.crawl.plan_store import planned_pages, store_plan
from pricedawn.jobs.crawl.planning import WHOLE_SITE_IN_MEMORY
from pricedawn.jobs.crawl.platform_client import BehindPassword
from pricedawn.jobs.crawl.resemblance import load_resemblance
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.jobs.offers.identity import with_codes
from pricedawn.model.address import digest
from pricedawn.model.offer import Listing, Offer
from pricedawn.model.page import Page, PlannedPage, page_key
from pricedawn.model.platform import Api
from pricedawn.model.status import GONE_STATUSES
from pricedawn.platforms.registry import list_api
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import PAGES

_SAVE_EVERY = 15  # products
_ASK_AGAIN = ""  # a page's `barcodes_asked` after a failure that may pass


def read_missing_barcodes(visit: Visit) -> None:
    """Ask for the barcodes of tonight's listed products, if their list is one that lacks them."""
    cursor = visit.night.list_cursor
    if cursor and cursor.counted and list_api(cursor.api).lacks_barcodes:
        read_barcodes(visit, cursor.api)
        visit.save()


def read_barcodes(visit: Visit, api: Api) -> None:
    """Ask for each product in the plan for barcodes, and make that plan first if there is none yet."""
    if not visit.night.planned:
        _plan(visit)
        visit.save()
    failures_in_a_row = 0
    for number, planned in enumerate(planned_pages(visit), 1):
        failure = _ask_for_product(visit, api, planned.url)
        _count(visit, failure)
        if failure and not _is_final(failure):
            failures_in_a_row += 1
        else:
            failures_in_a_row = 0
        if failures_in_a_row >= MAX_FAILURES_IN_A_ROW:  # tonight's prices are in, and the barcodes can wait
            return
        if number % _SAVE_EVERY == 0 or visit.save_is_due:
            visit.save()


def keep_barcodes_of_page(visit: Visit, api: Api, url: str, shown: Sequence[Listing]) -> None:
    """Take the barcodes from a page that was read for another reason, if it is the one that we would ask for."""
    page = visit.batch.get(PAGES, page_key(url))
    if page and list_api(api).lacks_barcodes and not list_api(api).barcode_request:
        _keep_barcodes(visit, page, shown)


def _plan(visit: Visit) -> None:
    with WHOLE_SITE_IN_MEMORY:
        visit.checkpoint()
        urls = _urls_to_ask(visit)
    store_plan(visit, [PlannedPage(url) for url in urls])
    visit.night = replace(visit.night, planned=len(urls), cursor=0, due=visit.night.due + len(urls))


def _urls_to_ask(visit: Visit) -> list[str]:
    """Give the listed products that lack a barcode: those most like ours first, and those that failed before last."""
    store = visit.context.store
    pages = [page for page in store.query(PAGES, visit.site.key) if page.in_list_on == visit.night.day]
    offer_ids = [offer_id for page in pages for offer_id in page.offer_ids]
    offers_by_id = store.get_many(OFFERS, visit.site.key, offer_ids)
    titles_by_url = {}
    for page in pages:
        offers = [offers_by_id[offer_id] for offer_id in page.offer_ids if offer_id in offers_by_id]
        if _is_worth_asking(visit, page, offers):
            titles_by_url[page.url] = " ".join(f"{offer.brand or ''} {offer.title or ''}" for offer in offers[:1])
    if len(titles_by_url) <= 1:  # there is nothing to order, so we need not load the catalogue
        return list(titles_by_url)
    failed_before = {page.url for page in pages if page.barcodes_asked == _ASK_AGAIN}
    resemblance = load_resemblance(visit.context)
    return sorted(titles_by_url, key=lambda url: (url in failed_before, -resemblance.of_title(titles_by_url[url])))


def _is_worth_asking(visit: Visit, page: Page, offers: Sequence[Offer]) -> bool:
    """Say whether the product lacks a barcode that we have not asked for, or may have come out from a password."""
    if is_locked(page):
        return may_have_opened(page, visit.night.day)
    return not all(offer.gtin for offer in offers) and page.barcodes_asked != _variants_digest(offers)


def _ask_for_product(visit: Visit, api: Api, url: str) -> FetchFailed | None:
    """Add a product's barcodes to its offers, and note on its page that we asked. Give the failure, if there is one."""
    page = visit.batch.get(PAGES, page_key(url))
    if not page:
        return None
    offers = list(visit.batch.get_many(OFFERS, page.offer_ids).values())
    if not _is_worth_asking(visit, page, offers):
        return None
    shop = visit.platform_client
    try:
        shown = shop.get_barcodes(api, page.url, shop.page_hints(visit.record.currency))
    except BehindPassword:
        lock_product(visit, page.url)
        return None
    except FetchFailed as failure:
        asked = _variants_digest(offers) if _is_final(failure) else _ASK_AGAIN
        visit.batch.put(PAGES, [replace(page, barcodes_asked=asked, read_on=visit.night.day)])
        return failure
    _keep_barcodes(visit, page, shown)
    return None


def _keep_barcodes(visit: Visit, page: Page, shown: Sequence[Listing]) -> None:
    offers = list(visit.batch.get_many(OFFERS, page.offer_ids).values())
    visit.offers.add_codes(with_codes(offers, shown))
    visit.batch.put(PAGES, [replace(page, barcodes_asked=_variants_digest(offers), failure=None)])


def _variants_digest(offers: Sequence[Offer]) -> str:
    """Sum up a product's variants. When they change, its barcodes are worth asking for again."""
    return digest(*sorted(f"{offer.external_id} {offer.variant_id} {offer.sku}" for offer in offers))


def _is_final(failure: FetchFailed) -> bool:
    """Say whether asking again on another night would fail in the same way."""
    if failure.status is None:
        return isinstance(failure, CartAddress | Forbidden | ParserFailed | TooLarge)
    is_redirect = 300 <= failure.status < 400
    return is_redirect or failure.status in GONE_STATUSES


def _count(visit: Visit, failure: FetchFailed | None) -> None:
    """Move the night's cursor past one product, and count it as read or as failed."""
    night = visit.night
    if failure:
        failures = Counter(night.failures)
        failures[failure.cause] += 1
        visit.night = replace(night, cursor=night.cursor + 1, failures=dict(failures))
    else:
        visit.night = replace(night, cursor=night.cursor + 1, read=night.read + 1)
