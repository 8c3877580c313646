"""Gather the chosen offers into one order for each supplier, in whole cases."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from pricedawn.compare.landed import purchase_of
from pricedawn.compare.side_by_side import option_key_of
from pricedawn.model.draft_order import DraftOrder, OrderLine
from pricedawn.model.opportunity import Opportunity
from pricedawn.model.supplied_product import SuppliedProduct, SupplierOption

SUGGESTED_SECTIONS = ("save", "add")
SUGGESTED_PER_SECTION = 50


def suggested_options(rows: Iterable[Opportunity]) -> list[str]:
    """Choose what a draft holds while nothing is ticked: the best savings and products to add. Give options' keys."""
    taken: Counter[str] = Counter()
    keys = []
    for row in rows:
        if row.section in SUGGESTED_SECTIONS and taken[row.section] < SUGGESTED_PER_SECTION:
            taken[row.section] += 1
            keys.append(option_key_of(row))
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
