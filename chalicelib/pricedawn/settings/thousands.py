"""Numbers such as 1.050, which TOML reads as about 1, and a shop of pesos means as 1050."""

import re
import tomllib
from collections.abc import Iterator

from pricedawn.model.money import decimals_of
from pricedawn.text.currencies import counts_in_thousands

_LIKE_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_NOT_MONEY = ("bot", "crawl", "matching", "delay", "every_hours")  # sections and keys
_ENDINGS_OF_MONEY_KEYS = ("amount", "shipping", "shipping_from", "endings", "ceiling")  # other text may be a SKU


class _TypedFloat(str):
    """A number with a point, as it was typed."""


def doubtful_amounts(settings_text: str, currency: str) -> Iterator[str]:
    """Give a sentence for each amount or rate whose point may part the thousands."""
    if not _has_small_units(currency):
        return
    for path, typed in _floats_in(tomllib.loads(settings_text, parse_float=_TypedFloat), ()):
        is_money = path[0] not in _NOT_MONEY and path[-1] not in _NOT_MONEY
        is_rate_between_pesos = path[0] == "rates" and _has_small_units(path[-1].upper())
        if is_money and not is_rate_between_pesos and _LIKE_THOUSANDS.fullmatch(typed):
            whole = typed.replace(".", "")
            about = typed.partition(".")[0]
            advice = f"Write {whole}, or {typed}0 if you mean that"
            yield f"{'.'.join(path)}: {typed} would be read as about {about} {currency}. {advice}."


def _has_small_units(currency: str) -> bool:
    return decimals_of(currency) == 0 or counts_in_thousands(currency)


def _floats_in(value: object, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Give each number that has a point, bare or in quotes, with the keys that lead to it."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _floats_in(inner, (*path, key))
    elif isinstance(value, list):
        for inner in value:
            yield from _floats_in(inner, path)
    elif isinstance(value, str):
        is_of_money = path[0] == "rates" or path[-1].endswith(_ENDINGS_OF_MONEY_KEYS)
        if is_of_money or isinstance(value, _TypedFloat):
            yield path, value
