"""A period's figures beside those of the period before, for the page and for the weekly summary."""

from collections import Counter
from dataclasses import dataclass

from pricedawn.model.comparison import Verdict
from pricedawn.model.market_history import MarketChangeKind
from pricedawn.model.period_figures import PeriodFigures
from pricedawn.report.email import compose
from pricedawn.report.message import Letter
from pricedawn.report.wording import Wording


@dataclass(frozen=True, kw_only=True)
class FigureRow:
    name: str
    now: str
    before: str
    change: str
    tone: str = "ink"


def figure_rows(now: PeriodFigures, before: PeriodFigures, words: Wording) -> list[FigureRow]:
    rows = [
        _row(words(f"tally.{verdict}"), now.mean(verdict), before.mean(verdict), words, tone=verdict)
        for verdict in Verdict
    ]
    return [*rows, index_row(words("period_summary.index"), now.index, before.index, words)]


def index_row(name: str, now: float | None, before: float | None, words: Wording) -> FigureRow:
    return _row(name, now, before, words, tone="ink")


def _row(name: str, now: float | None, before: float | None, words: Wording, *, tone: str) -> FigureRow:
    """The change is between the figures as they are shown, so that the row adds up."""
    change = None
    if now is not None and before is not None:
        change = round(now, 1) - round(before, 1)
    return FigureRow(
        name=name, now=_written(now, words), before=_written(before, words), change=words.points(change), tone=tone
    )


def _written(figure: float | None, words: Wording) -> str:
    return "–" if figure is None else words.number(round(figure, 1), "#,##0.0")


@dataclass(frozen=True, kw_only=True)
class WeekSummary:
    shop: str
    now: PeriodFigures
    before: PeriodFigures
    by_rivals: Counter[MarketChangeKind]
    by_us: Counter[MarketChangeKind]
    url: str | None  # of the History page


def summary_letter(week: WeekSummary, words: Wording) -> Letter:
    subject = words("period_summary.subject", shop=week.shop, period=words.period(week.now.period))
    return compose(
        "summary_email",
        subject,
        words,
        week=week,
        rows=figure_rows(week.now, week.before, words),
        kinds=[kind for kind in MarketChangeKind if week.by_rivals[kind] or week.by_us[kind]],
    )
