"""List what waits for an editor: pairs to review, and prices in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pricedawn.compare.review_order import sales_at_stake
from pricedawn.compare.still_holds import decision_in_force, price_check_holds
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.rivals import read_rivals
from pricedawn.jobs.review.kept_lists import kept_if_slow
from pricedawn.jobs.review.overrides import cleared_doubts
from pricedawn.jobs.review.questions import after_pasted_questions, find_questions, most_useful_first
from pricedawn.model.access import Pair
from pricedawn.model.comparison import Quote, Standing
from pricedawn.model.product import Product
from pricedawn.model.review import Decision, PairQuestion, QuestionList


@dataclass(frozen=True)
class DoubtedPrice:
    product: Product
    quote: Quote


def open_questions(
    context: Context,
    products: Sequence[Product],
    decided: Sequence[Decision],
    *,
    name: QuestionList = QuestionList.WAITING,
) -> list[PairQuestion]:
    """List the pairs that nobody has decided: those from pasted URLs, then the matcher's, the most useful first."""
    decisions = {Pair(decision.site, decision.offer_id, decision.sku): decision for decision in decided}
    found = kept_if_slow(context, name, kind=PairQuestion, find=lambda: find_questions(context, products, name))
    ordered = most_useful_first(found, answered_skus={decision.sku for decision in decided})
    if name is QuestionList.WAITING:
        ordered = after_pasted_questions(context, products, ordered)
    return [
        question for question in ordered if not decision_in_force(decisions.get(question.pair), question.offer.gtin)
    ]


def doubted_prices(context: Context, products: Sequence[Product]) -> list[DoubtedPrice]:
    """List the prices in doubt that nobody has checked, the best sellers' first."""
    cleared = {(doubt.site, doubt.external_id): doubt for _, doubt in cleared_doubts(context)}
    found = kept_if_slow(context, "doubts", kind=DoubtedPrice, find=lambda: _find_doubted_prices(context, products))
    still_doubted = []
    for doubted in found:  # a kept list may be older than a person's answer
        offer = doubted.quote.offer
        if not price_check_holds(cleared.get((offer.site, offer.external_id)), offer):
            still_doubted.append(doubted)
    return still_doubted


def _find_doubted_prices(context: Context, products: Sequence[Product]) -> list[DoubtedPrice]:
    quotes = read_rivals(context, products).quotes
    found = []
    for product in products:
        for quote in quotes.get(product.sku, ()):
            if quote.standing is Standing.DOUBTED and quote.offer.price:
                found.append(DoubtedPrice(product, replace(quote, spells=())))
    return sorted(found, key=lambda doubted: sales_at_stake(doubted.product), reverse=True)
