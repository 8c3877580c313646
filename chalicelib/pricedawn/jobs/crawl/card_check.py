"""Compare cards with the pages that are read, and distrust the cards of a site where they say something else."""

from dataclasses import replace

from pricedawn.discover import cards
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.language.problem import Problem
from pricedawn.model.cards import CardClaim
from pricedawn.model.offer import Offer


def cards_may_confirm(visit: Visit) -> bool:
    """Tell whether enough cards agreed with their pages tonight, and none was caught lying."""
    is_checked = visit.night.cards.checked >= cards.CHECKS_A_NIGHT
    return is_checked and cards.are_believed(visit.record.card_trust, visit.night.day)


def check_card(visit: Visit, claim: CardClaim, *, held: Offer, found: Offer) -> None:
    """Compare a card with the offer that its page has just shown. `held` is that offer as it was before."""
    count = visit.night.cards
    would_have_confirmed = cards.agrees_exactly(claim, held)
    has_counted_price = cards.has_counted_price(found, visit.context.settings.pricing.count)
    lie = None
    if cards.contradicts(claim, found):
        count = replace(count, differing=count.differing + 1)
        hides_a_discount = claim.price != found.price and claim.price == found.was_price
        if would_have_confirmed or hides_a_discount or cards.too_many_differ(count):
            lie = _difference(claim, found)
    elif would_have_confirmed and has_counted_price and not claim.names_a_promotion:
        lie = Problem.of("cards.hides_promotion", url=found.url)
    elif would_have_confirmed:
        count = replace(count, checked=count.checked + 1)
    visit.night = replace(visit.night, cards=count)
    trust = visit.record.card_trust
    if lie and cards.are_believed(trust, visit.night.day):
        visit.record = replace(visit.record, card_trust=cards.distrusted(trust, visit.night.day, lie))


def _difference(claim: CardClaim, found: Offer) -> Problem:
    if found.price and claim.price != found.price:
        return Problem.of("cards.other_price", card=f"{claim.price:f}", url=found.url, page=f"{found.price:f}")
    return Problem.of("cards.other_stock", url=found.url)
