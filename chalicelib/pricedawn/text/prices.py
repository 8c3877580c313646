"""Amounts of money out of free text."""

import re
from dataclasses import dataclass
from decimal import Decimal

from pricedawn.model.money import decimals_of
from pricedawn.text.currencies import SIGN, counts_in_thousands, currency_of
from pricedawn.text.numerals import MAX_AMOUNT, NUMERAL, ClearNumeral, read_numeral

MAX_TEXT = 300
MOST_TAX = Decimal("1.28")  # the highest ratio of a price with tax to the same price without
RANGE_DASH = re.compile(r"\s*(?:[-–—~]|to|a|bis|à)\s*")

_NOT_A_PERCENTAGE = r"(?![\d.,]* ?%)"
_ONLY_CENTS = r"[.,]\d\d(?![\d.,])"
_AFTER_ABBREVIATION = r"(?<=[^\W\d][.,])"  # as in "Rs.499"
_NUMBER = re.compile(rf"(?<![\d.,])(?:{_ONLY_CENTS}|{NUMERAL}){_NOT_A_PERCENTAGE}|{_AFTER_ABBREVIATION}{NUMERAL}")
_SIGNED_NUMBER = re.compile(rf"(?:{SIGN}) ?({NUMERAL}){_NOT_A_PERCENTAGE}|(?<![\d.,])({NUMERAL}) ?(?:{SIGN})")
_EURO_AS_POINT = re.compile(r"(?<=\d) ?€ ?(?=\d\d(?![\d.,]| ?[%€]))")  # 12€99
_LOOSE_CENTS = re.compile(r"(?<=\d)(?: ([.,]) ?|([.,]) )(?=\d\d(?![\d.,%]))")  # 12, 99
_PLAIN = re.compile(r"[0-9]{1,12}(?:\.[0-9]{1,2})?")
_EXPONENT = re.compile(r"[0-9](?:\.[0-9]{1,20})?[eE][+-]?[0-9]{1,2}")
_NEGATIVE = re.compile(rf"(?:(?:{SIGN}) ?)?[-−] ?(?:(?:{SIGN}) ?)?\d")


@dataclass(frozen=True, slots=True)
class Price:
    amount: Decimal
    currency: str | None
    ambiguous: bool = False  # its one separator may as well mean a thousand times more, or less


def parse_price(text: str, currency: str | None = None, *, machine: bool = False) -> Price | None:
    """Give the first positive amount in the text.

    `currency` is what a bare or shared sign stands for. `machine` says that the text was written for programs,
    where a dot should be the decimal point.
    """
    if not text:
        return None
    if _PLAIN.fullmatch(text):
        amount = Decimal(text)
        return _price_if_sound(amount, currency, ambiguous=may_have_lost_thousands(amount, currency))
    text = " ".join(text[:MAX_TEXT].split())
    if _EXPONENT.fullmatch(text):
        return _price_if_sound(Decimal(text), currency)
    if _NEGATIVE.match(text):
        return None
    currency = currency_of(text, currency)
    text = _with_cents_joined(text)
    digits = _digits_of_price(text)
    if not digits:
        return None
    return parse_number(digits, currency, machine=machine and digits == text)


def parse_number(digits: str, currency: str | None, *, machine: bool = False) -> Price | None:
    """Read digits with separators. `12.990` is thousands, unless a program wrote it or the currency has 3 decimals."""
    numeral = read_numeral(digits)
    if numeral is None:
        return None
    if isinstance(numeral, ClearNumeral):
        return _price_if_sound(numeral.amount, currency)
    if numeral.has_apostrophe:
        return _price_if_sound(numeral.as_thousands, currency)
    if decimals_of(currency) == 3:
        return _price_if_sound(numeral.as_decimal, currency)
    if not machine or numeral.mark == "," or decimals_of(currency) == 0:
        return _price_if_sound(numeral.as_thousands, currency)
    # A program pads cents with a zero, and a price in thousands is round too. Any other last digit is unclear.
    ambiguous = currency is None or not digits.endswith("0")
    if counts_in_thousands(currency):
        return _price_if_sound(numeral.as_thousands, currency, ambiguous=ambiguous)
    return _price_if_sound(numeral.as_decimal, currency, ambiguous=ambiguous)


def may_have_lost_thousands(amount: Decimal, currency: str | None) -> bool:
    """Tell whether this is like 12.99 pesos, which is 12.990 after a trip through a float or a spreadsheet."""
    return amount < 1000 and amount % 1 != 0 and decimals_of(currency) == 0


def _with_cents_joined(text: str) -> str:
    if text.count("€") == 1:
        text = _EURO_AS_POINT.sub(",", text)
    return _LOOSE_CENTS.sub(r"\1\2", text)


def _digits_of_price(text: str) -> str | None:
    """Give the first number, unless a later one has the sign: 60 in `2 litres, $60`, but 26 in `26 to 50 €`."""
    first = _NUMBER.search(text)
    if not first:
        return None
    signed = _SIGNED_NUMBER.search(text)
    if not signed or signed.start() < first.end():
        return first[0]
    if RANGE_DASH.fullmatch(text, first.end(), signed.start()):
        return first[0]
    return signed[1] or signed[2]


def _price_if_sound(amount: Decimal, currency: str | None, *, ambiguous: bool = False) -> Price | None:
    if not 0 < amount < MAX_AMOUNT:
        return None
    return Price(amount, currency, ambiguous)
