"""Several descriptions of the page's product, joined into one list of variants."""

from collections.abc import Iterable
from dataclasses import dataclass

from pricedawn.extract.names import words_of
from pricedawn.formats.html.described import MAX_LISTINGS, Described, agree, filled
from pricedawn.model.frozen import replace
from pricedawn.model.gtin import Gtin
from pricedawn.model.offer import Availability, Doubt, Listing
from pricedawn.text.variants import variant_title

_Code = tuple[str, str]  # its kind and its value, as in ("sku", "K1")


@dataclass(frozen=True, slots=True)
class Claim:
    """What the page's sources say of one variant, before it is held against what the page shows."""

    listing: Listing
    conflicting: tuple[Listing, ...] = ()  # the same variant, where a source gives it another price


def merge_markup(sources: list[Described]) -> list[Claim]:
    """Join the markup's sources. The first with a price says which variants there are, and the others fill its gaps."""
    if not sources:
        return []
    base = next((source for source in sources if source.priced), sources[0])
    variants: list[Listing] = []
    gap_fillers = []
    for source in sources:
        if source is base or _is_another_variant(source, base):
            variants += source.listings
        else:
            gap_fillers.append(source)
    claims = _distinct_claims(variants[:MAX_LISTINGS])
    for source in gap_fillers:
        claims = _filled_from(claims, source)
    return claims


def merge_state(claims: list[Claim], state: Described, name: str | None) -> list[Claim]:
    """Join the markup with a platform's state. The platform knows its variants best, so its list stands."""
    if state.parent_gtin:
        claims = [_without_barcode(claim, state.parent_gtin) for claim in claims]
    if len(claims) > 1 and not state.priced:
        return claims
    if _holds_only_the_chosen_variant(state, claims):
        return _filled_from(claims, state)
    variants = [_with_full_title(listing, state, name) for listing in state.listings]
    if not claims:
        return [Claim(variant) for variant in variants]
    if len(claims) == len(variants) == 1:
        return [_join(variants[0], claims[0], is_only_variant=True, overrules=state.overrules_markup)]

    in_markup = _by_unique_code(claim.listing for claim in claims if Doubt.RANGE not in claim.listing.doubts)
    # Variants with no SKU of their own are given their parent's, which then points to none of them.
    in_state = _by_unique_code(variants)
    in_both = {code: listing for code, listing in in_markup.items() if code in in_state}
    all_sold_out = all(claim.listing.availability == Availability.OUT_OF_STOCK for claim in claims)
    merged = []
    for variant in variants:
        counterpart = _counterpart(variant, in_both)
        if counterpart:
            merged.append(_join(variant, Claim(counterpart), is_only_variant=False, overrules=state.overrules_markup))
            continue
        if all_sold_out and variant.availability == Availability.UNKNOWN:
            variant = replace(variant, availability=Availability.OUT_OF_STOCK)
        merged.append(Claim(filled(variant, claims[0].listing, same_variant=False)))
    return merged


def _holds_only_the_chosen_variant(state: Described, claims: list[Claim]) -> bool:
    """Whether the state has one variant where the markup lists several, so that the markup's list should stand."""
    if state.overrules_markup or len(state.listings) != 1 or len(claims) < 2:
        return False
    return all(claim.listing.variant_id != state.listings[0].variant_id for claim in claims)


def _join(in_state: Listing, claim: Claim, *, is_only_variant: bool, overrules: bool) -> Claim:
    """Join the state's and the markup's descriptions of one variant."""
    in_markup = claim.listing
    # The state is what the cart uses, and so is right where the markup is vague or from before a discount.
    markup_is_stale = agree(in_markup.price, in_state.was_price)
    if in_state.price and (overrules or in_markup.doubts or markup_is_stale or not _same_currency(in_state, in_markup)):
        if is_only_variant:
            in_state = replace(in_state, title=_lone_title(in_markup, in_state))
        return Claim(filled(in_state, in_markup))

    listing = replace(
        filled(in_markup, in_state),
        variant_id=in_state.variant_id or in_markup.variant_id,
        gtin=in_state.gtin or in_markup.gtin,
    )
    if is_only_variant:
        listing = replace(listing, title=_lone_title(in_markup, in_state))
    else:
        listing = replace(
            listing,
            title=in_state.title or in_markup.title,
            url=in_state.url or in_markup.url,
            sku=in_state.sku or in_markup.sku,
        )
    if agree(in_state.price, in_markup.price):
        return Claim(listing)
    if in_state.price and in_markup.price:
        return Claim(listing, (*claim.conflicting, in_state))
    return Claim(listing, claim.conflicting)


