"""A page that a user gave is often a listed product under another address, and then needs no request of its own."""

import re
from collections.abc import Iterator, Mapping

from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.page import Page, PageState, page_key
from pricedawn.store.tables.pages import GIVEN_PAGES, PAGES

_COLLECTION = re.compile(r"/collections/[^/]+(?=/products/)")


def settle_given_pages(visit: Visit, pages: Mapping[str, Page]) -> dict[str, str]:
    """Lead each to its product in tonight's list. Gives the addresses of the others, by key."""
    site, day, others = visit.site, visit.night.day, {}
    for given in visit.context.store.query(GIVEN_PAGES, site.key):
        key = page_key(given.url)
        spellings = map(page_key, _spellings(given.url))
        listed = next((each for each in spellings if each in pages and pages[each].in_list_on == day), None)
        if listed and listed != key:
            row = Page(
                site=site.key,
                key=key,
                url=given.url,
                state=PageState.IN_LIST,
                tried_on=day,
                read_on=day,
                listed=False,
                redirects_to=listed,
            )
            visit.batch.put(PAGES, [row])
        elif not listed and site.scope.holds(given.url):
            others[key] = given.url
    return others


def _spellings(url: str) -> Iterator[str]:
    """A browser adds the chosen variant, and the collection that one came through."""
    plain = _COLLECTION.sub("", url.partition("?")[0]).rstrip("/")
    yield from (url, plain, f"{plain}/")
