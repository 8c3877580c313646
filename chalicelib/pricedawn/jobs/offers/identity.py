"""Which stored offer a shop's listing is. An offer keeps its id for life, whatever the shop renames.

An alias is a stored name that leads to an offer: its variant id, its SKU, its barcode or its address.
"""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import TypeVar

from pricedawn.jobs.offers.likeness import agree, differ, folded, have_similar_titles
from pricedawn.jobs.offers.successors import is_successor
from pricedawn.model.address import digest
from pricedawn.model.offer import Listing, Offer
from pricedawn.model.page import page_key

AnyListing = TypeVar("AnyListing", bound=Listing)

KEPT_WHEN_MISSING = ("gtin", "sku", "variant_id", "mpn", "model", "brand", "title", "image_url")
"""The fields that an offer keeps from before when a later listing leaves them out."""

_ALIAS_KINDS = ("variant", "sku", "gtin", "url")  # strongest first
_IDENTIFIERS = ("variant_id", "sku", "gtin")
_MAX_ALIAS_VALUE = 120  # characters
_MAX_SELLER_NAME = 60


@dataclass(frozen=True, kw_only=True)
class PageMemory:
    """What the store knows that bears on one page's listings."""

    page: str
    aliases: Mapping[str, str | None]  # the id that each leads to; None for one that several offers share
    offers: Mapping[str, Offer]
    previous_ids: Sequence[str]  # what this page showed last time
    live_pages: Set[str]  # other pages that are still listed and readable
    day_start: datetime
    listed_variants: Set[str] = frozenset()  # the product's, by a platform's list, whose ids are beyond doubt


@dataclass(frozen=True)
class Identities:
    ids: list[str]  # one for each listing
    changed_aliases: dict[str, str | None]


def alias_names(listings: Sequence[Listing]) -> list[dict[str, str]]:
    """Give each listing's aliases, by kind. A used item, or another seller's, gets aliases of its own."""
    several_sellers = len({listing.seller for listing in listings}) > 1
    return [_aliases_of(listing, several_sellers) for listing in listings]


def _aliases_of(listing: Listing, several_sellers: bool) -> dict[str, str]:
    suffix = ""
    if listing.condition.second_hand:
        suffix += f"|{listing.condition}"
    if several_sellers:
        suffix += f"|{folded(listing.seller)[:_MAX_SELLER_NAME]}"
    values = {
        "variant": listing.variant_id,
        "sku": folded(listing.sku),
        "gtin": listing.gtin,
        "url": page_key(listing.url),
    }
    return {kind: f"{kind}:{value[:_MAX_ALIAS_VALUE]}{suffix}" for kind, value in values.items() if value}


def identify(listings: Sequence[Listing], memory: PageMemory) -> Identities:
    """Give each of a page's listings an id: by an alias, else by what the page showed last time, else a new one."""
    aliases = alias_names(listings)
    ids, shared = _follow_aliases(listings, aliases, memory)
    for place, listing in enumerate(listings):
        if place not in ids:
            look_alike = _look_alike_id(listing, memory, taken=set(ids.values()), alone=len(listings) == 1)
            ids[place] = look_alike or _new_id(listing, memory, place)

    targets: dict[str, str | None] = {}
    for place, own_aliases in enumerate(aliases):
        for name in own_aliases.values():
            targets[name] = None if name in shared else ids[place]
    changed = {name: target for name, target in targets.items() if memory.aliases.get(name, "") != target}
    return Identities(ids=[ids[place] for place in range(len(listings))], changed_aliases=changed)


def _follow_aliases(
    listings: Sequence[Listing], aliases: Sequence[dict[str, str]], memory: PageMemory
) -> tuple[dict[int, str], set[str]]:
    """Give the ids that aliases lead to, by the listing's place, and the aliases that several offers share."""
    uses = Counter(name for own_aliases in aliases for name in own_aliases.values())
    shared = {name for name, count in uses.items() if count > 1 or memory.aliases.get(name, "") is None}
    ids: dict[int, str] = {}
    for kind in _ALIAS_KINDS:
        for place, listing in enumerate(listings):
            name = aliases[place].get(kind, "")
            target = memory.aliases.get(name)
            if name in shared or not target or target == ids.get(place):
                continue
            offer = memory.offers.get(target)  # None if a save was cut short after the alias
            if offer and offer.retired_as_foreign and kind != "url":  # its history is another country's
                continue
            if offer and _is_another_sellers(listing, offer, memory):
                continue
            if offer and (_is_a_sibling(listing, offer, memory) or _is_sold_elsewhere(listing, offer, memory)):
                shared.add(name)
                continue
            if place in ids or target in ids.values():
                continue
            if not offer or not _alias_was_reused(listing, offer, kind):
                ids[place] = target
    return ids, shared


def _is_a_sibling(listing: Listing, offer: Offer, memory: PageMemory) -> bool:
    """Whether the offer is another variant of the listing's product."""
    return offer.variant_id in memory.listed_variants and differ(listing, offer, "variant_id")


