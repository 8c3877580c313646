"""A header and numbered rows out of CSV, TSV, xlsx or a feed, as people and their programs save them."""

import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

from pricedawn.formats.table.delimited import SEPARATORS, split_lines, split_rows
from pricedawn.formats.table.feed import read_feed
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
_GZIP_START = b"\x1f\x8b"
_XLSX_START = b"PK\x03\x04"
_XLS_START = b"\xd0\xcf\x11\xe0"
_WEB_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|table)\b", re.IGNORECASE)
_XML = re.compile(r"\s*<(\?xml|rss|feed|!)")
_NUMBER_WITH_COMMA = re.compile(r"\d,\d{2,3}\b")


@dataclass(frozen=True)
class _RowSource:
    """One way to get rows out of a file: one of its sheets, or its text split by one separator."""

    rows: Iterator[Row]
    sheet: str | None = None
    separator: str | None = None

    def filled_rows(self) -> Iterator[Row]:
        return (row for row in self.rows if any(row.cells))


class _HeaderScore(NamedTuple):
    """How much a row looks like the header. The greater wins."""

    known_names: int
    text_cells: int  # counted only where no name is known


@dataclass(frozen=True, kw_only=True)
class _PossibleTable:
    source: _RowSource
    header: Row
    score: _HeaderScore
    rows_below: Iterator[Row]


def read_table(content: bytes, file: str, headers: Iterable[str] = ()) -> FileTable:
    """Read a file of any kind that we know. Its bytes tell the kind, and `file` only names it in messages.

    `headers` are names that the header may hold. They tell it from title rows, and its sheet from other sheets.
    """
    opened = _open(content, file)
    if isinstance(opened, FileTable):
        return opened
    return _likeliest_table(opened, file, {phrase_key(header) for header in headers})


def read_rows(content: bytes, file: str) -> list[Row]:
    """Read the filled rows of a small file that has no single header."""
    opened = _open(content, file)
    if isinstance(opened, FileTable):
        raise UserError(in_file(file, Problem.of("file.is_xml")))
    choices = (list(islice(source.filled_rows(), MAX_ROWS)) for source in opened)
    return max(choices, key=_count_split_rows, default=[])


def _count_split_rows(rows: list[Row]) -> int:
    return sum(len(row.cells) > 1 for row in rows)


def _open(content: bytes, file: str) -> FileTable | list[_RowSource]:
    """Give a feed's table, or else every way to get rows out of the file."""
    content = _unpack(content, file)
    if content.startswith(_XLSX_START):
        return [_RowSource(rows, sheet=name) for name, rows in read_sheets(content, file).items()]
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
    return [_RowSource(split_rows(lines, separator), separator=separator) for separator in SEPARATORS]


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
    candidates = []
    for source in sources:
        candidate = _find_header(source, known_keys)
        if candidate:
            candidates.append(candidate)
    if not candidates:
        raise UserError(in_file(file, Problem.of("file.empty")))
    best = max(candidates, key=lambda candidate: candidate.score)
    rows = list(islice(best.rows_below, MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise UserError(in_file(file, Problem.of("file.too_many_rows", most=MAX_ROWS)))
    table = _fit_to_header(file, best.header.cells, rows, separator=best.source.separator)
    if best.source.separator:
        return table
    problems = []
    for other in candidates:
        if other is not best and other.score.known_names >= _HEADERS_OF_A_PRODUCT_SHEET:
            cause = Problem.of("file.unread_sheet", read=best.source.sheet, unread=other.source.sheet)
            problems.append(CatalogProblem(file=file, cause=cause))
    return replace(table, problems=tuple(problems))


def _find_header(source: _RowSource, known_keys: set[str]) -> _PossibleTable | None:
    rows = source.filled_rows()
    top_rows = list(islice(rows, _HEADER_WITHIN))
    if not top_rows:
        return None
    scores = [_score_as_header(row, known_keys) for row in top_rows]
    place = scores.index(max(scores))
    rows_below = chain(top_rows[place + 1 :], rows)
    return _PossibleTable(source=source, header=top_rows[place], score=scores[place], rows_below=rows_below)


def _score_as_header(row: Row, known_keys: set[str]) -> _HeaderScore:
    names = [cell for cell in row.cells if 0 < len(cell) <= _LONGEST_HEADER]
    keys = {phrase_key(name) for name in names} | {phrase_key(without_note(name)) for name in names}
    known_names = len(keys & known_keys)
    if known_names:
        return _HeaderScore(known_names, text_cells=0)
    return _HeaderScore(known_names, text_cells=sum(not name[0].isdigit() for name in names))


def _fit_to_header(file: str, header: tuple[str, ...], rows: list[Row], *, separator: str | None) -> FileTable:
    """Give each row as many cells as the header. A row that an unquoted separator has shifted is listed instead."""
    width = len(header)
    named_width = max(place for place, name in enumerate(header, start=1) if name)
    usual_width = max(width, _commonest_width(rows))
    fitted = []
    problems = []
    for row in rows:
        if row.cells[:named_width] == header[:named_width]:  # repeated on each page of a printed list
            continue
        overflows = separator and any(row.cells[width:])
        is_too_wide = separator == "," and len(row.cells) > usual_width
        if overflows or (is_too_wide and _NUMBER_WITH_COMMA.search(",".join(row.cells))):
            cause = Problem.of("row.too_many_cells", cells=len(row.cells), headers=width, separator=repr(separator))
            problems.append(CatalogProblem(file=file, row=row.number, cause=cause))
        else:
            fitted.append(_with_width(row, width))
    return FileTable(file=file, header=header, rows=tuple(fitted), problems=tuple(problems))


def _commonest_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: widths[width], default=0)


def _with_width(row: Row, width: int) -> Row:
    if len(row.cells) == width:
        return row
    padded = row.cells + ("",) * width
    return Row(row.number, padded[:width])
