"""Amounts and counts out of cells. What "1.204" means is decided by its column, and then by its currency."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_CEILING, Decimal
from functools import cache, lru_cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_group_symbol

from pricedawn.formats.table.rows import Number, NumberInCurrency, Percentage
from pricedawn.formats.table.vocabulary import is_formula_error
from pricedawn.language.problem import Problem
from pricedawn.model.money import decimals_of
from pricedawn.text.currencies import currency_of_sign
from pricedawn.text.numerals import MAX_AMOUNT, OTHER_MARK, AmbiguousNumeral, ClearNumeral, read_numeral

QUOTED_LENGTH = 40
"""How many characters of a cell a message quotes."""
QUOTED_NOTE = 120
"""And of a title or a note."""

_AMOUNT = re.compile(
    r"""
    '?                                               # keeps the cell text in a spreadsheet
    (?P<before>[^\d.,()-]{0,8}?|[A-Za-z]{1,3}/?\.)   # a currency: "$", "CLP", "S/."
    \s*(?P<minus>-?)\s*
    (?P<digits>[.,]?\d(?:[\d.,'’\s]*\d)?)
    (?:[.,]-?)?                                      # "9.990.-" has no cents
    \s*(?P<after>\D{0,12})
    """,
    re.VERBOSE,
)
_EXPONENT = re.compile(r"\d[.,](?P<decimals>\d+)[Ee]\+(?P<power>\d\d)")
# In a merchant's own file, these stand for whatever its currency is.
_LOCAL_SIGNS = {"", "$", "¥", "$U", "RD$", "BS", "GS", "₲", "₡", "Q", "L", "KR", "PESOS"}
_SIGNS_OF_CONTRACTS = {"UF": "CLF"}  # in price lists, and not on shops' pages
_AROUND_A_COUNT = re.compile(r"^[+>x]\s*|\s*(\+|u[a-z]*\.?|pcs)$", re.IGNORECASE)  # ">10", "x6", "12 uds."
_LONGEST_COUNT = 20  # characters


class BadCell(ValueError):
    """A cell that can't be read. Its problem says why, and how to put it right."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


class AmbiguousAmount(BadCell):
    """An amount that the setting `decimal_separator` would settle."""


@dataclass(frozen=True, slots=True)
class Notation:
    """What the clear numbers of a column show about how it is written."""

    decimal_marks: frozenset[str] = frozenset()
    marks_of_long_decimals: frozenset[str] = frozenset()  # seen before three or more decimals

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Notation":
        """Gather the evidence of a column's cells. A number stored in a workbook shows nothing of how people type."""
        typed = {cell for cell in cells if not isinstance(cell, Number) and not cell.isdecimal()}
        decimal_marks = set()
        marks_of_long_decimals = set()
        for cell in typed:
            parts = _AMOUNT.fullmatch(cell)
            if not parts:
                continue
            numeral = read_numeral(parts["digits"])
            if isinstance(numeral, ClearNumeral) and numeral.is_regular and numeral.decimal_mark:
                decimal_marks.add(numeral.decimal_mark)
                if numeral.decimal_places > 2:
                    marks_of_long_decimals.add(numeral.decimal_mark)
        return cls(frozenset(decimal_marks), frozenset(marks_of_long_decimals))

    @classmethod
    def stated(cls, decimal_mark: str) -> "Notation":
        """Give the notation that the settings state, which leaves no doubt."""
        return cls(frozenset(decimal_mark), frozenset(decimal_mark))


@dataclass(frozen=True, slots=True)
class _WrittenAmount:
    digits: str
    is_negative: bool
    currency: str | None


def read_amount(cell: str, notation: Notation, currency: str | None) -> Decimal:
    """Read an amount of money, which is zero or more. Raises BadCell."""
    amount = _read_number(cell, notation, currency)
    if isinstance(amount, AmbiguousNumeral):
        about = int(amount.as_decimal)
        raise AmbiguousAmount(Problem.of("cell.ambiguous", cell=cell, large=amount.as_thousands, small=about))
    if amount < 0:
        raise BadCell(Problem.of("cell.below_zero", cell=cell))
    if amount >= MAX_AMOUNT:
        raise BadCell(Problem.of("cell.too_large", cell=cell[:QUOTED_LENGTH]))
    return amount


def read_count(cell: str) -> int:
    """Read a number of units. Goods sold by weight have fractions, and part of a unit counts as one. Raises BadCell."""
    if "$" in cell or "€" in cell or len(cell) > _LONGEST_COUNT:
        raise BadCell(Problem.of("cell.not_a_count", cell=cell[:QUOTED_LENGTH]))
    if not isinstance(cell, Number):
        cell = _AROUND_A_COUNT.sub("", cell)
    return int(read_preferring_thousands(cell, Notation()).to_integral_value(ROUND_CEILING))


def read_preferring_thousands(cell: str, notation: Notation) -> Decimal:
    """Read a number of things that have no cents: "1.204" is thousands, unless the column shows otherwise."""
    number = _read_number(cell, notation, currency=None)
    if not isinstance(number, AmbiguousNumeral):
        return number
    if _split(cell).is_negative:
        return -number.as_thousands
    return number.as_thousands


def currency_in_cell(cell: str) -> str | None:
    """Give the currency that an amount's cell names, in its text or its format, if any. Raises BadCell."""
    if isinstance(cell, NumberInCurrency):
        return cell.currency
    if cell.replace(".", "").isdecimal():
        return None
    return _split(cell).currency


def currency_of_label(label: str) -> str | None:
    """Give the currency that a code or a sign names, or None for one such as "$". Raises BadCell if it is unknown."""
    return currency_in_cell(f"1 {label}")


def _read_number(cell: str, notation: Notation, currency: str | None) -> Decimal | AmbiguousNumeral:
    """Give the cell's number, or its two meanings if nothing settles which is meant."""
    if isinstance(cell, Percentage):
        raise BadCell(Problem.of("cell.percentage", cell=f"{(Decimal(cell) * 100).normalize():f}%"))
    if isinstance(cell, Number) or cell.isdecimal():
        return Decimal(cell)
    written = _split(cell)
    numeral = read_numeral(written.digits)
    if isinstance(numeral, AmbiguousNumeral):
        number = _settle(numeral, notation, currency)
        if number is None:
            return numeral
    elif numeral and numeral.is_regular:
        number = numeral.amount
    else:
        raise BadCell(Problem.of("cell.not_a_number", cell=cell[:QUOTED_LENGTH]))
    if written.is_negative:
        return -number
    return number


@lru_cache(maxsize=8192)
def _split(cell: str) -> _WrittenAmount:
    if is_formula_error(cell):
        raise BadCell(Problem.of("cell.formula_error", cell=cell[:QUOTED_LENGTH]))
    parts = _AMOUNT.fullmatch(_spelt_out(cell))
    if not parts:
        raise BadCell(Problem.of("cell.not_a_number", cell=cell[:QUOTED_LENGTH]))
    currency = None
    for label in (parts["before"], parts["after"]):
        sign = label.replace(" ", "").rstrip(".")
        if sign.upper() in _LOCAL_SIGNS:
            continue
        currency = currency_of_sign(sign) or _SIGNS_OF_CONTRACTS.get(sign.upper())
        if not currency:
            raise BadCell(Problem.of("cell.more_than_an_amount", cell=cell[:QUOTED_LENGTH]))
    return _WrittenAmount(parts["digits"], bool(parts["minus"]), currency)


def _spelt_out(cell: str) -> str:
    """Write wide digits as plain ones, and 1.20450E+03 as 1204.50. 1.2E+06 has lost digits: it stays, to be refused."""
    cell = unicodedata.normalize("NFKC", cell.replace("´", "'"))  # which would otherwise become a space and an accent
    exponent = _EXPONENT.fullmatch(cell)
    if exponent and len(exponent["decimals"]) >= int(exponent["power"]):
        return f"{Decimal(cell.replace(',', '.')):.4f}"
    return cell


def _settle(numeral: AmbiguousNumeral, notation: Notation, currency: str | None) -> Decimal | None:
    """Choose between the two meanings of a number such as "1.204". Give None where it would be a guess."""
    mark = numeral.mark
    other_mark = OTHER_MARK[mark]
    if notation.marks_of_long_decimals == notation.decimal_marks == {mark}:
        return numeral.as_decimal
    if notation.decimal_marks == {other_mark} or decimals_of(currency) == 0:
        return numeral.as_thousands
    local_mark = _local_thousands_mark(currency)
    if notation.decimal_marks:
        # Beside 9.99 dollars, 1.204 has three decimals. Beside 9555.01 pesos, someone may have typed thousands.
        if notation.decimal_marks == {mark} and local_mark == other_mark and not numeral.has_apostrophe:
            return numeral.as_decimal
        return None
    if decimals_of(currency) == 3:
        if local_mark == mark:
            return None
        return numeral.as_decimal
    if local_mark == mark or (numeral.has_apostrophe and local_mark == other_mark):
        return numeral.as_thousands
    return None


@cache
def _local_thousands_mark(currency: str | None) -> str | None:
    """Give what parts the thousands in the currency's own country. The euro's countries disagree."""
    if not currency or currency == "EUR" or currency.startswith("X"):  # codes with an X belong to no one country
        return None
    country = currency[:2]
    try:
        return get_group_symbol(Locale.parse(f"und_{country}"))
    except (UnknownLocaleError, ValueError):
        return None
