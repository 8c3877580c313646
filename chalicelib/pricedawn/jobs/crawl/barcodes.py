"""Ask once for the barcodes that a list leaves out, first for the products that look like ours."""

from dataclasses import replace

from pricedawn.fetch.errors import FetchFailed
from pricedawn.jobs.crawl.listed_products import variants_digest
from pricedawn.jobs.crawl.pages import MAX_FAILURES_IN_A_ROW
from pricedawn.jobs.crawl.plan_store import planned_pages, store_plan
from pricedawn.jobs.crawl.planning import ONE_AT_A_TIME
from pricedawn.jobs.crawl.resemblance import load_resemblance
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.jobs.offers.identity import with_codes
from pricedawn.model.page import Page, PlannedPage, page_key
from pricedawn.model.platform import Api
from pricedawn.model.reading import PageHints
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import PAGES

_MAX_UNSAVED = 15
_FINAL_CAUSES = ("http_404", "http_410", "http_3", "forbidden", "parser", "too_large")


def read_barcodes(visit: Visit, api: Api) -> None:
    if not visit.night.planned:
        _plan(visit)
        visit.save()
    failures = 0
    for number, planned in enumerate(planned_pages(visit), 1):
        page = visit.batch.get(PAGES, page_key(planned.url))
        cause = _ask(visit, api, page) if page else None
        failures = failures + 1 if cause and not cause.startswith(_FINAL_CAUSES) else 0
        night = replace(visit.night, cursor=visit.night.cursor + 1, read=visit.night.read + (not cause))
        counts = {cause: night.failures.get(cause, 0) + 1} if cause else {}
        visit.night = replace(night, failures=night.failures | counts)
        if failures >= MAX_FAILURES_IN_A_ROW:  # tonight's prices are in, and the barcodes can wait
            return
        if number % _MAX_UNSAVED == 0 or visit.save_is_due:
            visit.save()


def _plan(visit: Visit) -> None:
    store, site = visit.context.store, visit.site.key
    with ONE_AT_A_TIME:
        visit.checkpoint()
        pages = [page for page in store.query(PAGES, site) if page.in_list_on == visit.night.day]
        offers = store.get_many(OFFERS, site, (each for page in pages for each in page.offer_ids))
        titles: dict[str, str] = {}
        failed_before = {page.url for page in pages if page.barcodes_asked == ""}
        for page in pages:
            own = [offers[each] for each in page.offer_ids if each in offers]
            if not all(offer.gtin for offer in own) and page.barcodes_asked != variants_digest(own):
                titles[page.url] = f"{own[0].brand or ''} {own[0].title or ''}"
        urls = list(titles)
        if len(urls) > 1:
            ours = load_resemblance(visit.context)
            urls.sort(key=lambda url: (url in failed_before, -ours.of_title(titles[url])))
    store_plan(visit, [PlannedPage(url) for url in urls])
    visit.night = replace(visit.night, planned=len(urls), cursor=0, due=visit.night.due + len(urls))


def _ask(visit: Visit, api: Api, page: Page) -> str | None:
    """Why it failed, if it did."""
    offers = list(visit.batch.get_many(OFFERS, page.offer_ids).values())
    asked, cause = variants_digest(offers), None
    if page.barcodes_asked == asked:
        return None
    try:
        shown = visit.door.barcodes(api, page.url, PageHints(currency=visit.record.currency))
    except FetchFailed as error:
        cause = error.cause
        asked = asked if cause.startswith(_FINAL_CAUSES) else ""
    else:
        visit.offers.add_codes(with_codes(offers, shown))
    visit.batch.put(PAGES, [replace(page, barcodes_asked=asked)])
    return cause
