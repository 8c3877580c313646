"""Rows out of an xlsx workbook."""

import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from decimal import Decimal
from typing import Any, NamedTuple

from pricedawn.formats.table.delimited import tidy
from pricedawn.formats.table.labels import currency_of_format, vat_note_of_format
from pricedawn.formats.table.rows import MAX_BYTES, Number, NumberInCurrency, NumberWithVatNote, Percentage, Row
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem

_MAX_UNPACKED_BYTES = 4 * MAX_BYTES
_ZERO_PADDED = re.compile("00+")  # the number format that shows 7 as 007
_LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|\\.')
_COLUMN_TAG = re.compile(rb"<(?:\w+:)?col\s[^>]*>")
_ATTRIBUTE = re.compile(rb"""(\w+)=["']([^"']*)""")
_LINK_FORMULA = re.compile(r'=HYPERLINK\("([^"]+)"\s*[,;)]', re.IGNORECASE)
_COLUMN_TAGS_WITHIN = 200_000  # bytes: they come before the cells
_LAST_COLUMN = 16_384
_MAX_UNPACKED_WITH_LINKS = 20_000_000  # bytes: links can be had only by holding the whole workbook in memory


class Sheet(NamedTuple):
    rows: Iterator[Row]
    hidden_columns: frozenset[int]  # counted from 0


def read_sheets(content: bytes, file: str, *, links: bool = False) -> dict[str, Sheet]:
    """Give each visible sheet, by its name. A sheet is read only as far as it is asked for.

    With `links`, a cell that links to a web address gives that address in place of its caption.
    """
    from openpyxl import load_workbook  # slow to import

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked_bytes = sum(part.file_size for part in archive.infolist())
        if unpacked_bytes > _MAX_UNPACKED_BYTES:
            raise UserError(in_file(file, Problem.of("file.workbook_too_large")))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we don't read
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            addresses = {}
            if links and unpacked_bytes <= _MAX_UNPACKED_WITH_LINKS:
                addresses = _linked_addresses(load_workbook(io.BytesIO(content)))
        return {
            sheet.title: Sheet(_rows(sheet, file, addresses.get(sheet.title, {})), _hidden_columns(sheet))
            for sheet in book.worksheets
            if sheet.sheet_state == "visible"
        }
    except UserError:
        raise
    except Exception as error:  # openpyxl lets its parsers' many errors through
        raise _damaged(file) from error


def _hidden_columns(sheet: Any) -> frozenset[int]:
    """Read them from the sheet's XML, since openpyxl doesn't give them for a sheet that it streams."""
    with sheet._get_source() as source:
        start = source.read(_COLUMN_TAGS_WITHIN)
    hidden: set[int] = set()
    for tag in _COLUMN_TAG.findall(start):
        attributes = dict(_ATTRIBUTE.findall(tag))
        if attributes.get(b"hidden") in (b"1", b"true"):
            hidden.update(range(max(int(attributes[b"min"]) - 1, 0), min(int(attributes[b"max"]), _LAST_COLUMN)))
    return frozenset(hidden)


def _linked_addresses(book: Any) -> dict[str, dict[tuple[int, int], str]]:
    """Give the web addresses that each sheet's cells link to, by their row and column."""
    addresses: dict[str, dict[tuple[int, int], str]] = {}
    for sheet in book.worksheets:
        addresses[sheet.title] = {}
        for place, cell in sheet._cells.items():  # `iter_rows` would make every empty cell up to the furthest one
            formula = _LINK_FORMULA.match(str(cell.value))
            address = formula[1] if formula else getattr(cell.hyperlink, "target", None)
            if address and address.lower().startswith(("http://", "https://")):
                addresses[sheet.title][place] = address
    return addresses


def _rows(sheet: Any, file: str, addresses: dict[tuple[int, int], str]) -> Iterator[Row]:
    try:
        sheet.reset_dimensions()  # some programs state a wrong size, which would cut the sheet short
        for number, cells in enumerate(sheet.iter_rows(), start=1):
            texts = tuple(map(_cell_text, cells))
            if addresses:
                texts = tuple(_linked(text, addresses.get((number, column))) for column, text in enumerate(texts, 1))
            yield Row(number, texts)
    except Exception as error:
        raise _damaged(file) from error


def _linked(text: str, address: str | None) -> str:
    """Prefer an address that the cell shows: typing over a link leaves its old target behind."""
    if not address or text.lower().startswith(("http://", "https://")):
        return text
    return address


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
    if "%" in number_format and "%" in _LITERAL_IN_FORMAT.sub("", number_format):
        return Percentage(digits)
    currency = currency_of_format(number_format)
    note = vat_note_of_format(number_format)
    if not currency and not note:
        return Number(digits)
    amount = NumberWithVatNote(digits)
    if currency:
        amount = NumberInCurrency(digits)
        amount.currency = currency
    amount.note = note
    return amount


def _damaged(file: str) -> UserError:
    return UserError(in_file(file, Problem.of("file.damaged_workbook")))
