"""Rows put under a table's header, each with one cell for each column."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache

from pricedawn.formats.table.rows import FileTable, Row
from pricedawn.formats.table.vocabulary import column_names, phrase_key, without_note
from pricedawn.language.problem import Problem
from pricedawn.model.product import CatalogProblem

_NUMBER_WITH_COMMA = re.compile(r"\d,\d{2,3}\b")
_RANGE = re.compile(r"\d+ ?(\+|[-a] ?\d+\b(?!-))")  # heads a price by volume: "12+", "1-11"
_ROWS_TO_TELL_A_CUT = 10  # a list typed by hand may leave out its last cells


def fit_to_header(
    file: str, header: tuple[str, ...], rows: list[Row], *, separator: str | None, known_keys: set[str]
) -> FileTable:
    """Give each row as many cells as the header. A row that an unquoted separator has shifted is listed instead.

    A header further down starts another table, or another page of a printed list. Its rows are put under the first
    header's columns, in whichever order it has them.
    """
    columns = list(header)
    named_width = max(place for place, name in enumerate(header, start=1) if name)
    commonest_width = _commonest_width(rows)
    width = len(header)
    places = None  # where each cell belongs, under a later header
    fitted = []
    problems = []
    for row in rows:
        if row.cells[:named_width] == header[:named_width]:
            width = len(header)
            places = None
            continue
        is_second_line = row is rows[0] and not row.cells[0]  # such as "Unit" and "Case" under "Price"
        if is_header(row, known_keys) and not is_second_line:
            width = len(row.cells)
            places = _places_under(columns, row.cells)
            continue
        overflows = separator and any(row.cells[width:])
        is_too_wide = separator == "," and len(row.cells) > max(width, commonest_width)
        if overflows or (is_too_wide and _NUMBER_WITH_COMMA.search(",".join(row.cells))):
            cause = Problem.of("row.too_many_cells", cells=len(row.cells), headers=width, separator=repr(separator))
            problems.append(CatalogProblem(file=file, row=row.number, cause=cause))
        elif places is None:
            fitted.append(_with_width(row, width))
        else:
            by_place = dict(zip(places, row.cells, strict=False))
            fitted.append(Row(row.number, tuple(by_place.get(place, "") for place in range(len(columns)))))
    full_rows = tuple(_with_width(row, len(columns)) for row in fitted)
    return FileTable(file=file, header=tuple(columns), rows=full_rows, problems=tuple(problems))


def is_header(row: Row, known_keys: set[str]) -> bool:
    """Tell whether the row has no number, and most of its cells are different headers that we know."""
    if any(cell[:1].isdigit() and not _RANGE.match(cell) for cell in row.cells):
        return False
    names = [cell for cell in row.cells if cell and not cell[0].isdigit()]
    known = {phrase_key(without_note(name)) for name in names} & known_keys
    return len(known) >= 2 and len(known) > len(names) / 2


def without_cut_row(table: FileTable, rows: list[Row], *, unended_line: str, separator: str) -> FileTable:
    """Leave out a last row in the middle of which the file ends, and list it: 2.250,00 may have become 2."""
    if not unended_line or not rows:
        return table
    *others, last = rows
    ends_in_quotes = unended_line.count('"') % 2 and re.search(rf'(^|{re.escape(separator)})"[^"]*$', unended_line)
    lacks_cells = len(others) >= _ROWS_TO_TELL_A_CUT and all(len(row.cells) > len(last.cells) for row in others)
    if last.has_one_cell or not (ends_in_quotes or lacks_cells):
        return table
    problem = CatalogProblem(file=table.file, row=last.number, cause=Problem.of("row.cut_short"))
    whole_rows = tuple(row for row in table.rows if row.number != last.number)
    return replace(table, rows=whole_rows, problems=(*table.problems, problem))


def _places_under(columns: list[str], header: tuple[str, ...]) -> list[int]:
    """Give the place among `columns` of each name of a later header. Names that have none are added to `columns`."""
    places: list[int] = []
    keys = [phrase_key(name) for name in header]
    for name, key in zip(header, keys, strict=True):
        free = [place for place in range(len(columns)) if place not in places]
        same = [place for place in free if phrase_key(columns[place]) == key]
        synonyms = [
            place
            for place in free
            if _field_of(columns[place]) == _field_of(name) and phrase_key(columns[place]) not in keys
        ]
        if not same and not synonyms:
            columns.append(name)
        places.append([*same, *synonyms, len(columns) - 1][0])
    return places


def _field_of(header: str) -> str:
    """Give the field that a header stands for, or else the header's own key."""
    key = phrase_key(header)
    return _fields_by_key().get(key, key)


@cache
def _fields_by_key() -> dict[str, str]:
    return {phrase_key(name): field for field, names in column_names().items() for name in names}


def _commonest_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: widths[width], default=0)


def _with_width(row: Row, width: int) -> Row:
    if len(row.cells) == width:
        return row
    padded = row.cells + ("",) * width
    return Row(row.number, padded[:width])
