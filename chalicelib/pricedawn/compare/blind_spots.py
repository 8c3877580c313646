"""Which products each rival's silence leaves unsure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

from pricedawn.compare.silence import last_price, silent_rivals_that_beat
from pricedawn.model.comparison import SILENT, Comparison, Gap, Quote, Standing, Verdict
from pricedawn.model.morning import BlindSpot
from pricedawn.model.status import SiteStatus


def blind_spots(comparisons: Sequence[Comparison], rivals: Sequence[SiteStatus], today: date) -> list[BlindSpot]:
    """List the rivals that are in trouble, or silent where it matters. Those that leave most unsure come first."""
    in_trouble = {rival.name for rival in rivals if rival.coverage.is_trouble}
    withheld: Counter[str] = Counter()
    unsure: dict[str, list[Quote]] = defaultdict(list)  # by site name, one quote for each product
    for comparison in comparisons:
        beaten_by = _one_of_each_site(_withholding_verdict(comparison, today))
        withheld.update(beaten_by.keys())
        missed = [quote for quote in comparison.quotes if _is_missed(quote, comparison, in_trouble, today)]
        for site_name, quote in (_one_of_each_site(missed) | beaten_by).items():
            unsure[site_name].append(quote)
    spots = [
        BlindSpot(
            site=rival,
            unsure_products=len(unsure[rival.name]),
            withheld_verdicts=withheld[rival.name],
            example=_of_commonest_standing(unsure[rival.name]),
        )
        for rival in rivals
        if rival.name in in_trouble or unsure[rival.name]
    ]
    return sorted(spots, key=lambda spot: (-spot.withheld_verdicts, -spot.unsure_products))


def _withholding_verdict(comparison: Comparison, today: date) -> list[Quote]:
    """List the silent offers but for which the product would win or tie."""
    if comparison.why_unknown is not Gap.RIVAL_SILENT or not comparison.product.price:
        return []
    return silent_rivals_that_beat(comparison.product.price, comparison.quotes, today)


def _is_missed(quote: Quote, comparison: Comparison, in_trouble: set[str], today: date) -> bool:
    """Tell whether today's verdict would be surer with a fresh price of this offer.

    At a rival that was read, that is only where we claim a win or a tie. One odd page is no news otherwise.
    """
    if quote.site_name in in_trouble:
        return quote.standing in SILENT or (quote.standing is Standing.COUNTS and not _is_of_last_night(quote, today))
    ours = comparison.product.price
    if quote.standing not in SILENT or comparison.verdict not in (Verdict.WIN, Verdict.TIE) or not ours:
        return False
    may_beat_us = quote.standing is Standing.DOUBTED and quote.price is not None and quote.price < ours
    return may_beat_us or last_price(quote, today) is not None


def _is_of_last_night(quote: Quote, today: date) -> bool:
    return bool(quote.spells) and quote.spells[-1].last == today


def _one_of_each_site(quotes: Iterable[Quote]) -> dict[str, Quote]:
    return {quote.site_name: quote for quote in quotes}


def _of_commonest_standing(quotes: Sequence[Quote]) -> Quote | None:
    if not quotes:
        return None
    standings = Counter(quote.standing for quote in quotes)
    return max(quotes, key=lambda quote: standings[quote.standing])
