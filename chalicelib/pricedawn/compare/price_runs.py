"""The days on which we know an offer's price. Every question about habits starts from these."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

import msgspec

from pricedawn.compare.market import FRESH_FOR
from pricedawn.model.comparison import Standing
from pricedawn.model.habits import US
from pricedawn.model.market_history import OfferHistory, ProductHistory, RivalStep


class KnownRun(msgspec.Struct, frozen=True, gc=False):
    """Days in a row at one price. Days are as `date.toordinal` gives them, since a year has millions of runs."""

    first: int
    last: int  # the day before `first`, if the price changed again on that same day
    price: Decimal  # in our currency
    asked: Decimal  # in the shop's, so that an exchange rate makes no move
    step: RivalStep
    asked_before: Decimal | None  # None after a gap, when we can't tell on which day the run began


def known_runs(steps: Sequence[RivalStep], through: date) -> list[KnownRun]:
    """List the runs of an offer whose steps end on that day, or before."""
    runs = []
    previous: RivalStep | None = None
    for index, step in enumerate(steps, start=1):
        if step.price:
            first = step.day.toordinal()
            last = through.toordinal() if index == len(steps) else last_day_before(steps[index], first)
            before = None
            if previous and previous.currency == step.currency:
                before = previous.asked
            runs.append(KnownRun(first, last, step.price, step.stated or step.price, step, before))
        previous = step
    return runs


def last_day_before(step: RivalStep, first: int) -> int:
    """Give the last day of what began on `first` and was ended by this step."""
    # A morning finds an offer stale some days after it was last seen. A silence that was filled in later has no time,
    # and begins on the first day that is missing.
    if step.standing is Standing.STALE and step.at:
        return max(first, step.day.toordinal() - FRESH_FOR.days)
    return step.day.toordinal() - 1


def days_between(runs: Sequence[KnownRun], first: int, last: int) -> int:
    """Count the days with a known price, from `first` to `last`."""
    days = 0
    for run in runs:
        if run.last >= first and run.first <= last:
            days += min(run.last, last) - max(run.first, first) + 1
    return days


def our_offer(history: ProductHistory) -> OfferHistory:
    """Describe our own product as one more shop's offer, so that one rule judges us and the rivals."""
    steps = []
    for step in history.own:
        if not step.listed:
            steps.append(RivalStep(step.day, Standing.GONE))
        elif step.out_of_stock:
            steps.append(RivalStep(step.day, Standing.OUT_OF_STOCK))
        elif step.price:
            steps.append(RivalStep(step.day, Standing.COUNTS, step.at, step.price, step.was_price))
        else:
            steps.append(RivalStep(step.day, Standing.NO_PRICE))
    return OfferHistory(site=US, site_name="", offer_id="", steps=steps)
