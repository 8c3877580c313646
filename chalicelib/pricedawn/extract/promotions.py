"""Tell a page's promotions apart from its shelf price, and add them to its listings.

The page is read again without the promotions that we can work out. What is left must plainly be the price for
everyone. If it is not, nothing is taken out, and `conditions.py` doubts the price.
"""

from decimal import Decimal

from pricedawn.extract.conditions import has_condition_note
from pricedawn.extract.merge import Claim
from pricedawn.extract.settle import with_doubt
from pricedawn.extract.visible.price import LIKELY, PriceCandidate
from pricedawn.extract.visible.promotions import ShownPromotion
from pricedawn.extract.visible.view import ProductView
from pricedawn.formats.html.described import agree
from pricedawn.model.frozen import replace
from pricedawn.model.offer import Doubt, Listing, PriceSource
from pricedawn.model.other_prices import PriceKind
from pricedawn.text.promotions.grammar import names_any_card, read_promotion
from pricedawn.text.promotions.hints import may_offer_free_shipping
from pricedawn.text.promotions.terms import SHOPS_ROUNDING, STATED_PRICES, Form, Promotion, with_promotions


def without_promotions(
    claims: list[Claim], view: ProductView, shown: list[ShownPromotion]
) -> tuple[list[Claim], ProductView]:
    """Give the claims and the view as they would be with no promotion, if each amount on the page is explained."""
    worked_out = [each for each in shown if each.promotion.form is not Form.UNCLEAR]
    if not worked_out:
        return claims, view
    ordinary = _ordinary_card_price(worked_out)
    if ordinary:
        worked_out.remove(ordinary)
    stated = [each for each in worked_out if each.promotion.form in STATED_PRICES]
    stated_amounts = {amount for each in stated for amount in _amounts_stated(each.promotion)}
    repeats = [
        (amount.start, amount.end)
        for amount in view.amounts
        if any(agree(amount.price.amount, other) for other in stated_amounts)
        and not any(each.holds(amount.start) for each in worked_out)
    ]
    spans = [each.span for each in worked_out] + repeats
    if ordinary:
        spans += _around_its_amount(ordinary, view)
    plain_view = view.without(spans)
    plain = _only_price(plain_view)
    if plain is None or not all(each.promotion.other_price(plain.amount, plain.currency) for each in stated):
        return claims, view
    if has_condition_note(plain_view if stated else view, plain.amount):
        return claims, view
    claimed = {claim.listing.price for claim in claims if claim.listing.price}
    if any(agree(price, plain.amount) for price in claimed):
        return claims, plain_view
    if not ordinary and not _is_for_everyone(plain, stated, is_repeated=bool(repeats)):
        return claims, view
    conditional = stated_amounts | _unit_prices([each.promotion for each in worked_out], plain)
    if len(claimed) > 1:  # the page's words are about one variant, and we can't tell which
        return claims, view
    return [_repriced(claim, plain, conditional) for claim in claims], plain_view


def with_shown_promotions(listings: list[Listing], view: ProductView, shown: list[ShownPromotion]) -> list[Listing]:
    """Give the page's promotions to the first listing, and to the variants that have its price and its seller."""
    main = listings[0]
    if not shown or not main.price:
        return listings
    promotions = []
    is_conditional = _may_be_former_price(main, view, shown)
    for each in shown:
        if not _is_in_the_price(each.promotion, main, view):
            promotions.append(each.promotion)
        elif each.promotion.min_quantity > 1 or not each.is_pieced_together:
            promotions.append(each.promotion)
            is_conditional = True
    completed = []
    for listing in listings:
        if (listing.price, listing.seller, listing.condition) == (main.price, main.seller, main.condition):
            if is_conditional:
                (listing,) = with_doubt([listing], Doubt.CONDITIONAL)
            listing = with_promotions(listing, promotions)
        completed.append(listing)
    return completed


def with_free_shipping_note(listings: list[Listing], view: ProductView) -> list[Listing]:
    """Complete the markup's shipping with the least order in a note such as "free shipping over $35"."""
    if not any(listing.shipping and listing.shipping.free_from is None for listing in listings):
        return listings
    notes = [read_promotion(line, view.currency) for line in view.screen.lines if may_offer_free_shipping(line)]
    thresholds = {note.amount for note in notes if note and note.form is Form.FREE_SHIPPING and not note.needs}
    least_orders = [threshold for threshold in thresholds if threshold]
    if len(least_orders) != 1:
        return listings
    (least_order,) = least_orders
    return [
        _with_threshold(listing, least_order.amount) if least_order.currency in (None, listing.currency) else listing
        for listing in listings
    ]


