"""List what waits for an editor: pairs to review, and prices in doubt."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, TypeVar

from pricedawn.compare.still_holds import decision_in_force, doubt_is_cleared
from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.morning.rivals import read_rivals
from pricedawn.jobs.review.overrides import cleared_doubts
from pricedawn.jobs.review.pasted_states import pasted_statuses
from pricedawn.jobs.review.queue import review_queue
from pricedawn.model.comparison import Quote, Standing
from pricedawn.model.match import Match
from pricedawn.model.offer import Offer
from pricedawn.model.pasted import PastedState
from pricedawn.model.product import Product
from pricedawn.model.review import Decision, DoubtfulPair
from pricedawn.store import file_names

T = TypeVar("T")

SLOW = timedelta(seconds=2)  # a list that takes longer than this to make is kept for `KEPT_FOR`
KEPT_FOR = timedelta(hours=1)


@dataclass(frozen=True, kw_only=True)
class Question:
    """Is this offer that product?"""

    product: Product
    site_name: str
    offer: Offer
    match: Match | None = None  # None for a pasted URL that doesn't say which offer it means


@dataclass(frozen=True)
class DoubtedPrice:
    product: Product
    quote: Quote


def open_questions(context: Context, products: Sequence[Product], decided: Sequence[Decision]) -> list[Question]:
    """List the pairs that nobody has decided: those from pasted URLs, then the matcher's."""
    decisions = {(decision.site, decision.offer_id, decision.sku): decision for decision in decided}
    questions: dict[tuple[str, str, str], Question] = {}
    for question in _all_questions(context, products):
        offer = question.offer
        key = (offer.site, offer.external_id, question.product.sku)
        if not decision_in_force(decisions.get(key), offer.gtin):
            questions.setdefault(key, question)
    return list(questions.values())


def doubted_prices(context: Context, products: Sequence[Product]) -> list[DoubtedPrice]:
    """List the prices that would count if a person vouched for them, the best sellers' first."""
    cleared = {(doubt.site, doubt.external_id): doubt for _, doubt in cleared_doubts(context)}
    found = _kept_if_slow(context, "doubts", kind=DoubtedPrice, find=lambda: _find_doubted_prices(context, products))
    still_doubted = []
    for doubted in found:  # a kept list may be older than a person's answer
        offer = doubted.quote.offer
        if not doubt_is_cleared(cleared.get((offer.site, offer.external_id)), offer.price, offer.currency):
            still_doubted.append(doubted)
    return still_doubted


def _all_questions(context: Context, products: Sequence[Product]) -> Iterator[Question]:
    for status in pasted_statuses(context, products):
        if status.state is PastedState.TO_REVIEW and status.product:
            for offer in status.offers:
                yield Question(product=status.product, site_name=status.site_name, offer=offer)
    for pair in _kept_if_slow(context, "review", kind=DoubtfulPair, find=lambda: review_queue(context, products)):
        yield Question(product=pair.product, site_name=pair.site_name, offer=pair.offer, match=pair.match)


def _find_doubted_prices(context: Context, products: Sequence[Product]) -> list[DoubtedPrice]:
    quotes = read_rivals(context, products).quotes
    found = []
    for product in products:
        for quote in quotes.get(product.sku, ()):
            if quote.standing is Standing.DOUBTED and quote.offer.price:
                found.append(DoubtedPrice(product, replace(quote, spells=())))
    return sorted(found, key=lambda doubted: _sales_at_stake(doubted.product), reverse=True)


def _sales_at_stake(product: Product) -> Decimal:
    return (product.price or Decimal(0)) * (1 + (product.units_sold or 0))


def _kept_if_slow(context: Context, name: str, *, kind: type[T], find: Callable[[], list[T]]) -> list[T]:
    """Return what `find` finds, or its recent result if it was slow.

    Making a list reads every match, which a large catalogue can't afford after each answer.
    """
    shape: Any = tuple[datetime, list[kind]]  # type: ignore[valid-type]
    file: KeptFile[tuple[datetime, list[T]]] = KeptFile(context.files, file_names.worklist(name), shape)
    started = context.clock.now()
    kept = file.read()
    if kept:
        made_at, items = kept
        if started - made_at < KEPT_FOR:
            return items
    items = find()
    if context.clock.now() - started > SLOW:
        file.write((started, items))
    elif kept:
        file.delete()
    return items
