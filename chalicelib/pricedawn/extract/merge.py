"""Several descriptions of the page's product, joined into one list of variants."""

from dataclasses import dataclass

from pricedawn.formats.html.described import MAX_LISTINGS, Described, agree, filled
from pricedawn.model.frozen import replace
from pricedawn.model.offer import Availability, Doubt, Listing
from pricedawn.text.variants import variant_title


@dataclass(frozen=True, slots=True)
class Claim:
    """A variant, with the other prices that the page's sources give for it."""

    listing: Listing
    rivals: tuple[Listing, ...] = ()


def merge_markup(sources: list[Described]) -> list[Claim]:
    """The first source with a price says which variants there are, and each of the others fills its gaps."""
    if not sources:
        return []
    base = next((source for source in sources if source.priced), sources[0])
    siblings = [source for source in sources if source is base or _is_sibling(source, base)]
    claims = _distinct([listing for source in siblings for listing in source.listings][:MAX_LISTINGS])
    for source in sources:
        if not any(source is sibling for sibling in siblings):
            claims = _filled_from(claims, source)
    return claims


def merge_state(claims: list[Claim], state: Described, name: str | None) -> list[Claim]:
    """A platform knows its own variants best, so its list stands, and the markup describes them further."""
    if not claims or (not state.priced and len(claims) > 1):
        return claims or [Claim(_titled(listing, state, name)) for listing in state.listings]
    partial = len(state.listings) == 1 < len(claims) and state.listings[0].variant_id not in _ids(claims)
    if partial and not state.overrules_markup:
        return _filled_from(claims, state)  # the state holds only the chosen variant
    alone = len(claims) == len(state.listings) == 1
    # Variants with no SKU of their own are given their parent's, which then points to none of them.
    unique = _by_code(list(state.listings))
    variants = [claim.listing for claim in claims if Doubt.RANGE not in claim.listing.doubts]
    by_code = {code: twin for code, twin in _by_code(variants).items() if unique.get(code)}
    sold_out = all(claim.listing.availability == Availability.OUT_OF_STOCK for claim in claims)
    merged = []
    for listing in state.listings:
        listing = _titled(listing, state, name)
        twin = claims[0].listing if alone else _twin(listing, by_code)
        if twin is None:
            if sold_out and listing.availability == Availability.UNKNOWN:
                listing = replace(listing, availability=Availability.OUT_OF_STOCK)
            merged.append(Claim(filled(listing, claims[0].listing, same_variant=False)))
        else:
            rivals = claims[0].rivals if alone else ()
            merged.append(_with_twin(listing, twin, rivals, alone=alone, overrules=state.overrules_markup))
    return merged


def _with_twin(own: Listing, twin: Listing, rivals: tuple[Listing, ...], *, alone: bool, overrules: bool) -> Claim:
    # The state is the cart's own, and so right where the markup is vague or from before a discount.
    if own.price and (overrules or twin.doubts or agree(twin.price, own.was_price) or not _comparable(own, twin)):
        return Claim(filled(replace(own, title=twin.title or own.title) if alone else own, twin))
    listing = filled(twin, own)
    if not alone:
        listing = replace(listing, title=own.title or twin.title, url=own.url or twin.url, sku=own.sku or twin.sku)
    listing = replace(listing, variant_id=own.variant_id or twin.variant_id, gtin=own.gtin or twin.gtin)
    if agree(own.price, twin.price):
        return Claim(listing)
    return Claim(listing, (*rivals, own) if own.price and twin.price else rivals)


def _titled(listing: Listing, state: Described, name: str | None) -> Listing:
    if state.titles_are_options or not listing.title:
        return replace(listing, title=variant_title(name, listing.title))
    return listing


def _is_sibling(source: Described, base: Described) -> bool:
    """Some themes describe each variant as a product of its own."""
    one, other = source.listings[0], base.listings[0]
    if not source.priced or one.price_source != other.price_source or len(source.listings) > 1:
        return False
    known = {code for listing in base.listings for code in _codes(listing)}
    return len(base.listings) == 1 and bool(one.sku and other.sku) and known.isdisjoint(_codes(one))


def _distinct(listings: list[Listing]) -> list[Claim]:
    """Offers that nothing tells apart are one offer, whose price is unclear."""
    groups: dict[tuple[object, ...], list[Listing]] = {}
    for listing in listings:
        key = (
            *_codes(listing),
            listing.title,
            listing.url,
            listing.seller,
            listing.condition.second_hand and listing.condition,
        )
        groups.setdefault(key, []).append(listing)
    return [
        Claim(first, tuple(other for other in others if _conflict(first, other))) for first, *others in groups.values()
    ]


def _filled_from(claims: list[Claim], source: Described) -> list[Claim]:
    if len(claims) == 1 and len(source.listings) > 1 and source.priced and Doubt.RANGE in claims[0].listing.doubts:
        return _filled_from(_distinct(list(source.listings)), Described(None, None, (claims[0].listing,)))
    by_code = _by_code(list(source.listings))
    first, result = source.listings[0], []
    for claim in claims:
        alone = len(claims) == 1 and (len(source.listings) == 1 or not _codes(first))
        twin = first if alone else _twin(claim.listing, by_code)
        rivals = claim.rivals
        if (
            twin
            and _conflict(claim.listing, twin)
            and not any(agree(claim.listing.price, o.price) for o in source.listings)
        ):
            rivals += (twin,)
        result.append(Claim(filled(claim.listing, twin or first, same_variant=twin is not None), rivals))
    return result


def _conflict(listing: Listing, other: Listing) -> bool:
    """Whether the other gives another price, which is not merely the one that this listing says it replaced."""
    if not listing.price or not other.price or not _comparable(listing, other) or Doubt.RANGE in other.doubts:
        return False
    return not agree(listing.price, other.price) and not agree(listing.was_price, other.price)


def _comparable(one: Listing, other: Listing) -> bool:
    return not one.currency or not other.currency or one.currency == other.currency


def _codes(listing: Listing) -> list[tuple[str, str]]:
    codes = (("id", listing.variant_id), ("sku", listing.sku), ("gtin", listing.gtin))
    return [(kind, code) for kind, code in codes if code]


def _ids(claims: list[Claim]) -> set[str | None]:
    return {claim.listing.variant_id for claim in claims}


def _by_code(listings: list[Listing]) -> dict[tuple[str, str], Listing | None]:
    found: dict[tuple[str, str], Listing | None] = {}
    for listing in listings:
        for code in _codes(listing):
            found[code] = None if code in found else listing
    return found


def _twin(listing: Listing, by_code: dict[tuple[str, str], Listing | None]) -> Listing | None:
    return next(filter(None, map(by_code.get, _codes(listing))), None)
