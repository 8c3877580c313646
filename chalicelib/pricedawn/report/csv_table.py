"""CSV in which no shop's text can become a formula."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

Record = dict[str, object]
"""A row of an export, by column."""

# Spreadsheets skip leading blanks, and in some locales read the full-width signs as the plain ones.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_CARRIAGE_RETURN = re.compile(r"\r\n?")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")
# A spreadsheet that splits on semicolons or tabs starts a new cell in the middle of ours.
_INNER_FORMULA = re.compile(r'(?<=[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])')


def write_csv(file: TextIO, columns: Sequence[str], records: Iterable[Mapping[str, object]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(as_text, columns))
    for record in records:
        writer.writerow([_cell(record.get(column)) for column in columns])


def csv_for_excel(columns: Sequence[str], records: Iterable[Mapping[str, object]]) -> bytes:
    """Give a file to download or attach. It has a byte order mark, without which Excel garbles accents."""
    text = io.StringIO()
    write_csv(text, columns, records)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def as_text(text: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would compute."""
    text = _CARRIAGE_RETURN.sub("\n", text).replace("\0", "")
    text = _INNER_FORMULA.sub("'", text)
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        return f"'{text}"
    return text


def _cell(value: object) -> str:
    if value is None:
        return ""
    holds_records = isinstance(value, list) and any(isinstance(item, Mapping) for item in value)
    if holds_records or isinstance(value, Mapping | bool):
        return as_text(json.dumps(value, ensure_ascii=False, default=str))
    if isinstance(value, list | tuple):
        return as_text(" ".join(map(str, value)))
    return as_text(str(value))
