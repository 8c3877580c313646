"""Keep what a site's category pages showed, whichever part of the crawl read them."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import islice

from pricedawn.discover.card_addresses import is_filtered_or_sorted
from pricedawn.discover.categories import MAX_CATEGORY_PAGES
from pricedawn.discover.countries import country_of, mark_in_address
from pricedawn.extract.category.page import read_category
from pricedawn.fetch.transport import Response
from pricedawn.jobs.crawl.platform_client import PlatformClient
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.cards import KnownCategory
from pricedawn.model.category import Card, CategoryPage
from pricedawn.model.page import page_key
from pricedawn.model.reading import PageHints
from pricedawn.store.tables.pages import CATEGORIES, MAX_BYTES_A_CHARACTER
from pricedawn.text.address_marks import without_marks
from pricedawn.text.urls import clean_url

log = logging.getLogger(__name__)

_LIFE = timedelta(days=60)  # of a page that nothing leads to any more
_MAX_TITLE_LENGTH = 200
# Together these keep a page within one item of the store.
_MAX_CARD_BYTES = 250_000
_MAX_LINK_BYTES = 80_000
_CARD_OVERHEAD_BYTES = 150


def category_in(response: Response, shop: PlatformClient, hints: PageHints) -> CategoryPage:
    """Read an answer as a category page, with only the addresses that are ours to follow."""
    try:
        page = read_category(response.body, response.url, hints, response.headers.get("Content-Type"))
    except Exception as error:  # one page never stops the others
        log.warning("%s: its cards are skipped, since the parser failed on it: %r", response.url, error)
        return CategoryPage()
    cards = []
    for card in page.cards:
        url = _address_to_follow(card.url, response.url, shop)
        if url:
            cards.append(replace(card, url=url, title=card.title and card.title[:_MAX_TITLE_LENGTH]))
    unfiltered = (link for link in page.menu_links if not is_filtered_or_sorted(link))
    links = (_address_to_follow(link, response.url, shop) for link in unfiltered)
    return CategoryPage(
        cards=tuple(cards),
        next_page=page.next_page and _address_to_follow(page.next_page, response.url, shop),
        menu_links=tuple(dict.fromkeys(filter(None, links))),
    )


def _address_to_follow(link: str, found_on: str, shop: PlatformClient) -> str | None:
    """Clean a link. Give None if the settings leave it out, or it leads to another country's or language's version."""
    url = clean_url(link)
    if not url:
        return None
    url = without_marks(url)
    if not shop.filter.wants(url):
        return None
    mark = mark_in_address(url)
    mark_here = mark_in_address(found_on)
    country = country_of(mark, trust_bare=bool(mark_here))
    if country and country != shop.country and mark != mark_in_address(shop.site.url):
        is_in_same_language = mark == mark_here and mark and mark.bare
        if not is_in_same_language:
            return None
    return url


def home_address(visit: Visit) -> str:
    return clean_url(visit.site.settings.url) or visit.site.settings.url


def keep_category(visit: Visit, url: str, page: CategoryPage) -> None:
    """Put in the batch what the page at this address showed tonight."""
    links = page.menu_links
    home_key = page_key(home_address(visit))
    home = visit.batch.read_ahead(CATEGORIES, [home_key]).get(home_key)
    if home and home_key != page_key(url):
        in_main_menu = set(home.links)
        links = tuple(link for link in links if link not in in_main_menu)
    known = replace(
        _tried_tonight(visit, url),
        read_on=visit.night.day,
        cards=tuple(_cards_that_fit(page.cards)),
        next_page=page.next_page,
        links=tuple(_links_that_fit(links)),
    )
    visit.batch.put(CATEGORIES, [known])


def note_failure(visit: Visit, url: str) -> None:
    """Put in the batch that the page failed tonight. What it showed before stays known, and confirms nothing."""
    known = visit.batch.get(CATEGORIES, page_key(url))
    if known:
        visit.batch.put(CATEGORIES, [replace(known, tried_on=visit.night.day)])
    else:
        visit.batch.put(CATEGORIES, [_tried_tonight(visit, url)])


def known_categories(visit: Visit) -> Iterator[KnownCategory]:
    """Give the site's category pages from the store."""
    now = visit.context.clock.now()
    stored = visit.context.store.query(CATEGORIES, visit.site.key)
    return islice((known for known in stored if known.expires > now), MAX_CATEGORY_PAGES)


def _tried_tonight(visit: Visit, url: str) -> KnownCategory:
    expires = visit.context.clock.now() + _LIFE
    return KnownCategory(site=visit.site.key, key=page_key(url), url=url, tried_on=visit.night.day, expires=expires)


def _cards_that_fit(cards: Iterable[Card]) -> Iterator[Card]:
    size = 0
    for card in cards:
        words = "".join([card.title or "", *card.promotions])
        size += len(card.url) + MAX_BYTES_A_CHARACTER * len(words) + _CARD_OVERHEAD_BYTES
        if size > _MAX_CARD_BYTES:
            return
        yield card


def _links_that_fit(links: Iterable[str]) -> Iterator[str]:
    size = 0
    for link in links:
        size += len(link)
        if size > _MAX_LINK_BYTES:
            return
        yield link
