"""A price of ours, as a person types it into a field."""

import re
from decimal import Decimal

from pricedawn.model.money import Money
from pricedawn.text.numerals import MAX_AMOUNT, AmbiguousNumeral, read_numeral

_LONGEST = 40
_SIGNS = r"(?:[A-Z]{0,2}\$|S/\.?|[€£¥])"


def read_typed_price(text: str, currency: str, *, near: Decimal) -> Decimal | None:
    """Give the amount, or None unless it is a price that the currency can have.

    "1.204" has two meanings that are a thousand times apart, so the one closer to `near` is taken.
    """
    if len(text) > _LONGEST:
        return None
    sign = f"(?:{_SIGNS}|{re.escape(currency)})"
    digits = re.sub(rf"^{sign}\s*|\s*{sign}$", "", text.strip().upper())
    numeral = read_numeral(digits)
    if numeral is None:
        return None
    if isinstance(numeral, AmbiguousNumeral):
        is_closer_as_thousands = numeral.as_decimal * numeral.as_thousands < near * near  # their ratios, compared
        amount = numeral.as_thousands if is_closer_as_thousands else numeral.as_decimal
    elif numeral.is_regular:
        amount = numeral.amount
    else:
        return None
    if not 0 < amount < MAX_AMOUNT:
        return None
    rounded = Money(amount, currency).rounded()
    return rounded if rounded == amount else None
