"""Try a few of a shop's menu links, as a probe does, to see whether category pages are a way in."""

from contextlib import suppress
from dataclasses import dataclass

from pricedawn.discover.card_addresses import product_slug
from pricedawn.discover.cards import claim_of
from pricedawn.fetch.errors import FetchFailed
from pricedawn.fetch.transport import Response
from pricedawn.jobs.crawl.known_categories import category_in
from pricedawn.jobs.crawl.platform_client import PlatformClient
from pricedawn.model.category import Card
from pricedawn.model.platform import Platform
from pricedawn.model.reading import PageHints

_MAX_TRIED_LINKS = 4
_ENOUGH_CATEGORY_PAGES = 2


@dataclass(frozen=True, kw_only=True)
class CategorySample:
    cards: tuple[Card, ...] = ()  # one for each product, the home page's included
    cards_a_page: int = 0  # the most with one plain price on any category page that was tried
    has_forbidden_links: bool = False  # in the home page's menus


def sample_categories(
    shop: PlatformClient, home: Response, hints: PageHints, platform: Platform | None = None
) -> CategorySample:
    """Follow the home page's menu until a couple of pages have shown cards. It raises what would stop a night."""
    first = category_in(home, shop, hints)
    waiting = list(first.menu_links)
    tried: set[str] = set()
    pages_of_cards: list[tuple[Card, ...]] = []
    while waiting and len(tried) < _MAX_TRIED_LINKS and len(pages_of_cards) < _ENOUGH_CATEGORY_PAGES:
        url = waiting.pop(0)
        if url in tried or not shop.client.allows(url):
            continue
        tried.add(url)
        with suppress(FetchFailed):
            answer = shop.get_page(url, platform)[-1]
            if not answer.ok:
                continue
            page = category_in(answer, shop, hints)
            waiting += page.menu_links
            if page.cards:
                pages_of_cards.append(page.cards)
    every_card = [card for cards in (*pages_of_cards, first.cards) for card in cards]
    by_product = {(product_slug(card.url), card.title or card.url): card for card in every_card}
    priced_counts = [len([card for card in cards if claim_of(card)]) for cards in pages_of_cards]
    return CategorySample(
        cards=tuple(by_product.values()),
        cards_a_page=max(priced_counts, default=0),
        has_forbidden_links=not all(map(shop.client.allows, first.menu_links)),
    )
