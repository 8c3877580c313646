"""When a card may stand in for its product's page, and when a site's cards lose that right. Pure rules."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from pricedawn.language.problem import Problem
from pricedawn.model.address import digest
from pricedawn.model.cards import CardClaim, CardCount, CardTrust
from pricedawn.model.category import Card
from pricedawn.model.clock import is_recent
from pricedawn.model.offer import Availability, Offer
from pricedawn.model.other_prices import PriceKind
from pricedawn.model.page import Page, PageState

CHECKS_A_NIGHT = 3  # cards that must agree with their pages, before any other is believed
FULL_READ_DAYS = range(23, 31)  # each page has its own, so that they don't all fall due on one night
PROMOTION_READ_DAYS = 7  # a card may leave out a promotion, or its terms
DAYS_WITHOUT_CARDS = 30
MAX_WASTED_NIGHTS = 7
_A_FEW_CARDS = 2
_SHARE_THAT_MAY_DIFFER = 0.05  # we misread a few cards, and those confirm nothing
_ROUNDING_SHARE = Decimal("0.01")


def claim_of(card: Card) -> CardClaim | None:
    """Give what the card says, unless it shows a range or no price."""
    if not card.price or card.is_range:
        return None
    badges = (*card.promotions, *card.percentages)
    return CardClaim(
        price=card.price,
        currency=card.currency,
        availability=card.availability,
        title_digest=digest(card.title) if card.title else None,
        promotions_digest=digest(*badges) if badges else None,
        names_a_promotion=bool(card.promotions),
    )


def with_card(page: Page, claim: CardClaim) -> Page:
    """Remember the card's words, so that a change in them sends us to the page."""
    return replace(page, card_title=claim.title_digest, card_promotions=claim.promotions_digest)


def with_unknown_card(page: Page) -> Page:
    """Let no card stand in for the page until the two have been read together again."""
    return replace(page, card_promotions="unknown")  # no card's digest is this


def confirmable_offer(page: Page, offers: Sequence[Offer], counted: Collection[PriceKind]) -> Offer | None:
    """Give the page's offer, if a card could say all that a verdict needs of it.

    One card can't speak for several variants, settle a doubt, or show the kinds of other price that are `counted`.
    """
    if page.state is not PageState.READ or len(page.offer_ids) != 1 or len(offers) != 1:
        return None
    offer = offers[0]
    if offer.page != page.key or not card_could_confirm(offer, counted):
        return None
    return offer


def card_could_confirm(offer: Offer, counted: Collection[PriceKind]) -> bool:
    """Judge the offer alone. It must also be its page's only one."""
    return bool(offer.price) and not (offer.withdrawn or offer.doubts or has_counted_price(offer, counted))


def has_counted_price(offer: Offer, counted: Collection[PriceKind]) -> bool:
    """Tell whether the offer has another price, of a kind that decides verdicts."""
    return any(other.kind in counted for other in offer.other_prices)


def may_stand_in(claim: CardClaim, page: Page, offer: Offer, day: date) -> bool:
    """Tell whether the card spares the page tonight: it shows what we hold, and the page was read lately."""
    if page.card_title and page.card_title != claim.title_digest:  # it may be another product at the same price
        return False
    if page.card_promotions != claim.promotions_digest:
        return False
    days_between_reads = FULL_READ_DAYS[int(page.key, 16) % len(FULL_READ_DAYS)]
    if offer.other_prices or offer.promotion_notes:
        days_between_reads = PROMOTION_READ_DAYS
    if not is_recent(page.read_in_full_on, day, days=days_between_reads):
        return False
    return agrees_exactly(claim, offer)


def agrees_exactly(claim: CardClaim, offer: Offer) -> bool:
    """Tell whether the card shows exactly this offer's price, and its stock."""
    return claim.price == offer.price and _has_same_currency_and_stock(claim, offer)


def contradicts(claim: CardClaim, offer: Offer) -> bool:
    """Tell whether the card says something else than the offer's page. One that only leaves out the cents does not."""
    if not offer.price:
        return claim.availability is not offer.availability
    difference = abs(claim.price - offer.price)
    is_rounded = claim.price % 1 == 0 and difference < min(Decimal(1), offer.price * _ROUNDING_SHARE)
    has_same_price = not difference or is_rounded
    return not (has_same_price and _has_same_currency_and_stock(claim, offer))


def _has_same_currency_and_stock(claim: CardClaim, offer: Offer) -> bool:
    """Compare all but the price. A card that says nothing of stock stands for a product that can be bought."""
    if claim.currency and offer.currency and claim.currency != offer.currency:
        return False
    return (claim.availability is Availability.OUT_OF_STOCK) == (offer.availability is Availability.OUT_OF_STOCK)


def too_many_differ(count: CardCount) -> bool:
    return count.differing > max(_A_FEW_CARDS, count.shown * _SHARE_THAT_MAY_DIFFER)


def are_believed(trust: CardTrust, day: date) -> bool:
    """Tell whether the site's cards may confirm prices."""
    return not is_recent(trust.lost_on, day, days=DAYS_WITHOUT_CARDS)


def distrusted(trust: CardTrust, day: date, because: Problem) -> CardTrust:
    """Stop the site's cards from confirming prices, for `DAYS_WITHOUT_CARDS`."""
    return replace(trust, lost_on=day, lost_because=because, wasted_nights=0)


def after_night(trust: CardTrust, count: CardCount, day: date) -> CardTrust:
    """Give up cards that cost more than they save, night after night, unless we need them to find the products."""
    if not count.requests or trust.finds_products:
        return trust
    if count.confirmed >= count.requests:
        return replace(trust, wasted_nights=0)
    if trust.wasted_nights + 1 >= MAX_WASTED_NIGHTS:
        return distrusted(trust, day, Problem.of("cards.cost_more"))
    return replace(trust, wasted_nights=trust.wasted_nights + 1)
