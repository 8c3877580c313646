"""Lay out figures by day for `chart.html`. Each holds for its whole day, and a day without one is a gap."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import groupby

HEIGHT = 1000  # of the drawing, in its own units. A day is one unit wide.
_MOST_READABLE_DAYS = 400
_MOST_GAPS_BETWEEN_TICKS = 4

Figure = Decimal | float | None


@dataclass(frozen=True)
class Series:
    name: str
    style: str  # classes of the style sheet
    figures: Sequence[Figure]  # one for each day


@dataclass(frozen=True, kw_only=True)
class LineChart:
    days: Sequence[date]
    series: Sequence[Series]
    ticks: Sequence[Decimal]  # the highest first
    write: Callable[..., str]  # puts a figure into words
    height: int = HEIGHT

    @property
    def readable(self) -> range:
        """The places of the days that can be picked: all of them, or in a long period every few, up to the last."""
        stride = math.ceil(len(self.days) / _MOST_READABLE_DAYS)
        return range((len(self.days) - 1) % stride, len(self.days), stride)

    def y(self, figure: Decimal | float) -> int:
        top = float(self.ticks[0])
        return round(HEIGHT * (top - float(figure)) / (top - float(self.ticks[-1])))

    def path(self, series: Series) -> str:
        commands = []
        x = 0
        after_gap = True
        for figure, run in groupby(series.figures):
            end = x + len(list(run))
            if figure is not None:
                start = f"M{x} " if after_gap else "V"
                commands.append(f"{start}{self.y(figure)}H{end}")
            after_gap = figure is None
            x = end
        return "".join(commands)


def line_chart(
    days: Sequence[date],
    series: Sequence[Series],
    write: Callable[..., str],
    *,
    finest: Decimal = Decimal(1),
    including: int | None = None,
) -> LineChart | None:
    """Give None if there is nothing to draw. Ticks are at least `finest` apart, and reach as far as `including`."""
    figures = [float(figure) for each in series for figure in each.figures if figure is not None]
    if not figures:
        return None
    if including is not None:
        figures.append(including)
    ticks = _ticks(Decimal(str(min(figures))), Decimal(str(max(figures))), finest)
    return LineChart(days=days, series=series, ticks=ticks, write=write)


def _ticks(low: Decimal, high: Decimal, finest: Decimal) -> list[Decimal]:
    """Give round figures from above `high` to below `low`."""
    least = max(((high - low) or high / 10) / _MOST_GAPS_BETWEEN_TICKS, finest)
    power = Decimal(10) ** least.adjusted()
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    bottom = max(0, math.ceil(low / step) - 1)
    top = math.floor(high / step) + 1
    return [step * count for count in range(top, bottom - 1, -1)]
