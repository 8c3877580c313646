"""After a list was read to its end: withdraw what it left out, and plan the few pages that are still to be read.

A product can slip between two pages of a list that shifts as we read it. So the first time that such a list leaves one
out, we ask the product's own page. We ask it every time while the list is short of the shop's own count.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from pricedawn.jobs.crawl.given_in_list import settle_given_pages
from pricedawn.jobs.crawl.nightly_pages import watched_pages
from pricedawn.jobs.crawl.plan_store import store_plan
from pricedawn.jobs.crawl.planning import WHOLE_SITE_IN_MEMORY
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.language.problem import Problem
from pricedawn.model.offer import Offer, Withdrawal
from pricedawn.model.page import Page, PlannedPage
from pricedawn.model.platform import ListCursor
from pricedawn.model.site import Phase
from pricedawn.platforms.registry import list_api
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import PAGES

_SMALL_LOSS = 2  # products


def settle_absences(visit: Visit) -> bool:
    """Withdraw the offers that are surely gone, and plan the pages of the doubtful ones and those that users gave.

    False, with nothing withdrawn, if the list lacks most of the shop: then only their pages can tell what is gone.
    """
    day = visit.night.day
    with WHOLE_SITE_IN_MEMORY:
        visit.checkpoint()
        pages = {page.key: page for page in visit.context.store.query(PAGES, visit.site.key)}
        given_urls = settle_given_pages(visit, pages)
        absent = _absent_offers(visit, pages, given_urls)
    cursor = visit.night.list_cursor
    assert cursor, "a list was read"
    has_only_what_is_for_sale = list_api(cursor.api).steps_for_variants is not None
    if len(absent) > max(_SMALL_LOSS, visit.night.listed) and not has_only_what_is_for_sale:
        problem = Problem.of("list.most_missing", missing=len(absent), listed=visit.night.listed)
        visit.night = replace(visit.night, list_problem=problem)
        return False
    doubtful_urls = _withdraw_gone(visit, cursor, absent, pages)
    if has_only_what_is_for_sale:  # things sell out every day, and only a watched one is worth a request
        watched = watched_pages(visit.context.store, visit.site.key)
        doubtful_urls = {key: url for key, url in doubtful_urls.items() if key in watched}
    _mark_unlisted(visit, pages.values())
    plan = []
    for key, url in (given_urls | _watched_first(visit, doubtful_urls)).items():
        tried_tonight = key in pages and day <= pages[key].tried_on <= visit.context.today
        if not tried_tonight and visit.client.allows(url):
            plan.append(PlannedPage(url, listed=False))
    store_plan(visit, plan)
    visit.record = replace(visit.record, list_read_on=day, listed_on=day)
    visit.night = replace(visit.night, phase=Phase.PAGES, planned=len(plan), due=visit.night.due + len(plan))
    return True


def was_seen_tonight(visit: Visit, offer: Offer) -> bool:
    """Say whether the offer was seen since this night began. A time in the future comes from a wrong clock."""
    return visit.context.settings.calendar.start_of(visit.night.day) <= offer.seen_at <= visit.context.clock.now()


def _absent_offers(visit: Visit, pages: dict[str, Page], given_urls: dict[str, str]) -> dict[str, list[Offer]]:
    """Give the offers that tonight's list left out, by page. Skip what we filter out, and pages that users gave."""
    absent = defaultdict(list)
    for offer in visit.context.store.query(OFFERS, visit.site.key):
        if offer.withdrawn or was_seen_tonight(visit, offer) or offer.page in given_urls:
            continue
        url = _page_url(offer, pages)
        if visit.platform_client.filter.wants(url) and visit.client.allows(url):
            absent[offer.page].append(offer)
    return absent


def _withdraw_gone(
    visit: Visit, cursor: ListCursor, absent: dict[str, list[Offer]], pages: dict[str, Page]
) -> dict[str, str]:
    """Withdraw the absent offers that are surely gone. Give the addresses of the others' pages, by key."""
    doubtful_urls = {}
    for key, offers in absent.items():
        if not _is_whole(cursor):
            gone = []
        elif cursor.paged:
            gone = [offer for offer in offers if _was_left_out_before(visit, offer, pages.get(key))]
        else:
            gone = offers
        visit.offers.withdraw_offers(gone, Withdrawal.GONE)
        if len(gone) < len(offers):
            doubtful_urls[key] = _page_url(offers[0], pages)
    return doubtful_urls


def _is_whole(cursor: ListCursor) -> bool:
    """Say whether the list gave every product. With no count from the shop, one that ends on a full page may be cut."""
    if cursor.announced:
        return cursor.counted >= cursor.announced
    return cursor.counted % list_api(cursor.api).page_size > 0


def _was_left_out_before(visit: Visit, offer: Offer, page: Page | None) -> bool:
    """Say whether the list lacked this offer on the last night that we read it to its end, too."""
    last_full_list = visit.record.list_read_on or date.min
    last_listed = offer.first_seen
    if page and page.in_list_on:
        last_listed = page.in_list_on
    last_seen = visit.context.settings.calendar.day_of(offer.seen_at)
    return min(last_listed, last_seen) < last_full_list < visit.night.day


def _mark_unlisted(visit: Visit, pages: Iterable[Page]) -> None:
    """Note on their rows which pages have dropped out of the list."""
    dropped = [page for page in pages if page.listed and page.in_list_on and page.in_list_on != visit.night.day]
    visit.batch.put(PAGES, [replace(page, listed=False, last_listed_on=page.in_list_on) for page in dropped])


def _watched_first(visit: Visit, urls: dict[str, str]) -> dict[str, str]:
    """Put first the pages that we read every night, in case the night ends early."""
    if len(urls) <= 1:
        return urls
    watched = watched_pages(visit.context.store, visit.site.key)
    keys = sorted(urls, key=lambda key: key not in watched)
    return {key: urls[key] for key in keys}


def _page_url(offer: Offer, pages: dict[str, Page]) -> str:
    if offer.page in pages:
        return pages[offer.page].url
    return offer.url
