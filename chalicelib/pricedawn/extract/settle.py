"""Prices from markup and state, held against what the page shows."""

from decimal import Decimal

from pricedawn.extract.conditions import has_condition_note, is_conditional
from pricedawn.extract.merge import Claim
from pricedawn.extract.tax import StatedTax, lack_tax, shows_the_wanted_side
from pricedawn.extract.visible.price import STRONG, PriceCandidate, former_prices_beside
from pricedawn.extract.visible.view import ProductView, ShownPrice
from pricedawn.formats.html.described import PRICE_FIELDS, agree
from pricedawn.model.frozen import replace
from pricedawn.model.offer import Doubt, Listing, PriceSource

# By what a misread amount may be off: a separator read the other way, or an amount in cents.
_SCALES = (Decimal(1000), Decimal("0.001"), Decimal("0.01"))
_SIDE_BY_SIDE = 2  # lines
_LOWEST_SALE_SHARE = Decimal("0.3")  # of the former price


def settle_prices(claims: list[Claim], view: ProductView, tax: StatedTax) -> list[Listing]:
    """Return the listings with their final prices and doubts. The one that the page shows comes first."""
    if view.heading is None:
        return _with_tax_doubt(settle_without_page(claims), view, tax, read_labels=False)
    listings = [_resolve_conflict(claim, view) for claim in claims]
    if not any(listing.doubts for listing in listings):
        plain_price = view.leads_with({listing.price for listing in listings if listing.price})
        if plain_price and not has_condition_note(view, plain_price.price):
            return _with_tax_doubt(_confirmed(listings, plain_price), view, tax, read_labels=False)
    listings = _rescaled(listings, view)
    is_lone_and_sure = len(listings) == 1 and not listings[0].doubts
    if is_lone_and_sure and shows_the_wanted_side(listings[0], view, tax) and view.shown:
        return with_doubts_of_page([with_shown_price(listings[0], view.shown)], view, tax)
    listings = _checked_against_best_price(listings, view)
    if len({listing.price for listing in listings}) == 1:  # or else the page's words are about one variant only
        listings = [_checked_against_nearby_words(listing, view) for listing in listings]
    return with_doubts_of_page(listings, view, tax)


def settle_without_page(claims: list[Claim]) -> list[Listing]:
    """Return the listings by their sources alone, doubted where those disagree."""
    return [_resolve_conflict(claim, None) for claim in claims]


def with_doubts_of_page(listings: list[Listing], view: ProductView, tax: StatedTax) -> list[Listing]:
    """Doubt every listing if the page shows the first one's price as conditional, or as lacking tax."""
    main = listings[0]
    if not main.doubts and is_conditional(view, main.price):
        # A dearer variant's price beside the first one's is no sign of a condition.
        other_prices = {listing.price for listing in listings} - {main.price}
        if not any(view.shows(price) for price in other_prices):
            return with_doubt(listings, Doubt.CONDITIONAL)
    return _with_tax_doubt(listings, view, tax, read_labels=True)


def with_doubt(listings: list[Listing], doubt: Doubt) -> list[Listing]:
    return [_doubted(listing, doubt) for listing in listings]


def _with_tax_doubt(listings: list[Listing], view: ProductView, tax: StatedTax, *, read_labels: bool) -> list[Listing]:
    # A missing tax explains why sources disagree. Any other doubt stands alone.
    is_doubted = all(set(listing.doubts) - {Doubt.SOURCES_DISAGREE} for listing in listings)
    if is_doubted or not lack_tax(listings, view, tax, read_labels=read_labels):
        return listings
    return with_doubt(listings, Doubt.CONDITIONAL)


def with_trusted_price(listings: list[Listing], shown: ShownPrice, source: PriceSource) -> list[Listing]:
    """Apply a price that the site's settings say is the page's, whatever the markup says."""
    matching = [listing for listing in listings if agree(listing.price, shown.price)]
    trusted = []
    if len(listings) > 1 and matching:
        for listing in listings:
            if agree(listing.price, shown.price):
                listing = replace(listing, doubts=shown.doubts)
            trusted.append(listing)
        return sorted(trusted, key=lambda listing: listing.price != matching[0].price)
    # It stands for the main variant and those priced like it. What the others cost is now unclear.
    for listing in listings:
        if listing.price == listings[0].price:
            trusted.append(with_shown_price(listing, shown, source))
        else:
            trusted.append(_doubted(listing, Doubt.SOURCES_DISAGREE))
    return trusted


