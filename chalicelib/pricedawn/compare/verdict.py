"""Give a product its verdict: win, tie, lose, or unknown with the reason."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import partial

from pricedawn.compare.silence import silent_rivals_that_beat
from pricedawn.model.comparison import SILENT, Comparison, Gap, Quote, Standing, Verdict
from pricedawn.model.other_prices import Shipping, delivered
from pricedawn.model.product import Product

_RANK = {standing: rank for rank, standing in enumerate(Standing)}


def judge(
    product: Product, found: Iterable[Quote], currency: str, today: date, *, our_shipping: Shipping | None = None
) -> Comparison:
    """Compare our price with the lowest one that counts. A cheaper rival's silence is neither a win nor a tie.

    `our_shipping` is given when the quotes are of one unit delivered.
    """
    hangs = partial(_hangs_on_shipping, our_price=product.price, our_shipping=our_shipping)
    quotes = tuple(sorted(found, key=partial(_best_first, our_price=product.price, our_shipping=our_shipping)))
    best = None
    if quotes and quotes[0].standing is Standing.COUNTS:
        best = quotes[0]
    comparison = Comparison(
        product=product, currency=currency, quotes=quotes, best=best, verdict=Verdict.UNKNOWN, our_shipping=our_shipping
    )
    ours = comparison.our_figure
    if not ours:
        return replace(comparison, why_unknown=Gap.NO_OWN_PRICE)
    if not quotes:
        return replace(comparison, why_unknown=Gap.NO_MATCH)
    if not best or not best.price:
        return _with_no_price_that_counts(comparison)
    verdict = Verdict.of(ours, best.price)
    if verdict is Verdict.LOSE and not hangs(best):
        return replace(comparison, verdict=verdict)
    silent = silent_rivals_that_beat(ours, quotes, today)
    if silent:
        return replace(comparison, why_unknown=Gap.RIVAL_SILENT, explaining_quote=silent[0])
    for quote in quotes:
        if hangs(quote):
            return replace(comparison, why_unknown=Gap.SHIPPING_UNKNOWN, explaining_quote=quote)
    return replace(comparison, verdict=verdict, turned_by=_promotion_that_turns(verdict, ours, quotes))


def judge_each_rival(comparison: Comparison, today: date) -> dict[str, Comparison]:
    """Compare the product with each rival that sells it, as if there were no other. The keys are the sites' names."""
    by_site = defaultdict(list)
    for quote in comparison.quotes:
        if quote.standing is not Standing.SIMILAR:
            by_site[quote.site_name].append(quote)
    return {
        name: judge(comparison.product, quotes, comparison.currency, today, our_shipping=comparison.our_shipping)
        for name, quotes in by_site.items()
    }


def _hangs_on_shipping(quote: Quote, *, our_price: Decimal | None, our_shipping: Shipping | None) -> bool:
    """Tell whether an offer of unknown shipping beats us only because ours is added, and its own is not."""
    if not (quote.shipping_unknown and quote.standing is Standing.COUNTS and quote.price and our_price):
        return False
    loses_on_the_shelf = Verdict.of(our_price, quote.price) is Verdict.LOSE
    return not loses_on_the_shelf and Verdict.of(delivered(our_price, our_shipping), quote.price) is Verdict.LOSE


def _promotion_that_turns(verdict: Verdict, ours: Decimal, quotes: Iterable[Quote]) -> Quote | None:
    """Give the offer with the lowest price that doesn't count, if that price would change a win or a tie."""
    promoted = [quote for quote in quotes if quote.standing is Standing.COUNTS and len(quote.deals) > 1]
    cheapest = min(promoted, key=lambda quote: quote.lowest_price or 0, default=None)
    if not cheapest or not cheapest.lowest_price:
        return None
    if Verdict.of(ours, cheapest.lowest_price) in (Verdict.WIN, verdict):
        return None
    return cheapest


def _with_no_price_that_counts(comparison: Comparison) -> Comparison:
    """Give the reason: a silent offer if there is one, else a pair that waits for review, else the first offer's."""
    first = comparison.quotes[0]
    if first.standing not in SILENT:
        for quote in comparison.quotes:
            if quote.awaits_review:
                return replace(comparison, why_unknown=Gap.AWAITS_REVIEW, explaining_quote=quote)
    return replace(comparison, why_unknown=first.standing, explaining_quote=first)


def _best_first(
    quote: Quote, *, our_price: Decimal | None, our_shipping: Shipping | None
) -> tuple[int, bool, Decimal, str]:
    """Order those that count first, and the cheapest first.

    One of unknown shipping that beats us on the shelf is placed by that gap, since its bare price would flatter it.
    """
    price = quote.price or Decimal(0)
    if quote.shipping_unknown and our_price and Verdict.of(our_price, price) is Verdict.LOSE:
        price *= delivered(our_price, our_shipping) / our_price
    hangs = _hangs_on_shipping(quote, our_price=our_price, our_shipping=our_shipping)
    return _RANK[quote.standing], hangs, price, quote.site_name
