"""Write workbooks. Every cell is written as its column's kind, so text is never taken for a formula or a number."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from itertools import islice
from tempfile import TemporaryDirectory
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from pricedawn.model.comparison import Verdict
from pricedawn.model.money import decimals_of
from pricedawn.report.links import web_link
from pricedawn.report.sheet import CellKind, ReportSheet, SummaryLine
from pricedawn.report.wording import Wording

# These keep within Excel's limits.
_MOST_ROWS = 1_048_575
_MOST_LINKS = 65_000
_LONGEST_LINK = 600
_LONGEST_TEXT = 32_000
_LONGEST_IN_TEXT_FORMAT = 254  # Excel shows a longer one as ###

COUNT_FORMAT = "#,##0"
HEADER_STYLE = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#1F2A44", "text_wrap": True, "valign": "vcenter"}
_VERDICT_STYLES = {
    Verdict.LOSE: {"font_color": "#A8261B", "bg_color": "#FDE9E6", "bold": True},
    Verdict.TIE: {"font_color": "#26549C", "bg_color": "#E7EEFA"},
    Verdict.WIN: {"font_color": "#0E6B4A", "bg_color": "#E1F4EB"},
    Verdict.UNKNOWN: {"font_color": "#5F6675"},
}

_WriteCell = Callable[[int, int, Any], None]
"""It takes the row, the column and the value."""


def render_workbook(summary: Sequence[SummaryLine], sheets: Sequence[ReportSheet], words: Wording) -> bytes:
    file = io.BytesIO()
    with new_workbook(file) as book:
        _add_summary(book, summary, words)
        for sheet in sheets:
            _add_sheet(book, sheet, words)
    return file.getvalue()


@contextmanager
def new_workbook(file: io.BytesIO) -> Iterator[Workbook]:
    """Give a workbook that is written to `file` at the end, and leaves no temporary file behind."""
    with TemporaryDirectory() as scratch, Workbook(file, {"tmpdir": scratch}) as book:
        yield book


def money_format(currency: str | None, *, finer: bool = False) -> str:
    """Give a cell's number format. `finer` shows two more decimals if a price has them, as a unit's may."""
    decimals = "0" * decimals_of(currency)
    if not decimals:
        return COUNT_FORMAT
    return f"{COUNT_FORMAT}.{decimals}{'##' if finer else ''}"


def _add_summary(book: Workbook, lines: Sequence[SummaryLine], words: Wording) -> None:
    worksheet = book.add_worksheet(words("sheet.summary"))
    worksheet.hide_gridlines(2)
    worksheet.set_column("A:A", 100, book.add_format({"text_wrap": True, "valign": "top"}))
    worksheet.set_column("B:B", 12, book.add_format({"num_format": COUNT_FORMAT}))
    title_style = book.add_format({"bold": True, "size": 14})
    for row, line in enumerate(lines):
        style = title_style if row == 0 else None
        worksheet.write_string(row, 0, _safe_text(line.text), style)
        if line.count is not None:
            worksheet.write_number(row, 1, line.count)


def _add_sheet(book: Workbook, sheet: ReportSheet, words: Wording) -> None:
    worksheet = book.add_worksheet(sheet.name)
    header_style = book.add_format(HEADER_STYLE)
    worksheet.set_row(0, 32)
    for position, column in enumerate(sheet.columns):
        worksheet.set_column(position, position, column.width)
        worksheet.write_string(0, position, words(f"column.{column.name}"), header_style)

    cells = CellWriter(book, worksheet, words)
    positions = {column.name: position for position, column in enumerate(sheet.columns)}
    writers = {column.name: cells.writer_for(column.kind) for column in sheet.columns}
    row = 0
    for values in islice(sheet.rows, _MOST_ROWS):
        row += 1
        for name, value in values.items():
            if value is not None:
                writers[name](row, positions[name], value)

    worksheet.freeze_panes(1, sheet.frozen_columns)
    worksheet.autofilter(0, 0, row, len(sheet.columns) - 1)


class CellWriter:
    """Writes each kind of value into one worksheet, in that kind's format."""

    def __init__(self, book: Workbook, worksheet: Worksheet, words: Wording) -> None:
        self._book = book
        self._worksheet = worksheet
        self._words = words
        worksheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})  # as codes and barcodes are
        self._text_style = book.add_format({"num_format": "@"})
        self._moment_style = book.add_format({"num_format": "yyyy-mm-dd hh:mm"})
        self._verdict_styles = {verdict: book.add_format(style) for verdict, style in _VERDICT_STYLES.items()}

    def writer_for(self, kind: CellKind) -> _WriteCell:
        match kind:
            case CellKind.TEXT:
                return self._write_text
            case CellKind.LINK:
                return self._write_link
            case CellKind.VERDICT:
                return self._write_verdict
            case CellKind.MOMENT:
                return self._write_moment
            case CellKind.MONEY:
                return self._number_writer(money_format(self._words.currency))
            case CellKind.COUNT:
                return self._number_writer(COUNT_FORMAT)
            case CellKind.NUMBER:
                return self._number_writer("#,##0.00")
            case CellKind.SHARE:
                return self._number_writer("0.0%")

    def _number_writer(self, pattern: str) -> _WriteCell:
        style = self._book.add_format({"num_format": pattern})

        def write(row: int, column: int, value: float | Decimal) -> None:
            self._worksheet.write_number(row, column, float(value), style)

        return write

    def _write_text(self, row: int, column: int, value: object) -> None:
        text = _safe_text(str(value))
        style = self._text_style if len(text) <= _LONGEST_IN_TEXT_FORMAT else None
        self._worksheet.write_string(row, column, text, style)

    def _write_link(self, row: int, column: int, url: str) -> None:
        fits = row <= _MOST_LINKS and len(url) <= _LONGEST_LINK
        if fits and web_link(url) and url.startswith("http"):  # XlsxWriter knows no scheme in capitals
            self._worksheet.write_url(row, column, url)
        else:
            self._write_text(row, column, url)

    def _write_verdict(self, row: int, column: int, verdict: Verdict) -> None:
        self._worksheet.write_string(row, column, self._words(f"verdict.{verdict}"), self._verdict_styles[verdict])

    def _write_moment(self, row: int, column: int, moment: datetime) -> None:
        local = moment.astimezone(self._words.zone).replace(tzinfo=None)
        self._worksheet.write_datetime(row, column, local, self._moment_style)


def _safe_text(text: str) -> str:
    """Cut the text to a cell's size, and keep XlsxWriter from copying it into the file as markup, as it does <r>."""
    text = text[:_LONGEST_TEXT]
    if text.startswith("<r>"):
        return f" {text}"
    return text
