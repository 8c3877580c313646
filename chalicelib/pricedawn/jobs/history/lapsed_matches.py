"""Remember the matches of offers that beat us, so that a match that lapses is a silence and not a win."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date

from pricedawn.compare.silence import REMEMBERED_FOR, last_price
from pricedawn.model.comparison import Quote, Verdict
from pricedawn.model.match import MatchKind
from pricedawn.model.other_prices import Shipping, delivered
from pricedawn.model.period import DAY
from pricedawn.model.product import Product
from pricedawn.model.trail import RememberedMatch


def matches_to_remember(
    quotes: Iterable[Quote], products: Mapping[str, Product], today: date, *, our_shipping: Shipping | None = None
) -> list[RememberedMatch]:
    """List the identical and equivalent matches whose offers have lately beaten us."""
    remembered = []
    for quote in quotes:
        product = products[quote.match.sku]
        theirs = last_price(quote, today)
        if quote.match.kind is MatchKind.SIMILAR or not (product.price and theirs):
            continue
        if Verdict.of(delivered(product.price, our_shipping), theirs) is Verdict.LOSE:
            match = replace(quote.match, components={}, review=False)
            remembered.append(RememberedMatch(match=match, our_gtin=product.gtin, last_held=today))
    return remembered


def still_remembered(
    kept: Iterable[RememberedMatch], products: Mapping[str, Product], *, today: date, kept_on: date | None
) -> list[RememberedMatch]:
    """Leave out the matches that are too old, and those of a product that we dropped or gave another barcode.

    Age is counted up to the morning that kept them, so that one run with the clock ahead forgets none.
    """
    oldest = min(today, kept_on or today) - REMEMBERED_FOR - DAY
    remembered = []
    for entry in kept:
        product = products.get(entry.match.sku)
        if product is None or product.gtin not in (None, entry.our_gtin) or entry.last_held < oldest:
            continue
        if entry.last_held > today:
            entry = replace(entry, last_held=today - DAY)
        remembered.append(entry)
    return remembered
