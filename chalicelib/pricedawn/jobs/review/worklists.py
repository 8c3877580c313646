"""List what waits for an editor: pairs to review, and prices in doubt.

A small market's lists are found when a page asks. A large one's would take too long, so the morning keeps them.
"""

from collections.abc import Sequence

from pricedawn.compare.still_holds import decision_in_force
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.rivals import Rivals
from pricedawn.jobs.review.doubts import DoubtedPrice as DoubtedPrice
from pricedawn.jobs.review.doubts import find_doubts, forget_morning_doubts, keep_morning_doubts
from pricedawn.jobs.review.kept_lists import kept_if_slow
from pricedawn.jobs.review.morning_questions import forget_morning_questions, keep_morning_questions, morning_questions
from pricedawn.jobs.review.questions import after_pasted_questions, find_questions, most_useful_first
from pricedawn.model.access import Pair
from pricedawn.model.product import Product
from pricedawn.model.review import Decision, PairQuestion, QuestionList

LARGE_MARKET = 2000  # quotes


def keep_worklists(context: Context, products: Sequence[Product], rivals: Rivals) -> None:
    """Keep a large market's lists until the next morning."""
    if sum(len(quotes) for quotes in rivals.quotes.values()) > LARGE_MARKET:
        keep_morning_doubts(context, products, rivals)
        keep_morning_questions(context, products, rivals)
    else:
        forget_morning_doubts(context)
        forget_morning_questions(context)


def open_questions(
    context: Context,
    products: Sequence[Product],
    decided: Sequence[Decision],
    *,
    name: QuestionList = QuestionList.WAITING,
) -> list[PairQuestion]:
    """List the pairs that nobody has decided: those from pasted URLs, then the matcher's, the most useful first."""
    decisions = {Pair(decision.site, decision.offer_id, decision.sku): decision for decision in decided}
    found = morning_questions(context, products, name, answered=decisions.keys())
    if found is None:
        found = kept_if_slow(context, name, kind=PairQuestion, find=lambda: find_questions(context, products, name))
    ordered = most_useful_first(found, answered_skus={decision.sku for decision in decided})
    if name is QuestionList.WAITING:
        ordered = after_pasted_questions(context, products, ordered)
    return [
        question for question in ordered if not decision_in_force(decisions.get(question.pair), question.offer.gtin)
    ]


def doubted_prices(context: Context, products: Sequence[Product]) -> list[DoubtedPrice]:
    """List the prices in doubt that nobody has checked. Programs written for release 0.1 call this."""
    return find_doubts(context, products).prices
