"""The History page's downloads, with its dates and filters."""

import io
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from werkzeug import Response

from pricedawn.jobs.history import period_exports
from pricedawn.jobs.history.market_history import open_history
from pricedawn.jobs.history.period_answers import figures_now_and_before
from pricedawn.jobs.history.selection import Selection
from pricedawn.model.comparison import Verdict
from pricedawn.report.csv_table import csv_for_excel
from pricedawn.web.call import PageCall
from pricedawn.web.headers import CSV, download_headers
from pricedawn.web.period_address import BadAddress, kept_query, selection_of, visible_catalog
from pricedawn.web.period_habits import HABIT_TABLES

TABLES = ("mornings", "changes", "history")
MOST_ROWS = 150_000  # more would not be written in the time that a request has on AWS
_MORNING_COLUMNS = ("date", *Verdict, "index")

Records = Iterator[Mapping[str, object]]


def download(call: PageCall) -> Response:
    """Answer with a CSV file, zipped if a reply can't carry it. One that is still too large is refused, never cut."""
    history = open_history(call.context)
    table = call.query("table")
    if table not in (*TABLES, *HABIT_TABLES) or not history.last_day:
        return call.redirect("period", **kept_query(call))
    try:
        selection = selection_of(call, history, visible_catalog(call, history))
    except BadAddress:
        return call.redirect("period", **kept_query(call))  # which says what is wrong
    columns, records = _table(call, table, selection)
    content = csv_for_excel(columns, islice(records, MOST_ROWS))
    if next(records, None):
        return _too_large(call, table, selection)
    name = f"{table}-{selection.period.first}-{selection.period.last}"
    if len(content) <= call.hosting.body_limit:
        return Response(content, headers=download_headers(f"{name}.csv", CSV))
    content = _zipped(f"{name}.csv", content)
    if len(content) <= call.hosting.body_limit:
        return Response(content, headers=download_headers(f"{name}.zip", "application/zip"))
    return _too_large(call, table, selection)


def _table(call: PageCall, table: str, selection: Selection) -> tuple[Sequence[str], Records]:
    if table in HABIT_TABLES:
        columns, rows = HABIT_TABLES[table]
        return columns, rows(call, selection)
    if table == "mornings":
        return _MORNING_COLUMNS, _morning_records(selection)
    export = period_exports.PERIOD_EXPORTS[table]
    rivals = [selection.history.site_names[selection.rival]] if selection.rival else []
    period = selection.period
    asked = period_exports.ExportScope(first=period.first, last=period.last, only=selection.only, rivals=rivals)
    return export.columns, export.records(selection.history, asked)


def _morning_records(selection: Selection) -> Records:
    now, _ = figures_now_and_before(selection)
    for morning in now.mornings:
        counts = {verdict.value: morning.counts.get(verdict, 0) for verdict in Verdict}
        yield {"date": morning.day, **counts, "index": morning.index and round(morning.index, 2)}


def _zipped(name: str, content: bytes) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


def _too_large(call: PageCall, table: str, selection: Selection) -> Response:
    if table in HABIT_TABLES:
        return call.notice(409, "habits_too_large")
    command = f"pricedawn export {table} --from {selection.period.first} --to {selection.period.last}"
    return call.notice(409, "period_too_large", command=command)
