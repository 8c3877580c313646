"""The files that Google Trends exports: interest over time and related searches, in their older and newer forms."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from pricedawn.demand.vocabulary import phrases, words_of
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.demand import TrendList, TrendSource

_RECENT_PERIODS = 4
_UNDER_ONE = 0.5  # what "<1" counts for
_MAX_QUOTED = 40  # characters of a bad cell
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_REGION = re.compile(r"\s*[:：]\s*[(（].*[)）]$")  # as in "perfume: (Chile)"
_SPREADSHEET_DAY = re.compile(r"\d{5}")
_ISO_DAY = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?(?:[T ].*)?")
_TYPED_DAY = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?: .*)?")
_SEPARATORS_AND_SIGNS = re.compile(r"[.,'’](?=\d{3}(?!\d))|[\s%+]")
_NUMBER = re.compile(r"-?\d+(\.\d+)?(E-?\d\d)?")
_END_OF_A_PERCENTAGE = re.compile(r"\d{3}\s?%")

_Values = dict[str, float]
"""The interest in each search, or its growth."""


class _TrendsRow(NamedTuple):
    number: int
    cells: Sequence[str]


def read_google_trends(filled_rows: Sequence[tuple[int, Sequence[str]]], file: str, saved_on: date) -> TrendSource:
    """Read a file's rows, each given with its number. Raises UserError for another kind of file, or a bad value."""
    rows = _aligned(filled_rows)
    for place, row in enumerate(rows):
        if _block_named_in(row):
            return _ranked_source(file, saved_on, _read_blocks(rows[place:], file))
        if not row.cells[1]:
            continue
        query_column = _column_headed("query", row)
        if query_column is not None:
            return _ranked_source(file, saved_on, {file: _read_searches(rows[place:], query_column, file)})
        time_column = _column_headed("time", row)
        if time_column is not None:
            return _read_timeline(rows[place:], time_column, file=file, saved_on=saved_on)
    raise UserError(in_file(file, Problem.of("trends.no_table")))


def _aligned(rows: Sequence[tuple[int, Sequence[str]]]) -> list[_TrendsRow]:
    """Drop the empty columns on the left, and give every row at least three cells."""
    first_filled = [next(column for column, cell in enumerate(cells) if cell) for _, cells in rows]
    margin = min(first_filled, default=0)
    return [_TrendsRow(number, [*cells[margin:], "", ""]) for number, cells in rows]


def _says(name: str, cell: str) -> bool:
    """Whether the cell is one of the phrases that the word files list under this name."""
    return " ".join(words_of(cell)) in phrases("google_trends")[name]


def _column_headed(name: str, header: _TrendsRow) -> int | None:
    for column, cell in enumerate(header.cells):
        if _says(name, cell):
            return column
    return None


def _data_rows(table: Sequence[_TrendsRow], columns: Sequence[int | None]) -> list[_TrendsRow]:
    """Give these columns of the rows below the header, without the totals and notes that people add."""
    header = _cells_at(table[0], columns)
    rows = []
    for row in table[1:]:
        cells = _cells_at(row, columns)
        is_filled = cells[0].strip("-") and any(cells[1:])
        if is_filled and cells != header and not _says("total", cells[0]):
            rows.append(_TrendsRow(row.number, cells))
    return rows


def _cells_at(row: _TrendsRow, columns: Sequence[int | None]) -> list[str]:
    """Pick cells by their columns. One that the row or the table lacks is empty."""
    by_column: dict[int | None, str] = dict(enumerate(row.cells))
    return [by_column.get(column, "") for column in columns]


def _block_named_in(row: _TrendsRow) -> str | None:
    """Give "top" or "rising" for the row that opens such a block."""
    for name in ("top", "rising"):
        if not row.cells[1] and _says(name, row.cells[0]):
            return name
    return None


def _read_blocks(rows: Sequence[_TrendsRow], file: str) -> dict[StoredProblem, _Values]:
    """Read the older form of related searches: a block of top ones and a block of rising ones."""
    names = {"top": Problem.of("trends.top", source=file), "rising": Problem.of("trends.rising", source=file)}
    blocks: dict[StoredProblem, _Values] = defaultdict(dict)
    block = ""
    for row in rows:
        block = _block_named_in(row) or block
        search, cell, next_cell = row.cells[:3]
        if not search or not cell:
            continue
        if _END_OF_A_PERCENTAGE.fullmatch(next_cell):  # Google leaves "+1,250%" unquoted at times
            cell = f"{cell},{next_cell}"
        blocks[names[block]].setdefault(search, _value(cell, file, row.number))
    return blocks


