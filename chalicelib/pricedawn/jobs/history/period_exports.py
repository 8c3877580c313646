"""The tables that `export` prints for a period, streamed from the market's history one product at a time."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from pricedawn.compare.market_changes import changes_of
from pricedawn.jobs.history.market_history import MarketHistory
from pricedawn.language.errors import UserError
from pricedawn.model.period import Period
from pricedawn.report.csv_table import Record
from pricedawn.report.history_records import CHANGE_COLUMNS, HISTORY_COLUMNS, change_record, history_records
from pricedawn.settings.product_filter import ProductFilter

_NO_DAYS = (date.max, date.min)
log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ExportScope:
    """Which part of the history is wanted. Both days are included."""

    first: date | None = None
    last: date | None = None
    only: ProductFilter = field(default_factory=ProductFilter)
    rivals: Sequence[str] = ()  # by name; all of them if empty


@dataclass(frozen=True)
class PeriodExport:
    columns: Sequence[str]
    records: Callable[[MarketHistory, ExportScope], Iterator[Record]]


def history_table(history: MarketHistory, scope: ExportScope) -> Iterator[Record]:
    """Give a row for each product, rival and day. A wrong scope or a damaged file is raised before any row."""
    first, last = _days_of(history, scope)
    sites = _site_keys(history, scope.rivals)
    mornings = {morning.day: morning for morning in history.mornings(first, last)}
    return (
        record
        for product in history.products(first, last, only=scope.only, sites=sites, with_units_sold=True)
        for record in history_records(product, first, last, mornings=mornings, currency=history.currency)
    )


def changes_table(history: MarketHistory, scope: ExportScope) -> Iterator[Record]:
    """Give a row for each change, by product and then by day. With rivals named, ours are left out."""
    first, last = _days_of(history, scope)
    sites = _site_keys(history, scope.rivals)
    return (
        change_record(change, history.currency)
        for product in history.products(first, last, only=scope.only, sites=sites, with_verdicts=False)
        for change in sorted(changes_of(product, first, last), key=lambda change: change.day)
        if change.offer or sites is None
    )


def warn_of_unknown_names(history: MarketHistory, only: ProductFilter) -> None:
    """Name each value of the filter that fits no product, so that a slip is not taken for a quiet market."""
    if not (only.names_products and history.last_day):
        return
    for key, values in only.model_dump().items():
        for value in values:
            if not any(history.skus(only=ProductFilter.model_validate({key: (value,)}))):
                log.warning('The history has no product with the %s "%s".', key, value)


def _days_of(history: MarketHistory, scope: ExportScope) -> tuple[date, date]:
    """Give the days that were asked for, as far as the history has them."""
    first = scope.first or date.min
    last = scope.last or date.max
    if first > last:
        raise UserError(f"The period would end on {last}, before it begins on {first}.")
    if not (history.first_day and history.last_day):
        log.warning("There is no history yet. Each report adds a day to it: run `pricedawn report`.")
        return _NO_DAYS
    known = history.known_part(Period(first, last))
    if not known:
        log.warning("The history has only the days from %s to %s.", history.first_day, history.last_day)
        return _NO_DAYS
    return known.first, known.last


def _site_keys(history: MarketHistory, names: Sequence[str]) -> set[str] | None:
    if not names:
        return None
    keys: set[str] = set()
    for name in names:
        called_so = history.sites_called(name)
        if not called_so:
            known_names = ", ".join(sorted(set(history.site_names.values()))) or "none"
            raise UserError(f'The history has no rival called "{name}". It has: {known_names}.')
        keys.update(called_so)
    return keys


PERIOD_EXPORTS = {
    "history": PeriodExport(HISTORY_COLUMNS, history_table),
    "changes": PeriodExport(CHANGE_COLUMNS, changes_table),
}