def with_shown_price(listing: Listing, shown: ShownPrice, source: PriceSource = PriceSource.VISIBLE) -> Listing:
    """Replace the listing's price and doubts with those that the page shows."""
    was_price = shown.was_price
    if not was_price and agree(listing.price, shown.price):
        was_price = listing.was_price
    if not agree(listing.price, shown.price):
        listing = replace(listing, other_prices=())  # they may have been worked out from the price that gives way
    if shown.currency and listing.currency not in (None, shown.currency):
        listing = replace(listing, shipping=None)
    return replace(
        listing,
        price=shown.price,
        was_price=was_price,
        currency=shown.currency or listing.currency,
        price_source=source,
        shown=True,
        doubts=shown.doubts,
    )


def _resolve_conflict(claim: Claim, view: ProductView | None) -> Listing:
    """Choose among the prices that the sources give for one variant: the one shown, or else the first, doubted."""
    first = claim.listing
    if not claim.conflicting:
        return first
    options = (first, *claim.conflicting)
    on_page = [option for option in options if view and view.shows(option.price)]
    if on_page:
        preferred = [option for option in on_page if view and view.shown and agree(option.price, view.shown.price)]
    else:
        # A source that names the first price as the one before its sale knows more than the first does.
        preferred = [option for option in claim.conflicting if agree(option.was_price, first.price)]
    chosen = (preferred or on_page or options)[0]
    listing = replace(first, **{name: getattr(chosen, name) for name in PRICE_FIELDS})
    # The first source stands while the page shows its price; another must be the only one that is shown.
    if on_page and (chosen is first or len({option.price for option in on_page}) == 1):
        return listing
    if all(other.price_source == first.price_source for other in claim.conflicting):
        return _doubted(listing, Doubt.SEVERAL_PRICES)
    return _doubted(listing, Doubt.SOURCES_DISAGREE)


def _rescaled(listings: list[Listing], view: ProductView) -> list[Listing]:
    """Correct prices that the page shows a thousand times higher or lower, or that were in cents."""
    scale = _scale_shown(listings, view)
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


def _scale_shown(listings: list[Listing], view: ProductView) -> Decimal | None:
    """Return what to multiply the prices by: 1 if the page confirms an ambiguous one, None if it tells us nothing."""
    prices = [listing.price for listing in listings if listing.price]
    is_ambiguous = any(Doubt.AMBIGUOUS_NUMBER in listing.doubts for listing in listings)
    if any(view.shows(price) for price in prices):
        return Decimal(1) if is_ambiguous else None
    if view.shown and (is_ambiguous or view.is_clear):
        for scale in _SCALES:
            if view.shown.price / scale in prices:
                return scale
    return None


def _checked_against_best_price(listings: list[Listing], view: ProductView) -> list[Listing]:
    """Confirm, replace or doubt the listings' prices by the best price that the page shows."""
    shown = view.shown
    if shown is None:
        return listings
    if any(agree(listing.price, shown.price) for listing in listings):
        if Doubt.CONDITIONAL in shown.doubts and any(other.amount > shown.price for other in view.current):
            listings = [
                _doubted(listing, Doubt.CONDITIONAL) if agree(listing.price, shown.price) else listing
                for listing in listings
            ]
        return _confirmed(listings, shown)
    if shown.currency and any(listing.currency not in (None, shown.currency) for listing in listings):
        return listings  # a price converted for the visitor says nothing about the shop's
    return _with_unlisted_sale(listings, shown, view) or _contradicted(listings, shown, view)


