"""JSON as shops write it. Numbers stay text, since `12.990` can't be read before its currency is known."""

import json
import re
from typing import Any

MAX_REPAIRED = 300_000  # characters
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False)
_START = re.compile(r"\{|\[(?=\s{0,200}[{[])")
_BAD_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')
_MAX_MENDS, _MAX_VALUES = 40, 200


def parse_json(text: str, start: int = 0) -> Any:
    """The value that starts there, whatever follows it, or None."""
    try:
        return _DECODER.raw_decode(text, start)[0]
    except (ValueError, RecursionError):
        return None


def parse_block(text: str) -> list[Any]:
    """Every value in a script, after mending the usual slips of templates."""
    values: list[Any] = []
    position, mends = 0, 0
    while (start := _START.search(text, position)) and mends < _MAX_MENDS and len(values) < _MAX_VALUES:
        try:
            value, position = _DECODER.raw_decode(text, start.start())
            values.append(value)
        except RecursionError:
            break
        except json.JSONDecodeError as error:
            mended = _mend(text, start.start(), error) if len(text) < MAX_REPAIRED else None
            if mended is None:
                break
            text, position, mends = mended, 0, mends + 1
    return values


def _mend(text: str, start: int, error: json.JSONDecodeError) -> str | None:
    before, after = text[start : error.pos].rstrip(), text[error.pos :]
    if "escape" in error.msg:
        return _BAD_ESCAPE.sub(lambda found: found[1] or "", text[start:])
    if not after:
        return None
    if before.endswith(":") and after[0] in ",}":
        return f"{before}null{after}"
    if "delimiter" in error.msg and after[0] in '"{' and text[error.pos - 1].isspace():
        return f"{before},{after}"
    if "delimiter" in error.msg and before.endswith('"') and not after.startswith(("//", "/*")):
        return f'{before[:-1]}\\"{text[start + len(before) :]}'  # a quote inside a string
    if before.endswith(",") and after[0] in "}],":
        return before[:-1] + after
    if after.startswith(("//", "/*")):
        return before + after.partition("\n" if after[1] == "/" else "*/")[2]
    return None