def _read_searches(table: Sequence[_TrendsRow], query_column: int, file: str) -> _Values:
    """Read the newer form. Top and rising files have the same columns: only their name or order tells them apart."""
    columns = [query_column, _column_headed("interest", table[0]), _column_headed("increase", table[0])]
    if columns[1:] == [None, None]:
        columns = [query_column, query_column + 1, query_column + 2]
    rows = _data_rows(table, columns)
    interest = {cells[0]: _value(cells[1], file, number) for number, cells in rows}
    increase = {cells[0]: _value(cells[2], file, number) for number, cells in rows}
    file_name = file.rpartition("/")[2].lower()
    named_rising = any(word in file_name for word in phrases("google_trends")["rising_in_file_name"])
    sorted_by_increase = any(increase.values()) and _descends(increase) and not _descends(interest)
    if named_rising or sorted_by_increase:
        return increase
    return interest


def _descends(values: _Values) -> bool:
    return all(first >= second for first, second in pairwise(values.values()))


def _read_timeline(table: Sequence[_TrendsRow], time_column: int, *, file: str, saved_on: date) -> TrendSource:
    """Rank the terms of an "interest over time" by their last few periods."""
    header = table[0].cells
    term_columns = [column for column, cell in enumerate(header) if cell and column != time_column]
    rows = _data_rows(table, [time_column, *term_columns])
    days = _days(rows, file)
    dated_rows = sorted(zip(days, rows, strict=True), key=lambda dated: dated[0])
    recent_rows = [row for _, row in dated_rows[-_RECENT_PERIODS:]]
    interest = {}
    for place, column in enumerate(term_columns, start=1):
        has_figures = any(re.search(r"\d", row.cells[place]) for row in rows)  # a column of notes has none
        if has_figures:
            term = _REGION.sub("", header[column])
            interest[term] = sum(_value(row.cells[place], file, row.number) for row in recent_rows)
    return _ranked_source(file, _date_of_timeline(sorted(days), saved_on), {file: interest})


def _date_of_timeline(days: Sequence[date], saved_on: date) -> date:
    """Give the day on which its last period ends, or the day on which it was saved if that is earlier."""
    if not days:
        return saved_on
    period = timedelta()
    if len(days) > 1:
        period = days[-1] - days[-2]
    return min(saved_on, days[-1] + period)


def _days(rows: Sequence[_TrendsRow], file: str) -> list[date]:
    """Read each row's date. A spreadsheet may have put the day or the month first: the right way has evener steps."""
    readings = [[_day(row.cells[0], day_first=day_first) for row in rows] for day_first in (True, False)]
    complete = [list(filter(None, days)) for days in readings if all(days)]
    if complete:
        return min(complete, key=_unevenness)
    best_reading = min(readings, key=lambda days: days.count(None))
    bad_row = rows[best_reading.index(None)]
    cause = Problem.of("trends.bad_date", cell=bad_row.cells[0][:_MAX_QUOTED])
    raise UserError(in_file(file, cause, row=bad_row.number))


def _unevenness(days: Sequence[date]) -> int:
    return sum((later - day).days ** 2 for day, later in pairwise(sorted(days)))


def _day(cell: str, *, day_first: bool) -> date | None:
    if _SPREADSHEET_DAY.fullmatch(cell):
        return _SPREADSHEET_EPOCH + timedelta(days=int(cell))
    iso = _ISO_DAY.fullmatch(cell)
    typed = _TYPED_DAY.fullmatch(cell)
    try:
        if iso:
            return date(int(iso[1]), int(iso[2] or 1), int(iso[3] or 1))
        if typed:
            year = 2000 + int(typed[3]) % 100
            if day_first:
                return date(year, int(typed[2]), int(typed[1]))
            return date(year, int(typed[1]), int(typed[2]))
    except ValueError:  # no such month or day
        pass
    return None


def _value(cell: str, file: str, row: int) -> float:
    """Read an interest or a growth. A "breakout" grew more than any that has a figure."""
    if cell.startswith("<"):
        return _UNDER_ONE
    if _says("breakout", cell):
        return math.inf
    digits = _SEPARATORS_AND_SIGNS.sub("", cell.lstrip("'")) or "0"
    digits = digits.replace(",", ".").replace("−", "-")
    if not _NUMBER.fullmatch(digits):
        raise UserError(in_file(file, Problem.of("trends.bad_value", cell=cell[:_MAX_QUOTED]), row=row))
    return float(digits)


def _ranked_source(file: str, day: date, values_by_list: Mapping[StoredProblem, _Values]) -> TrendSource:
    """Rank each list's searches, and leave out those with no interest."""
    lists = []
    for name, values in values_by_list.items():
        searches = [search for search, value in values.items() if value > 0]
        searches.sort(key=values.__getitem__, reverse=True)
        if searches:
            lists.append(TrendList(name, tuple(searches)))
    if not lists:
        raise UserError(in_file(file, Problem.of("trends.no_interest")))
    return TrendSource(name=file, lists=tuple(lists), day=day)
