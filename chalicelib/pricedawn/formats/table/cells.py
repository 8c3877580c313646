"""Typed values out of a table's cells. A cell that can't be read becomes unknown, and is listed."""

import html
import re
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cached_property

from pricedawn.formats.table.amounts import BadCell, Notation, read_amount, read_count, split_amount
from pricedawn.formats.table.columns import Columns, currency_in
from pricedawn.formats.table.rows import FileTable, Row
from pricedawn.formats.table.vocabulary import is_blank, means
from pricedawn.model.gtin import Gtin
from pricedawn.model.money import currencies, decimals_of
from pricedawn.model.product import CatalogProblem
from pricedawn.text.barcodes import parse_gtin

_SHELF_PRICES = ("price", "web_price", "sale_price", "compare_at")
_MONEY = (*_SHELF_PRICES, "cost", "gross_cost", "supplier_price", "net_price", "case_price")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+|\dE\+\d+", re.IGNORECASE)
_ROUNDED_ADVICE = "was rounded by a spreadsheet. Format the column as text and export again."
_TAG = re.compile(r"<(script|style)\b.*?</\1>|</?[a-zA-Z][^<>]*>|\\n", re.DOTALL)
_MAX_DESCRIPTION = 1000


@dataclass
class Cells:
    table: FileTable
    columns: Columns
    currency: str | None
    decimal_separator: str | None = None
    problems: list[CatalogProblem] = field(default_factory=list)
    sale_dates: set[datetime] = field(default_factory=set)

    def raw(self, row: Row, name: str) -> str:
        place = self.columns.get(name)
        return "" if place is None or is_blank(cell := row.cells[place]) else cell

    def text(self, row: Row, name: str) -> str | None:
        return " ".join(self.raw(row, name).split()) or None

    def description(self, row: Row) -> str | None:
        text = html.unescape(_TAG.sub(" ", self.raw(row, "description")[: 20 * _MAX_DESCRIPTION]))
        return " ".join(text.split())[:_MAX_DESCRIPTION] or None

    def code(self, row: Row, name: str) -> str | None:
        """A SKU or part number, without the apostrophe that keeps it text in a spreadsheet."""
        code = (self.text(row, name) or "").removeprefix("'")
        if _ROUNDED.fullmatch(code):
            self.complain(row, name, f"{code} {_ROUNDED_ADVICE}")
            return None
        return code or None

    def address(self, row: Row, name: str) -> str | None:
        """The first web address in the cell."""
        first = re.split(r",?\s|,(?=http)", self.raw(row, name), maxsplit=1)[0]
        return first if first.lower().startswith(("http://", "https://")) else None

    def gtin(self, row: Row) -> Gtin | None:
        cell = self.raw(row, "gtin")
        if not cell.strip("0'"):
            return None
        if _ROUNDED.fullmatch(cell.lstrip("'")):
            self.complain(row, "gtin", f"{cell} {_ROUNDED_ADVICE}")
            return None
        if not (gtin := parse_gtin(cell) or next(filter(None, map(parse_gtin, re.split(r"[,;|/\s]+", cell))), None)):
            self.complain(row, "gtin", f'"{cell[:40]}" is no valid barcode. Check its digits.')
        return gtin

    def count(self, row: Row, name: str) -> int | None:
        if not (cell := self.raw(row, name)):
            return None
        try:
            return read_count(cell)
        except BadCell as error:
            if name == "stock" and means("out_of_stock", cell):
                return 0
            if not (name == "stock" and means("in_stock", cell)):
                self.complain(row, name, str(error))
            return None

    def money(self, row: Row, name: str, currency: str | None = None) -> Decimal | None:
        """An amount in `currency`, or else in ours. Zero is what shops write for "none yet"."""
        if not (cell := self.raw(row, name)):
            return None
        currency = currency or self.currency
        try:
            if currency and (named := self.currency_of(row, name)) not in (None, currency):
                raise BadCell(f"{cell} is in {named}, not {currency}. Convert it.")
            amount = read_amount(cell, self._notations[name], currency)
            if currency and decimals_of(currency) == 0 and amount < 1000:
                self._refuse_lost_thousands(name, cell, amount, currency)
        except BadCell as error:
            self.complain(row, name, str(error))
            return None
        return amount or None

    def currency_of(self, row: Row, name: str) -> str | None:
        """The currency that the cell, its row or its header names. Raises BadCell."""
        cell, label = self.raw(row, name), self.raw(row, "currency")
        if not cell.replace(".", "").isdecimal() and (named := split_amount(cell)[1]):
            return named
        if not label:
            return self._header_currencies[name]
        try:
            return label if label in currencies() else split_amount(f"1 {label}")[1]
        except BadCell:
            raise BadCell(f'its currency, "{label[:20]}", is unknown. Use a code such as USD.') from None

    def is_caption(self, row: Row) -> bool:
        """A heading between products, or a line of totals: no product, and no mistake."""
        filled = [cell for cell in row.cells if cell]
        return (len(filled) == 1 and len(row.cells) > 2 and not any(map(str.isdigit, filled[0]))) or (
            means("total", filled[0]) and not (self.raw(row, "sku") and self.raw(row, "title"))
        )

    def is_headed(self, name: str, kind: str) -> bool:
        """Whether the field's header has one of the words listed under `kind`."""
        return any(means(kind, word) for word in re.split(r"[\W_]+", self.table.header[self.columns[name]]))

    def complain(self, row: Row, name: str | None, message: str) -> None:
        column = self.table.header[self.columns[name]] if name in self.columns else None
        self.problems.append(CatalogProblem(file=self.table.file, row=row.number, column=column, message=message))

    def note_gross_costs(self) -> None:
        if "cost" not in self.columns and "gross_cost" in self.columns:
            column = self.table.header[self.columns["gross_cost"]]
            message = "costs must be without VAT, so these are not used."
            self.problems.append(CatalogProblem(file=self.table.file, column=column, message=message))

    def all_problems(self) -> tuple[CatalogProblem, ...]:
        return tuple(sorted(dict.fromkeys([*self.table.problems, *self.problems]), key=lambda found: found.row or 0))

    def _refuse_lost_thousands(self, name: str, cell: str, amount: Decimal, currency: str) -> None:
        """A spreadsheet set to English turns 54.990 pesos into 54.99, and 55.000 into 55."""
        if amount and (name in self._shrunken or (amount % 1 and name in _SHELF_PRICES)):
            raise BadCell(
                f"{cell} is no likely amount in {currency}: a spreadsheet may have taken the thousands separator "
                f"for a decimal point. Write {amount * 1000:.0f} if that is what it means."
            )

    @cached_property
    def _shrunken(self) -> set[str]:
        """The columns whose amounts are all under a thousand, some with a fraction."""
        found = set()
        for name in self._notations:
            amounts = []
            for row in self.table.rows:
                try:
                    amounts.append(read_amount(self.raw(row, name), self._notations[name], "JPY"))
                except BadCell:
                    continue
            if max(amounts, default=0) < 1000 and any(amount % 1 for amount in amounts):
                found.add(name)
        return found

    @cached_property
    def _notations(self) -> dict[str, Notation]:
        names = [name for name in _MONEY if name in self.columns]
        if self.decimal_separator:
            return dict.fromkeys(names, Notation.stated(self.decimal_separator))
        own = {name: Notation.of(self.raw(row, name) for row in self.table.rows) for name in names}
        whole_file = Notation(frozenset(mark for notation in own.values() for mark in notation.decimal_marks))
        return {name: notation if notation.decimal_marks else whole_file for name, notation in own.items()}

    @cached_property
    def _header_currencies(self) -> dict[str, str | None]:
        return {name: currency_in(self.table.header[place]) for name, place in self.columns.items()}
