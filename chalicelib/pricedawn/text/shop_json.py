"""Values out of a platform's JSON. Its shape is the shop's to change, so a missing or odd value is simply unknown.

Numbers are expected as text, so that no price passes through a float.
"""

from decimal import Decimal
from typing import Any

from pricedawn.model.offer import Availability
from pricedawn.text.numerals import MAX_AMOUNT

_MIN_AMOUNT = Decimal("0.001")
_MAX_NUMBER_LENGTH = 40


def at(value: Any, *path: str | int) -> Any:
    """Follow a path of keys and list positions. None if it leads nowhere."""
    for key in path:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and isinstance(key, int) and key < len(value):
            value = value[key]
        else:
            return None
    return value


def text_at(value: Any, *path: str | int) -> str | None:
    """Give the text at this path, without spaces around it. None if it is blank, or is no text."""
    found = at(value, *path)
    if not isinstance(found, str):
        return None
    return found.strip() or None


def first_records(value: Any, limit: int) -> list[dict[str, Any]]:
    """Give the objects among the first `limit` members of a list. Anything but a list has none."""
    if not isinstance(value, list):
        return []
    return [member for member in value[:limit] if isinstance(member, dict)]


def amount_at(value: Any, *path: str, decimals: int = 0) -> Decimal | None:
    """Give the positive number at this path, as a program wrote it. `decimals` is for one in minor units."""
    text = text_at(value, *path)
    if text is None:
        return None
    try:
        amount: Decimal = Decimal(text[:_MAX_NUMBER_LENGTH]) / 10**decimals
        if _MIN_AMOUNT < amount < MAX_AMOUNT:
            return amount
    except ArithmeticError:  # it is no number, or is NaN
        pass
    return None


def stocked(available: Any) -> Availability:
    """Turn JSON's true or false into an availability. Any other value is unknown."""
    if available is True:
        return Availability.IN_STOCK
    if available is False:
        return Availability.OUT_OF_STOCK
    return Availability.UNKNOWN
