"""Finding the state in a page's scripts, and the addresses of its variants."""

from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from pricedawn.formats.html.described import MAX_LISTINGS
from pricedawn.formats.html.lenient_json import parse_json
from pricedawn.text.shop_json import first_records


def records(value: Any) -> list[dict[str, Any]]:
    return first_records(value, MAX_LISTINGS)


def value_after(script: str, mark: str) -> Any:
    """The JSON that follows a mark such as `var meta =`."""
    found = script.find(mark)
    if found < 0:
        return None
    start = found + len(mark)
    rest = script[start : start + 200]
    return parse_json(script, start + len(rest) - len(rest.lstrip(" \t\r\n=:")))


def with_query(url: str, values: dict[str, str]) -> str:
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query, keep_blank_values=True)) | values
    return parts._replace(query=urlencode(query, errors="replace"), fragment="").geturl()
