"""A header and numbered rows out of CSV, TSV, xlsx or a feed, as people and their programs save them."""

import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from pricedawn.formats.table.delimited import SEPARATORS, split_lines, split_rows
from pricedawn.formats.table.encoding import decode
from pricedawn.formats.table.feed import read_feed
from pricedawn.formats.table.rows import MAX_BYTES, MAX_ROWS, FileTable, Row
from pricedawn.formats.table.vocabulary import fold
from pricedawn.formats.table.workbook import read_sheets
from pricedawn.language.errors import UserError
from pricedawn.model.product import CatalogProblem

_HEADER_WITHIN = 50  # rows
_WEB_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|table)\b", re.IGNORECASE)
_SPLIT_NUMBER = re.compile(r"\d,\d{2,3}\b")
_XML = re.compile(r"\s*<(\?xml|rss|feed|!)")

Readings = dict[str, Iterator[Row]]
"""The ways to read a file: each of its sheets, or its text split by each separator."""


def read_table(content: bytes, file: str, headers: Iterable[str] = ()) -> FileTable:
    """The kind of file is told from its bytes; `file` only names it in messages.

    `headers` are names that the header may hold. They tell it from title rows, and its sheet from other sheets.
    """
    readings = _open(content, file)
    return readings if isinstance(readings, FileTable) else _best_table(readings, file, set(map(fold, headers)))


def read_rows(content: bytes, file: str) -> list[Row]:
    """The filled rows of a small file that has no single header."""
    if isinstance(readings := _open(content, file), FileTable):
        raise UserError(f"{file}: this is XML. Use the CSV file.")
    filled = ([row for row in islice(rows, MAX_ROWS) if any(row.cells)] for rows in readings.values())
    return max(filled, key=lambda rows: sum(len(row.cells) > 1 for row in rows), default=[])


def _open(content: bytes, file: str) -> FileTable | Readings:
    content = _unpack(content, file)
    if content.startswith(b"PK\x03\x04"):
        return {f'sheet "{name}"': rows for name, rows in read_sheets(content, file).items()}
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError(f"{file}: an old .xls workbook, or one with a password. Save it as xlsx or CSV.")
    text = decode(content)
    if _WEB_PAGE.match(text):
        raise UserError(f"{file}: this is a web page, not a table. Use the CSV or xlsx file itself.")
    if _XML.match(text):
        return read_feed(text, file)
    if text.startswith("%PDF") or text[:1000].rstrip("\x00").count("\x00") > 3:
        raise UserError(f"{file}: this is not a table. Save it as CSV or xlsx.")
    lines = split_lines(text)
    return {separator: split_rows(lines, separator) for separator in SEPARATORS}


def _unpack(content: bytes, file: str) -> bytes:
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise UserError(f"{file}: the compressed file is damaged or cut short. Export it again.") from None
    if len(content) > MAX_BYTES:
        raise UserError(f"{file}: larger than {MAX_BYTES // 10**6} MB. Leave out the columns that are not needed.")
    return content


def _best_table(readings: Readings, file: str, expected: set[str]) -> FileTable:
    filled = {name: (row for row in rows if any(row.cells)) for name, rows in readings.items()}
    tops = {name: list(islice(rows, _HEADER_WITHIN)) for name, rows in filled.items()}
    likeness = partial(_header_likeness, expected)
    headers = {name: max(top, key=likeness) for name, top in tops.items() if top}
    if not headers:
        raise UserError(f"{file}: the file is empty.")
    best = max(headers, key=lambda name: likeness(headers[name]))
    below = list(islice(chain(tops[best][tops[best].index(headers[best]) + 1 :], filled[best]), MAX_ROWS + 1))
    if len(below) > MAX_ROWS:
        raise UserError(f"{file}: more than {MAX_ROWS:,} rows. Leave out the products that you don't price.")
    if best in SEPARATORS:
        return _fit(file, headers[best].cells, below, best)
    unread = [name for name, header in headers.items() if name != best and likeness(header)[0] > 2]
    notes = (CatalogProblem(file=file, message=f"only {best} is read, not {name}. Use one sheet.") for name in unread)
    return replace(_fit(file, headers[best].cells, below, None), problems=tuple(notes))


def _header_likeness(expected: set[str], row: Row) -> tuple[int, int]:
    """The names that we expect; failing those, the cells that are no numbers."""
    names = [cell for cell in row.cells if cell and len(cell) < 200]
    known = len(expected & {fold(form) for name in names for form in (name, without_note(name))})
    return known, 0 if known else sum(not name[0].isdigit() for name in names)


def without_note(header: str) -> str:
    """A header without what follows it in brackets, such as a currency."""
    return re.sub(r"\s*[(\[].*[)\]]\W*$", "", header, flags=re.DOTALL)


def _fit(file: str, header: tuple[str, ...], found: list[Row], separator: str | None) -> FileTable:
    rows, problems = [], []
    width = len(header)
    named = max(place for place, name in enumerate(header, start=1) if name)
    usual = max(width, *(length for length, _ in Counter(len(row.cells) for row in found).most_common(1)), 0)
    for row in found:
        if row.cells[:named] == header[:named]:  # repeated on each page of a printed list
            continue
        split_number = separator == "," and len(row.cells) > usual and _SPLIT_NUMBER.search(",".join(row.cells))
        if separator and (any(row.cells[width:]) or split_number):
            cause = f"{len(row.cells)} cells under {width} headers. Put quotes around a cell that holds {separator!r}."
            problems.append(CatalogProblem(file=file, row=row.number, message=cause))
        else:
            rows.append(row if len(row.cells) == width else Row(row.number, (row.cells + ("",) * width)[:width]))
    return FileTable(file, header, tuple(rows), tuple(problems))
