"""Reading state whose shape is the shop's to change: a missing or odd value is simply unknown."""

from decimal import Decimal
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from pricedawn.extract.described import MAX_LISTINGS
from pricedawn.extract.lenient_json import parse_json
from pricedawn.model.offer import Availability
from pricedawn.text.prices import MAX_AMOUNT


def at(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *path: str) -> str | None:
    found = at(value, *path)
    return found.strip() or None if isinstance(found, str) else None


def records(value: Any) -> list[dict[str, Any]]:
    return [item for item in value[:MAX_LISTINGS] if isinstance(item, dict)] if isinstance(value, list) else []


def amount_at(value: Any, *path: str, cents: bool = False) -> Decimal | None:
    """A positive number as a program wrote it."""
    try:
        amount = Decimal((text_at(value, *path) or "")[:40])
        return (amount / 100 if cents else amount) if Decimal("0.001") < amount < MAX_AMOUNT else None
    except ArithmeticError:
        return None


def value_after(script: str, mark: str) -> Any:
    """The JSON that follows a mark such as `var meta =`."""
    found = script.find(mark)
    if found < 0:
        return None
    start = found + len(mark)
    rest = script[start : start + 200]
    return parse_json(script, start + len(rest) - len(rest.lstrip(" \t\r\n=:")))


def stocked(available: Any) -> Availability:
    if not isinstance(available, bool):
        return Availability.UNKNOWN
    return Availability.IN_STOCK if available else Availability.OUT_OF_STOCK


def with_query(url: str, values: dict[str, str]) -> str:
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query, keep_blank_values=True)) | values
    return parts._replace(query=urlencode(query, errors="replace"), fragment="").geturl()
