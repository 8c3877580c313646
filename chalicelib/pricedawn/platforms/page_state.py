"""Find the state that a platform writes into a page's scripts."""

from typing import Any

from pricedawn.formats.html.described import MAX_LISTINGS, Described
from pricedawn.formats.html.lenient_json import parse_json
from pricedawn.text.shop_json import first_records

LIST_OF_PRODUCTS = Described(None, None, ())
"""What a reader gives for a category or a page of search results."""

_MAX_GAP = 200  # characters between a mark and its value


def records(value: Any) -> list[dict[str, Any]]:
    """Give the objects in a JSON list, up to the number of listings that a page may have."""
    return first_records(value, MAX_LISTINGS)


def value_after(script: str, mark: str) -> Any:
    """Give the JSON that follows a mark such as `var meta`, past any `=` or `:`. None if there is none."""
    found = script.find(mark)
    if found < 0:
        return None
    mark_end = found + len(mark)
    following = script[mark_end : mark_end + _MAX_GAP]
    gap = len(following) - len(following.lstrip(" \t\r\n=:"))
    return parse_json(script, mark_end + gap)
