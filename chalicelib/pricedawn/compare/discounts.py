"""Check each "was" price, a rival's or ours, against the lowest price of the 30 days before it appeared."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal

from pricedawn.compare.history_steps import RATE_DRIFT
from pricedawn.compare.price_runs import KnownRun, days_between, known_runs, last_day_before, our_offer
from pricedawn.model.comparison import OFF_SALE
from pricedawn.model.habits import US
from pricedawn.model.market_history import OfferHistory, ProductHistory
from pricedawn.model.period import Period
from pricedawn.model.price_findings import Discount, Finding

PRIOR_DAYS = 30
MIN_DAYS_SEEN = 27
"""Of those days, to call a discount real. One lower price is enough to show that it is not."""

LOOK_BACK = timedelta(days=2 * PRIOR_DAYS)  # a discount may have begun 30 days before the period


def discounts_of(
    history: ProductHistory, period: Period, *, mornings: Sequence[date], read_seldom: Collection[str] = ()
) -> Iterator[Discount]:
    """Yield each discount that was shown in the period. Steps and `mornings` should begin `LOOK_BACK` before it."""
    offers = list(history.offers)
    if any(step.was_price for step in history.own):
        offers.append(our_offer(history))
    for offer in offers:
        if not any(step.was_price for step in offer.steps):
            continue
        runs = known_runs(offer.steps, period.last)
        for start, end in _discounted_parts(runs):
            shown = runs[start:end]
            if max(shown[-1].first, shown[-1].last) < period.first.toordinal():
                continue
            days_seen = _days_seen_before(shown[0].step.day, offer, runs[:start], mornings)
            earlier = _surely_before(shown[0], runs[:start])
            is_well_seen = days_seen >= MIN_DAYS_SEEN and offer.site not in read_seldom and len(earlier) == start
            lowest = _lowest_before(shown[0], earlier)
            yield Discount(
                product=history.product,
                site=offer.site,
                url=offer.url,
                day=shown[0].step.day,
                price=shown[0].price,
                was_price=shown[0].step.was_price or shown[0].price,
                lowest_before=lowest,
                days_seen=days_seen,
                finding=_finding(shown, lowest, is_well_seen=is_well_seen),
            )


def _discounted_parts(runs: Sequence[KnownRun]) -> Iterator[tuple[int, int]]:
    """Yield the bounds of each series of runs with one "was" price. A deeper cut under it is the same discount."""
    start = None
    for index, run in enumerate(runs):
        if start is not None and not _has_same_was_price(runs[start], run):
            yield start, index
            start = None
        if start is None and run.step.was_price:
            start = index
    if start is not None:
        yield start, len(runs)


def _has_same_was_price(then: KnownRun, now: KnownRun) -> bool:
    if not (then.step.was_price and now.step.was_price) or then.step.currency != now.step.currency:
        return False
    if not now.step.stated:
        return then.step.was_price == now.step.was_price
    at_the_old_rate = _converted_as(then, now.step.was_price * now.asked / now.price)
    return abs(at_the_old_rate - then.step.was_price) <= then.step.was_price * RATE_DRIFT


def _converted_as(run: KnownRun, asked: Decimal) -> Decimal:
    """Turn one of the shop's own figures into ours, as this run's price was."""
    return (asked * run.price / run.asked).quantize(run.price) if run.step.stated else asked


def _surely_before(start: KnownRun, earlier: Sequence[KnownRun]) -> list[KnownRun]:
    """Leave out the last runs if they may be this very discount.

    A step with no time was imported, or stored by release 0.1, so it may have had a "was" price that we don't know of.
    """
    runs = list(earlier)
    was_price = start.step.was_price or start.price
    while runs and not (runs[-1].step.at or runs[-1].step.was_price):
        if _converted_as(start, runs[-1].asked) >= was_price - _rounding_of(start):
            break
        runs.pop()
    return runs


def _rounding_of(start: KnownRun) -> Decimal:
    """Give how far converting it may have moved the "was" price."""
    return start.step.was_price * RATE_DRIFT if start.step.was_price and start.step.stated else Decimal(0)


def _lowest_before(start: KnownRun, earlier: Sequence[KnownRun]) -> Decimal | None:
    since = start.first - PRIOR_DAYS
    asked = [run.asked for run in earlier if run.last >= since and run.step.currency == start.step.currency]
    return _converted_as(start, min(asked)) if asked else None


def _days_seen_before(day: date, offer: OfferHistory, earlier: Sequence[KnownRun], mornings: Sequence[date]) -> int:
    """Count those of the 30 days before on which we knew its price, or knew that it was not on sale."""
    end = day.toordinal() - 1
    since = day.toordinal() - PRIOR_DAYS
    days = days_between(earlier, since, end)
    for step, following in zip(offer.steps, offer.steps[1:], strict=False):
        if step.standing in OFF_SALE and step.day < day:
            first = step.day.toordinal()
            days += max(0, min(last_day_before(following, first), end) - max(first, since) + 1)
    if offer.site == US:
        return min(days, bisect_left(mornings, day) - bisect_left(mornings, date.fromordinal(since)))
    return days


def _finding(shown: Sequence[KnownRun], lowest: Decimal | None, *, is_well_seen: bool) -> Finding:
    start = shown[0]
    was_price = start.step.was_price or start.price
    if lowest and lowest < was_price - _rounding_of(start):
        return Finding.INFLATED
    if days_between(shown, start.first, shown[-1].last) > PRIOR_DAYS:
        return Finding.PERMANENT
    return Finding.REAL if lowest and is_well_seen else Finding.UNKNOWN
