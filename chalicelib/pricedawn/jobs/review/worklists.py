"""What waits for an editor: pairs to review, and prices in doubt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, TypeVar

from pricedawn.compare.still_holds import decision_in_force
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

SLOW = timedelta(seconds=2)
KEPT_FOR = timedelta(hours=1)


@dataclass(frozen=True, kw_only=True)
class Question:
    product: Product
    site_name: str
    offer: Offer
    match: Match | None = None  # None for a pasted URL that doesn't say which offer it means


@dataclass(frozen=True)
class DoubtedPrice:
    product: Product
    quote: Quote


def open_questions(context: Context, products: Sequence[Product], decided: Sequence[Decision]) -> list[Question]:
    """Those about pasted URLs, then the matcher's."""
    pasted = [
        Question(product=status.product, site_name=status.site_name, offer=offer)
        for status in pasted_statuses(context, products)
        if status.state is PastedState.TO_REVIEW and status.product
        for offer in status.offers
    ]
    queue = _kept_if_slow(context, "review", DoubtfulPair, lambda: review_queue(context, products))
    asked = (Question(product=p.product, site_name=p.site_name, offer=p.offer, match=p.match) for p in queue)
    answered = {(made.site, made.offer_id, made.sku): made for made in decided}
    questions: dict[tuple[str, str, str], Question] = {}
    for question in (*pasted, *asked):
        offer = question.offer
        key = (offer.site, offer.external_id, question.product.sku)
        if not decision_in_force(answered.get(key), offer.gtin):
            questions.setdefault(key, question)
    return list(questions.values())


def doubted_prices(context: Context, products: Sequence[Product]) -> list[DoubtedPrice]:
    """Those that would count if a person vouched for them, the best sellers' first."""

    def find() -> list[DoubtedPrice]:
        quotes = read_rivals(context, products).quotes
        found = [
            DoubtedPrice(product, replace(quote, spells=()))
            for product in products
            for quote in quotes.get(product.sku, ())
            if quote.standing is Standing.DOUBTED and quote.offer.price
        ]
        return sorted(found, key=lambda item: -(item.product.price or 0) * (1 + (item.product.units_sold or 0)))

    cleared = {(item.site, item.external_id, item.price) for _, item in cleared_doubts(context)}
    return [
        item
        for item in _kept_if_slow(context, "doubts", DoubtedPrice, find)
        if (item.quote.offer.site, item.quote.offer.external_id, item.quote.offer.price) not in cleared
    ]


def _kept_if_slow(context: Context, name: str, kind: type[T], find: Callable[[], list[T]]) -> list[T]:
    """Finding these reads every match, which a large catalogue can't afford after each answer."""
    shape: Any = tuple[datetime, list[kind]]  # type: ignore[valid-type]
    kept: KeptFile[tuple[datetime, list[T]]] = KeptFile(context.files, file_names.worklist(name), shape)
    started, last = context.clock.now(), kept.read()
    if last and started - last[0] < KEPT_FOR:
        return last[1]
    found = find()
    if context.clock.now() - started > SLOW:
        kept.write((started, found))
    elif last:
        kept.delete()
    return found
