"""The files that Google Trends exports: interest over time and related searches, in their older and newer forms."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise

from pricedawn.demand.vocabulary import phrases, words_of
from pricedawn.language.errors import UserError
from pricedawn.model.demand import TrendList, TrendSource

Rows = Sequence[tuple[int, Sequence[str]]]
"""Filled rows, each with its number."""

_RECENT_PERIODS = 4
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_REGION = re.compile(r"\s*[:：]\s*[(（].*[)）]$")
_ISO_DAY = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?(?:[T ].*)?")
_TYPED_DAY = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?: .*)?")
_THOUSANDS = re.compile(r"[.,'’](?=\d{3}(?!\d))|[\s%+]")


def read_google_trends(rows: Rows, file: str, saved_on: date) -> TrendSource:
    """Raises UserError for another kind of file, or a value that can't be read."""
    margin = min((next(at for at, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    rows = [(number, [*cells[margin:], "", ""]) for number, cells in rows]
    for place, (_, cells) in enumerate(rows):
        if _block_name(cells):
            return _source(file, saved_on, _blocks(rows[place:], file))
        if not cells[1]:
            continue
        if (query := _place("query", cells)) is not None:
            order = [query, _place("interest", cells), _place("increase", cells)]
            order = order if order[1:] != [None, None] else [query, query + 1, query + 2]
            return _source(file, saved_on, {"": _searches(_body(rows[place:], order), file)})
        if (time := _place("time", cells)) is not None:
            terms = [at for at, cell in enumerate(cells) if cell and at != time]
            return _timeline([cells[at] for at in terms], _body(rows[place:], [time, *terms]), file, saved_on)
    raise UserError(f"{file}: no Google Trends table is in it. Export interest over time, or related queries.")


def _is(name: str, cell: str) -> bool:
    return " ".join(words_of(cell)) in phrases("google_trends")[name]


def _place(name: str, header: Sequence[str]) -> int | None:
    return next((at for at, cell in enumerate(header) if _is(name, cell)), None)


def _body(table: Rows, order: Sequence[int | None]) -> Rows:
    """The rows below the header, with these columns, and without the totals and notes that people add."""
    (_, header), *rows = (
        (number, [cells[at] if at is not None and at < len(cells) else "" for at in order]) for number, cells in table
    )
    named = ((number, cells) for number, cells in rows if cells[0].strip("-") and any(cells[1:]))
    return [(number, cells) for number, cells in named if cells != header and not _is("total", cells[0])]


def _block_name(cells: Sequence[str]) -> str | None:
    return None if cells[1] else next((name for name in ("top", "rising") if _is(name, cells[0])), None)


def _blocks(rows: Rows, file: str) -> dict[str, dict[str, float]]:
    blocks: dict[str, dict[str, float]] = defaultdict(dict)
    block = ""
    for number, cells in rows:
        if name := _block_name(cells):
            block = name
        elif cells[0] and cells[1]:
            # Google leaves "+1,250%" unquoted at times.
            value = ",".join(cells[1:3]) if re.fullmatch(r"\d{3}\s?%", cells[2]) else cells[1]
            blocks[block].setdefault(cells[0], _value(value, file, number))
    return blocks


def _searches(rows: Rows, file: str) -> dict[str, float]:
    """The top and the rising searches have the same columns; only their name or their order tells them apart."""
    interest = {cells[0]: _value(cells[1], file, number) for number, cells in rows}
    increase = {cells[0]: _value(cells[2], file, number) for number, cells in rows}
    named_rising = re.search("rising|aumento", file.rpartition("/")[2].lower())
    rising = named_rising or (_descends(increase) and not _descends(interest) and any(increase.values()))
    return increase if rising else interest


def _descends(values: dict[str, float]) -> bool:
    return all(first >= second for first, second in pairwise(values.values()))


def _timeline(terms: Sequence[str], rows: Rows, file: str, saved_on: date) -> TrendSource:
    """The terms by their interest over the last few periods."""
    days = _days(rows, file)
    recent = [row for _, row in sorted(zip(days, rows, strict=True), key=lambda pair: pair[0])][-_RECENT_PERIODS:]
    interest = {
        _REGION.sub("", term): sum(_value(cells[at], file, number) for number, cells in recent)
        for at, term in enumerate(terms, start=1)
        if any(re.search(r"\d", cells[at]) for _, cells in rows)
    }
    days.sort()
    period = days[-1] - days[-2] if len(days) > 1 else timedelta()
    return _source(file, min(saved_on, days[-1] + period) if days else saved_on, {"": interest})


def _days(rows: Rows, file: str) -> list[date]:
    """A spreadsheet rewrites dates in its own order. The right order gives the more even steps."""
    readings = [[_day(cells[0], day_first) for _, cells in rows] for day_first in (True, False)]
    if not (whole := [[day for day in days if day] for days in readings if all(days)]):
        number, cells = rows[min(readings, key=lambda days: days.count(None)).index(None)]
        raise UserError(f'{file}, row {number}: "{cells[0][:40]}" is no date. Use the file as Google exports it.')
    return min(whole, key=lambda days: sum((later - day).days ** 2 for day, later in pairwise(sorted(days))))


def _day(cell: str, day_first: bool) -> date | None:
    try:
        if re.fullmatch(r"\d{5}", cell):
            return _SPREADSHEET_EPOCH + timedelta(days=int(cell))
        if found := _ISO_DAY.fullmatch(cell):
            return date(int(found[1]), int(found[2] or 1), int(found[3] or 1))
        if found := _TYPED_DAY.fullmatch(cell):
            day, month = (found[1], found[2]) if day_first else (found[2], found[1])
            return date(2000 + int(found[3]) % 100, int(month), int(day))
    except ValueError:
        pass
    return None


def _value(cell: str, file: str, row: int) -> float:
    if cell.startswith("<"):
        return 0.5
    if _is("breakout", cell):
        return math.inf
    digits = _THOUSANDS.sub("", cell.lstrip("'")).replace(",", ".").replace("−", "-") or "0"
    if not re.fullmatch(r"-?\d+(\.\d+)?(E-?\d\d)?", digits):
        raise UserError(f'{file}, row {row}: "{cell[:40]}" is no value of Google Trends. Export the file again.')
    return float(digits)


def _source(file: str, day: date, tables: dict[str, dict[str, float]]) -> TrendSource:
    lists = tuple(
        TrendList(f"{file}: {name}" if name else file, wanted)
        for name, values in tables.items()
        if (wanted := tuple(term for term in sorted(values, key=lambda term: -values[term]) if values[term] > 0))
    )
    if not lists:
        raise UserError(f"{file}: no search in it shows any interest.")
    return TrendSource(name=file, lists=lists, day=day)
