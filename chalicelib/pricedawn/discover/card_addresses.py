"""Which page a card leads to. A shop may link to one product by another address from each of its categories."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set

from pricedawn.model.category import Card
from pricedawn.model.page import SitemapEntry, page_key

_HOW_WE_CAME = re.compile(
    r"path|cat|category|category_id|id_category|collection|manufacturer_id|sort|order|limit|page"
    r"|ref|from|source|position|variant",
    re.IGNORECASE,
)
_FILTER_OR_ORDER = re.compile(
    r"[?&](?:q|s|o|dir|limit|view|mode|search|\w*(?:sort|order|filter|price|facet)[\w.%\[\]-]*)=", re.IGNORECASE
)
_SHORTEST_NAME = 3  # "/kettle/p" is named by its folder


def product_name_in(url: str) -> str:
    """Give the part of an address that names the product, without the folders and parameters that say how we came."""
    path, _, query = url.partition("?")
    steps = path.rstrip("/").split("/")
    name = steps[-1]
    if len(name) < _SHORTEST_NAME:
        name = "/".join(steps[-2:])
    parameters = [pair for pair in query.split("&") if pair and not _HOW_WE_CAME.fullmatch(pair.partition("=")[0])]
    return "?".join([name, *sorted(parameters)])


def is_filtered_or_sorted(url: str) -> bool:
    """Tell whether the address shows a category's products again, in another order or only some of them."""
    return bool(_FILTER_OR_ORDER.search(url))


def cards_by_page(
    cards: Iterable[Card], in_sitemaps: Mapping[str, SitemapEntry], known: Set[str]
) -> dict[str, list[Card]]:
    """Group the cards by the key of their page.

    A card whose address is in no sitemap belongs to the only listed page with the same name. Failing that, cards
    with one name and one title share a page: one that is `known`, or else the first card's.
    """
    by_page = defaultdict(list)
    unlisted = []
    for card in cards:
        key = page_key(card.url)
        if key in in_sitemaps:
            by_page[key].append(card)
        else:
            unlisted.append((key, card))
    listed_by_name = _listed_by_name(in_sitemaps, {product_name_in(card.url) for _, card in unlisted})
    first_keys: dict[tuple[str, str], str] = {}
    for key, card in sorted(unlisted, key=lambda pair: pair[0] not in known):
        name = product_name_in(card.url)
        first_key = first_keys.setdefault((name, card.title or key), key)
        if key in known:
            by_page[key].append(card)
        elif len(listed_by_name[name]) == 1:
            by_page[listed_by_name[name][0]].append(card)
        else:
            by_page[first_key].append(card)
    return by_page


def _listed_by_name(in_sitemaps: Mapping[str, SitemapEntry], names: Set[str]) -> dict[str, list[str]]:
    """Give the keys of the listed pages that have each of these names."""
    keys: dict[str, list[str]] = {name: [] for name in names}
    if not names:
        return keys
    for key, entry in in_sitemaps.items():
        name = product_name_in(entry.url)
        if name in keys:
            keys[name].append(key)
    return keys
