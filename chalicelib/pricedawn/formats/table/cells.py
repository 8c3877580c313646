"""Typed values out of a table's cells. A cell that can't be read becomes unknown, and is listed as a problem."""

import html
import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property

from pricedawn.formats.table.amounts import (
    QUOTED_LENGTH,
    AmbiguousAmount,
    BadCell,
    Notation,
    currency_in_cell,
    currency_of_label,
    read_amount,
    read_count,
    read_preferring_thousands,
)
from pricedawn.formats.table.columns import COSTS, MONEY_FIELDS, SHELF_PRICES, Columns
from pricedawn.formats.table.labels import currency_in, currency_of_title
from pricedawn.formats.table.rows import FileTable, Row
from pricedawn.formats.table.vocabulary import is_blank, is_formula_error, means
from pricedawn.language.problem import Problem
from pricedawn.model.gtin import Gtin
from pricedawn.model.money import currencies, decimals_of
from pricedawn.model.product import CatalogProblem
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.numerals import MAX_AMOUNT
from pricedawn.text.prices import may_have_lost_thousands

_ROUNDED_BY_SPREADSHEET = re.compile(r"\d[.,]\d+E\+\d+|\dE\+\d+", re.IGNORECASE)
_MARKUP = re.compile(r"<(script|style)\b.*?</\1>|</?[a-zA-Z][^<>]*>|\\n", re.DOTALL)
_BETWEEN_ADDRESSES = re.compile(r",?\s|,(?=http)")
_BETWEEN_BARCODES = re.compile(r"[,;|/\s]+")
_MAX_DESCRIPTION = 1000  # characters
_MAX_DESCRIPTION_WITH_MARKUP = 20 * _MAX_DESCRIPTION


