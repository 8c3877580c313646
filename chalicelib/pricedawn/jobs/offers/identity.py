"""Which stored offer a listing is. An offer keeps its id for life, whatever the shop renames."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TypeVar

from pricedawn.model.address import digest
from pricedawn.model.offer import Listing, Offer
from pricedawn.model.page import page_key

L = TypeVar("L", bound=Listing)

ALIAS_KINDS = ("variant", "sku", "gtin", "url")  # strongest first
KEPT_WHEN_MISSING = ("gtin", "sku", "variant_id", "mpn", "model", "brand", "title", "image_url")
_IDENTIFIERS = ("variant_id", "sku", "gtin")


@dataclass(frozen=True, kw_only=True)
class Known:
    """What the store knows that bears on one page's listings."""

    page: str
    aliases: Mapping[str, str | None]  # None for a value that several offers share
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
    """Each listing's aliases, by kind. A used item or another seller's is not the same offer as the new one."""
    several_sellers = len({listing.seller for listing in listings}) > 1
    names = []
    for listing in listings:
        suffix = f"|{listing.condition}" if listing.condition.second_hand else ""
        suffix += f"|{_folded(listing.seller)[:60]}" if several_sellers else ""
        values = (listing.variant_id, _folded(listing.sku), listing.gtin, page_key(listing.url))
        names.append(
            {kind: f"{kind}:{value[:120]}{suffix}" for kind, value in zip(ALIAS_KINDS, values, strict=True) if value}
        )
    return names


def identify(listings: Sequence[Listing], known: Known) -> Identities:
    names = alias_names(listings)
    uses = Counter(name for own in names for name in own.values())
    shared = {name for name, count in uses.items() if count > 1 or known.aliases.get(name, "") is None}
    ids: dict[int, str] = {}
    for kind in ALIAS_KINDS:
        for place, listing in enumerate(listings):
            name = names[place].get(kind, "")
            if name in shared or not (found := known.aliases.get(name)) or found == ids.get(place):
                continue
            offer = known.offers.get(found)
            if offer and _is_another_sellers(listing, offer, known):
                continue
            if offer and (_is_a_sibling(listing, offer, known) or _stands_beside(listing, offer, known)):
                shared.add(name)
            elif place not in ids and found not in ids.values() and not (offer and _replaces(listing, offer, kind)):
                ids[place] = found
    for place, listing in enumerate(listings):
        if place not in ids:
            ids[place] = _by_looks(listing, known, set(ids.values()), alone=len(listings) == 1) or _mint(
                listing, known, place
            )
    wanted = {name: None if name in shared else ids[place] for place, own in enumerate(names) for name in own.values()}
    changed = {name: target for name, target in wanted.items() if known.aliases.get(name, "") != target}
    return Identities([ids[place] for place in range(len(listings))], changed)


def with_codes(offers: Sequence[L], shown: Sequence[Listing]) -> list[L]:
    """Those of a product's offers that gain a barcode or a part number from what its own page shows."""
    gained = []
    for offer in offers:
        same = [each for each in shown if agree(each, offer, "variant_id")]
        if not same and sum(agree(other, offer, "sku") for other in offers) == 1:
            same = [each for each in shown if agree(each, offer, "sku") and not differ(each, offer, "variant_id")]
        if not same and len(offers) == len(shown) == 1 and not differ(shown[0], offer, "variant_id", "sku"):
            same = [each for each in shown if reworded(each, offer)]
        if len(same) == 1:
            # A barcode that the page gives to several variants is the product's, and says nothing of their sizes.
            own = sum(each.gtin == same[0].gtin for each in shown) == 1
            gtin = offer.gtin or (same[0].gtin if own else None)
            gained.append(replace(offer, gtin=gtin, mpn=offer.mpn or same[0].mpn, brand=offer.brand or same[0].brand))
    return [offer for offer in gained if offer not in offers]


def _is_a_sibling(listing: Listing, offer: Offer, known: Known) -> bool:
    return offer.variant_id in known.listed_variants and differ(listing, offer, "variant_id")


def _is_another_sellers(listing: Listing, offer: Offer, known: Known) -> bool:
    """When one seller is left of several, the plain alias may still lead to one that went."""
    others = (known.offers[each] for each in known.previous_ids if each in known.offers)
    return differ(listing, offer, "seller") and any(agree(listing, other, "seller") for other in others)


def _stands_beside(listing: Listing, offer: Offer, known: Known) -> bool:
    """Whether another page still sells something else under the same alias."""
    if offer.withdrawn or offer.page not in known.live_pages:
        return False
    if known.listed_variants and agree(listing, offer, "variant_id"):
        return False
    if differ(listing, offer, *_IDENTIFIERS, "currency"):
        return True
    if agree(listing, offer, "variant_id"):
        return False
    if offer.seen_at >= known.day_start and differ(listing, offer, "price"):
        return True
    return differ(listing, offer, "title") and not (agree(listing, offer, "sku") and agree(listing, offer, "gtin"))


def _replaces(listing: Listing, offer: Offer, kind: str) -> bool:
    """Whether the shop gave an old SKU or address to another product, which must not inherit its history."""
    if kind in ("variant", "gtin") or not differ(listing, offer, "title"):
        return False
    if kind == "sku":
        moved = page_key(listing.url) != page_key(offer.url)
        return differ(listing, offer, "variant_id") or (moved and differ(listing, offer, "gtin"))
    if differ(listing, offer, *_IDENTIFIERS):
        return True
    return not any(agree(listing, offer, name) for name in _IDENTIFIERS) and not reworded(listing, offer)


def _by_looks(listing: Listing, known: Known, taken: Set[str], alone: bool) -> str | None:
    """With no alias of its own, a listing is the one that looked like it on this page last time."""
    for external_id in known.previous_ids:
        offer = known.offers.get(external_id)
        if not offer or external_id in taken or offer.condition.second_hand != listing.condition.second_hand:
            continue
        if _is_a_sibling(listing, offer, known) or (offer.page != known.page and _stands_beside(listing, offer, known)):
            continue
        if known.listed_variants and agree(listing, offer, "variant_id") and not differ(listing, offer, "seller"):
            return external_id
        if alone and len(known.previous_ids) == 1 and not _replaces(listing, offer, "url"):
            return external_id
        if not differ(listing, offer, *_IDENTIFIERS, "title", "seller", "mpn"):
            return external_id
    return None


def _mint(listing: Listing, known: Known, place: int) -> str:
    # Derived, not random, so that a save that is repeated after a crash gives the same id.
    traits = [getattr(listing, name) for name in (*_IDENTIFIERS, "title", "seller", "condition")]
    minted = digest(known.page, place, *traits)
    while minted in known.offers:
        minted = digest(minted)
    return minted


def reworded(listing: Listing, offer: Listing) -> bool:
    """Whether two titles share most of their words, and have no numbers that contradict."""
    new, old = (set(_folded(title).split()) for title in (listing.title, offer.title))
    both_changed_numbers = all(any(map(str.isdigit, "".join(words))) for words in (new - old, old - new))
    return len(new & old) * 2 >= min(len(new), len(old)) and not both_changed_numbers


def differ(listing: Listing, offer: Listing, *fields: str) -> bool:
    return any(getattr(listing, name) and getattr(offer, name) and not agree(listing, offer, name) for name in fields)


def agree(listing: Listing, offer: Listing, field: str) -> bool:
    new, old = getattr(listing, field), getattr(offer, field)
    return bool(new) and bool(_folded(new) == _folded(old) if isinstance(new, str) else new == old)


def _folded(text: str | None) -> str:
    return " ".join((text or "").casefold().split())
