"""Today's demand, from MercadoLibre and from the files of Google Trends."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from pathlib import PurePosixPath

from pricedawn.demand.fusion import demand_of
from pricedawn.demand.google_trends import read_google_trends
from pricedawn.formats.table.reading import read_rows
from pricedawn.jobs.buying.mercadolibre_trends import fetch_trends, stored_trends
from pricedawn.jobs.context import Context
from pricedawn.jobs.user_files import read_user_file
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem
from pricedawn.model.demand import Demand, Keyword, SourceState, TrendSource
from pricedawn.store.tables.demand import DEMAND, HISTORY

_TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx")
_MAX_IN_HISTORY = 500  # keywords, and sources, of one day: a day is one item in the store
log = logging.getLogger(__name__)


def refresh_demand(context: Context, *, fresh: bool = False) -> Demand:
    """Fetch what is due and add today to the history. A source that fails is named in the result, never raised."""
    app = context.settings.demand.mercadolibre
    if app:
        fetch_trends(context, app, fresh=fresh)
    return record_demand(context)


def record_demand(context: Context) -> Demand:
    """Add today to the history, with no request. The report uses this: on AWS it may not read MercadoLibre's secret."""
    demand = load_demand(context)
    if demand.sources:
        context.store.put(DEMAND, [_for_history(demand)])
    for source in demand.sources:
        _warn_of_trouble(source)
    return demand


def load_demand(context: Context) -> Demand:
    """Work out today's demand from what is stored and what is in the folder, with no request and no write."""
    sources = [*_mercadolibre_sources(context), *_google_sources(context)]
    return demand_of(sources, context.today, timedelta(days=context.settings.demand.max_age_days))


def demand_history(context: Context, since: date = date.min) -> Iterator[Demand]:
    """Give each day's keywords and scores, the oldest first."""
    return context.store.query(DEMAND, HISTORY, start=str(since))


def _for_history(demand: Demand) -> Demand:
    """Keep only the best keywords' scores, and the sources that counted."""
    keywords = tuple(Keyword(keyword.text, keyword.score) for keyword in demand.keywords[:_MAX_IN_HISTORY])
    used = tuple(replace(source, detail=None) for source in demand.sources if source.used)
    return Demand(day=demand.day, keywords=keywords, sources=used[:_MAX_IN_HISTORY])


def _warn_of_trouble(source: SourceState) -> None:
    if source.state == "stale":
        log.warning("%s: its trends are from %s, so they no longer count.", source.name, source.day)
    elif source.state == "failed" and source.used:
        log.warning("%s Its trends of %s are used.", source.detail, source.day)
    elif source.state == "failed":
        log.warning("%s", source.detail)


def _mercadolibre_sources(context: Context) -> Iterator[TrendSource]:
    """Give what was last fetched. A failure gets its source's name in front, as that of a file has."""
    app = context.settings.demand.mercadolibre
    if not app:
        return
    for source in stored_trends(context, app).values():
        if source.failure:
            yield replace(source, failure=in_file(source.name, source.failure))
        else:
            yield source


def _google_sources(context: Context) -> list[TrendSource]:
    """Read each table in the trends folder. An empty folder is a failure only if the settings name it."""
    settings = context.settings.demand
    folder = settings.google_trends
    names = [name for name in context.files.names(folder) if _is_a_table(PurePosixPath(name))]
    if not names and "google_trends" in settings.model_fields_set:
        cause = Problem.of("trends.no_files", folder=context.files.locate(folder))
        return [TrendSource(name=folder, failure=in_file(folder, cause))]
    return [_read_google_file(context, name) for name in names]


def _is_a_table(path: PurePosixPath) -> bool:
    hidden_or_temporary = path.name.startswith((".", "~"))
    return path.suffix.lower() in _TABLE_ENDINGS and not hidden_or_temporary


def _read_google_file(context: Context, name: str) -> TrendSource:
    try:
        file = read_user_file(context, name)
        saved_on = context.today
        if file.updated_at:
            saved_on = min(saved_on, file.updated_at.date())
        rows = [(row.number, row.cells) for row in read_rows(file.content, name)]
        return read_google_trends(rows, name, saved_on)
    except UserError as error:
        return TrendSource(name=name, failure=error.problem)
