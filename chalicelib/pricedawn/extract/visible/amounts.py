"""The amounts of money on a screen, however their signs, digits and cents are spread over elements."""

import re
from dataclasses import dataclass

from pricedawn.extract.visible.elements import Element, Mark, marks_of
from pricedawn.extract.visible.screen import Screen
from pricedawn.text.currencies import SIGN, SIGNS, currency_of
from pricedawn.text.numerals import NUMERAL
from pricedawn.text.prices import Price, parse_number

MAX_AMOUNTS = 20
_MOST_ABOVE_HEADING = MAX_AMOUNTS // 3
_LINES_BEFORE_HEADING = 65
_LINES_AFTER_HEADING = 140
_LONGEST_NUMBER = 18  # characters
_LONGEST_SIGN = 7  # characters, with its spaces
_NUMBER = re.compile(NUMERAL)
# The screen's text has a newline between one element's text and the next.
_SIGN_BEFORE = re.compile(rf"(?:[A-Z]{{2,3}} ?\$|{SIGN})\s?\Z")
_SIGN_AFTER = re.compile(rf"(?:[.,][-–]{{1,2}})?\s?(?P<sign>{SIGN})|[.,:][-–]")  # the dash of "99,-" counts as one
_CENTS = re.compile(rf"(?P<gap>\n?[.,€]\n?| ?€\n?|\n)(?P<cents>\d\d)(?=\n|\Z| ?(?:{SIGN})|\*)")
_THOUSANDS = re.compile(rf"(?:\n?[.,]\n?\d{{3}})+(?:[.,]\d\d)?(?=\n|\Z| ?(?:{SIGN}))")
_MULTIPLIER = re.compile(r"[万만]|k\b| ?(?:rb|jt|mil|millones|million|lakhs?|crores?)\b", re.IGNORECASE)
_SIGNS_BY_LAST_CHARACTER = {
    last: tuple(sign for sign in SIGNS if sign.endswith(last)) for last in {sign[-1] for sign in SIGNS}
}
_LEADING_SIGNS = ("$", "£", "¥", "₹", "S/")


@dataclass(frozen=True, slots=True)
class Amount:
    price: Price
    signed: bool  # it has a currency's sign
    start: int  # in the screen's text, with its sign
    end: int
    line: int
    element: Element


def find_amounts(screen: Screen, currency: str | None, most: int = MAX_AMOUNTS) -> list[Amount]:
    """Find the amounts of money around the page's heading, in the order of the text."""
    text = screen.text
    taken_until = 0  # the text before this belongs to earlier amounts
    amounts: list[Amount] = []
    for number in _NUMBER.finditer(text, *screen.span(_LINES_BEFORE_HEADING, _LINES_AFTER_HEADING)):
        start, end = number.span()
        if start < taken_until or end - start > _LONGEST_NUMBER or text.startswith(("%", " %"), end):
            continue
        line = screen.line_at(start)
        digits, end = _with_thousands(screen, number[0], end=end, line=line)
        digits, end = _with_cents(screen, digits, end=end, line=line)
        before, after = _signs_around(text, start=start, end=end, taken_until=taken_until)
        signed = bool(before or after) or "€" in text[start:end]
        if not signed and not _is_bare_price(screen, line, number[0]):
            continue
        if _is_multiplied(text, start, end):
            continue
        start -= len(before)
        end += len(after)
        taken_until = end
        price = parse_number(digits, currency_of(text[start:end], currency))
        if not price:
            continue
        if len(amounts) >= _MOST_ABOVE_HEADING and line < (screen.top or 0):
            del amounts[0]  # those just before the heading matter more
        amounts.append(Amount(price, signed=signed, start=start, end=end, line=line, element=screen.element(line)))
        if len(amounts) >= most:
            break
    return amounts


def _with_thousands(screen: Screen, digits: str, *, end: int, line: int) -> tuple[str, int]:
    """Add the groups of digits that some themes put in elements of their own. Give the digits and their new end."""
    groups = _THOUSANDS.match(screen.text, end)
    if not groups:
        return digits, end
    last_element = screen.element(screen.line_at(groups.end() - 1))
    if not _are_close(screen.element(line), last_element):
        return digits, end
    return digits + groups[0].replace("\n", ""), groups.end()


def _with_cents(screen: Screen, digits: str, *, end: int, line: int) -> tuple[str, int]:
    """Add the cents that stand apart from the whole number. Give the digits and their new end."""
    found = _CENTS.match(screen.text, end)
    has_cents_already = digits[-3:-2] in (".", ",")
    if not found or has_cents_already:
        return digits, end
    if "€" in found["gap"] and screen.text.endswith(("€", "€ ", "€\n"), 0, end - len(digits)):
        return digits, end  # "€89 €98" is two prices, where "89 €98" is one
    cents_element = screen.element(screen.line_at(found.start("cents")))
    if not _are_close(screen.element(line), cents_element):
        return digits, end
    if found["gap"] == "\n" and not _looks_like_cents(cents_element):
        return digits, end
    whole = "".join(filter(str.isdigit, digits))
    return f"{whole}.{found['cents']}", found.end()


def _are_close(one: Element, other: Element) -> bool:
    """Tell whether two elements share an ancestor within two levels."""
    return max(one.depth, other.depth) - one.meeting(other).depth <= 2


def _looks_like_cents(element: Element) -> bool:
    return element.node.tag in ("sup", "small") or bool(marks_of(element.lineage(3)) & Mark.PRICE.value)


def _signs_around(text: str, *, start: int, end: int, taken_until: int) -> tuple[str, str]:
    """Give the sign before a number and the sign after it, with their spaces. One that it lacks is empty."""
    before = _sign_at_end(text[max(taken_until, start - _LONGEST_SIGN) : start])
    found_after = _SIGN_AFTER.match(text, end)
    if not found_after or _belongs_to_next(text, found_after, is_signed=bool(before)):
        return before, ""
    after = found_after[0]
    if before and after.startswith("\n") and not before.strip().endswith("$"):
        return before, ""  # only a dollar sign needs a code after it
    if before.endswith("\n") and not before.strip().endswith(_LEADING_SIGNS):
        return "", after
    return before, after


def _sign_at_end(text: str) -> str:
    bare = text.rstrip(" \n.")
    if not bare.endswith(_SIGNS_BY_LAST_CHARACTER.get(bare[-1:], ())):  # the pattern is slow to fail
        return ""
    sign = _SIGN_BEFORE.search(text)
    if not sign:
        return ""
    return sign[0]


def _belongs_to_next(text: str, after: re.Match[str], *, is_signed: bool) -> bool:
    """Tell whether a sign between two numbers is the second one's, as in `2 $19.90`."""
    following = text[after.end() : after.end() + 2]
    if not after["sign"] or not following.lstrip()[:1].isdigit():
        return False
    if after[0].startswith("\n") and not following.startswith("\n"):
        return True
    return is_signed or after["sign"].endswith(_LEADING_SIGNS) or following[0].isdigit()


def _is_multiplied(text: str, start: int, end: int) -> bool:
    """Tell whether the number is only a part of an amount such as "15 mil" or "3万5000"."""
    return bool(_MULTIPLIER.match(text, end)) or text.endswith(("万", "만"), 0, start)


def _is_bare_price(screen: Screen, line: int, digits: str) -> bool:
    """Tell whether a number with no sign stands alone in a price's element. A style sheet may draw the sign."""
    return len(digits) > 1 and screen.lines[line] == digits and bool(screen.marks_around(line) & Mark.PRICE.value)