def _lone_title(in_markup: Listing, in_state: Listing) -> str | None:
    """Give the markup's title, with the options that only the state names. Without its size it is another product."""
    if not in_markup.title or not in_state.title:
        return in_markup.title or in_state.title
    title_words = words_of(in_markup.title)
    options = in_state.title.split(" - ")[1:]
    return variant_title(in_markup.title, *(option for option in options if not words_of(option) <= title_words))


def _without_barcode(claim: Claim, gtin: Gtin) -> Claim:
    if claim.listing.gtin != gtin:
        return claim
    return Claim(replace(claim.listing, gtin=None), claim.conflicting)


def _with_full_title(listing: Listing, state: Described, name: str | None) -> Listing:
    """Put the product's name before a title that is missing, or is only an option such as "50 ml"."""
    if state.titles_are_options or not listing.title:
        return replace(listing, title=variant_title(name, listing.title))
    return listing


def _is_another_variant(source: Described, base: Described) -> bool:
    """Whether a source is another variant of the base. Some themes describe each variant as a product of its own."""
    if not source.priced or len(source.listings) != 1 or len(base.listings) != 1:
        return False
    one = source.listings[0]
    other = base.listings[0]
    if one.price_source != other.price_source or not one.sku or not other.sku:
        return False
    return set(_codes(one)).isdisjoint(_codes(other))


def _distinct_claims(listings: Iterable[Listing]) -> list[Claim]:
    """Make one claim of the listings that nothing tells apart. Where their prices differ, those conflict."""
    groups: dict[tuple[object, ...], list[Listing]] = {}
    for listing in listings:
        condition = listing.condition if listing.condition.second_hand else None
        key = (*_codes(listing), listing.title, listing.url, listing.seller, condition)
        groups.setdefault(key, []).append(listing)
    claims = []
    for first, *others in groups.values():
        conflicting = tuple(other for other in others if _conflict(first, other))
        claims.append(Claim(first, conflicting))
    return claims


def _filled_from(claims: list[Claim], source: Described) -> list[Claim]:
    """Fill the claims' gaps from another source, and note where it gives another price."""
    is_only_a_range = len(claims) == 1 and Doubt.RANGE in claims[0].listing.doubts
    if is_only_a_range and len(source.listings) > 1 and source.priced:
        # The source has each variant's own price, so the two change places.
        return _filled_from(_distinct_claims(source.listings), Described(None, None, (claims[0].listing,)))

    first = source.listings[0]
    is_same_variant = len(claims) == 1 and (len(source.listings) == 1 or not _codes(first))
    by_code = _by_unique_code(source.listings)
    completed = []
    for claim in claims:
        counterpart = first if is_same_variant else _counterpart(claim.listing, by_code)
        if counterpart is None:
            completed.append(Claim(filled(claim.listing, first, same_variant=False), claim.conflicting))
            continue
        conflicting = claim.conflicting
        source_prices = (listing.price for listing in source.listings)
        if _conflict(claim.listing, counterpart) and not any(agree(claim.listing.price, p) for p in source_prices):
            conflicting += (counterpart,)
        completed.append(Claim(filled(claim.listing, counterpart), conflicting))
    return completed


def _conflict(listing: Listing, other: Listing) -> bool:
    """Whether the other gives another price, which is not merely the one that this listing says it replaced."""
    if not listing.price or not other.price or not _same_currency(listing, other) or Doubt.RANGE in other.doubts:
        return False
    return not agree(listing.price, other.price) and not agree(listing.was_price, other.price)


def _same_currency(one: Listing, other: Listing) -> bool:
    """Whether the two prices can be compared. An unknown currency may be any."""
    return not one.currency or not other.currency or one.currency == other.currency


def _codes(listing: Listing) -> list[_Code]:
    codes = (("id", listing.variant_id), ("sku", listing.sku), ("gtin", listing.gtin))
    return [(kind, code) for kind, code in codes if code]


def _by_unique_code(listings: Iterable[Listing]) -> dict[_Code, Listing]:
    """Index the listings by the codes that only one of them has."""
    holders: dict[_Code, list[Listing]] = {}
    for listing in listings:
        for code in _codes(listing):
            holders.setdefault(code, []).append(listing)
    return {code: found[0] for code, found in holders.items() if len(found) == 1}


def _counterpart(listing: Listing, by_code: dict[_Code, Listing]) -> Listing | None:
    """Find the same variant in another source, by a code that they share."""
    for code in _codes(listing):
        if code in by_code:
            return by_code[code]
    return None
