"""report.xlsx. Every cell is written as its column's kind, so text is never taken for a formula or a number."""

import io
from collections.abc import Callable, Sequence
from itertools import islice
from tempfile import TemporaryDirectory
from typing import Any

from xlsxwriter import Workbook

from pricedawn.model.comparison import Verdict
from pricedawn.model.money import decimals_of
from pricedawn.report.links import web_link
from pricedawn.report.sheet import Cell, Sheet
from pricedawn.report.wording import Wording

_MOST_ROWS, _MOST_LINKS = 1_048_575, 65_000
_HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#1F2A44", "text_wrap": True, "valign": "vcenter"}
_VERDICTS = {
    Verdict.LOSE: {"font_color": "#A8261B", "bg_color": "#FDE9E6", "bold": True},
    Verdict.TIE: {"font_color": "#26549C", "bg_color": "#E7EEFA"},
    Verdict.WIN: {"font_color": "#0E6B4A", "bg_color": "#E1F4EB"},
    Verdict.UNKNOWN: {"font_color": "#5F6675"},
}
_Writer = Callable[[int, int, Any], object]


def render_workbook(summary: Sequence[tuple[str, int | None]], sheets: Sequence[Sheet], words: Wording) -> bytes:
    """`summary` is the first sheet: lines of text, some with a count."""
    file = io.BytesIO()
    with TemporaryDirectory() as scratch, Workbook(file, {"tmpdir": scratch}) as book:
        first = book.add_worksheet(words("sheet.summary"))
        first.hide_gridlines(2)
        first.set_column(0, 0, 100, book.add_format({"text_wrap": True, "valign": "top"}))
        first.set_column(1, 1, 12, book.add_format({"num_format": "#,##0"}))
        for row, (line, count) in enumerate(summary):
            first.write_string(row, 0, _literal(line), None if row else book.add_format({"bold": True, "size": 14}))
            if count is not None:
                first.write_number(row, 1, count)
        for sheet in sheets:
            _add(book, sheet, words)
    return file.getvalue()


def _add(book: Workbook, sheet: Sheet, words: Wording) -> None:
    page, header = book.add_worksheet(sheet.name), book.add_format(_HEADER)
    page.set_row(0, 32)
    for number, column in enumerate(sheet.columns):
        page.set_column(number, number, column.width)
        page.write_string(0, number, column.header, header)
    writers = _writers(book, page, words)
    by_column, row = [writers[column.kind] for column in sheet.columns], 0
    for row, values in enumerate(islice(sheet.rows(), _MOST_ROWS), start=1):
        for number, value in enumerate(values):
            if value is not None:
                by_column[number](row, number, value)
    page.freeze_panes(1, sheet.frozen_columns)
    page.autofilter(0, 0, row, len(sheet.columns) - 1)
    page.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})


def _writers(book: Workbook, page: Any, words: Wording) -> dict[Cell, _Writer]:
    as_text, as_moment = book.add_format({"num_format": "@"}), book.add_format({"num_format": "yyyy-mm-dd hh:mm"})
    verdicts = {verdict: (words(f"verdict.{verdict}"), book.add_format(look)) for verdict, look in _VERDICTS.items()}

    def number(pattern: str) -> _Writer:
        look = book.add_format({"num_format": pattern})
        return lambda row, column, value: page.write_number(row, column, float(value), look)

    def text(row: int, column: int, value: object) -> None:
        line = _literal(str(value))
        page.write_string(row, column, line, as_text if len(line) < 255 else None)  # Excel shows longer ones as ###

    def link(row: int, column: int, value: str) -> None:
        if row <= _MOST_LINKS and len(value) <= 600 and web_link(value) and value.startswith("http"):
            page.write_url(row, column, value)
        else:
            text(row, column, value)

    return {
        Cell.TEXT: text,
        Cell.LINK: link,
        Cell.MONEY: number(f"#,##0.{'0' * decimals_of(words.currency)}".rstrip(".")),
        Cell.COUNT: number("#,##0"),
        Cell.NUMBER: number("#,##0.00"),
        Cell.SHARE: number("0.0%"),
        Cell.VERDICT: lambda row, column, value: page.write_string(row, column, *verdicts[value]),
        Cell.MOMENT: lambda row, column, value: page.write_datetime(
            row, column, value.astimezone(words.zone).replace(tzinfo=None), as_moment
        ),
    }


def _literal(text: str) -> str:
    """XlsxWriter copies a string between <r> and </r> into the file as markup."""
    return f" {text[:32_000]}" if text.startswith("<r>") else text[:32_000]