def _with_threshold(listing: Listing, free_from: Decimal) -> Listing:
    shipping = listing.shipping
    if shipping is None or shipping.free_from is not None:
        return listing
    if shipping.cost:
        return replace(listing, shipping=replace(shipping, free_from=free_from))
    if listing.price and listing.price < free_from:  # themes write a rate of 0 for every product
        return replace(listing, shipping=None)
    return listing


def _ordinary_card_price(shown: list[ShownPromotion]) -> ShownPromotion | None:
    """Find a price "by credit card" above one by transfer or in cash. Any card is an ordinary means of payment."""
    stated = [(each.promotion.amount.amount, each) for each in shown if each.promotion.amount]
    cheaper = [amount for amount, each in stated if each.promotion.needs is PriceKind.PAYMENT]
    for amount, each in stated:
        is_card_price = each.promotion.form is Form.UNIT_PRICE and each.promotion.needs is PriceKind.CARD
        if is_card_price and cheaper and amount > max(cheaper) and names_any_card(each.promotion.label):
            return each
    return None


def _around_its_amount(shown: ShownPromotion, view: ProductView) -> list[tuple[int, int]]:
    """Give the spans of a promotion's words, before and after its amount."""
    amount = next((amount for amount in view.amounts if shown.holds(amount.start)), None)
    if amount is None:
        return []
    return [(shown.span[0], amount.start), (amount.end, shown.span[1])]


def _only_price(view: ProductView) -> PriceCandidate | None:
    """Give the page's best price, if it is the product's own, with no word against it and no close second."""
    if view.shown is None or not set(view.shown.doubts) <= {Doubt.WEAK_VISIBLE}:
        return None
    best = view.current[0]
    if not best.own or any(other.own and other.score >= LIKELY for other in view.prices_beside(best)):
        return None
    return best


def _is_for_everyone(plain: PriceCandidate, stated: list[ShownPromotion], *, is_repeated: bool) -> bool:
    """Whether a dearer amount is today's price, and not one from before a sale that only a style sheet strikes out.

    `is_repeated` says that a conditional amount also stands with no condition, as a sale price would.
    """
    if plain.for_everyone:
        return True
    if plain.net or plain.may_be_former:
        return False
    if is_repeated and any(each.promotion.min_quantity == 1 for each in stated):
        return False
    return plain.called_regular or all(each.has_sure_label for each in stated)


def _amounts_stated(promotion: Promotion) -> list[Decimal]:
    """Give a promotion's amount, and what each unit comes to if that is a total."""
    if promotion.amount is None:
        return []
    if promotion.form is Form.TOTAL:
        return [promotion.amount.amount, promotion.amount.amount / promotion.min_quantity]
    return [promotion.amount.amount]


def _unit_prices(promotions: list[Promotion], plain: PriceCandidate) -> set[Decimal]:
    other_prices = [promotion.other_price(plain.amount, plain.currency) for promotion in promotions]
    return {other.price for other in other_prices if other}


def _repriced(claim: Claim, plain: PriceCandidate, conditional: set[Decimal]) -> Claim:
    """Give a claim the price for everyone, if its own is one of the conditional ones."""

    def is_conditional(listing: Listing) -> bool:
        return any(agree(listing.price, price) for price in conditional)

    listing = claim.listing
    if not is_conditional(listing) or plain.currency not in (None, listing.currency):
        return claim
    listing = replace(
        listing, price=plain.amount, price_source=PriceSource.VISIBLE, other_prices=(), promotion_notes=()
    )
    others = [
        other for other in claim.conflicting if not is_conditional(other) and not agree(other.price, plain.amount)
    ]
    return Claim(listing, tuple(others))


def _may_be_former_price(listing: Listing, view: ProductView, shown: list[ShownPromotion]) -> bool:
    """Whether the page's best amount may be a former price, which leads only because today's has a condition."""
    stated = [each.promotion for each in shown if each.promotion.form is Form.UNIT_PRICE]
    if listing.price_source is not PriceSource.VISIBLE or not listing.price or listing.doubts:
        return False
    if not any(promotion.other_price(listing.price, listing.currency) for promotion in stated):
        return False
    places = [place for place in view.candidates if place.own and agree(place.amount, listing.price)]
    return all(place.may_be_former for place in places)


def _is_in_the_price(promotion: Promotion, listing: Listing, view: ProductView) -> bool:
    """Whether the listing's price is what a promotion makes of a dearer amount, as with "2x1", $500 and $1.000."""
    if promotion.form is not Form.SHARE or not promotion.share or not listing.price:
        return False
    dearer = [candidate.amount for candidate in view.candidates if candidate.own]
    if listing.was_price:
        dearer.append(listing.was_price)
    margin = listing.price * SHOPS_ROUNDING
    return any(amount > listing.price and abs(amount * promotion.share - listing.price) <= margin for amount in dearer)
