"""Prices from markup and state, held against what the page shows."""

from decimal import Decimal

from pricedawn.extract.merge import Claim
from pricedawn.extract.visible.price import STRONG, replaced_by
from pricedawn.extract.visible.view import Shown, View
from pricedawn.formats.html.described import agree
from pricedawn.model.frozen import replace
from pricedawn.model.offer import Doubt, Listing, PriceSource

# A separator read the other way, or an amount in cents.
_SCALES = (Decimal(1000), Decimal("0.001"), Decimal("0.01"))
_SIDE_BY_SIDE = 2  # lines
_DEEPEST_CUT = Decimal("0.3")


def settled(claims: list[Claim], view: View | None, *, net_expected: bool = False) -> list[Listing]:
    """The listings with their final prices and doubts, the one that the page shows first."""
    if view is None or view.heading is None:
        return [_among_rivals(claim, None) for claim in claims]
    listings = [_among_rivals(claim, view) for claim in claims]
    prices = {listing.price for listing in listings if listing.price}
    if not any(listing.doubts for listing in listings) and (plain := view.leads_with(prices)):
        return _confirmed(listings, plain)
    listings = _weighed(_rescaled(listings, view), view)
    if len({listing.price for listing in listings}) == 1:  # or else each variant has its own
        listings = [_with_strings(listing, view) for listing in listings]
    return listings if net_expected else with_tax_doubt(listings, view)


def with_tax_doubt(listings: list[Listing], view: View) -> list[Listing]:
    """Where the page adds "+ VAT" to one variant's price, all of them lack it."""
    if listings[0].doubts or not view.is_only_net(listings[0].price):
        return listings
    return [_doubted(listing, Doubt.CONDITIONAL) for listing in listings]


def _with_strings(listing: Listing, view: View) -> Listing:
    """Markup gives a bare number, and the page may say that it is an instalment, a lowest price or a former one."""
    places = view.places_of(listing.price)
    if listing.doubts or listing.price_source == PriceSource.VISIBLE:
        return listing
    if not places:
        struck = any(other.struck and other.own and agree(other.amount, listing.price) for other in view.candidates)
        return _doubted(listing) if struck else listing
    best = places[0]
    if Doubt.RANGE in best.doubts:
        return _doubted(listing, Doubt.RANGE)
    if all(Doubt.CONDITIONAL in place.doubts for place in places) and (
        all(place.on_terms for place in places) or any(other.amount > best.amount for other in view.beside(best))
    ):
        return _doubted(listing, Doubt.CONDITIONAL)
    # Only a style sheet may strike it through.
    cheaper = (other for other in view.beside(best, _SIDE_BY_SIDE) if other.score >= STRONG and not other.net)
    if len(places) == 1 and any(best.amount * _DEEPEST_CUT <= other.amount < best.amount for other in cheaper):
        return _doubted(listing, Doubt.SEVERAL_PRICES)
    return listing


def _weighed(listings: list[Listing], view: View) -> list[Listing]:
    shown = view.shown
    if shown and any(agree(listing.price, shown.price) for listing in listings):
        if Doubt.CONDITIONAL in shown.doubts and any(other.amount > shown.price for other in view.current):
            listings = [_doubted(o, Doubt.CONDITIONAL) if agree(o.price, shown.price) else o for o in listings]
        return _confirmed(listings, shown)
    if shown is None or any(shown.currency and other.currency not in (None, shown.currency) for other in listings):
        return listings  # a price converted for the visitor says nothing about the shop's
    return _against(listings, shown, view)


def with_trusted(listings: list[Listing], shown: Shown, source: PriceSource) -> list[Listing]:
    """The user says that this price is the page's, whatever the markup says."""
    if len(listings) > 1 and (matching := [listing for listing in listings if agree(listing.price, shown.price)]):
        listings = [
            replace(other, doubts=shown.doubts) if agree(other.price, shown.price) else other for other in listings
        ]
        return sorted(listings, key=lambda other: other.price != matching[0].price)
    # It stands for the main variant and those priced like it. What the others cost is now unclear.
    return [
        priced(listing, shown, source) if listing.price == listings[0].price else _doubted(listing)
        for listing in listings
    ]


def priced(listing: Listing, shown: Shown, source: PriceSource = PriceSource.VISIBLE) -> Listing:
    return replace(
        listing,
        price=shown.price,
        was_price=shown.was_price or (listing.was_price if agree(listing.price, shown.price) else None),
        currency=shown.currency or listing.currency,
        price_source=source,
        shown=True,
        doubts=shown.doubts,
    )


