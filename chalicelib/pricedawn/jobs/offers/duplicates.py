"""Which of a site's stored offers are one and the same. In doubt they stay apart, since a merge can't be undone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from pricedawn.jobs.offers.identity import KEPT_WHEN_MISSING, agree, alias_names, differ, reworded
from pricedawn.model.gtin import is_global
from pricedawn.model.offer import Offer, PricePoint

_MAX_COPIES = 5  # a value that more offers have is a placeholder
_WORD = re.compile(r"[^\W\d_]+|\d+")


@dataclass(frozen=True, slots=True)
class Duplicates:
    alias: str  # what they have in common
    kept: Offer  # the older, whose id lives on
    dropped: Offer


def find_duplicates(offers: Iterable[Offer]) -> Iterator[Duplicates]:
    holders: dict[str, list[Offer]] = defaultdict(list)
    for offer in offers:
        for kind, name in alias_names([offer])[0].items():
            if kind != "url":
                holders[name].append(offer)
    for name, group in holders.items():
        # If any two that have the value are different products, it proves nothing about the others.
        if 1 < len(group) <= _MAX_COPIES and all(are_one(*pair) for pair in combinations(group, 2)):
            kept, *others = sorted(group, key=lambda offer: (offer.first_seen, offer.seen_at, offer.external_id))
            yield from (Duplicates(name, kept, other) for other in others)


def are_one(one: Offer, other: Offer) -> bool:
    if differ(one, other, "variant_id", "gtin", "mpn", "seller", "currency"):
        return False
    if one.condition.second_hand != other.condition.second_hand:
        return False
    if one.page == other.page and one.seen_at == other.seen_at:  # the page showed them side by side
        return False
    sku, gtin = agree(one, other, "sku"), agree(one, other, "gtin") and bool(one.gtin and is_global(one.gtin))
    similar = bool(one.title and other.title) and reworded(one, other)
    if agree(one, other, "variant_id"):
        return sku or gtin or similar
    if differ(one, other, "sku"):
        return False
    same_words = bool(one.title) and _words(one) == _words(other)
    return (sku and gtin and similar) or ((sku or gtin) and same_words)


def histories_clash(one: Iterable[PricePoint], other: Iterable[PricePoint]) -> bool:
    """One offer does not ask two prices on one day."""
    prices = {point.day: point.price for point in one if point.price and not point.doubted}
    return any(prices.get(each.day, each.price) != each.price for each in other if each.price and not each.doubted)


def joined(kept: Offer, dropped: Offer) -> Offer:
    """The latest sighting, under the id that is kept."""
    older, newer = sorted((dropped, kept), key=lambda offer: offer.seen_at)
    gaps: dict[str, Any] = {
        name: getattr(newer, name) or getattr(older, name) for name in (*KEPT_WHEN_MISSING, "description_digest")
    }
    return replace(newer, **gaps, external_id=kept.external_id, first_seen=min(kept.first_seen, dropped.first_seen))


def _words(offer: Offer) -> set[str]:
    return set(_WORD.findall(f"{offer.brand or ''} {offer.title}".casefold()))
