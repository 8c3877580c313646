"""How many units of a product a supplier's price buys."""

from functools import lru_cache

from stdnum import ean

from pricedawn.model.gtin import Gtin
from pricedawn.model.supply import Packing
from pricedawn.text.cases import case_in
from pricedawn.text.tokens import fold
from pricedawn.text.units import take_sizes


def units_bought(title: str | None, packing: Packing | None, sold_as: str | None) -> int | None:
    """`sold_as` is the title of the same product in a shop, if any has it. None when the two can't be squared."""
    case, (count, multipack) = case_in(title or ""), _count(sold_as or "")
    own_count = _count(case.unit_title if case else title or "")[0]
    if packing and packing.units_priced:
        # A column that gives the very count of the shop's pack may count packs, or what one pack holds.
        if count and (count == packing.units_per_case or (multipack and count not in (own_count, case and case.units))):
            return None
        return packing.units_priced
    if not case:
        return None if multipack and count != own_count else 1
    if count == case.units != own_count:
        return 1
    return case.units if count in (None, own_count) else None


def unit_barcode(gtin: Gtin | None) -> Gtin | None:
    """By GS1's rule, a case's barcode is its unit's with a packaging digit from 1 to 8 in front."""
    if not gtin or gtin[0] in "09":
        return gtin
    body = f"0{gtin[1:-1]}"
    return Gtin(body + ean.calc_check_digit(body))


@lru_cache(maxsize=100_000)
def _count(title: str) -> tuple[int | None, bool]:
    """The count that a title states, and whether it is of things that are also sold singly."""
    if case := case_in(title):
        return case.units, take_sizes(fold(title[:300]))[0].multipack
    sizes = take_sizes(fold(title[:300]))[0]
    return (sizes.count, sizes.multipack) if (sizes.count or 0) > 1 else (None, False)
