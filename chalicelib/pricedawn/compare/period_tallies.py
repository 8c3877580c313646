"""Count each morning's verdicts, and work out its index, for any part of the market's history."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from pricedawn.model.comparison import Verdict
from pricedawn.model.market_history import OfferHistory, ProductHistory, RivalStep, VerdictStep, step_on
from pricedawn.model.period_figures import MorningTally


def tally_mornings(products: Iterable[Sequence[VerdictStep]], days: Iterable[date]) -> list[MorningTally]:
    """Count the products' verdicts on each of these days. Only differences are added up, so a quiet day is free."""
    count_changes: dict[date, Counter[Verdict]] = defaultdict(Counter)
    log_changes: dict[date, float] = defaultdict(float)
    for steps in products:
        verdict_before = None
        log_before = 0.0
        for step in steps:
            if step.verdict is not verdict_before:
                if verdict_before:
                    count_changes[step.day][verdict_before] -= 1
                if step.verdict:
                    count_changes[step.day][step.verdict] += 1
            log_ratio = math.log(float(step.ours) / float(step.best)) if step.ours and step.best else 0.0
            log_changes[step.day] += log_ratio - log_before
            verdict_before = step.verdict
            log_before = log_ratio

    wanted = set(days)
    counts: Counter[Verdict] = Counter()
    log_sum = 0.0
    tallies = []
    for day in sorted(wanted | log_changes.keys()):
        counts.update(count_changes[day])
        log_sum += log_changes[day]
        if day in wanted:
            compared = counts.total() - counts[Verdict.UNKNOWN]
            index = 100 * math.exp(log_sum / compared) if compared else None
            tallies.append(MorningTally(day, {verdict: counts[verdict] for verdict in Verdict}, index))
    return tallies


def verdicts_against_rival(history: ProductHistory) -> list[VerdictStep]:
    """Judge our shelf price against that of the history's offers, which are one rival's, from when it first had one."""
    if not history.offers:
        return []
    days = {step.day for offer in history.offers for step in offer.steps}
    first = min(days)
    days.update(step.day for step in history.own if step.day > first)
    return list(_verdicts_on(sorted(days), history))


def _verdicts_on(days: Sequence[date], history: ProductHistory) -> Iterator[VerdictStep]:
    for day in days:
        ours = step_on(history.own, day)
        theirs = cheapest_step(history.offers, day)
        if not ours or not ours.listed:
            yield VerdictStep(day)
        elif ours.price and theirs and theirs.price:
            yield VerdictStep(day, Verdict.of(ours.price, theirs.price), ours.price, theirs.price)
        else:
            yield VerdictStep(day, Verdict.UNKNOWN)


def cheapest_step(offers: Iterable[OfferHistory], day: date) -> RivalStep | None:
    """Give the step with the lowest shelf price at the end of that day, or None if no offer had one that counts."""
    steps = (step_on(offer.steps, day) for offer in offers)
    return min((step for step in steps if step and step.price), key=lambda step: step.price or 0, default=None)
