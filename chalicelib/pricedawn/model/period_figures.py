"""Wins, losses and the index over a period."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from statistics import fmean, geometric_mean

from pricedawn.model.comparison import Verdict
from pricedawn.model.period import Period


@dataclass(frozen=True, slots=True)
class MorningTally:
    day: date
    counts: dict[Verdict, int]
    index: float | None  # None if no product had a verdict


@dataclass(frozen=True)
class PeriodFigures:
    """The figures are those of an average morning. A day without a report counts for nothing."""

    period: Period
    mornings: Sequence[MorningTally]

    def mean(self, verdict: Verdict) -> float | None:
        if not self.mornings:
            return None
        return fmean(morning.counts.get(verdict, 0) for morning in self.mornings)

    @property
    def index(self) -> float | None:
        indices = [morning.index for morning in self.mornings if morning.index]
        return geometric_mean(indices) if indices else None

    @property
    def has_products(self) -> bool:
        return any(any(morning.counts.values()) for morning in self.mornings)