def _is_another_sellers(listing: Listing, offer: Offer, memory: PageMemory) -> bool:
    """Whether the alias leads to a seller who has left the page, while the listing's own seller has an offer too."""
    if not differ(listing, offer, "seller"):
        return False
    previous = (memory.offers[external_id] for external_id in memory.previous_ids if external_id in memory.offers)
    return any(agree(listing, other, "seller") for other in previous)


def _is_sold_elsewhere(listing: Listing, offer: Offer, memory: PageMemory) -> bool:
    """Whether the offer is something else, which another page still sells under the same alias."""
    if offer.withdrawn or offer.page not in memory.live_pages:
        return False
    if memory.listed_variants and agree(listing, offer, "variant_id"):
        return False
    if differ(listing, offer, *_IDENTIFIERS, "currency"):
        return True
    if agree(listing, offer, "variant_id"):
        return False
    seen_today = memory.day_start <= offer.seen_at < memory.day_start + timedelta(days=1)
    if seen_today and differ(listing, offer, "price"):
        return True
    same_codes = agree(listing, offer, "sku") and agree(listing, offer, "gtin")
    return differ(listing, offer, "title") and not same_codes


def _alias_was_reused(listing: Listing, offer: Offer, kind: str) -> bool:
    """Whether the shop gave an old code or address to another product, which must not inherit its history."""
    if is_successor(listing, offer):
        return True
    if kind in ("variant", "gtin") or not differ(listing, offer, "title"):
        return False
    if kind == "sku":
        moved = page_key(listing.url) != page_key(offer.url)
        return differ(listing, offer, "variant_id") or (moved and differ(listing, offer, "gtin"))
    if differ(listing, offer, *_IDENTIFIERS):
        return True
    share_a_code = any(agree(listing, offer, field) for field in _IDENTIFIERS)
    return not share_a_code and not have_similar_titles(listing, offer)


def _look_alike_id(listing: Listing, memory: PageMemory, *, taken: Set[str], alone: bool) -> str | None:
    """Find the offer that looked like the listing on this page last time."""
    only_candidate = alone and len(memory.previous_ids) == 1
    for external_id in memory.previous_ids:
        offer = memory.offers.get(external_id)
        if not offer or external_id in taken or offer.condition.second_hand != listing.condition.second_hand:
            continue
        if _is_a_sibling(listing, offer, memory) or is_successor(listing, offer):
            continue
        if offer.page != memory.page and _is_sold_elsewhere(listing, offer, memory):
            continue
        if memory.listed_variants and agree(listing, offer, "variant_id") and not differ(listing, offer, "seller"):
            return external_id
        if only_candidate and not _alias_was_reused(listing, offer, "url"):
            return external_id
        if not differ(listing, offer, *_IDENTIFIERS, "title", "seller", "mpn"):
            return external_id
    return None


def derived_id(listing: Listing, page: str, place: int) -> str:
    """Derive an id from the listing. It is not random, so a save that is repeated after a crash gives the same."""
    traits = [getattr(listing, field) for field in (*_IDENTIFIERS, "title", "seller", "condition")]
    return digest(page, place, *traits)


def _new_id(listing: Listing, memory: PageMemory, place: int) -> str:
    external_id = derived_id(listing, memory.page, place)
    while external_id in memory.offers:
        external_id = digest(external_id)
    return external_id


def with_codes(offers: Sequence[AnyListing], shown: Sequence[Listing]) -> list[AnyListing]:
    """Fill a product's missing barcodes, part numbers and brands from its own page. Give the offers that gained one."""
    gained = []
    for offer in offers:
        counterparts = _counterparts(offer, offers, shown)
        if len(counterparts) != 1:
            continue
        counterpart = counterparts[0]
        gtin = offer.gtin
        # A barcode that the page gives to several variants is the product's, and says nothing of their sizes.
        if not gtin and sum(listing.gtin == counterpart.gtin for listing in shown) == 1:
            gtin = counterpart.gtin
        filled = replace(offer, gtin=gtin, mpn=offer.mpn or counterpart.mpn, brand=offer.brand or counterpart.brand)
        if filled not in offers:
            gained.append(filled)
    return gained


def _counterparts(offer: Listing, offers: Sequence[Listing], shown: Sequence[Listing]) -> list[Listing]:
    """Find the offer among what the page shows: by variant id, else by SKU, else as the only one on each side."""
    by_variant = [listing for listing in shown if agree(listing, offer, "variant_id")]
    if by_variant:
        return by_variant
    possible = [listing for listing in shown if not differ(listing, offer, "variant_id")]
    by_sku = [listing for listing in possible if agree(listing, offer, "sku")]
    if by_sku and sum(agree(other, offer, "sku") for other in offers) == 1:
        return by_sku
    if len(offers) == len(shown) == 1 and not differ(shown[0], offer, "sku"):
        return [listing for listing in possible if have_similar_titles(listing, offer)]
    return []
