"""Amounts of money out of free text."""

import re
from dataclasses import dataclass
from decimal import Decimal

from pricedawn.model.money import decimals_of
from pricedawn.text.currencies import SIGN, counts_in_thousands, currency_of

MAX_AMOUNT = Decimal(10) ** 12
MAX_TEXT = 300
MOST_TAX = Decimal("1.28")  # a price with tax over the same without
# Digits in groups of three, which a space or an apostrophe may part too; or else any run of digits, dots and commas.
NUMBER = r"\d(?:\d{0,2}(?:['’]\d{3}[.,]\d{3}|(?:[ '’]\d{3})+)(?:[.,]\d{1,2})?(?!\d)|\d*(?:[.,]\d+)*)"
_NUMBER = re.compile(rf"(?<![\d.,])(?:[.,]\d\d(?![\d.,])|{NUMBER})(?![\d.,]* ?%)|(?<=[^\W\d][.,]){NUMBER}")
_MILLIONS = re.compile(r"(\d{1,3})['’](\d{3})[.,](\d{3})(?:[.,](\d{1,2}))?")  # 1'299.900 in Colombia and Mexico
_SIGNED_NUMBER = re.compile(rf"(?:{SIGN}) ?({NUMBER})(?![\d.,]* ?%)|(?<![\d.,])({NUMBER}) ?(?:{SIGN})")
_EURO_AS_POINT = re.compile(r"(?<=\d) ?€ ?(?=\d\d(?![\d.,]| ?[%€]))")
_LOOSE_CENTS = re.compile(r"(?<=\d)(?: ([.,]) ?|([.,]) )(?=\d\d(?![\d.,%]))")
RANGE_DASH = re.compile(r"\s*(?:[-–—~]|to|a|bis|à)\s*")
_PLAIN = re.compile(r"[0-9]{1,12}(?:\.[0-9]{1,2})?")
_EXPONENT = re.compile(r"[0-9](?:\.[0-9]{1,20})?[eE][+-]?[0-9]{1,2}")
_NEGATIVE = re.compile(rf"(?:(?:{SIGN}) ?)?[-−] ?(?:(?:{SIGN}) ?)?\d")


@dataclass(frozen=True, slots=True)
class Price:
    amount: Decimal
    currency: str | None
    ambiguous: bool = False  # its one separator may as well mean a thousand times more, or less


def parse_price(text: str, currency: str | None = None, *, machine: bool = False) -> Price | None:
    """The first positive amount in the text.

    `currency` is what a bare or shared sign stands for. `machine` says that the text was written for programs,
    where a dot should be the decimal point.
    """
    if not text:
        return None
    if _PLAIN.fullmatch(text):
        amount = Decimal(text)
        # 12.99 pesos is 12.990 after a trip through a float.
        return _positive(amount, currency, amount < 1000 and amount % 1 != 0 and decimals_of(currency) == 0)
    text = " ".join(text[:MAX_TEXT].split())
    if _EXPONENT.fullmatch(text):
        return _positive(Decimal(text), currency)
    if _NEGATIVE.match(text):
        return None
    currency = currency_of(text, currency)
    if text.count("€") == 1:
        text = _EURO_AS_POINT.sub(",", text)
    text = _LOOSE_CENTS.sub(r"\1\2", text)
    number = _NUMBER.search(text)
    if not number:
        return None
    signed = _SIGNED_NUMBER.search(text)
    digits = signed[1] or signed[2] if signed and _stands_apart(text, number, signed) else number[0]
    return parse_number(digits, currency, machine=machine and digits == text)


def _stands_apart(text: str, first: re.Match[str], signed: re.Match[str]) -> bool:
    """As in `2 litres, $60`, and not in `26 to 50 €`."""
    return signed.start() >= first.end() and not RANGE_DASH.fullmatch(text, first.end(), signed.start())


def parse_number(digits: str, currency: str | None, *, machine: bool = False) -> Price | None:
    """Digits with separators, such as `12.990`: twelve thousand pesos in Chile, and thirteen euros in Spain."""
    if millions := _MILLIONS.fullmatch(digits):
        return _positive(Decimal(f"{millions[1]}{millions[2]}{millions[3]}.{millions[4] or 0}"), currency)
    digits = digits.replace(" ", "").replace("'", "").replace("’", "")
    groups = digits.replace(",", ".").split(".")
    if len(groups) == 1:
        return _positive(Decimal(digits), currency)
    *whole, last = groups
    point = digits[-len(last) - 1]
    as_decimal, as_thousands = Decimal(f"{''.join(whole)}.{last}"), Decimal("".join(groups))
    if len(whole) > 1:
        if any(len(group) not in (2, 3) for group in whole[1:]) or (len(last) != 3 and len(whole[-1]) != 3):
            return None  # a date or a version
        return _positive(as_thousands if len(last) == 3 and digits.count(point) > 1 else as_decimal, currency)
    if len(last) != 3 or len(whole[0]) > 3 or not whole[0].strip("0") or decimals_of(currency) == 3:
        return _positive(as_decimal, currency)
    if not machine or point == "," or decimals_of(currency) == 0:
        return _positive(as_thousands, currency)
    # A program pads cents with a zero, and a price in thousands is round too. Any other last digit is unclear.
    ambiguous = currency is None or not last.endswith("0")
    return _positive(as_thousands if counts_in_thousands(currency) else as_decimal, currency, ambiguous)


def _positive(amount: Decimal, currency: str | None, ambiguous: bool = False) -> Price | None:
    return Price(amount, currency, ambiguous) if 0 < amount < MAX_AMOUNT else None
