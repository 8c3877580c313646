"""Rows out of the text of CSV and TSV."""

import csv
import re
from collections.abc import Iterator

from pricedawn.formats.table.rows import MAX_BYTES, Row

SEPARATORS = ",;\t|"
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)  # a first line for Excel
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # ="007" is how exports stop a spreadsheet from dropping zeros
_PLAIN_AMOUNT = re.compile(r"[$€ ]*\d[\d.,]*[$€ ]*")
_INVISIBLE = " \t\n\xa0\u202f\u200b\u200e\u200f\ufeff\x1a"

csv.field_size_limit(MAX_BYTES)


def split_lines(text: str) -> list[str]:
    """Split the text at any system's line ends. Each line keeps a newline."""
    text = text.replace("\x00", "")
    for line_end in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(line_end, "\n")
    hint = _SEPARATOR_HINT.match(text)
    if hint:
        text = text[hint.end() :]
    return [f"{line}\n" for line in text.split("\n")]


def split_rows(lines: list[str], separator: str) -> Iterator[Row]:
    """Split lines into rows. A quote that never closes is taken as text, so that it swallows no other row."""
    for number, cells in enumerate(_split_records(lines, separator), start=1):
        yield Row(number, cells)


def tidy(cell: str) -> str:
    """Trim a cell, and take a text formula for its text."""
    cell = cell.strip(_INVISIBLE)
    if cell.startswith('="'):
        formula = _TEXT_FORMULA.fullmatch(cell)
        if formula:
            return formula[1]
    return cell


def _split_records(lines: list[str], separator: str) -> Iterator[tuple[str, ...]]:
    well_quoted = _well_quoted_record(separator)
    start = 0  # the line at which the next record starts
    while start < len(lines):
        reader_start = start
        remaining_lines = (lines[place] for place in range(reader_start, len(lines)))
        reader = csv.reader(remaining_lines, delimiter=separator, skipinitialspace=True)
        for cells in reader:
            end = reader_start + reader.line_num
            spans_lines = end - start > 1
            if spans_lines and (
                not well_quoted.fullmatch("".join(lines[start:end]))
                or _are_rows_themselves(lines[start:end], separator, width=len(cells))
            ):
                yield tuple(tidy(cell).strip('"') for cell in lines[start].split(separator))
                start += 1
                break  # this reader has gone too far, so another starts at the next line
            yield tuple(map(tidy, cells))
            start = end


def _are_rows_themselves(lines: list[str], separator: str, *, width: int) -> bool:
    """Tell whether two stray quotes have joined whole rows: each line has every cell, and a number in one column."""
    if any(line.count(separator) != width - 1 for line in lines):
        return False
    columns = zip(*(line.split(separator) for line in lines), strict=True)
    return any(all(_PLAIN_AMOUNT.fullmatch(tidy(cell)) for cell in column) for column in columns)


def _well_quoted_record(separator: str) -> re.Pattern[str]:
    separator = re.escape(separator)
    quoted = r' *"(?:[^"]|"")*+" *'
    unquoted = rf'[^"{separator}\n][^{separator}\n]*+'
    cell = f"(?:{quoted}|{unquoted}|)"
    return re.compile(f"{cell}(?:{separator}{cell})*+\n")
