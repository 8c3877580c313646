"""The amounts of money on a screen, however their signs, digits and cents are spread over elements."""

import re
from dataclasses import dataclass

from pricedawn.extract.visible.elements import Element, Mark, marks_of
from pricedawn.extract.visible.screen import Screen
from pricedawn.text.currencies import SIGN, SIGNS, currency_of
from pricedawn.text.numerals import NUMERAL
from pricedawn.text.prices import Price, parse_number

MAX_AMOUNTS = 20
_BEFORE, _AFTER = 65, 140  # lines from the heading
_NUMBER = re.compile(NUMERAL)
_SIGN_BEFORE = re.compile(rf"(?:[A-Z]{{2,3}} ?\$|{SIGN})\s?\Z")
_SIGN_AFTER = re.compile(rf"(?:[.,][-–]{{1,2}})?\s?({SIGN})|[.,:][-–]")
_CENTS = re.compile(rf"(\n?[.,€]\n?| ?€\n?|\n)(\d\d)(?=\n|\Z| ?(?:{SIGN})|\*)")
_THOUSANDS = re.compile(rf"(?:\n?[.,]\n?\d{{3}})+(?:[.,]\d\d)?(?=\n|\Z| ?(?:{SIGN}))")
_MULTIPLIED = re.compile(r"[万만]|k\b| ?(?:rb|jt|mil|millones|million|lakhs?|crores?)\b", re.IGNORECASE)
_SIGNS_BY_END = {end: tuple(sign for sign in SIGNS if sign[-1] == end) for end in {sign[-1] for sign in SIGNS}}
_LEADING_SIGNS = ("$", "£", "¥", "₹", "S/")


@dataclass(frozen=True, slots=True)
class Amount:
    price: Price
    signed: bool
    start: int  # in the screen's text, with its sign
    end: int
    line: int
    element: Element


def find_amounts(screen: Screen, currency: str | None) -> list[Amount]:
    text, taken = screen.text, 0
    found: list[Amount] = []
    for number in _NUMBER.finditer(text, *screen.span(_BEFORE, _AFTER)):
        start, end = number.span()
        if start < taken or end - start > 18 or text.startswith(("%", " %"), end):
            continue
        line = screen.line_at(start)
        digits = number[0]
        digits, end = _with_cents(screen, *_with_thousands(screen, digits, end, line), line)
        before = _sign_before(text[max(taken, start - 7) : start])
        after = _SIGN_AFTER.match(text, end)
        if after and _belongs_to_next(text, after, signed=bool(before)):
            after = None
        if before and after and after[0].startswith("\n") and not before.strip().endswith("$"):
            after = None  # only a dollar sign needs a code after it
        elif before.endswith("\n") and after and not before.strip().endswith(_LEADING_SIGNS):
            before = ""
        signed = bool(before or after or "€" in text[start:end])
        if not (signed or _is_bare_price(screen, line, number[0])) or _is_multiplied(text, start, end):
            continue
        start, end = start - len(before), after.end() if after else end
        if price := parse_number(digits, currency_of(text[start:end], currency)):
            if len(found) >= MAX_AMOUNTS // 3 and line < (screen.top or 0):
                del found[0]  # those just before the heading matter more
            found.append(Amount(price, signed, start, end, line, screen.element(line)))
        taken = end
        if len(found) >= MAX_AMOUNTS:
            break
    return found


def _sign_before(text: str) -> str:
    bare = text.rstrip(" \n.")
    likely = bare.endswith(_SIGNS_BY_END.get(bare[-1:], ()))  # the pattern is slow to fail
    sign = _SIGN_BEFORE.search(text) if likely else None
    return sign[0] if sign else ""


def _with_thousands(screen: Screen, digits: str, end: int, line: int) -> tuple[str, int]:
    """Some themes give each group of digits an element of its own."""
    groups = _THOUSANDS.match(screen.text, end)
    if not groups or not _are_close(screen.element(line), screen.element(screen.line_at(groups.end() - 1))):
        return digits, end
    return digits + groups[0].replace("\n", ""), groups.end()


def _are_close(one: Element, other: Element) -> bool:
    return max(one.depth, other.depth) - one.meeting(other).depth <= 2


def _with_cents(screen: Screen, digits: str, end: int, line: int) -> tuple[str, int]:
    cents = _CENTS.match(screen.text, end)
    if not cents or digits[-3:-2] in (".", ","):
        return digits, end
    whole, part = screen.element(line), screen.element(screen.line_at(cents.start(2)))
    if not _are_close(whole, part):
        return digits, end
    if cents[1] == "\n" and part.node.tag not in ("sup", "small") and not marks_of(part.lineage(3)) & Mark.PRICE.value:
        return digits, end
    return f"{''.join(filter(str.isdigit, digits))}.{cents[2]}", cents.end()


def _is_multiplied(text: str, start: int, end: int) -> bool:
    return bool(_MULTIPLIED.match(text, end)) or text.endswith(("万", "만"), 0, start)


def _belongs_to_next(text: str, after: re.Match[str], *, signed: bool) -> bool:
    """A sign between two numbers, as in `2 $19.90`."""
    following = text[after.end() : after.end() + 2]
    if not after[1] or not following.lstrip()[:1].isdigit():
        return False
    if after[0].startswith("\n") and not following.startswith("\n"):
        return True
    return signed or after[1].endswith(_LEADING_SIGNS) or following[0].isdigit()


def _is_bare_price(screen: Screen, line: int, digits: str) -> bool:
    """A style sheet may draw the sign."""
    return len(digits) > 1 and screen.lines[line] == digits and bool(screen.marks_around(line) & Mark.PRICE.value)
