"""What the History page and the weekly summary tell of a selection: how we stood, and what changed."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from statistics import geometric_mean

from pricedawn.compare.market_changes import changes_of
from pricedawn.compare.period_tallies import tally_mornings, verdicts_against_rival
from pricedawn.jobs.history.selection import Selection
from pricedawn.model.market_history import MarketChange, MarketChangeKind
from pricedawn.model.period import Period
from pricedawn.model.period_figures import MorningTally, PeriodFigures


def figures_now_and_before(selection: Selection) -> tuple[PeriodFigures, PeriodFigures]:
    """Give the wins, losses and index of the period, and those of the period before."""
    period = selection.period
    tallies = _tallies(selection, Period(period.before.first, period.last))
    now = [tally for tally in tallies if tally.day in period]
    before = [tally for tally in tallies if tally.day not in period]
    return PeriodFigures(period, now), PeriodFigures(period.before, before)


def _tallies(selection: Selection, span: Period) -> list[MorningTally]:
    mornings = selection.history.mornings(span.first, span.last)
    if selection.is_whole_market or not mornings:
        return [MorningTally(morning.day, morning.counts, morning.index) for morning in mornings]
    days = [morning.day for morning in mornings]
    if selection.rival:
        return tally_mornings(map(verdicts_against_rival, selection.products(since=span.first)), days)
    products = selection.products(since=span.first, with_verdicts=True, with_offers=False)
    return tally_mornings((product.verdicts for product in products), days)


def rival_indices(selection: Selection, period: Period) -> dict[str, float]:
    """Give the reports' mean index against each rival, by its key. They kept none for a part of the market."""
    if not selection.is_whole_market:
        return {}
    indices = defaultdict(list)
    for morning in selection.history.mornings(period.first, period.last):
        for site, index in morning.rival_indices.items():
            indices[site].append(index)
    return {site: geometric_mean(values) for site, values in indices.items()}


@dataclass(frozen=True)
class CountedChanges:
    by_rivals: Counter[MarketChangeKind]
    by_us: Counter[MarketChangeKind]
    newest: list[MarketChange]


def count_changes(
    selection: Selection, *, most: int = 0, wanted: Callable[[MarketChange], bool] = lambda _: True
) -> CountedChanges:
    """Count every change, and keep the `most` newest of those that are `wanted`. With a rival chosen, none is ours."""
    by_rivals: Counter[MarketChangeKind] = Counter()
    by_us: Counter[MarketChangeKind] = Counter()

    def counted() -> Iterator[MarketChange]:
        for product in selection.products():
            for change in changes_of(product, selection.period.first, selection.period.last):
                if change.offer:
                    by_rivals[change.kind] += 1
                elif selection.rival:
                    continue
                else:
                    by_us[change.kind] += 1
                if wanted(change):
                    yield change

    newest = heapq.nlargest(most or 1, counted(), key=attrgetter("day"))  # asked for none, it would read none
    return CountedChanges(by_rivals, by_us, newest[:most])
