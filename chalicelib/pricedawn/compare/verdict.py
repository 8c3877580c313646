"""Give a product its verdict: win, tie, lose, or unknown with the reason."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from decimal import Decimal

from pricedawn.compare.silence import silent_rivals_that_beat
from pricedawn.model.comparison import SILENT, Comparison, Gap, Quote, Standing, Verdict
from pricedawn.model.product import Product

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
        return _with_no_price_that_counts(comparison)
    verdict = Verdict.of(product.price, best.price)
    if verdict is not Verdict.LOSE:
        silent = silent_rivals_that_beat(product.price, quotes, today)
        if silent:
            return replace(comparison, why_unknown=Gap.RIVAL_SILENT, explaining_quote=silent[0])
    return replace(comparison, verdict=verdict)


def _with_no_price_that_counts(comparison: Comparison) -> Comparison:
    """Give the reason: a silent offer if there is one, else a pair that waits for review, else the first offer's."""
    first = comparison.quotes[0]
    if first.standing not in SILENT:
        for quote in comparison.quotes:
            if quote.awaits_review:
                return replace(comparison, why_unknown=Gap.AWAITS_REVIEW, explaining_quote=quote)
    return replace(comparison, why_unknown=first.standing, explaining_quote=first)


def _counting_and_cheapest_first(quote: Quote) -> tuple[int, Decimal, str]:
    return _RANK[quote.standing], quote.price or Decimal(0), quote.site_name