@dataclass
class Cells:
    """Reads the cells of one table by the name of their field, such as "price", and gathers their problems."""

    table: FileTable
    columns: Columns
    currency: str | None
    decimal_separator: str | None = None
    mapped: frozenset[str] = frozenset()  # the fields whose columns the settings name
    is_price_list: bool = False  # its settings are a supplier's, and not the catalogue's
    problems: list[CatalogProblem] = field(default_factory=list)
    sale_dates: set[datetime] = field(default_factory=set)  # when the sales read so far start and end

    def header(self, name: str) -> str:
        """Give the header of a field that has a column."""
        return self.table.header[self.columns[name]]

    def of_column(self, place: int, name: str) -> "Cells":
        """Give a reader that takes the column at `place` as the field `name`, and shares this one's problems."""
        return replace(self, columns={**self.columns, name: place})

    def for_trial(self) -> "Cells":
        """Give a reader whose problems are not listed, to try out what a column holds."""
        return replace(self, problems=[])

    def raw(self, row: Row, name: str) -> str:
        """Give the cell as it stands, or "" if it is blank or the field has no column."""
        place = self.columns.get(name)
        if place is None:
            return ""
        cell = row.cells[place]
        if is_blank(cell):
            return ""
        return cell

    def text(self, row: Row, name: str) -> str | None:
        """Give the cell on one line, with single spaces."""
        cell = self.raw(row, name)
        if is_formula_error(cell):
            self.complain(row, name, Problem.of("cell.formula_error", cell=cell[:QUOTED_LENGTH]))
            return None
        return " ".join(cell.split()) or None

    def description(self, row: Row) -> str | None:
        """Give the start of the description, without its HTML."""
        markup = self.raw(row, "description")[:_MAX_DESCRIPTION_WITH_MARKUP]
        text = html.unescape(_MARKUP.sub(" ", markup))
        return " ".join(text.split())[:_MAX_DESCRIPTION] or None

    def code(self, row: Row, name: str) -> str | None:
        """Give a SKU or a part number, without the apostrophe that keeps it text in a spreadsheet."""
        code = (self.text(row, name) or "").removeprefix("'")
        if _ROUNDED_BY_SPREADSHEET.fullmatch(code):
            self.complain(row, name, Problem.of("cell.rounded", cell=code))
            return None
        return code or None

    def address(self, row: Row, name: str) -> str | None:
        """Give the first web address in the cell."""
        first = _BETWEEN_ADDRESSES.split(self.raw(row, name), maxsplit=1)[0]
        if first.lower().startswith(("http://", "https://")):
            return first
        return None

    def gtin(self, row: Row) -> Gtin | None:
        """Give the first valid barcode in the cell."""
        cell = self.raw(row, "gtin")
        if not cell.strip("0'") or not self.text(row, "gtin"):
            return None
        if _ROUNDED_BY_SPREADSHEET.fullmatch(cell.lstrip("'")):
            self.complain(row, "gtin", Problem.of("cell.rounded", cell=cell))
            return None
        for candidate in (cell, *_BETWEEN_BARCODES.split(cell)):
            gtin = parse_gtin(candidate)
            if gtin:
                return gtin
        self.complain(row, "gtin", Problem.of("cell.bad_barcode", cell=cell[:QUOTED_LENGTH]))
        return None

    def count(self, row: Row, name: str) -> int | None:
        """Give a number of units. For stock, "sold out" is 0, and "in stock" is unknown but no mistake."""
        cell = self.raw(row, name)
        if not cell:
            return None
        try:
            return read_count(cell)
        except BadCell as error:
            if name == "stock" and means("out_of_stock", cell):
                return 0
            if name == "stock" and means("in_stock", cell):
                return None
            self.complain(row, name, error.problem)
            return None

    def money(self, row: Row, name: str, currency: str | None = None) -> Decimal | None:
        """Give an amount in `currency`, or else in the table's. Zero gives None: shops write it for "none yet"."""
        try:
            return self.money_or_raise(row, name, currency)
        except BadCell:
            return None

    def money_or_raise(self, row: Row, name: str, currency: str | None = None) -> Decimal | None:
        """Do as `money` does, but tell a bad cell from a blank one: raise BadCell, having listed the problem."""
        if not self.raw(row, name):
            return None
        try:
            return self._read_money(row, name, currency or self.currency) or None
        except AmbiguousAmount as error:
            self.complain(row, name, self._with_separator_advice(error.problem))
            raise
        except BadCell as error:
            self.complain(row, name, error.problem)
            raise

    def currency_of(self, row: Row, name: str) -> str | None:
        """Give the currency that the cell names, or else its row, its header or the title. Raises BadCell."""
        named = currency_in_cell(self.raw(row, name))
        if named:
            return named
        label = self.raw(row, "currency")
        if not label:
            return self._header_currencies.get(name)
        if label in currencies():
            return label
        if means("us_dollars", label):
            return "USD"
        try:
            return currency_of_label(label)
        except BadCell:
            raise BadCell(Problem.of("cell.unknown_currency", currency=label[:20])) from None

    def is_caption(self, row: Row) -> bool:
        """Tell whether the row is a heading between products, or a line of totals: no product, and no mistake."""
        filled = [cell for cell in row.cells if cell]
        stands_alone = len(filled) == 1 and len(row.cells) > 2
        if stands_alone and not any(map(str.isdigit, filled[0])):
            return True
        is_product = self.raw(row, "sku") and self.raw(row, "title")
        return not is_product and means("total", filled[0])

    def is_headed(self, name: str, kind: str) -> bool:
        """Tell whether the field's header has one of the words listed under `kind`."""
        return any(means(kind, word) for word in re.split(r"[\W_]+", self.header(name)))

    def complain(self, row: Row, name: str, cause: Problem) -> None:
        """List a problem of a row, in the field's column if it has one."""
        column = None
        if name in self.columns:
            column = self.header(name)
        self.problems.append(CatalogProblem(file=self.table.file, row=row.number, column=column, cause=cause))

    def complain_of_column(self, header: str, cause: Problem) -> None:
        """List a problem of a whole column, or of the whole table if `header` is blank."""
        self.problems.append(CatalogProblem(file=self.table.file, column=header or None, cause=cause))

    def drop_hidden_sale_prices(self) -> None:
        """Keep a hidden column from overriding the price that people see in the workbook."""
        hidden = self.table.hidden
        if "price" not in self.columns or self.columns["price"] in hidden:
            return
        for name in ("web_price", "sale_price"):
            if self.columns.get(name) in hidden:
                if any(self.raw(row, name) for row in self.table.rows):
                    self.complain_of_column(self.header(name), Problem.of("column.hidden_prices"))
                del self.columns[name]

    def note_gross_costs(self) -> None:
        """List a problem if the table's only costs include VAT."""
        if "cost" not in self.columns and "gross_cost" in self.columns:
            self.complain_of_column(self.header("gross_cost"), Problem.of("column.costs_with_vat"))

    def all_problems(self) -> tuple[CatalogProblem, ...]:
        """Give the problems of the table and of its cells, each once, in the order of their rows."""
        distinct = dict.fromkeys([*self.table.problems, *self.problems])
        return tuple(sorted(distinct, key=lambda problem: problem.row or 0))

    def _read_money(self, row: Row, name: str, currency: str | None) -> Decimal:
        cell = self.raw(row, name)
        if not currency:
            return read_amount(cell, self._notations[name], currency)
        named = self.currency_of(row, name)
        if named not in (None, currency):
            raise BadCell(Problem.of("cell.other_currency", cell=cell, named=named, currency=currency))
        amount = read_amount(cell, self._notations[name], currency)
        if self._has_lost_thousands(name, amount, currency):
            meant = f"{amount * 1000:.0f}"
            raise BadCell(Problem.of("cell.lost_thousands", cell=cell, currency=currency, meant=meant))
        return amount

    def _with_separator_advice(self, cause: Problem) -> Problem:
        if self.is_price_list:
            return Problem.of("cell.set_supplier_separator", cause=cause)
        return Problem.of("cell.set_catalog_separator", cause=cause)

    def _has_lost_thousands(self, name: str, amount: Decimal, currency: str) -> bool:
        """Tell whether a spreadsheet set to English seems to have turned 54.990 pesos into 54.99, or 55.000 into 55."""
        if decimals_of(currency) != 0 or not 0 < amount < 1000:
            return False
        if name in SHELF_PRICES and may_have_lost_thousands(amount, currency):
            return True
        return name in self._fields_of_small_fractions

    @cached_property
    def _fields_of_small_fractions(self) -> set[str]:
        """The fields whose amounts are all under a thousand, some with a fraction."""
        names = set()
        for name, notation in self._notations.items():
            amounts = []
            for row in self.table.rows:
                try:
                    amounts.append(read_preferring_thousands(self.raw(row, name), notation))
                except BadCell:
                    continue
            amounts = [amount for amount in amounts if 0 <= amount < MAX_AMOUNT]
            if max(amounts, default=0) < 1000 and any(amount % 1 for amount in amounts):
                names.add(name)
        return names

    @cached_property
    def _notations(self) -> dict[str, Notation]:
        """The notation of each field of money. A column that shows no decimal mark goes by the other columns."""
        names = [name for name in MONEY_FIELDS if name in self.columns]
        if self.decimal_separator:
            return dict.fromkeys(names, Notation.stated(self.decimal_separator))
        notations = {name: Notation.of(self.raw(row, name) for row in self.table.rows) for name in names}
        marks_of_the_file = frozenset(mark for notation in notations.values() for mark in notation.decimal_marks)
        for name in names:
            if not notations[name].decimal_marks:
                notations[name] = Notation(marks_of_the_file)
        return notations

    @cached_property
    def _header_currencies(self) -> dict[str, str | None]:
        """The currency that each field's header names, or else the table's title."""
        title = self.table.title
        return {
            name: currency_in(self.header(name)) or currency_of_title(title, of_costs=name in COSTS)
            for name in self.columns
            if name in MONEY_FIELDS
        }
