"""The two workbooks that a buyer may send to a supplier as they are: a request for lower prices, and an order.

Each has one sheet, in that supplier's own terms. Neither may hold another supplier's name or price, a margin, a landed
cost, our sales or our SKUs.
"""

import io
import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_rowcol_to_cell

from pricedawn.model.draft_order import DraftOrder, OrderLine
from pricedawn.model.gtin import as_printed
from pricedawn.model.money import decimals_of
from pricedawn.model.supplied_product import PriceRequest
from pricedawn.report.message import XLSX, Attachment
from pricedawn.report.sheet import CellKind
from pricedawn.report.supplier_sentences import price_basis, rival_terms
from pricedawn.report.wording import Wording
from pricedawn.report.workbook import COUNT_FORMAT, HEADER_STYLE, CellWriter, money_format, new_workbook
from pricedawn.text.tokens import fold

MOST_REQUESTS = 1000  # on one sheet
_HEADER_ROW = 4  # counted from 0, under the title and the notes
_EDITABLE: dict[str, Any] = {"bg_color": "#FDF3DC", "border": 1, "border_color": "#B9BCC4"}

# The widths of the columns, by their keys under [supplier_column] in the word files.
_REQUEST_COLUMNS = {
    "code": 14, "gtin": 16, "product": 42, "quantity": 11, "basis": 24, "currency": 9, "price": 13, "wanted": 13,
    "cut": 11, "answer": 13, "shop": 16, "shop_price": 15, "shop_terms": 26, "seen": 17, "page": 44,
}  # fmt: skip
_ORDER_COLUMNS = {
    "code": 14, "gtin": 16, "product": 44, "cases": 10, "units_per_case": 11, "units": 10, "price": 13, "basis": 24,
    "currency": 9, "amount": 15, "lead_days": 12,
}  # fmt: skip


def request_workbook(
    requests: Sequence[PriceRequest], *, supplier: str, shop: str, day: date, words: Wording
) -> Attachment:
    """Write one supplier's requests, in the order given."""
    file = io.BytesIO()
    with new_workbook(file) as book:
        sheet = _Sheet(book, "price_request", _REQUEST_COLUMNS, words)
        sheet.write_heading(supplier=supplier, shop=shop, day=day)
        for row, request in enumerate(requests[:MOST_REQUESTS], _HEADER_ROW + 1):
            _write_request(sheet, row, request, words)
    return Attachment(_file_name("price_request", supplier, day, words), XLSX, file.getvalue())


def order_workbook(order: DraftOrder, *, shop: str, day: date, words: Wording) -> Attachment:
    """Write an order whose cases can be changed: its units, volume prices and totals are formulas."""
    file = io.BytesIO()
    with new_workbook(file) as book:
        sheet = _Sheet(book, "purchase_order", _ORDER_COLUMNS, words)
        sheet.write_heading(supplier=order.supplier, shop=shop, day=day)
        first = _HEADER_ROW + 1
        for row, line in enumerate(order.lines, first):
            _write_order_line(sheet, row, line, words)
        last = _HEADER_ROW + len(order.lines)
        currencies = f"{sheet.address(first, 'currency')}:{sheet.address(last, 'currency')}"
        amounts = f"{sheet.address(first, 'amount')}:{sheet.address(last, 'amount')}"
        for row, (currency, total) in enumerate(order.totals.items(), last + 2):
            sheet.write(row, "basis", words("purchase_order.total"))
            sheet.write(row, "currency", currency)
            formula = f"=SUMIF({currencies},{sheet.address(row, 'currency')},{amounts})"
            sheet.write_number(row, "amount", total, money_format(currency), formula=formula, bold=True)
    return Attachment(_file_name("purchase_order", order.supplier, day, words), XLSX, file.getvalue())


