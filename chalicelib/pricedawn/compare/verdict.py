"""Give a product its verdict: win, tie, lose, or unknown with the reason."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from pricedawn.model.comparison import SILENT, Comparison, Gap, Quote, Spell, Standing, Verdict
from pricedawn.model.offer import Doubt
from pricedawn.model.product import Product

REMEMBERED_FOR = timedelta(days=7)
"""How long the last price of a rival that fell silent is held against us."""

_RANK = {standing: rank for rank, standing in enumerate(Standing)}


def judge(product: Product, found: Iterable[Quote], currency: str, today: date) -> Comparison:
    """Compare our price with the lowest one that counts. A cheaper rival's silence is neither a win nor a tie."""
    quotes = tuple(sorted(found, key=_counting_and_cheapest_first))
    best = None
    if quotes and quotes[0].standing is Standing.COUNTS:
        best = quotes[0]
    comparison = Comparison(product=product, currency=currency, quotes=quotes, best=best, verdict=Verdict.UNKNOWN)
    if not product.price:
        return replace(comparison, why_unknown=Gap.NO_OWN_PRICE)
    if not quotes:
        return replace(comparison, why_unknown=Gap.NO_MATCH)
    if not best or not best.price:
        return replace(comparison, why_unknown=quotes[0].standing, witness=quotes[0])
    verdict = Verdict.of(product.price, best.price)
    if verdict is not Verdict.LOSE:
        silent = _silent_rival_that_beats(product.price, quotes, today)
        if silent:
            return replace(comparison, why_unknown=Gap.RIVAL_SILENT, witness=silent)
    return replace(comparison, verdict=verdict)


def prices_of_silent_rivals(quotes: Iterable[Quote], today: date) -> Iterator[tuple[Quote, Spell]]:
    """Yield what rivals that are silent now asked within `REMEMBERED_FOR`, not counting their nights off."""
    for quote in quotes:
        if quote.standing in SILENT:
            since = today - REMEMBERED_FOR - quote.nights_off
            for spell in quote.spells:
                if spell.last >= since:
                    yield quote, spell
        if quote.standing is Standing.DOUBTED and quote.doubts == (Doubt.SITE_HELD,) and quote.price:
            yield quote, Spell(today, today, quote.price)  # a held site's price may yet turn out to be true


def _silent_rival_that_beats(ours: Decimal, quotes: Sequence[Quote], today: date) -> Quote | None:
    """Return the silent offer with the lowest recent price, if we would lose against that price."""
    recent = list(prices_of_silent_rivals(quotes, today))
    if not recent:
        return None
    quote, spell = min(recent, key=lambda pair: pair[1].price)
    if Verdict.of(ours, spell.price) is Verdict.LOSE:
        return quote
    return None


def _counting_and_cheapest_first(quote: Quote) -> tuple[int, Decimal, str]:
    return _RANK[quote.standing], quote.price or Decimal(0), quote.site_name
