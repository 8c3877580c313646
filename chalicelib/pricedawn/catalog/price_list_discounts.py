"""A price list's columns of discounts, and whether its prices have them already."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from pricedawn.formats.table import labels
from pricedawn.formats.table.amounts import QUOTED_LENGTH, BadCell
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.rows import NumberInCurrency, Row
from pricedawn.formats.table.terms import has_percent_sign, percentages_in, says, share_off
from pricedawn.formats.table.vocabulary import is_blank, means
from pricedawn.language.problem import Problem
from pricedawn.model.money import decimals_of

_ROWS_COMPARED = 200
_LOWEST_VAT, _HIGHEST_VAT = Decimal("0.04"), Decimal("0.27")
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


def is_discounted(lower: Cells, higher: Cells, columns: Sequence[DiscountColumn]) -> bool:
    """Tell whether the prices of `lower` are those of `higher` less the discount.

    Where discounts differ, VAT may stand between them too, as one factor in every row.
    """
    ratios, shares = [], set()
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
    return max(shares) - min(shares) > 4 * ROUNDING and max(factors) / min(factors) - 1 <= 2 * ROUNDING
