"""Numbers as people write them. What "1.204" means is decided by its column, and then by its currency."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_group_symbol

from pricedawn.formats.table.rows import Number
from pricedawn.model.money import currencies, decimals_of

_AMOUNT = re.compile(
    r"'?([^\d.,()-]{0,8}?|[A-Za-z]{1,3}/?\.)\s*(-?)\s*([.,]?\d(?:[\d.,'’\s]*\d)?)(?:[.,]-?)?\s*(\D{0,12})"
)
_SPACING = re.compile(r"(?<=\d)['’\s](?=\d{3}(?!\d))")
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_WRITTEN_WITH = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?"),
}
_EXPONENT = re.compile(r"\d[.,](\d+)[Ee]\+(\d\d)")
_OTHER = {".": ",", ",": "."}
_SIGNS = {"€": "EUR", "EURO": "EUR", "EUROS": "EUR", "£": "GBP", "US$": "USD", "U$S": "USD", "U$D": "USD", "R$": "BRL"}
_SIGNS |= {"S/": "PEN", "UF": "CLF", "MX$": "MXN", "AR$": "ARS", "CA$": "CAD", "A$": "AUD", "₹": "INR"}
_SHARED_SIGNS = {"", "$", "¥", "$U", "RD$", "BS", "GS", "₲", "₡", "Q", "L", "KR", "PESOS"}
_COUNT_WORDS = re.compile(r"^[+>x]\s*|\s*(\+|u[a-z]*\.?|pcs)$", re.IGNORECASE)
_WHOLE_UNITS = "JPY"  # a count is written as a currency with no decimals is
_LARGEST = Decimal(10) ** 12


class BadCell(ValueError):
    """The message says what is wrong with a cell, and how to put it right."""


@dataclass(frozen=True, slots=True)
class Notation:
    """What the unmistakable numbers of a column show."""

    decimal_marks: frozenset[str] = frozenset()
    long_marks: frozenset[str] = frozenset()  # surely decimal even before three digits

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Notation":
        marks, long_marks = set(), set()
        for cell in {cell for cell in cells if not isinstance(cell, Number) and ("." in cell or "," in cell)}:
            digits = _SPACING.sub("", found[3]) if (found := _AMOUNT.fullmatch(cell)) else ""
            fitting = [mark for mark, pattern in _WRITTEN_WITH.items() if pattern.fullmatch(digits)]
            if len(fitting) == 1:
                marks.add(mark := fitting[0])
                if len(digits.partition(mark)[2]) > 2:
                    long_marks.add(mark)
        return cls(frozenset(marks), frozenset(long_marks))

    @classmethod
    def stated(cls, mark: str) -> "Notation":
        return cls(frozenset(mark), frozenset(mark))


@lru_cache(maxsize=8192)
def split_amount(cell: str) -> tuple[str, str | None]:
    """The signed digits of a cell, and the currency that it names."""
    if not (found := _AMOUNT.fullmatch(_spelt_out(cell))):
        raise BadCell(f'"{cell[:40]}" is not a number.')
    named = None
    for label in (found[1], found[4]):
        label = label.upper().replace(" ", "").rstrip(".")
        if (code := _SIGNS.get(label) or label.strip("$")) in currencies():
            named = code
        elif label not in _SHARED_SIGNS:
            raise BadCell(f'"{cell[:40]}" is not a number. Leave only the amount in the cell.')
    return found[2] + _SPACING.sub("", found[3]), named


def _spelt_out(cell: str) -> str:
    """Wide digits as plain ones, and 1.20450E+03 as 1204.50. 1.2E+06 has lost digits, so it is left to be refused."""
    cell = unicodedata.normalize("NFKC", cell)
    if (found := _EXPONENT.fullmatch(cell)) and len(found[1]) >= int(found[2]):
        return f"{Decimal(cell.replace(',', '.')):.4f}"
    return cell


def read_amount(cell: str, notation: Notation, currency: str | None) -> Decimal:
    digits = cell if isinstance(cell, Number) or cell.isdecimal() else _plain(cell, notation, currency)
    if (amount := Decimal(digits)) < 0:
        raise BadCell(f"{cell} is below zero.")
    if amount >= _LARGEST:
        raise BadCell(f"{cell[:40]} is too large to be an amount. Is it in the right column?")
    return amount


def read_count(cell: str) -> int:
    """A number of units. Goods sold by weight have fractions, and part of a unit counts as one."""
    if "$" in cell or "€" in cell or len(cell) > 20:
        raise BadCell(f'"{cell[:40]}" is not a number of units.')
    bare = _COUNT_WORDS.sub("", cell)
    digits = cell if isinstance(cell, Number) or cell.isdecimal() else _plain(bare, Notation(), _WHOLE_UNITS)
    return int(Decimal(digits).to_integral_value("ROUND_CEILING"))


def _plain(cell: str, notation: Notation, currency: str | None) -> str:
    signed, _ = split_amount(cell)
    digits = signed.lstrip("-")
    if either := _EITHER.fullmatch(digits):
        mark = _decimal_mark(either[1], notation, currency)
        if mark is None:
            raise BadCell(
                f'"{cell}" could be {digits.replace(either[1], "")} or about {digits[:-4]}. Write it with two '
                "decimals or none, or set decimal_separator under [catalog]."
            )
    elif not (mark := next((mark for mark, pattern in _WRITTEN_WITH.items() if pattern.fullmatch(digits)), None)):
        raise BadCell(f'"{cell[:40]}" is not a number.')
    return signed.replace(_OTHER[mark], "").replace(mark, ".")


def _decimal_mark(seen: str, notation: Notation, currency: str | None) -> str | None:
    """The decimal mark of a number whose only mark, `seen`, stands before three digits."""
    if notation.long_marks == notation.decimal_marks == {seen}:
        return seen
    if notation.decimal_marks == {_OTHER[seen]} or decimals_of(currency) == 0:
        return _OTHER[seen]
    usual_for_thousands = _group_mark(currency) == seen
    if notation.decimal_marks:
        # Beside 9.99 dollars, 1.204 has three decimals. Beside 9555.01 pesos, someone may have typed thousands.
        return seen if notation.decimal_marks == {seen} and _group_mark(currency) == _OTHER[seen] else None
    if decimals_of(currency) == 3:
        return None if usual_for_thousands else seen
    return _OTHER[seen] if usual_for_thousands else None


@cache
def _group_mark(currency: str | None) -> str | None:
    """What separates thousands in the currency's own country. The euro's countries disagree."""
    if not currency or currency == "EUR" or currency.startswith("X"):
        return None
    try:
        return get_group_symbol(Locale.parse(f"und_{currency[:2]}"))
    except (UnknownLocaleError, ValueError):
        return None
