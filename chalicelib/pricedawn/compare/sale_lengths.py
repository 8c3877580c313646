"""How long a rival's sales last.

A sale begins with a cut that we could date, and ends when the price next rises. An average of those that ended would
be too short, since long ones are likelier to be still on, or to run into a gap. So those count for as long as we saw
them: this is the Kaplan-Meier estimate.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from pricedawn.compare.price_runs import KnownRun
from pricedawn.model.habits import SaleLength

DEEP_CUT = Decimal("0.1")
"""A cut of this share may be a sale although it has no "was" price."""

MIN_ENDED = 10
MIN_START_DAYS = 5
_ROUNDING = 1e-9


class Sale(NamedTuple):
    first: int  # as `date.toordinal` gives it
    days: int  # from then to the day on which it was seen ended, or was last seen on
    ended: bool
    announced: bool  # with a "was" price


def sales_in(runs: Sequence[KnownRun]) -> Iterator[Sale]:
    """Yield an offer's sales. A further cut belongs to the sale that is on."""
    start: KnownRun | None = None
    last_seen = 0
    for run in runs:
        before = run.asked_before
        if start and (before is None or run.asked > before):
            ended = before is not None
            end = run.first if ended else last_seen
            if end > start.first or not ended:
                yield Sale(start.first, max(0, end - start.first), ended, bool(start.step.was_price))
            start = None
        elif not start and before and run.asked < before and (run.step.was_price or _is_deep(before, run.asked)):
            start = run
        last_seen = run.last
    if start:
        yield Sale(start.first, max(0, last_seen - start.first), False, bool(start.step.was_price))


def _is_deep(before: Decimal, after: Decimal) -> bool:
    return before - after >= before * DEEP_CUT


def sale_length(all_sales: Counter[Sale], *, announced: bool) -> SaleLength:
    """Estimate the length of one kind. Sales that began on one day count as one, so a national sale is no habit."""
    sales = Counter({sale: count for sale, count in all_sales.items() if sale.announced == announced})
    begun_on: Counter[int] = Counter()
    for sale, count in sales.items():
        begun_on[sale.first] += count
    ended = [sale for sale in sales if sale.ended]
    ended_count = sum(sales[sale] for sale in ended)
    if ended_count < MIN_ENDED or len({sale.first for sale in ended}) < MIN_START_DAYS:
        return SaleLength(begun=sales.total(), ended=ended_count)
    still_on = _shares_still_on({sale: count / begun_on[sale.first] for sale, count in sales.items()})
    return SaleLength(
        begun=sales.total(),
        ended=ended_count,
        quarter_over=_days_until(still_on, 0.75),
        half_over=_days_until(still_on, 0.5),
        three_quarters_over=_days_until(still_on, 0.25),
    )


def _shares_still_on(weights: dict[Sale, float]) -> dict[int, float]:
    """Give, for each number of days in order, the share of sales that last longer."""
    ending: dict[int, float] = defaultdict(float)
    leaving: dict[int, float] = defaultdict(float)  # by ending, or by going out of sight
    for sale, weight in weights.items():
        leaving[sale.days] += weight
        if sale.ended:
            ending[sale.days] += weight
    in_sight = sum(leaving.values())
    share = 1.0
    shares = {}
    for days in sorted(leaving):
        share *= 1 - ending[days] / in_sight
        shares[days] = share
        in_sight -= leaving[days]
    return shares


def _days_until(still_on: dict[int, float], share: float) -> int | None:
    return next((days for days, left in still_on.items() if left <= share + _ROUNDING), None)
