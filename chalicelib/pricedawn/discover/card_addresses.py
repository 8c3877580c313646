"""Which page a card leads to. A shop may link to one product by another address from each of its categories."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set

from pricedawn.model.category import Card
from pricedawn.model.page import SitemapEntry, page_key

_NAVIGATION_PARAMETER = re.compile(
    r"path|cat|category|category_id|id_category|collection|manufacturer_id|sort|order|limit|page"
    r"|ref|from|source|position|variant",
    re.IGNORECASE,
)
_FILTER_OR_ORDER = re.compile(
    r"[?&](?:q|s|o|dir|limit|view|mode|search|\w*(?:sort|order|filter|price|facet)[\w.%\[\]-]*)=", re.IGNORECASE
)
_SHORTEST_SLUG = 3  # "/kettle/p" is named by its folder


def product_slug(url: str) -> str:
    """Give the end of a product's address, without the folders and parameters that differ from category to category.

    Two products may share a slug. `product_key`, which tells apart the cards of one page, keeps the folders.
    """
    path, _, query = url.partition("?")
    steps = path.rstrip("/").split("/")
    slug = steps[-1]
    if len(slug) < _SHORTEST_SLUG:
        slug = "/".join(steps[-2:])
    pairs = filter(None, query.split("&"))
    parameters = [pair for pair in pairs if not _NAVIGATION_PARAMETER.fullmatch(pair.partition("=")[0])]
    return "?".join([slug, *sorted(parameters)])


def is_filtered_or_sorted(url: str) -> bool:
    """Tell whether the address shows a category's products again, in another order or only some of them."""
    return bool(_FILTER_OR_ORDER.search(url))


def cards_by_page(
    cards: Iterable[Card], in_sitemaps: Mapping[str, SitemapEntry], known: Set[str]
) -> dict[str, list[Card]]:
    """Group the cards by the key of their page.

    A card whose address is in no sitemap belongs to the only listed page with the same slug. Failing that, cards
    with one slug and one title share a page: one that is `known`, or else the first card's.
    """
    by_page = defaultdict(list)
    unlisted = []
    for card in cards:
        key = page_key(card.url)
        if key in in_sitemaps:
            by_page[key].append(card)
        else:
            unlisted.append((key, card))
    listed_by_slug = _listed_by_slug(in_sitemaps, {product_slug(card.url) for _, card in unlisted})
    first_keys: dict[tuple[str, str], str] = {}
    for key, card in sorted(unlisted, key=lambda pair: pair[0] not in known):
        slug = product_slug(card.url)
        first_key = first_keys.setdefault((slug, card.title or key), key)
        if key in known:
            by_page[key].append(card)
        elif len(listed_by_slug[slug]) == 1:
            by_page[listed_by_slug[slug][0]].append(card)
        else:
            by_page[first_key].append(card)
    return by_page


def _listed_by_slug(in_sitemaps: Mapping[str, SitemapEntry], slugs: Set[str]) -> dict[str, list[str]]:
    """Give the keys of the listed pages that have each of these slugs."""
    keys: dict[str, list[str]] = {slug: [] for slug in slugs}
    if not slugs:
        return keys
    for key, entry in in_sitemaps.items():
        slug = product_slug(entry.url)
        if slug in keys:
            keys[slug].append(key)
    return keys
