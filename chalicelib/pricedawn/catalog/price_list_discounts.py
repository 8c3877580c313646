"""A price list's columns of discounts, and whether its prices have them already."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from pricedawn.catalog.price_list_amounts import is_retail, money_places
from pricedawn.catalog.price_list_columns import PriceColumn, find_list_columns
from pricedawn.formats.table import labels
from pricedawn.formats.table.amounts import QUOTED_LENGTH, QUOTED_NOTE, BadCell
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import bare_header, place_of
from pricedawn.formats.table.rows import FileTable, NumberInCurrency, Row
from pricedawn.formats.table.terms import has_percent_sign, percentages_in, range_start, says, share_off
from pricedawn.formats.table.vocabulary import is_blank, means
from pricedawn.language.problem import Problem
from pricedawn.model.money import decimals_of
from pricedawn.model.order_terms import Quantity

_STEP_NUMBER = re.compile(r"\W*[1-4]\W*$")  # of "Discount 2"
_ROWS_COMPARED = 200
_LOWEST_VAT = Decimal("0.04")
_HIGHEST_VAT = Decimal("0.27")
ROUNDING = Decimal("0.006")  # of a price that a list has worked out from another


@dataclass
class DiscountColumn:
    """Reads one column as shares. `cells` has it as the field "discount"."""

    cells: Cells

    def share_in(self, row: Row) -> Decimal:
        """Give the share off, which is 0 for a blank. Raises BadCell, having listed the problem."""
        cell = self.cells.raw(row, "discount")
        if not cell or means("no", cell) or means("no_discount", cell) or means("net", cell):
            return Decimal(0)
        percentages = percentages_in(cell)
        if percentages is None or not (has_percent_sign(cell) or self._is_plainly_percent(cell, percentages)):
            problem = Problem.of("price_list.unclear_discount", cell=cell[:QUOTED_LENGTH])
            self.cells.complain(row, "discount", problem)
            raise BadCell(problem)
        return share_off(percentages)

    def _is_plainly_percent(self, cell: str, percentages: list[Decimal]) -> bool:
        header = self.cells.header("discount")
        if not any(percentages):
            return True
        if len(percentages) > 1:
            return not says(header, "free_goods")  # there, 12+1 is a free unit
        if percentages[0] < 1:  # 0.1 may be a tenth
            return self._has_whole_percentages
        return "%" in header or not self._may_be_money

    @cached_property
    def _bare_cells(self) -> list[str]:
        column = (self.cells.raw(row, "discount") for row in self.cells.table.rows)
        return [cell for cell in column if any(map(str.isdigit, cell)) and not has_percent_sign(cell)]

    @cached_property
    def _bare_figures(self) -> list[Decimal]:
        return [figure for cell in self._bare_cells for figure in percentages_in(cell) or ()]

    @cached_property
    def _has_whole_percentages(self) -> bool:
        fractions = {figure for figure in self._bare_figures if 0 < figure < 1}
        return fractions == {Decimal("0.5")} and max(self._bare_figures) > 1 and not self._may_be_money

    @cached_property
    def _may_be_money(self) -> bool:
        header = self.cells.header("discount")
        if "$" in header or labels.currency_in(header):
            return True
        for cell in self._bare_cells:
            if isinstance(cell, NumberInCurrency) or re.search(r"[$€£]|^-?\d[\d.,]*\d{3}$|^\d{3}", cell):
                return True
        has_cents = any(figure % Decimal("0.5") for figure in self._bare_figures if figure > 1)
        return has_cents and decimals_of(self.cells.currency) > 0


def discount_in(columns: Sequence[DiscountColumn], row: Row) -> Decimal:
    """Give the share that all of a row's discounts take off, one after another. Raises BadCell."""
    return share_off([column.share_in(row) * 100 for column in columns])


def holds_percentages(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if not is_blank(cell)]
    return bool(filled) and all(has_percent_sign(cell) and percentages_in(cell) for cell in filled)