def _with_unlisted_sale(listings: list[Listing], shown: ShownPrice, view: ProductView) -> list[Listing] | None:
    """Take the shown price if the page gives the markup's as the one before a sale. Return None if it does not."""
    former_prices = former_prices_beside(view.current[0], view.candidates)
    stale = [listing for listing in listings if any(agree(listing.price, former.amount) for former in former_prices)]
    if not stale or any(view.shows_beside_best(listing.price) for listing in stale):
        return None
    if Doubt.CONDITIONAL in shown.doubts:
        return None
    # A line through the markup's price, beside one clear new price, leaves no doubt.
    old = stale[0]
    is_struck = any(former.struck and agree(former.amount, old.price) for former in former_prices)
    is_sure = is_struck and not shown.doubts and len(listings) == 1
    sale = replace(shown, was_price=old.price, doubts=() if is_sure else (Doubt.SOURCES_DISAGREE,))
    others = [_doubted(listing, Doubt.SOURCES_DISAGREE) for listing in listings if listing != old]
    return [with_shown_price(old, sale), *others]


def _contradicted(listings: list[Listing], shown: ShownPrice, view: ProductView) -> list[Listing]:
    """Doubt the listings if the page clearly shows a price that is none of theirs. A lone one takes that price."""
    main = listings[0]
    page_is_clear = view.is_clear and view.heading and view.heading.is_main
    if not page_is_clear or any(view.shows_nearly_as_well(listing.price) for listing in listings):
        return [_with_was_price(main, view.was_price(main.price)), *listings[1:]]
    if len(listings) == 1 and Doubt.RANGE not in main.doubts:
        listings = [with_shown_price(main, replace(shown, doubts=()))]
    return [_doubted(listing, Doubt.SOURCES_DISAGREE) for listing in listings]


def _checked_against_nearby_words(listing: Listing, view: ProductView) -> Listing:
    """Doubt a price from markup that the page shows as a lowest price or a former one."""
    if listing.doubts or listing.price_source == PriceSource.VISIBLE:
        return listing
    places = view.places_of(listing.price)
    if not places:
        if any(other.struck and other.own and agree(other.amount, listing.price) for other in view.candidates):
            return _doubted(listing, Doubt.SOURCES_DISAGREE)
        return listing
    best = places[0]
    if Doubt.RANGE in best.doubts:
        return _doubted(listing, Doubt.RANGE)
    if len(places) == 1 and not is_conditional(view, listing.price) and _has_sale_price_beside(best, view):
        return _doubted(listing, Doubt.SEVERAL_PRICES)
    if len(places) == 1 and not is_conditional(view, listing.price) and _has_unexplained_dearer_price(best, view):
        return _doubted(listing, Doubt.SEVERAL_PRICES)
    return listing


def _has_unexplained_dearer_price(place: PriceCandidate, view: ProductView) -> bool:
    """Whether a higher price of today stands right beside this one, with no word or discount to say why."""
    if place.for_everyone or view.shows_discount_near(place):
        return False
    return any(
        other.own and other.score >= STRONG and not other.gross and place.amount < other.amount <= place.amount * 2
        for other in view.prices_beside(place, _SIDE_BY_SIDE + 1)
    )


def _has_sale_price_beside(place: PriceCandidate, view: ProductView) -> bool:
    """Whether a lower price stands right next to this one, which a style sheet may then strike through."""
    lowest = place.amount * _LOWEST_SALE_SHARE
    neighbours = view.prices_beside(place, _SIDE_BY_SIDE)
    return any(
        other.score >= STRONG and not other.net and lowest <= other.amount < place.amount for other in neighbours
    )


def _confirmed(listings: list[Listing], shown: ShownPrice) -> list[Listing]:
    """Put first the listing whose price the page shows, and mark it as shown."""
    if shown.currency and listings[0].currency != shown.currency:
        # The same amount under another sign: the markup's currency is a theme's default, or was our own guess.
        listings = [replace(listing, currency=shown.currency) for listing in listings]
    listings = sorted(listings, key=lambda listing: not agree(listing.price, shown.price))
    main = _with_was_price(listings[0], shown.was_price)
    return [replace(main, shown=True), *listings[1:]]


def _with_was_price(listing: Listing, was_price: Decimal | None) -> Listing:
    if listing.was_price or not was_price:
        return listing
    return replace(listing, was_price=was_price)


def _doubted(listing: Listing, doubt: Doubt) -> Listing:
    if doubt in listing.doubts:
        return listing
    return replace(listing, doubts=(*listing.doubts, doubt))
