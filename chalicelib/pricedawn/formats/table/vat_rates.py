"""VAT rates out of cells: 21%, 21, 0.21 or "exempt"."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from pricedawn.formats.table.amounts import QUOTED_LENGTH, BadCell
from pricedawn.formats.table.vocabulary import means
from pricedawn.language.problem import Problem

_RATE = re.compile(r"'?(?:[^\W\d]\D*)?(?P<number>\d{1,2}(?:[.,]\d{1,6})?)\s*(?P<percent>%?)\)?")
_HIGHEST_RATE = Decimal("0.3")
_LOWEST_RATE = Decimal("0.021")  # with no percent sign, 1 and 2 are more likely codes than rates
_MOST_RATES = 8  # in one column


def read_vat_rate(cell: str) -> Decimal | None:
    """Give the rate as a share, or None for a word such as "standard". Raises BadCell."""
    if means("exempt", cell):
        return Decimal(0)
    if means("standard_rate", cell):
        return None
    rate = _rate_in(str(cell))
    if rate is None:
        raise BadCell(Problem.of("cell.not_a_vat_rate", cell=cell[:QUOTED_LENGTH]))
    return rate


def holds_vat_rates(cells: Iterable[str]) -> bool:
    """Tell a column of rates from one of amounts of VAT, or of a stock system's codes."""
    numbers = {cell for cell in cells if any(map(str.isdigit, cell))}
    rates = [_rate_in(str(cell)) for cell in numbers]
    readable = [rate for rate in rates if rate is not None]
    if any("%" in cell for cell in numbers):
        return True
    return len(set(readable)) <= _MOST_RATES and (not rates or len(readable) > len(rates) / 2)


@lru_cache(maxsize=256)
def _rate_in(cell: str) -> Decimal | None:
    written = _RATE.fullmatch(cell[:QUOTED_LENGTH])
    if not written:
        return None
    rate = Decimal(written["number"].replace(",", "."))
    if written["percent"] or rate >= 1:
        rate /= 100
    is_likely = not rate or (rate >= _LOWEST_RATE and rate == round(rate, 3))
    if rate > _HIGHEST_RATE or not (written["percent"] or is_likely):
        return None
    return rate.normalize()