def _is_discounted(lower: Cells, higher: Cells, columns: Sequence[DiscountColumn]) -> bool:
    """Tell whether the prices of `lower` are those of `higher` less the discount.

    Where discounts differ, VAT may stand between them too, as one factor in every row.
    """
    ratios = []
    shares = set()
    for row in lower.table.rows:
        try:
            share = discount_in(columns, row)
        except BadCell:
            continue
        low, high = lower.money(row, "price"), higher.money(row, "price")
        if low and high:
            ratios.append((share, low / (high * (1 - share))))
            shares.add(share)
        if len(ratios) >= _ROWS_COMPARED and any(shares):
            break
    discounted = [ratio for share, ratio in ratios if share]
    if not discounted:
        return False
    if sum(abs(ratio - 1) <= ROUNDING for ratio in discounted) > len(discounted) / 2:
        return True
    factors = [ratio for _, ratio in ratios]
    vat_factor = factors[0] if labels.includes_vat(lower.header("price")) else 1 / factors[0]
    if not _LOWEST_VAT <= vat_factor - 1 <= _HIGHEST_VAT:
        return False
    discounts_differ = max(shares) - min(shares) > 4 * ROUNDING
    is_one_factor = max(factors) / min(factors) - 1 <= 2 * ROUNDING
    return discounts_differ and is_one_factor


def find_discount_places(table: FileTable, mapped: Mapping[str, str], *, skip: Mapping[int, Quantity]) -> list[int]:
    """Find the discounts that every order gets: "Discount", its steps such as "Discount 2", an "Offer" of shares."""
    if "discount" in mapped:
        return [find_list_columns(table, mapped)["discount"]]
    named = {place_of(table, header) for header in mapped.values()}
    places = []
    for place, header in enumerate(table.header):
        if place in skip or place in named or place in table.hidden:
            continue
        column = [cell for cell in table.column(place) if not is_blank(cell)]
        name = _STEP_NUMBER.sub("", bare_header(header))
        has_a_condition = len(re.findall(r"[^\W\d]{3,}", header)) > len(re.findall(r"[^\W\d]{3,}", name))
        # "Desc." is short for a description too.
        is_text = any(cell[:1].isalpha() for cell in column) and not any(map(percentages_in, column))
        if has_a_condition or is_text:
            continue
        if means("discount_header", name) or (means("on_sale", name) and holds_percentages(column)):
            places.append(place)
    return places


def discounts_to_take(
    cells: Cells, price: PriceColumn, places: list[int], *, is_named: bool
) -> tuple[tuple[DiscountColumn, ...], set[int]]:
    """Give the discounts that the price doesn't have yet, and the places of the amounts that they account for."""
    discounts = tuple(DiscountColumn(cells.of_column(place, "discount")) for place in places)
    if is_named or not any(re.search("[1-9]", row.cells[place]) for place in places for row in cells.table.rows):
        return discounts, set()
    own_place = cells.columns[price.field]
    trial = cells.for_trial()
    shares = [DiscountColumn(trial.of_column(place, "discount")) for place in places]
    ours = trial.of_column(own_place, "price")
    others = [place for place in money_places(cells.table) if place != own_place and place not in places]
    volumes = [place for place in others if range_start(cells.table.header[place])]
    others = [place for place in others if place not in volumes]
    for place in others:
        if _is_discounted(ours, trial.of_column(place, "price"), shares):
            return (), {place}
        if _is_discounted(trial.of_column(place, "price"), ours, shares):
            return discounts, {place}

    header, used = cells.table.header[places[0]], cells.header(price.field)
    if any(_is_discounted(trial.of_column(place, "price"), ours, shares) for place in volumes):
        cells.complain_of_column(header, Problem.of("price_list.discount_by_volume"))
        return (), set()
    if says(used, "after_discount") or any(_may_be_the_list_price(cells, place, used) for place in others):
        cells.complain_of_column(header, Problem.of("price_list.discount_may_be_taken", used=used))
        return (), set()
    if says(used, "net"):
        cells.complain_of_column(header, Problem.of("price_list.discount_off_net", used=used))
    return discounts, set()


def _may_be_the_list_price(cells: Cells, place: int, used: str) -> bool:
    header = cells.table.header[place]
    is_for_a_case = says(header, "one_case") != says(used, "one_case")
    is_with_vat = labels.includes_vat(header) and not labels.includes_vat(used)
    is_known_otherwise = place == cells.columns.get("sale_price") or is_retail(cells, place)
    return says(header, "money") and not (is_for_a_case or is_with_vat or is_known_otherwise)


def name_discounts_in_notes(cells: Cells) -> None:
    lines = (row.cells for row in cells.table.rows if row.has_one_cell)
    for note in dict.fromkeys([*cells.table.title, *("".join(line) for line in lines)]):
        if "%" in note and says(note, "discount"):
            cells.complain_of_column("", Problem.of("price_list.discount_in_note", note=note[:QUOTED_NOTE]))
