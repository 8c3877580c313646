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
from pricedawn.model.demand import Demand, Keyword, SourceState, TrendSource
from pricedawn.store.tables.demand import DEMAND, HISTORY

_TABLES = (".csv", ".tsv", ".txt", ".xlsx")
_KEPT = 500  # keywords and sources in a day's history, which is one item


def refresh_demand(context: Context, *, fresh: bool = False) -> Demand:
    """Fetch what is due and add today to the history. A source that fails is named in the result, never raised."""
    if app := context.settings.demand.mercadolibre:
        fetch_trends(context, app, fresh=fresh)
    demand = load_demand(context)
    if demand.sources:
        keywords = tuple(Keyword(keyword.text, keyword.score) for keyword in demand.keywords[:_KEPT])
        used = tuple(replace(source, detail=None) for source in demand.sources if source.used)
        context.store.put(DEMAND, [Demand(day=demand.day, keywords=keywords, sources=used[:_KEPT])])
    for source in demand.sources:
        if trouble := trouble_with(source):
            logging.getLogger(__name__).warning("%s", trouble)
    return demand


def load_demand(context: Context) -> Demand:
    """From what is stored and what is in the folder, with no request and no write."""
    settings = context.settings.demand
    sources = list(stored_trends(context, settings.mercadolibre).values()) if settings.mercadolibre else []
    return demand_of([*sources, *_google_trends(context)], context.today, timedelta(days=settings.max_age_days))


def demand_history(context: Context, since: date = date.min) -> Iterator[Demand]:
    """Each day's keywords and scores, the oldest first."""
    return context.store.query(DEMAND, HISTORY, start=str(since))


def trouble_with(source: SourceState) -> str | None:
    if source.state == "stale":
        return f"{source.name}: its trends are from {source.day}, so they no longer count."
    if source.state == "failed":
        cause = source.detail or ""
        named = cause if cause.startswith(source.name) else f"{source.name}: {cause}"
        return f"{named} Its trends of {source.day} are used." if source.used else named
    return None


def _google_trends(context: Context) -> list[TrendSource]:
    folder = context.settings.demand.google_trends
    paths = {name: PurePosixPath(name) for name in context.files.names(folder)}
    names = [name for name, path in paths.items() if path.suffix.lower() in _TABLES and path.name[0] not in ".~"]
    if not names and "google_trends" in context.settings.demand.model_fields_set:
        return [TrendSource(name=folder, failure=f"no CSV file is in {context.files.locate(folder)}.")]
    return [_google_file(context, name) for name in names]


def _google_file(context: Context, name: str) -> TrendSource:
    try:
        file = read_user_file(context, name)
        saved_on = min(context.today, file.updated_at.date()) if file.updated_at else context.today
        return read_google_trends([(row.number, row.cells) for row in read_rows(file.content, name)], name, saved_on)
    except UserError as error:
        return TrendSource(name=name, failure=str(error))
