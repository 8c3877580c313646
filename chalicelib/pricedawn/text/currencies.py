"""Currencies out of signs and codes."""

import re
from importlib.resources import files

from pricedawn.model.money import currencies


def _read_signs() -> dict[str, list[str]]:
    """What each sign may stand for. A sign with several meanings names none of them by itself."""
    meanings: dict[str, list[str]] = {}
    for line in (files(__package__) / "currency_signs.txt").read_text(encoding="utf-8").splitlines():
        for sign in () if line.startswith("#") else line.split():
            meanings.setdefault(sign, []).append(line[:3])
    return meanings


_SIGNS = _read_signs()
_OLD_CODES = {"RUR": "RUB", "RMB": "CNY", "NIS": "ILS", "NTD": "TWD"}
# A price under a hundred of these is next to unheard of, although they have cents on paper.
_IN_THOUSANDS = frozenset({"ARS", "COP", "CRC", "HUF", "IDR", "KZT", "LBP", "NGN", "TZS", "UZS"})


def _alternatives(signs: list[str]) -> str:
    return "|".join(map(re.escape, sorted(signs, key=lambda sign: (-len(sign), sign))))


_LETTER = "A-Za-zÀ-ÿА-я"
_WORDS = [sign for sign in _SIGNS if re.match(f"[{_LETTER}]", sign) and sign not in ("R", "Q")]
_SYMBOLS = [sign for sign in _SIGNS if not re.match(f"[{_LETTER}]", sign)]
_SPELT = rf"(?:{_alternatives(_WORDS)})(?![{_LETTER}])\.?|[RQ](?= ?\d[\d .,]{{2}})"
SIGN = rf"{_alternatives(_SYMBOLS)}|(?<![{_LETTER}])(?:{_SPELT})"
"""A pattern for any currency sign or code."""
SIGNS = tuple(_SIGNS)
_SIGN = re.compile(SIGN)


def currency_code(text: str | None) -> str | None:
    """The ISO code in a field that should hold one."""
    if not (code := (text or "").strip()):
        return None
    code = _OLD_CODES.get(code, code)
    return code.upper() if code.upper() in currencies() and code.upper() != "XXX" else currency_of(code[:20])


def currency_of(text: str, usual: str | None = None) -> str | None:
    """The currency that a price's text names. With no sign, or one that fits it, that is the usual one."""
    meanings = [_SIGNS.get(sign.rstrip("."), []) for sign in _SIGN.findall(text)]
    if not meanings:
        return usual
    narrowest = min(meanings, key=len)
    if usual in narrowest:
        return usual
    return narrowest[0] if len(narrowest) == 1 else None


def counts_in_thousands(currency: str | None) -> bool:
    return currency in _IN_THOUSANDS
