"""A header and numbered rows out of CSV, TSV, xlsx or a feed, as people and their programs save them."""

import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from pricedawn.catalog.delimited import SEPARATORS, split_lines, split_rows
from pricedawn.catalog.encoding import decode
from pricedawn.catalog.feed import read_feed
from pricedawn.catalog.rows import MAX_BYTES, MAX_ROWS, Row, Table
from pricedawn.catalog.vocabulary import fold
from pricedawn.catalog.workbook import read_sheets
from pricedawn.model.errors import UserError
from pricedawn.model.product import CatalogProblem

_HEADER_WITHIN = 50  # rows
_WEB_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|table)\b", re.IGNORECASE)
_XML = re.compile(r"\s*<(\?xml|rss|feed|!)")


def read_table(content: bytes, file: str, headers: Iterable[str] = ()) -> Table:
    """The kind of file is told from its bytes; `file` only names it in messages.

    `headers` are names that the header may hold. They tell it from title rows, and its sheet from other sheets.
    """
    content = _unpack(content, file)
    expected = set(map(fold, headers))
    if content.startswith(b"PK\x03\x04"):
        return _best_table(read_sheets(content, file), file, expected, delimited=False)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError(f"{file}: an old .xls workbook, or one with a password. Save it as xlsx or CSV.")
    text = decode(content)
    if _WEB_PAGE.match(text):
        raise UserError(f"{file}: this is a web page, not a table. Use the CSV or xlsx file itself.")
    if _XML.match(text):
        return read_feed(text, file)
    if text.startswith("%PDF") or "\x00" in text[:1000].rstrip("\x00"):
        raise UserError(f"{file}: this is not a table. Save it as CSV or xlsx.")
    lines = split_lines(text)
    return _best_table([split_rows(lines, separator) for separator in SEPARATORS], file, expected, delimited=True)


def _unpack(content: bytes, file: str) -> bytes:
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise UserError(f"{file}: the compressed file is damaged or cut short. Export it again.") from None
    if len(content) > MAX_BYTES:
        raise UserError(f"{file}: larger than {MAX_BYTES // 10**6} MB. Leave out the columns that are not needed.")
    return content


def _best_table(readings: Sequence[Iterator[Row]], file: str, expected: set[str], *, delimited: bool) -> Table:
    """Each reading is a sheet, or the text split by one separator."""
    filled = [(row for row in reading if any(row.cells)) for reading in readings]
    tops = [list(islice(rows, _HEADER_WITHIN)) for rows in filled]
    candidates = [(reading, place) for reading, top in enumerate(tops) for place in range(len(top))]
    if not candidates:
        raise UserError(f"{file}: the file is empty.")
    likeness = _header_likeness(expected)
    reading, place = max(candidates, key=lambda at: likeness(tops[at[0]][at[1]]))
    header, *first_rows = tops[reading][place:]
    return _fit(file, header.cells, chain(first_rows, filled[reading]), delimited=delimited)


def _header_likeness(expected: set[str]) -> Callable[[Row], tuple[int, int]]:
    def likeness(row: Row) -> tuple[int, int]:
        names = [cell for cell in row.cells if cell and len(cell) < 200]
        known = len(expected & {fold(without_note(name)) for name in names})
        return known, sum(not name[0].isdigit() for name in names) if not known else 0

    return likeness


def without_note(header: str) -> str:
    """ "Price (CLP)" is headed "Price"."""
    return re.sub(r"\s*[(\[].*[)\]]\W*$", "", header, flags=re.DOTALL)


def _fit(file: str, header: tuple[str, ...], found: Iterable[Row], *, delimited: bool) -> Table:
    rows, problems = [], []
    width = len(header)
    named = max(place for place, name in enumerate(header, start=1) if name)
    for row in found:
        if row.cells[:named] == header[:named]:  # repeated on each page of a printed list
            continue
        if delimited and any(row.cells[width:]):
            cause = f"{len(row.cells)} cells under {width} headers. Put quotes around a cell that holds the separator."
            problems.append(CatalogProblem(file=file, row=row.number, message=cause))
        else:
            rows.append(row if len(row.cells) == width else Row(row.number, (row.cells + ("",) * width)[:width]))
        if len(rows) + len(problems) > MAX_ROWS:
            raise UserError(f"{file}: more than {MAX_ROWS:,} rows. Leave out the products that you don't price.")
    return Table(file, header, tuple(rows), tuple(problems))
