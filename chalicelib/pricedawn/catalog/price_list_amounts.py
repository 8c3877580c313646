"""Find a price list's columns that look like money, and name those that make no cost."""

import re

from pricedawn.catalog.price_list_columns import PriceColumn
from pricedawn.formats.table import labels
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import bare_header
from pricedawn.formats.table.rows import FileTable, NumberInCurrency
from pricedawn.formats.table.terms import has_percent_sign, heads_a_price, percentages_in, range_start, says
from pricedawn.formats.table.vocabulary import is_blank, means
from pricedawn.language.problem import Problem

_AMOUNT = re.compile(r"(?:[A-Z]{0,3} ?[$€£]?) ?-?\d[\d., ]*(?:[$€£]|[A-Z]{3})?")
_WRITTEN_AS_MONEY = re.compile(r"[$€£]|\d[.,]\d\d$|\d[.,]\d{3}$")
_SHELF_FIELDS = ("rrp", "compare_at")
_ROWS_COMPARED = 50


def name_unused_money(cells: Cells, price: PriceColumn, *, used: set[int], explained: set[int]) -> tuple[str, ...]:
    """Give the headers of the unused amounts. Those that could be what we pay are listed as problems too."""
    table = cells.table
    headers = []
    for place, header in enumerate(table.header):
        column = table.column(place)
        name = header or f"#{place + 1}"
        if place in used:
            continue
        if says(header, "discount") and not says(header, "money") and any(map(percentages_in, column)):
            cells.complain_of_column(name, Problem.of("price_list.unused_discount"))
            headers.append(name)
        elif says(header, "charges") and _has_shares(header, column):
            cells.complain_of_column(name, Problem.of("price_list.unused_charge"))
            headers.append(name)
        elif _looks_like_money(header, column) or _follows_the_price(cells, price, place):
            headers.append(name)
            if place not in explained and not is_retail(cells, place) and not _restates(cells, price, place):
                cells.complain_of_column(name, Problem.of("price_list.unused_money", used=cells.header(price.field)))
    return tuple(headers)


def _has_shares(header: str, column: list[str]) -> bool:
    return any(any(percentages_in(cell) or ()) for cell in column if "%" in header or has_percent_sign(cell))


def money_places(table: FileTable) -> list[int]:
    return [place for place, header in enumerate(table.header) if _looks_like_money(header, table.column(place))]


def is_retail(cells: Cells, place: int) -> bool:
    is_a_shelf_field = any(cells.columns.get(field) == place for field in _SHELF_FIELDS)
    header = cells.table.header[place]
    return is_a_shelf_field or means("retail_price", bare_header(header)) or says(header, "suggested")


def _follows_the_price(cells: Cells, price: PriceColumn, place: int) -> bool:
    """Tell whether a column's figures are all near their row's price, as another price's would be."""
    trial = cells.for_trial()
    other = trial.of_column(place, "price")
    rows = cells.table.rows[:_ROWS_COMPARED]
    pairs = [(trial.money(row, price.field), other.money(row, "price")) for row in rows]
    is_near = [ours / 2 <= theirs <= ours * 2 for ours, theirs in pairs if ours and theirs]
    return len(is_near) > 1 and all(is_near)


def _restates(cells: Cells, price: PriceColumn, place: int) -> bool:
    """Tell whether a column is headed as the price with or without VAT, or for a case or a unit, where ours is not."""
    header, used = cells.table.header[place], cells.header(price.field)
    if {labels.includes_vat(header), labels.includes_vat(used)} == {True, False}:
        return True
    if place == cells.columns.get("case_price") or (heads_a_price(header) and says(header, "one_case")):
        return price.is_per_unit
    return price.is_per_case and heads_a_price(header) and says(header, "one_unit", "container")


def _looks_like_money(header: str, column: list[str]) -> bool:
    filled = [cell for cell in column if not is_blank(cell)]
    amounts = [cell for cell in filled if _AMOUNT.fullmatch(cell) and cell.strip("0.,$ ")]
    if not amounts or says(header, "measure"):
        return False
    names_a_currency = "$" in header or labels.currency_in(f"x {header}")  # the header may be only the code
    if names_a_currency or says(header, "money", "charges", "on_sale") or range_start(header):
        return True
    written_so = sum(isinstance(cell, NumberInCurrency) or bool(_WRITTEN_AS_MONEY.search(cell)) for cell in amounts)
    is_of_amounts = len(amounts) > len(filled) / 2
    return is_of_amounts and (written_so > len(amounts) / 2 or not header or says(header, "one_case", "one_unit"))
