"""Win, tie, lose, or unknown with the reason."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from functools import partial

from pricedawn.model.comparison import SILENT, Comparison, Gap, Quote, Spell, Standing, Verdict
from pricedawn.model.offer import Doubt
from pricedawn.model.product import Product

TIE = Decimal("0.01")
REMEMBERED_FOR = timedelta(days=7)
_RANK = {standing: rank for rank, standing in enumerate(Standing)}


def position(ours: Decimal, theirs: Decimal) -> Verdict:
    if abs(ours - theirs) <= theirs * TIE:
        return Verdict.TIE
    return Verdict.WIN if ours < theirs else Verdict.LOSE


def judge(product: Product, found: Iterable[Quote], currency: str, today: date) -> Comparison:
    quotes = tuple(sorted(found, key=lambda quote: (_RANK[quote.standing], quote.price or 0, quote.site_name)))
    best = quotes[0] if quotes and quotes[0].standing is Standing.COUNTS else None
    result = partial(Comparison, product=product, currency=currency, quotes=quotes, best=best)
    unknown = partial(result, verdict=Verdict.UNKNOWN)
    if not product.price:
        return unknown(why_unknown=Gap.NO_OWN_PRICE)
    if not quotes:
        return unknown(why_unknown=Gap.NO_MATCH)
    if not best or not best.price:
        return unknown(why_unknown=quotes[0].standing, witness=quotes[0])
    verdict = position(product.price, best.price)
    if verdict is not Verdict.LOSE:
        for quote, spell in sorted(unheard(quotes, today), key=lambda pair: pair[1].price):
            if position(product.price, spell.price) is Verdict.LOSE:
                return unknown(why_unknown=Gap.RIVAL_SILENT, witness=quote)
    return result(verdict=verdict)


def unheard(quotes: Iterable[Quote], today: date) -> Iterator[tuple[Quote, Spell]]:
    """What rivals that are silent now asked in the last seven days, not counting their nights off."""
    for quote in quotes:
        if quote.standing in SILENT:
            since = today - REMEMBERED_FOR - quote.nights_off
            yield from ((quote, spell) for spell in quote.spells if spell.last >= since)
        if quote.standing is Standing.DOUBTED and quote.doubts == (Doubt.SITE_HELD,) and quote.price:
            yield quote, Spell(today, today, quote.price)  # it may yet turn out to be true