def _among_rivals(claim: Claim, view: View | None) -> Listing:
    """Of the prices that the sources give for one variant, the one that the page shows, or else the first, doubted."""
    listing = claim.listing
    if not claim.rivals:
        return listing
    options = (listing, *claim.rivals)
    seen = [option for option in options if view and view.shows(option.price)]
    best = [option for option in seen if view and view.shown and agree(option.price, view.shown.price)]
    if not seen:
        # A source that names the first price as the one before its sale knows more than the first does.
        best = [option for option in claim.rivals if agree(option.was_price, listing.price)]
    chosen = (best or seen or options)[0]
    listing = replace(
        listing, price=chosen.price, was_price=chosen.was_price, price_source=chosen.price_source, doubts=chosen.doubts
    )
    # The first source stands while the page shows its price; another must be the only one that is shown.
    if seen and (chosen is claim.listing or len({option.price for option in seen}) == 1):
        return listing
    same_source = all(rival.price_source == claim.listing.price_source for rival in claim.rivals)
    return _doubted(listing, Doubt.SEVERAL_PRICES if same_source else Doubt.SOURCES_DISAGREE)


def _rescaled(listings: list[Listing], view: View) -> list[Listing]:
    """What the page shows says how its numbers are to be read."""
    prices = [listing.price for listing in listings if listing.price]
    unclear = any(Doubt.AMBIGUOUS_NUMBER in listing.doubts for listing in listings)
    if any(map(view.shows, prices)):
        scale = Decimal(1) if unclear else None
    elif view.shown and (unclear or view.is_clear):
        scale = next((scale for scale in _SCALES if view.shown.price / scale in prices), None)
    else:
        scale = None
    if scale is None:
        return listings
    return [
        replace(
            listing,
            price=listing.price and listing.price * scale,
            was_price=listing.was_price and listing.was_price * scale,
            doubts=tuple(doubt for doubt in listing.doubts if doubt != Doubt.AMBIGUOUS_NUMBER),
        )
        for listing in listings
    ]


def _against(listings: list[Listing], shown: Shown, view: View) -> list[Listing]:
    """The page's best price is none of the markup's."""
    former = replaced_by(view.current[0], view.candidates)
    stale = [listing for listing in listings if any(agree(listing.price, other.amount) for other in former)]
    if (
        stale
        and not any(view.shows_beside(listing.price) for listing in stale)
        and Doubt.CONDITIONAL not in shown.doubts
    ):
        # The markup is older than the sale. A line through its price, beside one clear new price, leaves no doubt.
        struck = any(other.struck and agree(other.amount, stale[0].price) for other in former)
        sure = struck and not shown.doubts and len(listings) == 1
        sale = replace(shown, was_price=stale[0].price, doubts=() if sure else (Doubt.SOURCES_DISAGREE,))
        return _first([_doubted(listing) for listing in listings], _doubted(stale[0]), priced(stale[0], sale))
    if not (view.is_clear and view.heading and view.heading.is_main) or any(
        view.rivals_best(listing.price) for listing in listings
    ):
        return [_with_former(listings[0], view.was_price(listings[0].price)), *listings[1:]]
    if len(listings) > 1 or Doubt.RANGE in listings[0].doubts:
        return [_doubted(listing) for listing in listings]
    return [_doubted(priced(listings[0], replace(shown, doubts=())))]


def _confirmed(listings: list[Listing], shown: Shown) -> list[Listing]:
    if shown.currency and listings[0].currency != shown.currency:
        # The same amount under another sign: the markup's currency is a theme's default, or was our own guess.
        listings = [replace(listing, currency=shown.currency) for listing in listings]
    first, *others = sorted(listings, key=lambda listing: not agree(listing.price, shown.price))
    return [replace(_with_former(first, shown.was_price), shown=True), *others]


def _first(listings: list[Listing], old: Listing, new: Listing) -> list[Listing]:
    return [new, *(listing for listing in listings if listing != old)]


def _with_former(listing: Listing, was_price: Decimal | None) -> Listing:
    return replace(listing, was_price=was_price) if was_price and not listing.was_price else listing


def _doubted(listing: Listing, doubt: Doubt = Doubt.SOURCES_DISAGREE) -> Listing:
    return listing if doubt in listing.doubts else replace(listing, doubts=(*listing.doubts, doubt))
