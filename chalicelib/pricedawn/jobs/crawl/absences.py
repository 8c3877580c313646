"""After a list was read to its end: withdraw what it left out, and plan the few pages that are still to be read."""

from collections import defaultdict
from dataclasses import replace
from datetime import date

from pricedawn.jobs.crawl.given_in_list import settle_given_pages
from pricedawn.jobs.crawl.nightly_pages import watched_pages
from pricedawn.jobs.crawl.plan_store import store_plan
from pricedawn.jobs.crawl.planning import ONE_AT_A_TIME
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.offer import Offer, Withdrawal
from pricedawn.model.page import Page, PlannedPage
from pricedawn.model.platform import ListCursor
from pricedawn.model.site import Phase
from pricedawn.platforms.lists import PAGE_SIZES
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import PAGES

_FEW = 10  # products: more than these, and more than remain, is a loss too sudden to take a list's word for


def settle_absences(visit: Visit) -> None:
    """A product can slip between two pages of a list that shifts as we read it. So the first time that such a list
    leaves one out, its own page has the last word. So it has each time, while the list is short of the shop's count."""
    store, site, day = visit.context.store, visit.site, visit.night.day
    with ONE_AT_A_TIME:
        visit.checkpoint()
        pages = {page.key: page for page in store.query(PAGES, site.key)}
        given = settle_given_pages(visit, pages)
        absent = _absent(visit, pages, given)
    cursor = visit.night.list_cursor
    whole = cursor and _is_whole(cursor)
    sure = whole and cursor and not cursor.paged and len(absent) <= max(_FEW, visit.night.listed)
    to_ask: dict[str, str] = {}
    for key, offers in absent.items():
        page = pages.get(key)
        gone = [offer for offer in offers if sure or (whole and _left_out_before(visit, offer, page))]
        visit.offers.withdraw_offers(gone, Withdrawal.GONE)
        if len(gone) < len(offers):
            to_ask[key] = page.url if page else offers[0].url
    left = (page for page in pages.values() if page.listed and page.in_list_on and page.in_list_on < day)
    visit.batch.put(PAGES, (replace(page, listed=False, last_listed_on=page.in_list_on) for page in left))
    watched = watched_pages(store, site.key) if len(to_ask) > 1 else set()
    wanted = given | dict(sorted(to_ask.items(), key=lambda each: each[0] not in watched))
    unread = (url for key, url in wanted.items() if key not in pages or pages[key].tried_on < day)
    plan = [PlannedPage(url, listed=False) for url in unread if visit.client.allows(url)]
    store_plan(visit, plan)
    visit.record = replace(visit.record, list_read_on=day, listed_on=day)
    visit.night = replace(visit.night, phase=Phase.PAGES, planned=len(plan), due=visit.night.due + len(plan))


def _is_whole(cursor: ListCursor) -> bool:
    """With no count from the shop, a list that ends on a full page may have been cut there."""
    if cursor.announced:
        return cursor.counted >= cursor.announced
    return cursor.counted % PAGE_SIZES[cursor.api] > 0


def _absent(visit: Visit, pages: dict[str, Page], given: dict[str, str]) -> dict[str, list[Offer]]:
    """By page. The list says nothing of what we left out ourselves, nor of a page that a user gave."""
    start = visit.context.settings.calendar.start_of(visit.night.day)
    absent = defaultdict(list)
    for offer in visit.context.store.query(OFFERS, visit.site.key):
        if not offer.withdrawn and offer.seen_at < start and offer.page not in given:
            url = pages[offer.page].url if offer.page in pages else offer.url
            if visit.door.filter.wants(url) and visit.client.allows(url):
                absent[offer.page].append(offer)
    return absent


def _left_out_before(visit: Visit, offer: Offer, page: Page | None) -> bool:
    last_pass = visit.record.list_read_on or date.min
    listed = (page and page.in_list_on) or offer.first_seen
    seen = visit.context.settings.calendar.day_of(offer.seen_at)
    return min(listed, seen) < last_pass < visit.night.day
