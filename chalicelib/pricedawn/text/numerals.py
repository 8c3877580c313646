"""The one grammar of amounts: what digits and their separators can mean.

It settles all that the digits alone can. "1.204" has two meanings, and the caller chooses by what else it knows:
`text/prices.py` by a page's currency, and `formats/table/amounts.py` by the rest of a column.
"""

import re
from dataclasses import dataclass
from decimal import Decimal

MAX_AMOUNT = Decimal(10) ** 12
OTHER_MARK = {".": ",", ",": "."}
"""A mark is a dot or a comma. Where one stands before the decimals, the other parts the thousands."""

APOSTROPHES = "'’´"
_REST_OF_GROUPED = rf"\d{{0,2}}(?:[{APOSTROPHES}]\d{{3}}[.,]\d{{3}}|(?:[ '’]\d{{3}})+)(?:[.,]\d{{1,2}})?(?!\d)"
NUMERAL = rf"\d(?:{_REST_OF_GROUPED}|\d*(?:[.,]\d+)*)"
"""A pattern for a numeral in running text: groups of three parted by spaces or apostrophes, or digits and marks."""

_SPACER = re.compile(rf"(?<=\d)[{APOSTROPHES}\s](?=\d{{3}}(?!\d))")
_MILLIONS = re.compile(rf"(\d{{1,3}})[{APOSTROPHES}](?=\d{{3}}([.,])\d{{3}}(?!\d))")
_DIGITS_AND_MARKS = re.compile(r"[.,]?\d+(?:[.,]\d+)*")
_REGULAR = re.compile(r"(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?|(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?")


@dataclass(frozen=True, slots=True)
class ClearNumeral:
    """Digits with one meaning, such as "990", "3,20" or "1.254.990"."""

    amount: Decimal
    decimal_mark: str | None = None  # the one that its writer uses, if the digits show it
    decimal_places: int = 0
    is_regular: bool = True  # false for "1,23,456" or "1.234.56", which shops print but may be slips in a table


@dataclass(frozen=True, slots=True, kw_only=True)
class AmbiguousNumeral:
    """Digits whose only mark stands before the last three, such as "1.204"."""

    mark: str
    as_decimal: Decimal
    as_thousands: Decimal
    has_apostrophe: bool  # 1'299.900 is over a million in Colombia and Mexico, but not in Switzerland


def read_numeral(text: str) -> ClearNumeral | AmbiguousNumeral | None:
    """Give what the digits can mean, or None if they are no amount, as a date or a version is not."""
    if text.isdecimal():
        return ClearNumeral(Decimal(text))
    digits = _SPACER.sub("", text)
    if not _DIGITS_AND_MARKS.fullmatch(digits):
        return None
    groups = digits.replace(",", ".").split(".")
    if len(groups) == 1:
        return ClearNumeral(Decimal(digits))
    if len(groups) == 2:
        return _with_one_mark(digits, groups, has_apostrophe=bool(_MILLIONS.match(text)))
    # An apostrophe for millions stands for the mark that parts the thousands.
    return _with_several_marks(_SPACER.sub("", _MILLIONS.sub(r"\1\2", text)))


def _with_one_mark(digits: str, groups: list[str], *, has_apostrophe: bool) -> ClearNumeral | AmbiguousNumeral:
    whole, last = groups
    mark = digits[len(whole)]
    as_decimal = Decimal(f"{whole}.{last}")
    could_be_thousands = len(last) == 3 and len(whole) <= 3 and whole.strip("0")
    if could_be_thousands or has_apostrophe:
        as_thousands = Decimal(whole + last)
        return AmbiguousNumeral(
            mark=mark, as_decimal=as_decimal, as_thousands=as_thousands, has_apostrophe=has_apostrophe
        )
    return ClearNumeral(as_decimal, decimal_mark=mark, decimal_places=len(last))


def _with_several_marks(digits: str) -> ClearNumeral | None:
    *whole, last = digits.replace(",", ".").split(".")
    if any(len(group) not in (2, 3) for group in whole[1:]):  # India groups its digits in twos
        return None
    if len(last) != 3 and len(whole[-1]) != 3:
        return None
    last_mark = digits[-len(last) - 1]
    is_regular = bool(_REGULAR.fullmatch(digits))
    if len(last) == 3 and digits.count(last_mark) > 1:
        amount = Decimal("".join(whole) + last)
        return ClearNumeral(amount, decimal_mark=OTHER_MARK[last_mark], is_regular=is_regular)
    amount = Decimal(f"{''.join(whole)}.{last}")
    return ClearNumeral(amount, decimal_mark=last_mark, decimal_places=len(last), is_regular=is_regular)
