"""Which of a site's stored offers are one and the same. In doubt they stay apart, since a merge can't be undone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import combinations
from typing import Any

from pricedawn.jobs.offers.identity import KEPT_WHEN_MISSING
from pricedawn.jobs.offers.likeness import agree, differ, have_similar_titles
from pricedawn.jobs.offers.shared_codes import MAX_COPIES, code_aliases
from pricedawn.jobs.offers.successors import is_successor
from pricedawn.model.gtin import is_global
from pricedawn.model.offer import Offer, PricePoint

_CLOCK_TOLERANCE = timedelta(hours=1)
_WORD = re.compile(r"[^\W\d_]+|\d+")


@dataclass(frozen=True, slots=True)
class Duplicates:
    alias: str  # what they have in common
    kept: Offer  # the older, whose id lives on
    dropped: Offer


def find_duplicates(offers: Iterable[Offer]) -> Iterator[Duplicates]:
    """Pair the offers that share a variant id, a SKU or a barcode, and that nothing tells apart."""
    offers_by_alias: dict[str, list[Offer]] = defaultdict(list)
    for offer in offers:
        for alias in code_aliases(offer):
            offers_by_alias[alias].append(offer)
    for alias, group in offers_by_alias.items():
        if not 1 < len(group) <= MAX_COPIES:
            continue
        # If any two that have the value are different products, it proves nothing about the others.
        if all(_are_the_same(one, other) for one, other in combinations(group, 2)):
            oldest, *others = sorted(group, key=lambda offer: (offer.first_seen, offer.seen_at, offer.external_id))
            for other in others:
                yield Duplicates(alias=alias, kept=oldest, dropped=other)


def _are_the_same(one: Offer, other: Offer) -> bool:
    if differ(one, other, "variant_id", "gtin", "mpn", "seller", "currency"):
        return False
    if one.retired_as_foreign or other.retired_as_foreign or is_successor(one, other) or is_successor(other, one):
        return False
    if one.condition.second_hand != other.condition.second_hand:
        return False
    if one.page == other.page and one.seen_at == other.seen_at:  # the page showed them side by side
        return False
    same_sku = agree(one, other, "sku")
    same_barcode = agree(one, other, "gtin") and bool(one.gtin and is_global(one.gtin))
    similar_titles = bool(one.title and other.title) and have_similar_titles(one, other)
    if agree(one, other, "variant_id"):
        return same_sku or same_barcode or similar_titles
    if differ(one, other, "sku"):
        return False
    if same_sku and same_barcode and similar_titles:
        return True
    same_words = bool(one.title) and _words(one) == _words(other)
    return (same_sku or same_barcode) and same_words


def _words(offer: Offer) -> set[str]:
    return set(_WORD.findall(f"{offer.brand or ''} {offer.title}".casefold()))


def histories_clash(one: Iterable[PricePoint], other: Iterable[PricePoint]) -> bool:
    """Whether the two histories have different prices on some day, which one offer can't have."""
    prices = {point.day: point.price for point in one if point.has_sure_price}
    return any(point.day in prices and prices[point.day] != point.price for point in other if point.has_sure_price)


def recency(offer: Offer, now: datetime) -> tuple[bool, datetime]:
    """Give a key that sorts the latest sighting last. One in the future came of a wrong clock, and is the stalest."""
    return offer.seen_at <= now + _CLOCK_TOLERANCE, offer.seen_at


def joined(kept: Offer, dropped: Offer, now: datetime) -> Offer:
    """Make one offer of two: the later sighting, with its gaps filled from the earlier, under the id that is kept."""
    older, newer = sorted((dropped, kept), key=lambda offer: recency(offer, now))
    filled: dict[str, Any] = {}
    for field in (*KEPT_WHEN_MISSING, "description_digest"):
        filled[field] = getattr(newer, field) or getattr(older, field)
    first_seen = min(kept.first_seen, dropped.first_seen)
    return replace(newer, **filled, external_id=kept.external_id, first_seen=first_seen, merges=kept.merges + 1)
