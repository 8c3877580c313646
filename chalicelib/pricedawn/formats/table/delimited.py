"""Rows out of CSV and TSV, whatever their encoding and separator."""

import csv
import re
from collections.abc import Iterator

from pricedawn.formats.table.rows import MAX_BYTES, Row

SEPARATORS = ",;\t|"
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_CLEANLY_QUOTED = r'(?: *"(?:[^"]|"")*+" *|[^"{0}\n][^{0}\n]*+|)'
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_EDGES = " \t\n\xa0\u202f\u200b\u200e\u200f\ufeff\x1a"

csv.field_size_limit(MAX_BYTES)


def split_lines(text: str) -> list[str]:
    text = text.replace("\x00", "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if hint := _SEPARATOR_HINT.match(text):
        text = text[hint.end() :]
    return [f"{line}\n" for line in text.split("\n")]


def split_rows(lines: list[str], separator: str) -> Iterator[Row]:
    """A quote that never closes is taken as text, so that it swallows no other row."""
    field = _CLEANLY_QUOTED.format(re.escape(separator))
    well_formed = re.compile(f"{field}(?:{re.escape(separator)}{field})*+\n")
    start = number = 0
    while start < len(lines):
        offset = start
        reader = csv.reader(
            map(lines.__getitem__, range(start, len(lines))), delimiter=separator, skipinitialspace=True
        )
        for cells in reader:
            number, end = number + 1, offset + reader.line_num
            spans_lines = end - start > 1
            if spans_lines and not well_formed.fullmatch("".join(lines[start:end])):
                yield Row(number, tuple(tidy(cell).strip('"') for cell in lines[start].split(separator)))
                start += 1
                break
            yield Row(number, tuple(map(tidy, cells)))
            start = end


def tidy(cell: str) -> str:
    cell = cell.strip(_EDGES)
    # ="007" is how exports stop a spreadsheet from dropping zeros.
    if cell.startswith('="') and (text := _TEXT_FORMULA.fullmatch(cell)):
        return text[1]
    return cell
