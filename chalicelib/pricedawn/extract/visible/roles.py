"""What an amount is, by the words beside it and the elements around it."""

import re
from dataclasses import dataclass

from pricedawn.extract.visible.amounts import Amount
from pricedawn.extract.visible.cards import is_link_away
from pricedawn.extract.visible.elements import Element, Mark, marks_of
from pricedawn.extract.visible.screen import Screen
from pricedawn.extract.words import Cue, cues_in, is_only, tokens
from pricedawn.text.prices import MOST_TAX, RANGE_DASH

_CUES_ON_EITHER_SIDE = {Cue.NET, Cue.GROSS, Cue.FOR_EVERYONE}
_NAMES_OF_PRICES = {Cue.PRICE, Cue.CURRENT, Cue.FORMER, Cue.REGULAR}
_CUES_BEFORE = {*_NAMES_OF_PRICES, Cue.FROM, Cue.OTHER_AMOUNT, Cue.CONDITIONAL, *_CUES_ON_EITHER_SIDE}
_CUES_AFTER = {Cue.UPWARDS, Cue.PER_MEASURE, *_CUES_ON_EITHER_SIDE}
_TIMES = re.compile(r"\d ?[x×]\s*$")  # as in "12 x $4.990"
_MEASURE = re.compile(r"\d ?(?:k?g|gr|[mc]?l|cc|oz|lb)", re.IGNORECASE)
_TAX_RATE = re.compile(r"(?:el )?\d{1,2}(?:[.,]\d)? ?% ?(?:de |of )?")  # as in "+ 19% de IVA"
_STRUCK = Mark.STRUCK.value
_BLOCK_TAGS = ("div", "p", "li", "a", "h2", "h3", "h4", "button")
_INNER_LEVELS = 4  # of elements around an amount
_MAX_LABEL_LENGTH = 45
_MIN_SENTENCE_LENGTH = 35  # without the amount


@dataclass(frozen=True, slots=True, kw_only=True)
class AmountRole:
    cues: set[Cue]
    text_before: str  # the words that may be its label
    text_after: str
    labelled_conditional: bool  # by its own label, and not by a badge that merely follows it
    labelled_net: bool  # by the words before it, as in "Ex tax: $100"
    inner_marks: int  # of the elements that hold this amount and no other
    outer_marks: int  # of all that hold it and not the heading
    in_range: bool
    in_sentence: bool
    in_link: bool
    in_card: bool

    @property
    def is_called_former(self) -> bool:
        """Whether its label or its class is such as "was" or "regular"."""
        return Cue.FORMER in self.cues or bool(self.inner_marks & Mark.FORMER.value)


def roles_of(screen: Screen, amounts: list[Amount], *, cards: set[Element], page_url: str) -> list[AmountRole]:
    return [role_of(screen, amounts, index, cards=cards, page_url=page_url) for index in range(len(amounts))]


def role_of(screen: Screen, amounts: list[Amount], index: int, *, cards: set[Element], page_url: str) -> AmountRole:
    """Work out the role of one of the amounts. Its neighbours decide which words and elements are its own."""
    amount = amounts[index]
    previous = amounts[index - 1] if index else None
    following = amounts[index + 1] if index + 1 < len(amounts) else None
    shared_depth = -1  # of the innermost element that also holds a different amount
    for other in (previous, following):
        if other and other.price.amount != amount.price.amount:
            shared_depth = max(shared_depth, amount.element.meeting(other.element).depth)

    lineage = screen.own_lineage(amount.element)
    closest = lineage[:_INNER_LEVELS]
    unshared = [element for element in closest if element.depth > shared_depth] or lineage[:1]
    # An element that holds two prices still says that each is a price.
    inner_marks = marks_of(unshared) | (marks_of(closest) & Mark.PRICE.value)

    in_card = not cards.isdisjoint(lineage)
    before = after = ""
    if not in_card:
        surroundings = _Surroundings(screen, amount, shared_depth)
        before = surroundings.text_before(previous)
        after = surroundings.text_after(following)
        if _condition_between(screen, previous, amount):
            before = before.rpartition("\n")[2]
        after = _condition_between(screen, amount, following) or after
    label_cues = _cues_before(before)
    cues = label_cues | _cues_after(after)
    # Shops that add no tax have such classes too, so one counts only beside an amount that may be with tax.
    if inner_marks & Mark.NET.value and Cue.GROSS not in cues and _has_gross_neighbour(amount, [previous, following]):
        cues.add(Cue.NET)
    if Cue.NET in cues:
        cues.discard(Cue.GROSS)  # "no incluye IVA" holds "incluye IVA"
    labelled_conditional = Cue.PER_MEASURE in cues
    if Cue.CONDITIONAL in cues:
        rest_of_line = after.partition("\n")[0]
        labelled_conditional |= Cue.CONDITIONAL in label_cues | _cues_after(rest_of_line)
        labelled_conditional |= _continues_the_amount(after)
    return AmountRole(
        cues=cues,
        text_before=before,
        text_after=after,
        labelled_conditional=labelled_conditional,
        labelled_net=Cue.NET in label_cues,
        inner_marks=inner_marks,
        outer_marks=marks_of(lineage),
        in_range=_is_range(screen, previous, amount) or _is_range(screen, amount, following),
        in_sentence=len(screen.lines[amount.line]) - (amount.end - amount.start) > _MIN_SENTENCE_LENGTH,
        in_link=in_card or any(is_link_away(element, page_url) for element in lineage),
        in_card=in_card,
    )


