"""What a person's yes or no to one pair would do to its product's verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from pricedawn.compare.quotes import Rival, make_quote
from pricedawn.compare.verdict import judge
from pricedawn.model.comparison import Quote, Verdict
from pricedawn.model.match import MatchKind, MatchMethod
from pricedawn.model.product import Product


@dataclass(frozen=True, slots=True, kw_only=True)
class AnswerEffect:
    """A product's verdict as it stands, and after each answer."""

    now: Verdict
    after_yes: Verdict
    after_no: Verdict

    @property
    def turns_verdict(self) -> bool:
        return self.after_yes is not self.now or self.after_no is not self.now


def effect_of_answer(
    product: Product, pair: Quote, *, quotes: Sequence[Quote], rival: Rival, today: date
) -> AnswerEffect:
    """Judge the product with the pair confirmed, and with it rejected. `quotes` are all that the product has now."""
    market = rival.market
    judged = partial(judge, product, currency=market.currency, today=today, our_shipping=market.our_shipping)
    others = [quote for quote in quotes if not _is_of_same_offer(quote, pair)]
    confirmed_match = replace(pair.match, kind=MatchKind.IDENTICAL, method=MatchMethod.PERSON, review=False)
    confirmed = make_quote(product, confirmed_match, pair.offer, rival=rival)
    confirmed = replace(confirmed, spells=pair.spells)
    return AnswerEffect(
        now=judged(quotes).verdict,
        after_yes=judged([*others, confirmed]).verdict,
        after_no=judged(others).verdict,
    )


def waits_for_answer(product: Product, quote: Quote) -> bool:
    """Tell whether a person is asked about this pair. Nobody is, about a withdrawn offer or a product with no price."""
    return quote.match.review and bool(product.price) and not quote.offer.withdrawn


def _is_of_same_offer(first: Quote, second: Quote) -> bool:
    return first.offer.site == second.offer.site and first.offer.external_id == second.offer.external_id
