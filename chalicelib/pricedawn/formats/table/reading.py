"""A header and numbered rows out of CSV, TSV, xlsx or a feed, as people and their programs save them."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

from pricedawn.formats.table.delimited import SEPARATORS, split_lines, split_rows
from pricedawn.formats.table.feed import read_feed
from pricedawn.formats.table.fitting import fit_to_header, is_header, without_cut_row
from pricedawn.formats.table.rows import MAX_BYTES, MAX_ROWS, FileTable, Row
from pricedawn.formats.table.vocabulary import phrase_key, without_note
from pricedawn.formats.table.workbook import read_sheets
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem
from pricedawn.model.product import CatalogProblem
from pricedawn.text.decoding import decode_user_file

_HEADER_WITHIN = 50  # filled rows
_LONGEST_HEADER = 199  # characters
_HEADERS_OF_A_PRODUCT_SHEET = 3  # a sheet with this many known headers is not passed over in silence
_HEADERS_OF_ANY_LIST = 2  # a title and a price
_ROWS_OF_ANY_LIST = 3  # under headers that we don't know
_GZIP_START = b"\x1f\x8b"
_XLSX_START = b"PK\x03\x04"
_XLS_START = b"\xd0\xcf\x11\xe0"
_WEB_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|table)\b", re.IGNORECASE)
_FIGURE = re.compile(r"\D{0,4}\d[\d.,]*\W{0,2}")
_XML = re.compile(r"\s*<(\?xml|rss|feed|!)")


@dataclass(frozen=True)
class _RowSource:
    """One way to get rows out of a file: one of its sheets, or its text split by one separator."""

    rows: Iterator[Row]
    sheet: str | None = None
    separator: str | None = None
    hidden_columns: frozenset[int] = frozenset()
    unended_line: str = ""  # the text after the last line end

    def filled_rows(self) -> Iterator[Row]:
        return (row for row in self.rows if any(row.cells))


class _HeaderScore(NamedTuple):
    """How much a row looks like the header. The greater wins."""

    known_names: int
    text_cells: int  # counted only where no name is known


@dataclass(frozen=True, kw_only=True)
class _PossibleTable:
    source: _RowSource
    rows_above: list[Row]
    header: Row
    score: _HeaderScore
    rows_below: Iterator[Row]
    rows_with_figures: int  # of the first rows below, those with a text and then a figure


def read_table(content: bytes, file: str, headers: Iterable[str] = (), *, links: bool = False) -> FileTable:
    """Read a file of any kind that we know. Its bytes tell the kind, and `file` only names it in messages.

    `headers` are names that the header may hold. They tell it from title rows, and its sheet from other sheets.
    With `links`, a workbook's hyperlinks give their addresses.
    """
    opened = _open(content, file, links=links)
    if isinstance(opened, FileTable):
        return opened
    return _likeliest_table(opened, file, {phrase_key(header) for header in headers})


def read_sheet_tables(content: bytes, file: str, headers: Iterable[str]) -> list[FileTable]:
    """Read as `read_table` does, but give a table for each of a workbook's sheets that may be a list, in order.

    Where there are several, each one's `file` names its sheet too.
    """
    opened = _open(content, file)
    if isinstance(opened, FileTable):
        return [opened]
    known_keys = {phrase_key(header) for header in headers}
    candidates = _possible_tables(opened, file, known_keys)
    sheets = [each for each in candidates if each.source.sheet and _may_be_a_list(each)]
    if len(sheets) < 2:
        return [_table_of(_widened(_likeliest(sheets or candidates)), file, known_keys)]
    return [_table_of(_widened(sheet), f"{file} [{sheet.source.sheet}]", known_keys) for sheet in sheets]


def _may_be_a_list(sheet: _PossibleTable) -> bool:
    if sheet.score.known_names >= _HEADERS_OF_ANY_LIST:
        return True
    return sheet.rows_with_figures >= (1 if sheet.score.known_names else _ROWS_OF_ANY_LIST)


def _widened(found: _PossibleTable) -> _PossibleTable:
    """Give a sheet's columns beyond its last header a blank one, so that their cells are kept."""
    if not found.source.sheet:
        return found
    rows = list(islice(found.rows_below, MAX_ROWS + 1))
    width = max((place for row in rows[:_HEADER_WITHIN] for place, cell in enumerate(row.cells, 1) if cell), default=0)
    blanks = ("",) * (width - len(found.header.cells))
    return replace(found, header=Row(found.header.number, found.header.cells + blanks), rows_below=iter(rows))


def read_rows(content: bytes, file: str) -> list[Row]:
    """Read the filled rows of a small file that has no single header."""
    opened = _open(content, file)
    if isinstance(opened, FileTable):
        raise UserError(in_file(file, Problem.of("file.is_xml")))
    choices = (list(islice(source.filled_rows(), MAX_ROWS)) for source in opened)
    return max(choices, key=_count_split_rows, default=[])


def _count_split_rows(rows: list[Row]) -> int:
    return sum(len(row.cells) > 1 for row in rows)


