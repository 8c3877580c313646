"""A page that a user gave is often a listed product under another address, and then needs no request of its own."""

from collections.abc import Mapping

from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.page import Page, PageState, page_key
from pricedawn.platforms.registry import description_of
from pricedawn.store.tables.pages import GIVEN_PAGES, PAGES


def settle_given_pages(visit: Visit, pages: Mapping[str, Page]) -> dict[str, str]:
    """Point each given page at its product in tonight's list. Give the addresses of those with none, by key."""
    unlisted = {}
    for given in visit.context.store.query(GIVEN_PAGES, visit.site.key):
        key = page_key(given.url)
        listed_key = _key_in_list(visit, given.url, pages)
        if listed_key is None:
            if visit.site.scope.holds(given.url):
                unlisted[key] = given.url
        elif listed_key != key:
            pointer = Page(
                site=visit.site.key,
                key=key,
                url=given.url,
                state=PageState.IN_LIST,
                tried_on=visit.night.day,
                read_on=visit.night.day,
                listed=False,
                redirects_to=listed_key,
            )
            visit.batch.put(PAGES, [pointer])
    return unlisted


def _key_in_list(visit: Visit, url: str, pages: Mapping[str, Page]) -> str | None:
    """Find an address in tonight's list, as it is or without what a browser adds, such as the chosen variant."""
    plain_url = url.partition("?")[0].rstrip("/")
    listed_url = description_of(visit.record.platform).listed_url
    if listed_url:
        plain_url = listed_url(plain_url)
    for spelling in (url, plain_url, f"{plain_url}/"):
        key = page_key(spelling)
        if key in pages and pages[key].in_list_on == visit.night.day:
            return key
    return None
