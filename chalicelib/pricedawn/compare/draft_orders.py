"""Gather the chosen offers into one order for each supplier, in whole cases."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from pricedawn.compare.landed import purchase_of
from pricedawn.compare.side_by_side import option_key_of
from pricedawn.model.draft_order import DraftOrder, OrderLine
from pricedawn.model.opportunity import Opportunity
from pricedawn.model.supplied_product import SuppliedProduct, SupplierOption

T = TypeVar("T")

_SUGGESTED_SECTIONS = ("save", "add")
_SUGGESTED_PER_SECTION = 50


def suggested_rows(rows_by_section: Mapping[str, Sequence[T]]) -> list[T]:
    """Choose what a draft holds while nothing is ticked: the best savings and products to add."""
    return [row for section in _SUGGESTED_SECTIONS for row in rows_by_section.get(section, ())[:_SUGGESTED_PER_SECTION]]


def suggested_options(rows: Iterable[Opportunity]) -> list[str]:
    """Give the keys of the options that the suggested rows speak of."""
    rows_by_section = defaultdict(list)
    for row in rows:
        rows_by_section[row.section].append(row)
    keys = map(option_key_of, suggested_rows(rows_by_section))
    return [key for key in keys if key]


def draft_orders(products: Iterable[SuppliedProduct], units: Mapping[str, int | None]) -> list[DraftOrder]:
    """Order at least so many units of each option, by its key. None is our usual quantity."""
    lines: dict[str, list[OrderLine]] = defaultdict(list)
    for product in products:
        for option in product.options:
            line = _line(product, option, units[option.key]) if option.key in units else None
            if line:
                lines[option.supplier].append(line)
    return [
        DraftOrder(supplier=supplier, lines=tuple(sorted(lines[supplier], key=lambda line: line.product.title)))
        for supplier in sorted(lines, key=str.casefold)
    ]


def _line(product: SuppliedProduct, option: SupplierOption, units: int | None) -> OrderLine | None:
    if not option.purchase:
        return None
    if units is None:
        return OrderLine(product=product, option=option, purchase=option.purchase)
    purchase = purchase_of(option.supply, units)
    if not purchase:
        return None
    return OrderLine(product=product, option=option, purchase=purchase, was_raised=purchase.units > units)
