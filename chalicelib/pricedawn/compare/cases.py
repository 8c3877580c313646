"""Work out how many units of a product a supplier's price buys."""

from dataclasses import dataclass
from functools import lru_cache

from stdnum import ean

from pricedawn.model.gtin import Gtin
from pricedawn.model.supply import Packing
from pricedawn.text.cases import case_in
from pricedawn.text.tokens import fold
from pricedawn.text.units import take_sizes


@dataclass(frozen=True)
class _StatedCount:
    """How many things a title says that it holds."""

    count: int | None
    multipack: bool  # they are also sold singly, as cans are and tablets are not


def units_bought(title: str | None, packing: Packing | None, sold_as: str | None) -> int | None:
    """Return how many of a shop's units the price of a supplier's offer buys, or None if their counts disagree.

    `title` and `packing` are the supplier's. `sold_as` is the title of the same product in a shop, if any has it.
    """
    case = case_in(title or "")
    in_shops_unit = _stated_count(sold_as or "")
    in_suppliers_unit = _stated_count(case.unit_title if case else title or "").count
    if packing and packing.units_priced:
        # A column that gives the very count of the shop's pack may count packs, or what one pack holds.
        if in_shops_unit.count and in_shops_unit.count == packing.units_per_case:
            return None
        suppliers_counts = (in_suppliers_unit, case.units if case else None)
        if in_shops_unit.count and in_shops_unit.multipack and in_shops_unit.count not in suppliers_counts:
            return None
        return packing.units_priced
    if not case:
        if in_shops_unit.multipack and in_shops_unit.count != in_suppliers_unit:
            return None
        return 1
    if in_shops_unit.count in (None, in_suppliers_unit):
        return case.units
    if in_shops_unit.count == case.units:
        return 1  # the shop sells the whole case
    return None


def unit_barcode(gtin: Gtin | None) -> Gtin | None:
    """Return the barcode of the unit in a case. By GS1's rule, a case's is its unit's with 1 to 8 in front."""
    if not gtin or gtin[0] in "09":
        return gtin
    body = f"0{gtin[1:-1]}"
    return Gtin(body + ean.calc_check_digit(body))


@lru_cache(maxsize=100_000)
def _stated_count(title: str) -> _StatedCount:
    sizes, _ = take_sizes(fold(title[:300]))
    case = case_in(title)
    if case:
        return _StatedCount(case.units, sizes.multipack)
    if sizes.count and sizes.count > 1:
        return _StatedCount(sizes.count, sizes.multipack)
    return _StatedCount(None, multipack=False)
