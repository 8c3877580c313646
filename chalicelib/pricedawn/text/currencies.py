"""Currencies out of signs and codes. `currency_signs.txt` lists the signs."""

import re
from importlib.resources import files

from pricedawn.model.money import currencies


def _read_signs() -> dict[str, list[str]]:
    """Give the currencies that each sign may stand for. A code counts as a sign of its own currency."""
    meanings: dict[str, list[str]] = {}
    for line in files(__package__).joinpath("currency_signs.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            continue
        code = line[:3]
        for sign in line.split():
            meanings.setdefault(sign, []).append(code)
    return meanings


def _any_of(signs: list[str]) -> str:
    """Give a pattern for the longest of the signs. Grouped by first character, hundreds are tried as fast as dozens."""
    endings: dict[str, list[str]] = {}
    for sign in sorted(signs, key=lambda sign: (-len(sign), sign)):
        endings.setdefault(sign[0], []).append(re.escape(sign[1:]))
    return "|".join(f"{re.escape(first)}(?:{'|'.join(rests)})" for first, rests in endings.items())


_MEANINGS = _read_signs()
_OLD_CODES = {"RUR": "RUB", "RMB": "CNY", "NIS": "ILS", "NTD": "TWD"}
_NO_CURRENCY = "XXX"
# A price under a hundred of these is next to unheard of, although they have cents on paper.
_IN_THOUSANDS = frozenset({"ARS", "COP", "CRC", "HUF", "IDR", "KZT", "LBP", "NGN", "TZS", "UZS"})

_LETTER = "A-Za-zÀ-ÿА-я"
_WORDS = [sign for sign in _MEANINGS if re.match(f"[{_LETTER}]", sign) and sign not in ("R", "Q")]
_SYMBOLS = [sign for sign in _MEANINGS if not re.match(f"[{_LETTER}]", sign)]
_LONE_LETTER = r"[RQ](?= ?\d[\d .,]{2})"  # a rand or a quetzal only before an amount
_SPELT = rf"(?:{_any_of(_WORDS)})(?![{_LETTER}])\.?|{_LONE_LETTER}"
SIGN = rf"{_any_of(_SYMBOLS)}|(?<![{_LETTER}])(?:{_SPELT})"
"""A pattern for any currency sign or code."""
SIGNS = tuple(_MEANINGS)
_SIGN = re.compile(SIGN)


def currency_code(text: str | None) -> str | None:
    """Give the ISO code in a field that should hold one, but may hold an old code or a sign."""
    written = (text or "").strip()
    if not written:
        return None
    code = _OLD_CODES.get(written, written).upper()
    if code in currencies() and code != _NO_CURRENCY:
        return code
    return currency_of(written[:20])


def currency_of(text: str, usual: str | None = None) -> str | None:
    """Give the currency that a price's text names. With no sign, or one that fits it, that is the usual one."""
    meanings = [_MEANINGS.get(sign.rstrip("."), []) for sign in _SIGN.findall(text)]
    if not meanings:
        return usual
    narrowest = min(meanings, key=len)
    if usual in narrowest:
        return usual
    if len(narrowest) == 1:
        return narrowest[0]
    return None


def currency_of_sign(sign: str) -> str | None:
    """Give the one currency that a whole sign or code stands for. "$" stands for many, so it gives None."""
    code = sign.upper().strip("$")
    if code in currencies():
        return code
    for spelling in (sign, sign.upper(), sign.lower()):
        meanings = _MEANINGS.get(spelling, [])
        if len(meanings) == 1:
            return meanings[0]
    return None


def counts_in_thousands(currency: str | None) -> bool:
    """Tell whether everyday prices in the currency run to thousands."""
    return currency in _IN_THOUSANDS
