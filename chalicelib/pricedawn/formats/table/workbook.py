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

_MAX_UNPACKED_BYTES = 4 * MAX_BYTES
_ZERO_PADDED = re.compile("00+")


def read_sheets(content: bytes, file: str) -> dict[str, Iterator[Row]]:
    """The visible sheets, each read only as far as it is asked for."""
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        if unpacked > _MAX_UNPACKED_BYTES:
            raise UserError(f"{file}: the workbook is too large once unpacked. Save the sheet as CSV.")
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
            yield Row(number, tuple(map(_text, cells)))
    except Exception as error:
        raise _damaged(file) from error


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int() | float():
            digits = f"{Decimal(f'{value:.15g}'):f}"  # a spreadsheet's own precision
            padded = _ZERO_PADDED.fullmatch(cell.number_format or "")
            return Number(digits.zfill(len(padded[0])) if padded else digits)
        case datetime():
            return value.date().isoformat() if value.time() == time() else value.isoformat()
    return tidy(unicodedata.normalize("NFC", str(value)))


def _damaged(file: str) -> UserError:
    return UserError(f"{file}: this is no xlsx workbook, or a damaged one. Save it again as xlsx or CSV.")
