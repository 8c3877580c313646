"""What a rival's silence on a product means. It may still sell it, at a price that we don't know."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from decimal import Decimal

from pricedawn.model.comparison import SILENT, Quote, Spell, Standing, Verdict
from pricedawn.model.offer import Doubt

REMEMBERED_FOR = timedelta(days=30)
"""How long after a rival falls silent its last price is held against us."""

LAST_WEEK = timedelta(days=7)
"""A rival's last price is the lowest of its last week, since the very last may already be part of the fault."""


def last_price(quote: Quote, today: date) -> Decimal | None:
    """Return what the offer asked before it fell silent. None if it has had no trusted price for too long."""
    return min((spell.price for spell in _last_week(quote, today)), default=None)


def last_promotion_price(quote: Quote, today: date) -> Decimal | None:
    """Return the lowest price that its promotions gave before it fell silent, of those that decide no verdict."""
    return min((spell.lower_price for spell in _last_week(quote, today) if spell.lower_price), default=None)


def _last_week(quote: Quote, today: date) -> list[Spell]:
    if not quote.spells:
        return []
    last_heard = quote.spells[-1].last
    fell_silent = last_heard + timedelta(days=1) + quote.nights_off
    if today - fell_silent > REMEMBERED_FOR:
        return []
    return [spell for spell in quote.spells if last_heard - spell.last < LAST_WEEK]


def prices_of_silent_rivals(quotes: Iterable[Quote], today: date) -> Iterator[tuple[Quote, Decimal]]:
    """Yield each silent offer with the prices that it may still be asking."""
    for quote in quotes:
        if quote.standing not in SILENT:
            continue
        price = last_price(quote, today)
        if price:
            yield quote, price
        if quote.standing is Standing.DOUBTED and quote.doubts == (Doubt.SITE_HELD,) and quote.price:
            yield quote, quote.price  # a held site's price may yet turn out to be true


def silent_rivals_that_beat(ours: Decimal, quotes: Iterable[Quote], today: date) -> list[Quote]:
    """List the silent offers against whose last price we would lose, the cheapest first."""
    cheapest_first = sorted(prices_of_silent_rivals(quotes, today), key=lambda pair: pair[1])
    return [quote for quote, price in cheapest_first if Verdict.of(ours, price) is Verdict.LOSE]