def _condition_between(screen: Screen, lower: Amount | None, dearer: Amount | None) -> str:
    """Return a line such as "con tarjeta" that parts an amount from a dearer one. A condition is the lower one's."""
    if not lower or not dearer or not lower.price.amount < dearer.price.amount <= lower.price.amount * 2:
        return ""
    line = screen.line_at(lower.end - 1) + 1
    if line >= dearer.line or dearer.line - line > 2 or len(screen.lines[line]) > _MAX_LABEL_LENGTH:
        return ""
    text = screen.lines[line]
    if text.endswith(":") or Cue.CONDITIONAL not in cues_in(text) or _is_for_everyone(text):
        return ""
    if Cue.MEANS in cues_in(text, leading=True) or _names_a_conditional_price(text):
        return f"\n{text}"
    return ""


def _has_gross_neighbour(amount: Amount, neighbours: list[Amount | None]) -> bool:
    net = amount.price.amount
    return any(other and net < other.price.amount <= net * MOST_TAX for other in neighbours)


def _continues_the_amount(after: str) -> bool:
    """Whether the next words read on from an amount, as "con tarjeta" does and a badge of "6 cuotas" does not."""
    next_text = after.strip().partition("\n")[0]
    has_figure = "%" in next_text or any(word.isdigit() for word in next_text.split())
    return Cue.MEANS in cues_in(next_text, leading=True) and not has_figure and Cue.FREE not in cues_in(next_text)


def is_struck(amount: Amount) -> bool:
    """Whether one of the elements closest to the amount strikes it through."""
    return bool(marks_of(amount.element.lineage(3)) & _STRUCK)


class _Surroundings:
    """The text on each side that can be an amount's label: short, close in the tree, and short of the next amount."""

    def __init__(self, screen: Screen, amount: Amount, shared_depth: int) -> None:
        self._screen = screen
        self._amount = amount
        depth = amount.element.depth
        # A label and its amount are both inside an element at least this deep.
        self._least_depth = min(depth, max(shared_depth + 1, depth - 3))

    def text_before(self, previous: Amount | None) -> str:
        amount = self._amount
        first_line = amount.line
        while amount.line - first_line < 2 and self._is_label(first_line - 1):
            first_line -= 1
        start = max(self._screen.start_of(first_line), amount.start - 60)
        if previous:
            start = max(start, previous.end)
        return self._screen.text[start : amount.start]

    def text_after(self, following: Amount | None) -> str:
        amount = self._amount
        last_line = self._screen.line_at(amount.end - 1)
        while last_line - amount.line < 4 and self._is_close(last_line + 1):
            last_line += 1
        if self._is_suffix(last_line + 1, following):
            last_line += 1
        end = min(self._screen.start_of(last_line + 1) - 1, amount.end + _MAX_LABEL_LENGTH)
        if not following or following.start > end:
            return self._screen.text[amount.end : end]
        # Words between two amounts are the second one's label, unless they are such as "/ kg" or "+ VAT".
        between = self._screen.text[amount.end : following.start]
        if between.rstrip().endswith(":") and is_only(between, Cue.NET):  # as in "$122 Ex Tax: $100"
            return ""
        leading_cues = cues_in(between, leading=True)
        if between.lstrip().startswith("/") or Cue.NET in leading_cues:
            return between
        if Cue.MEANS in leading_cues and not between.startswith("\n") and "\n" in between:
            return between.partition("\n")[0]  # as in "$40 with code SUN", with the next amount on another line
        return ""

    def _is_suffix(self, line: int, following: Amount | None) -> bool:
        """Whether a line such as "+ VAT" ends the element that this amount shares with the one before it."""
        if line != self._screen.line_at(self._amount.end - 1) + 1 or (following and following.line <= line + 1):
            return False
        if not self._is_close(line, extra_levels=1):
            return False
        return bool(cues_in(self._screen.lines[line], leading=True) & {Cue.NET, Cue.GROSS, Cue.MEANS})

    def _is_close(self, line: int, extra_levels: int = 0) -> bool:
        """Whether the line is short, and shares with the amount a close element that does not hold the heading."""
        screen = self._screen
        if not 0 <= line < len(screen.lines) or line == screen.top or len(screen.lines[line]) > _MAX_LABEL_LENGTH:
            return False
        shared = self._amount.element.meeting(screen.element(line))
        if shared.depth < self._least_depth - extra_levels:
            return False
        return screen.top is None or not shared.holds(screen.element(screen.top))

    def _is_label(self, line: int) -> bool:
        """Whether an earlier line can be a label. A phrase in its own block, such as a delivery promise, is none."""
        text = self._screen.lines[line]
        if text.endswith(":") or _names_a_conditional_price(text):
            return self._is_close(line, extra_levels=1)
        if not self._is_close(line):
            return False
        element = self._screen.element(line)
        is_own_block = element.node.tag in _BLOCK_TAGS and not element.holds(self._amount.element)
        return not is_own_block or len(text.split()) < 3


