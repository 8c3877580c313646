"""Values out of a platform's JSON. Its shape is the shop's to change, so a missing or odd value is simply unknown.

Numbers are expected as text, so that no price passes through a float.
"""

from decimal import Decimal
from typing import Any

from pricedawn.model.offer import Availability
from pricedawn.text.prices import MAX_AMOUNT

_MIN_AMOUNT = Decimal("0.001")


def at(value: Any, *path: str | int) -> Any:
    for key in path:
        if isinstance(key, int):
            value = value[key] if isinstance(value, list) and len(value) > key else None
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *path: str | int) -> str | None:
    found = at(value, *path)
    return found.strip() or None if isinstance(found, str) else None


def first_records(value: Any, limit: int) -> list[dict[str, Any]]:
    return [each for each in value[:limit] if isinstance(each, dict)] if isinstance(value, list) else []


def amount_at(value: Any, *path: str, decimals: int = 0) -> Decimal | None:
    """A positive number as a program wrote it. `decimals` is for one in minor units."""
    try:
        amount = Decimal((text_at(value, *path) or "")[:40]) / 10**decimals
        return amount if _MIN_AMOUNT < amount < MAX_AMOUNT else None
    except ArithmeticError:
        return None


def stocked(available: Any) -> Availability:
    if not isinstance(available, bool):
        return Availability.UNKNOWN
    return Availability.IN_STOCK if available else Availability.OUT_OF_STOCK
