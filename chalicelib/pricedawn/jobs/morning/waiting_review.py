"""Count, for the report, the pairs that wait for a person and what the answers could change."""

from collections.abc import Sequence
from datetime import date

from pricedawn.compare.answers import effect_of_answer, waits_for_answer
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.rivals import Rivals
from pricedawn.jobs.review.questions import pasted_questions, supplier_questions
from pricedawn.model.access import Pair
from pricedawn.model.comparison import Comparison, Verdict
from pricedawn.model.morning import WaitingReview


def waiting_review(context: Context, comparisons: Sequence[Comparison], *, rivals: Rivals, day: date) -> WaitingReview:
    """Count every pair that the review asks about, and the verdicts that an answer could turn."""
    with_rivals: set[Pair] = set()
    verdicts_at_stake = 0
    new_losses = 0
    for comparison in comparisons:
        product = comparison.product
        quotes = comparison.quotes
        waiting = [quote for quote in quotes if waits_for_answer(product, quote)]
        with_rivals.update(Pair(quote.offer.site, quote.offer.external_id, product.sku) for quote in waiting)
        effects = [
            effect_of_answer(product, quote, quotes=quotes, rival=rivals.by_site[quote.offer.site], today=day)
            for quote in waiting
        ]
        verdicts_at_stake += any(effect.turns_verdict for effect in effects)
        if comparison.verdict is not Verdict.LOSE:
            new_losses += any(effect.after_yes is Verdict.LOSE for effect in effects)

    products = [comparison.product for comparison in comparisons]
    with_suppliers = {question.pair for question in supplier_questions(context, products)}
    pasted = {question.pair for question in pasted_questions(context, products)} - with_rivals - with_suppliers
    return WaitingReview(
        pairs=len(with_rivals) + len(with_suppliers) + len(pasted),
        with_suppliers=len(with_suppliers),
        from_pasted_urls=len(pasted),
        skus=frozenset(pair.sku for pair in with_rivals),
        verdicts_at_stake=verdicts_at_stake,
        new_losses=new_losses,
    )