def _names_a_conditional_price(text: str) -> bool:
    """Whether a text is such as "Precio con tarjeta", which labels the next amount even from a block of its own."""
    if len(text) > _MAX_LABEL_LENGTH or " " not in text:
        return False
    return cues_in(text) >= {Cue.PRICE, Cue.CONDITIONAL} and not any(map(str.isdigit, text))


def _cues_before(before: str) -> set[Cue]:
    """Read the cues in the text before an amount."""
    saving, _, before = before.rpartition("%")  # "Save 20%" is complete without the amount
    if not before.strip():
        # But "Subscribe and save 20%" sets a condition for the amount that follows.
        return cues_in(saving.rpartition("\n")[2], leading=True) & {Cue.CONDITIONAL}
    label = before.rstrip().rpartition("\n")[2]
    is_on_earlier_line = before.endswith("\n")
    cues = cues_in(label) or cues_in(before)
    is_free_shipping_badge = Cue.FREE in cues and is_on_earlier_line and Cue.FROM not in cues
    if is_free_shipping_badge or Cue.BUY in cues:
        cues.discard(Cue.OTHER_AMOUNT)
    if _MEASURE.search(before):
        cues.discard(Cue.NET)  # as in "Peso neto: 500 g"
    cues &= _CUES_BEFORE
    if _is_for_everyone(label):
        cues.discard(Cue.CONDITIONAL)
    if _TIMES.search(before):
        cues.add(Cue.CONDITIONAL)
    if label.strip(" (") in ("-", "−", "+") and not is_on_earlier_line:
        cues.add(Cue.OTHER_AMOUNT)
    return cues


def _cues_after(after: str) -> set[Cue]:
    """Read the cues in the text after an amount."""
    if not after.strip():
        return set()
    leading_cues = cues_in(after, leading=True)
    next_text = after.strip().partition("\n")[0]
    next_words = next_text.split()
    cues = leading_cues & _CUES_AFTER
    if "%" in next_text:
        cues |= cues_in(_TAX_RATE.sub("", next_text), leading=True) & {Cue.NET}
    is_on_same_line = not after.startswith("\n")
    if Cue.OTHER_AMOUNT_AFTER in leading_cues and (is_on_same_line or len(next_words) == 1):
        cues.add(Cue.OTHER_AMOUNT)
    label_words = next_words[:3]
    if _continues_the_amount(after):
        label_words = next_words
    label = " ".join(label_words)
    if Cue.CONDITIONAL in cues_in(label) and not _offers_instalments(next_text) and not _is_for_everyone(label):
        cues.add(Cue.CONDITIONAL)
    return cues


def _is_for_everyone(label: str) -> bool:
    """Whether a label names a condition only to deny it, as "sin tarjeta" and "non-member price" do."""
    return Cue.FOR_EVERYONE in cues_in(label, leading=True) and Cue.CURRENT not in cues_in(label, leading=True)


def _offers_instalments(after: str) -> bool:
    """Whether the text only offers to spread the amount, as in "$48.000 en 6 cuotas". That is the whole price."""
    return Cue.SPREAD in cues_in(after, leading=True) and any(word.isdigit() for word in tokens(after)[:3])


def _is_range(screen: Screen, low: Amount | None, high: Amount | None) -> bool:
    """Whether two amounts are joined as in "$10 - $20", and are not a price and the one that it replaced."""
    if not low or not high or low.price.amount >= high.price.amount:
        return False
    if not RANGE_DASH.fullmatch(screen.text, low.end, high.start):
        return False
    return is_struck(low) or not is_struck(high)