def _open(content: bytes, file: str, *, links: bool = False) -> FileTable | list[_RowSource]:
    """Give a feed's table, or else every way to get rows out of the file."""
    content = _unpack(content, file)
    if content.startswith(_XLSX_START):
        sheets = read_sheets(content, file, links=links).items()
        return [_RowSource(sheet.rows, sheet=name, hidden_columns=sheet.hidden_columns) for name, sheet in sheets]
    if content.startswith(_XLS_START):
        raise UserError(in_file(file, Problem.of("file.old_workbook")))
    text = decode_user_file(content)
    if _WEB_PAGE.match(text):
        raise UserError(in_file(file, Problem.of("file.is_web_page")))
    if _XML.match(text):
        return read_feed(text, file)
    if _is_binary(text):
        raise UserError(in_file(file, Problem.of("file.not_a_table")))
    lines = split_lines(text)
    unended_line = lines[-1].strip()
    return [
        _RowSource(split_rows(lines, separator), separator=separator, unended_line=unended_line)
        for separator in SEPARATORS
    ]


def _is_binary(text: str) -> bool:
    """Tell a PDF or an image from a table, which may have a stray zero byte, or be padded with them."""
    return text.startswith("%PDF") or text[:1000].rstrip("\x00").count("\x00") > 3


def _unpack(content: bytes, file: str) -> bytes:
    """Undo gzip, and refuse a file that is too large."""
    if content.startswith(_GZIP_START):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise UserError(in_file(file, Problem.of("file.damaged_gzip"))) from None
    if len(content) > MAX_BYTES:
        raise UserError(in_file(file, Problem.of("file.too_large", megabytes=MAX_BYTES // 10**6)))
    return content


def _likeliest_table(sources: list[_RowSource], file: str, known_keys: set[str]) -> FileTable:
    """Read the sheet, or use the separator, that gives the best header."""
    candidates = _possible_tables(sources, file, known_keys)
    best = _likeliest(candidates)
    table = _table_of(best, file, known_keys)
    if best.source.separator:
        return table
    problems = []
    for other in candidates:
        if other is not best and other.score.known_names >= _HEADERS_OF_A_PRODUCT_SHEET:
            cause = Problem.of("file.unread_sheet", read=best.source.sheet, unread=other.source.sheet)
            problems.append(CatalogProblem(file=file, cause=cause))
    return replace(table, problems=tuple(problems))


def _possible_tables(sources: list[_RowSource], file: str, known_keys: set[str]) -> list[_PossibleTable]:
    candidates = [candidate for source in sources if (candidate := _find_header(source, known_keys))]
    if not candidates:
        raise UserError(in_file(file, Problem.of("file.empty")))
    return candidates


def _likeliest(candidates: list[_PossibleTable]) -> _PossibleTable:
    return max(candidates, key=lambda candidate: candidate.score)


def _table_of(found: _PossibleTable, file: str, known_keys: set[str]) -> FileTable:
    rows = list(islice(found.rows_below, MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise UserError(in_file(file, Problem.of("file.too_many_rows", most=MAX_ROWS)))
    source = found.source
    table = fit_to_header(file, found.header.cells, rows, separator=source.separator, known_keys=known_keys)
    title = tuple(cell for row in found.rows_above for cell in row.cells if cell)
    table = replace(table, title=title, hidden=source.hidden_columns, ends_in_mid_line=bool(source.unended_line))
    table = replace(table, sheet=source.sheet or "")
    if source.separator:
        return without_cut_row(table, rows, unended_line=source.unended_line, separator=source.separator)
    return table


def _find_header(source: _RowSource, known_keys: set[str]) -> _PossibleTable | None:
    rows = source.filled_rows()
    top_rows = list(islice(rows, _HEADER_WITHIN))
    if not top_rows:
        return None
    scores = [_score_as_header(row, known_keys) for row in top_rows]
    place = scores.index(max(scores))
    for earlier, row in enumerate(top_rows[:place]):  # of two tables, the second may have more columns
        if scores[earlier].known_names >= _HEADERS_OF_A_PRODUCT_SHEET and is_header(row, known_keys):
            place = earlier
            break
    rows_below = chain(top_rows[place + 1 :], rows)
    return _PossibleTable(
        source=source,
        rows_above=top_rows[:place],
        header=top_rows[place],
        score=scores[place],
        rows_below=rows_below,
        rows_with_figures=sum(map(_has_text_and_figure, top_rows[place + 1 :])),
    )


def _has_text_and_figure(row: Row) -> bool:
    has_text = any(cell[:1].isalpha() for cell in row.cells)
    return has_text and any(_FIGURE.fullmatch(cell) for cell in row.cells[1:])


def _score_as_header(row: Row, known_keys: set[str]) -> _HeaderScore:
    names = [cell for cell in row.cells if 0 < len(cell) <= _LONGEST_HEADER]
    keys = {phrase_key(name) for name in names} | {phrase_key(without_note(name)) for name in names}
    known_names = len(keys & known_keys)
    if known_names:
        return _HeaderScore(known_names, text_cells=0)
    return _HeaderScore(known_names, text_cells=sum(not name[0].isdigit() for name in names))
