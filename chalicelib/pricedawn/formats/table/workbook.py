"""Rows out of an xlsx workbook."""

import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from pricedawn.formats.table.delimited import tidy
from pricedawn.formats.table.rows import MAX_BYTES, Number, Row
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem

_MAX_UNPACKED_BYTES = 4 * MAX_BYTES
_ZERO_PADDED = re.compile("00+")  # the number format that shows 7 as 007


def read_sheets(content: bytes, file: str) -> dict[str, Iterator[Row]]:
    """Give the rows of each visible sheet, by its name. A sheet is read only as far as it is asked for."""
    from openpyxl import load_workbook  # slow to import

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked_bytes = sum(part.file_size for part in archive.infolist())
        if unpacked_bytes > _MAX_UNPACKED_BYTES:
            raise UserError(in_file(file, Problem.of("file.workbook_too_large")))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we don't read
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except UserError:
        raise
    except Exception as error:  # openpyxl lets its parsers' many errors through
        raise _damaged(file) from error
    return {sheet.title: _rows(sheet, file) for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _rows(sheet: Any, file: str) -> Iterator[Row]:
    try:
        sheet.reset_dimensions()  # some programs state a wrong size, which would cut the sheet short
        for number, cells in enumerate(sheet.iter_rows(), start=1):
            yield Row(number, tuple(map(_cell_text, cells)))
    except Exception as error:
        raise _damaged(file) from error


def _cell_text(cell: Any) -> str:
    value = cell.value
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int() | float():
            return _number_text(value, cell.number_format or "")
        case datetime() if value.time() == time.min:
            return value.date().isoformat()
        case datetime():
            return value.isoformat()
    return tidy(unicodedata.normalize("NFC", str(value)))


def _number_text(value: float, number_format: str) -> Number:
    rounded = Decimal(f"{value:.15g}")  # a spreadsheet's own precision
    digits = f"{rounded:f}"
    if _ZERO_PADDED.fullmatch(number_format):
        digits = digits.zfill(len(number_format))
    return Number(digits)


def _damaged(file: str) -> UserError:
    return UserError(in_file(file, Problem.of("file.damaged_workbook")))
