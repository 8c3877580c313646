"""JSON as shops write it. Numbers stay text, since `12.990` can't be read before its currency is known."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

MAX_MENDED_LENGTH = 300_000  # characters
_MAX_MENDS = 40
_MAX_VALUES = 200
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False)
_CONTAINERS = (dict, list)
_VALUE_START = re.compile(r"\{|\[(?=\s{0,200}[{[])")
_ESCAPE_OR_LONE_BACKSLASH = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')


def parse_json(text: str, start: int = 0) -> Any:
    """Return the value that starts there, whatever follows it, or None."""
    try:
        return _DECODER.raw_decode(text, start)[0]
    except (ValueError, RecursionError):
        return None


def parse_block(text: str) -> list[Any]:
    """Return every value in a script, after mending the usual slips of templates."""
    values: list[Any] = []
    position = 0
    mends = 0
    while mends < _MAX_MENDS and len(values) < _MAX_VALUES:
        start = _VALUE_START.search(text, position)
        if not start:
            break
        try:
            value, position = _DECODER.raw_decode(text, start.start())
            values.append(value)
        except RecursionError:
            break
        except json.JSONDecodeError as error:
            if len(text) >= MAX_MENDED_LENGTH:
                break
            mended = _mend(text, start.start(), error)
            if mended is None:
                break
            text = mended
            position = 0
            mends += 1
    return values


def objects_within(values: Iterable[Any], limit: int) -> Iterator[dict[str, Any]]:
    """Give the objects in JSON values, the shallowest first. It goes no deeper once it has met `limit` values."""
    queue = list(values)
    for value in queue:  # it grows as we go
        if isinstance(value, dict):
            yield value
            children: Iterable[Any] = value.values()
        elif isinstance(value, list):
            children = value
        else:
            continue
        if len(queue) < limit:
            queue += [child for child in children if isinstance(child, _CONTAINERS)]


def _mend(text: str, start: int, error: json.JSONDecodeError) -> str | None:
    """Return the text from `start` on with the slip mended, or None if it is not one that we know."""
    if "escape" in error.msg:
        return _ESCAPE_OR_LONE_BACKSLASH.sub(lambda found: found[1] or "", text[start:])
    before = text[start : error.pos].rstrip()
    after = text[error.pos :]
    if not after:
        return None
    expected_delimiter = "delimiter" in error.msg
    if before.endswith(":") and after[0] in ",}":  # a missing value
        return f"{before}null{after}"
    if expected_delimiter and after[0] in '"{' and text[error.pos - 1].isspace():  # a missing comma
        return f"{before},{after}"
    if after.startswith("//"):  # a comment
        return before + after.partition("\n")[2]
    if after.startswith("/*"):
        return before + after.partition("*/")[2]
    if expected_delimiter and before.endswith('"'):  # a quote inside a string
        return before[:-1] + '\\"' + text[start + len(before) :]
    if before.endswith(",") and after[0] in "}],":  # a spare comma
        return before[:-1] + after
    return None