class _Sheet:
    """A worksheet whose cells go by their row and their column's key."""

    def __init__(self, book: Workbook, kind: str, columns: dict[str, int], words: Wording) -> None:
        self.worksheet = book.add_worksheet(words(f"{kind}.sheet"))
        self._kind = kind
        self._words = words
        self._widths = columns
        self._places = {name: place for place, name in enumerate(columns)}
        self._writer_for = cache(CellWriter(book, self.worksheet, words).writer_for)
        self._style = cache(lambda **properties: book.add_format(properties))

    def write_heading(self, *, supplier: str, shop: str, day: date) -> None:
        words = self._words
        worksheet = self.worksheet
        title = words(f"{self._kind}.title", shop=shop, supplier=supplier)
        worksheet.write_string(0, 0, title, self._style(bold=True, size=14))
        worksheet.write_string(1, 0, words.long_day(day))
        worksheet.write_string(2, 0, words(f"{self._kind}.note"))
        worksheet.set_row(_HEADER_ROW, 46)
        for name, place in self._places.items():
            worksheet.set_column(place, place, self._widths[name])
            header = words(f"supplier_column.{name}", currency=words.currency)
            worksheet.write_string(_HEADER_ROW, place, header, self._style(**HEADER_STYLE))
        worksheet.freeze_panes(_HEADER_ROW + 1, 0)
        worksheet.set_landscape()
        worksheet.fit_to_pages(1, 0)
        worksheet.repeat_rows(_HEADER_ROW)

    def address(self, row: int, column: str) -> str:
        return str(xl_rowcol_to_cell(row, self._places[column]))

    def write(self, row: int, column: str, value: object, kind: CellKind = CellKind.TEXT) -> None:
        if value is not None and value != "":
            self._writer_for(kind)(row, self._places[column], value)

    def write_number(
        self, row: int, column: str, value: Decimal | int | None, pattern: str, *, formula: str = "", **style: Any
    ) -> None:
        """Write a number, or a formula with the value that it has now."""
        cell_style = self._style(num_format=pattern, **style)
        if value is None:
            self.worksheet.write_blank(row, self._places[column], None, cell_style)
        elif formula:
            self.worksheet.write_formula(row, self._places[column], formula, cell_style, float(value))
        else:
            self.worksheet.write_number(row, self._places[column], float(value), cell_style)


def _write_request(sheet: _Sheet, row: int, request: PriceRequest, words: Wording) -> None:
    money = money_format(request.currency, finer=True)
    sheet.write(row, "code", request.code)
    sheet.write(row, "gtin", as_printed(request.gtin))
    sheet.write(row, "product", request.title)
    sheet.write(row, "quantity", request.quantity, CellKind.COUNT)
    if request.units_priced:
        sheet.write(row, "basis", price_basis(request.units_priced, words, with_vat=bool(request.includes_vat)))
    sheet.write(row, "currency", request.currency)
    sheet.write_number(row, "price", request.price, money)
    sheet.write_number(row, "wanted", request.wanted_price, money, bold=True)
    sheet.write(row, "cut", request.cut, CellKind.SHARE)
    sheet.write_number(row, "answer", None, money, **_EDITABLE)
    rival = request.rival
    if rival:
        sheet.write(row, "shop", rival.site_name)
        sheet.write(row, "shop_price", rival.price, CellKind.MONEY)
        sheet.write(row, "shop_terms", ", ".join(rival_terms(rival, words)))
        sheet.write(row, "seen", rival.seen_at, CellKind.MOMENT)
        sheet.write(row, "page", rival.url, CellKind.LINK)


def _write_order_line(sheet: _Sheet, row: int, line: OrderLine, words: Wording) -> None:
    supply = line.option.supply
    purchase = line.purchase
    cost = purchase.cost
    cases, per_case, units, price = (sheet.address(row, name) for name in ("cases", "units_per_case", "units", "price"))
    sheet.write(row, "code", supply.offer.sku)
    sheet.write(row, "gtin", as_printed(supply.offer.gtin))
    sheet.write(row, "product", supply.offer.title)
    sheet.write_number(row, "cases", purchase.cases, COUNT_FORMAT, **_EDITABLE)
    sheet.write(row, "units_per_case", purchase.units_per_case, CellKind.COUNT)
    sheet.write_number(row, "units", purchase.units, COUNT_FORMAT, formula=f"={cases}*{per_case}")
    money = money_format(cost.currency, finer=True)
    sheet.write_number(row, "price", cost.price, money, formula=_volume_formula(line, units))
    sheet.write(row, "basis", price_basis(cost.units, words, with_vat=bool(cost.vat)))
    sheet.write(row, "currency", cost.currency)
    amount = f"=ROUND({price}*{units}/{cost.units},{decimals_of(cost.currency)})"
    sheet.write_number(row, "amount", line.amount, money_format(cost.currency), formula=amount)
    sheet.write(row, "lead_days", supply.order_terms.lead_days, CellKind.COUNT)
    whole_cases = f"=OR({cases}=0,AND({cases}=INT({cases}),{cases}>={supply.least_cases}))"
    message = words("purchase_order.whole_cases", supply.least_cases)
    sheet.worksheet.data_validation(cases, {"validate": "custom", "value": whole_cases, "error_message": message})


def _volume_formula(line: OrderLine, units: str) -> str:
    """Give the formula that picks the price by the units ordered, or "" if there is only one price."""
    supply = line.option.supply
    if not supply.cost or not supply.volume_costs:
        return ""
    formula = f"{supply.cost.price:f}"
    for start, cost in supply.volume_costs:
        formula = f"IF({units}>={start},{cost.price:f},{formula})"
    return f"={formula}"


def _file_name(kind: str, supplier: str, day: date, words: Wording) -> str:
    """Keep to ASCII letters and digits, which are safe in a header and in any folder."""
    name = "-".join(re.findall(r"[a-z0-9]+", fold(f"{words(f'{kind}.file')} {supplier}")))
    return f"{name[:80]}-{day}.xlsx"
