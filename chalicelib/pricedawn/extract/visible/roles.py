"""What an amount is, by the words beside it and the elements around it."""

import re
from dataclasses import dataclass

from pricedawn.extract.visible.amounts import Amount
from pricedawn.extract.visible.cards import is_link_away
from pricedawn.extract.visible.elements import Element, Mark, marks_of
from pricedawn.extract.visible.screen import Screen
from pricedawn.extract.words import Cue, cues_in, tokens
from pricedawn.text.prices import RANGE_DASH

_BEFORE = {Cue.PRICE, Cue.CURRENT, Cue.FORMER, Cue.FROM, Cue.OTHER_AMOUNT, Cue.CONDITIONAL, Cue.NET}
_AFTER = {Cue.UPWARDS, Cue.PER_MEASURE, Cue.NET}
_TIMES = re.compile(r"\d ?[x×]\s*$")
_MEASURE = re.compile(r"\d ?(?:k?g|gr|[mc]?l|cc|oz|lb)", re.IGNORECASE)
_STRUCK = Mark.STRUCK.value
_LABEL_LENGTH = 45
_BLOCKS = ("div", "p", "li", "a", "h2", "h3", "h4", "button")


@dataclass(frozen=True, slots=True)
class AmountRole:
    cues: set[Cue]
    on_terms: bool  # by its own label, and not by a badge that merely follows it
    near: int  # the marks of the elements that hold this amount and no other
    far: int  # and of all that hold it without the heading
    in_range: bool
    in_sentence: bool
    in_link: bool
    in_card: bool


def roles_of(screen: Screen, amounts: list[Amount], cards: set[Element], page_url: str) -> list[AmountRole]:
    return [role_of(screen, amounts, index, cards, page_url) for index in range(len(amounts))]


def role_of(screen: Screen, amounts: list[Amount], index: int, cards: set[Element], page_url: str) -> AmountRole:
    amount = amounts[index]
    lineage = screen.own_lineage(amount.element)
    previous = amounts[index - 1] if index else None
    following = amounts[index + 1] if index + 1 < len(amounts) else None
    rivals = [other for other in (previous, following) if other and other.price.amount != amount.price.amount]
    floor = max((amount.element.meeting(other.element).depth for other in rivals), default=-1)
    own = [element for element in lineage[:4] if element.depth > floor] or lineage[:1]
    in_card = not cards.isdisjoint(lineage)
    depth = max(floor + 1, amount.element.depth - 3)
    before, after = ("", "") if in_card else _beside(screen, amount, depth, previous, following)
    label = _cues_before(before)
    cues = label | _cues_after(after)
    return AmountRole(
        cues=cues,
        on_terms=Cue.PER_MEASURE in cues
        or (Cue.CONDITIONAL in cues and Cue.CONDITIONAL in label | _cues_after(after.partition("\n")[0])),
        near=marks_of(own) | marks_of(lineage[:4]) & Mark.PRICE.value,
        far=marks_of(lineage),
        in_range=_is_range(screen, previous, amount) or _is_range(screen, amount, following),
        in_sentence=len(screen.lines[amount.line]) - (amount.end - amount.start) > 35,
        in_link=in_card or any(is_link_away(element, page_url) for element in lineage),
        in_card=in_card,
    )


def _beside(
    screen: Screen, amount: Amount, depth: int, previous: Amount | None, following: Amount | None
) -> tuple[str, str]:
    """The text on each side that can be this amount's label: short, close in the tree, and short of the next amount."""
    depth = min(depth, amount.element.depth)

    def belongs(line: int, slack: int = 0) -> bool:
        if not 0 <= line < len(screen.lines) or line == screen.top or len(screen.lines[line]) > _LABEL_LENGTH:
            return False
        shared = amount.element.meeting(screen.element(line))
        return shared.depth >= depth - slack and (
            screen.top is None or shared.meeting(screen.element(screen.top)) is not shared
        )

    def is_label(line: int) -> bool:
        """A phrase in a block of its own, such as a promise of quick delivery, is no label."""
        has_colon = screen.lines[line].endswith(":")
        if not belongs(line, slack=int(has_colon)):
            return False
        element = screen.element(line)
        is_block = element.node.tag in _BLOCKS and element.meeting(amount.element) is not element
        return has_colon or not is_block or len(screen.lines[line].split()) < 3

    first, last = amount.line, screen.line_at(amount.end - 1)
    while amount.line - first < 2 and is_label(first - 1):
        first -= 1
    while last - amount.line < 4 and belongs(last + 1):
        last += 1
    start = max(screen.start_of(first), amount.start - 60, previous.end if previous else 0)
    end = min(screen.start_of(last + 1) - 1, amount.end + 40)
    after = screen.text[amount.end : end]
    if following and following.start <= end:  # those words are more likely the next amount's label
        after = screen.text[amount.end : following.start]
        after = after if after.lstrip().startswith("/") or Cue.NET in cues_in(after, leading=True) else ""
    return screen.text[start : amount.start], after


def _cues_before(before: str) -> set[Cue]:
    cues = set()
    saving, _, before = before.rpartition("%")  # "Save 20%" is complete without the amount
    if not before.strip() and Cue.CONDITIONAL in cues_in(saving.rpartition("\n")[2], leading=True):
        cues.add(Cue.CONDITIONAL)  # but "Subscribe and save 20%" is not
    label = before.rstrip().rpartition("\n")[2]
    if before.strip():
        cues = cues_in(label) or cues_in(before)
        if Cue.FREE in cues and before.endswith("\n") and Cue.FROM not in cues:
            cues.discard(Cue.OTHER_AMOUNT)  # a badge for free shipping
        if Cue.BUY in cues:
            cues.discard(Cue.OTHER_AMOUNT)
        if _MEASURE.search(before):
            cues.discard(Cue.NET)  # as in "Peso neto: 500 g"
        cues &= _BEFORE
        if _TIMES.search(before):
            cues.add(Cue.CONDITIONAL)
        if label.strip(" (") in ("-", "−", "+") and not before.endswith("\n"):
            cues.add(Cue.OTHER_AMOUNT)
    return cues


def _cues_after(after: str) -> set[Cue]:
    cues = set()
    if after.strip():
        leading, next_line = cues_in(after, leading=True), after.strip().partition("\n")[0]
        cues |= leading & _AFTER
        if Cue.OTHER_AMOUNT_AFTER in leading and (not after.startswith("\n") or len(next_line.split()) == 1):
            cues.add(Cue.OTHER_AMOUNT)
        if Cue.CONDITIONAL in cues_in(" ".join(next_line.split()[:3])) and not _is_spread(next_line):
            cues.add(Cue.CONDITIONAL)
    return cues


def _is_spread(after: str) -> bool:
    """As in "$48.000 en 6 cuotas", where the amount is the whole price."""
    return Cue.SPREAD in cues_in(after, leading=True) and any(word.isdigit() for word in tokens(after)[:3])


def _is_range(screen: Screen, low: Amount | None, high: Amount | None) -> bool:
    if not low or not high or low.price.amount >= high.price.amount:
        return False
    dashed = RANGE_DASH.fullmatch(screen.text, low.end, high.start)
    return bool(dashed) and not (marks_of(high.element.lineage(3)) & ~marks_of(low.element.lineage(3)) & _STRUCK)
