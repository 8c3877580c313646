"""The promotions that a page shows for its product: which words belong together, and whose they are."""

import re
from dataclasses import dataclass

from pricedawn.extract.visible.amounts import Amount
from pricedawn.extract.visible.cards import is_link_away
from pricedawn.extract.visible.elements import Element, Mark, marks_of
from pricedawn.extract.visible.roles import AmountRole, is_struck, role_of
from pricedawn.extract.visible.screen import Screen, Span
from pricedawn.extract.visible.view import ProductView
from pricedawn.extract.words import Cue, cues_in
from pricedawn.model.frozen import replace
from pricedawn.text.promotions.grammar import names_a_size, read_promotion
from pricedawn.text.promotions.hints import may_offer_less
from pricedawn.text.promotions.terms import NOT_PRICE_CUTS, STATED_PRICES, Form, Promotion

_LINES_BEFORE_HEADING = 5
_LINES_AFTER_HEADING = 45
_LINES_AFTER_BUTTON = 6
_LINES_OF_A_LABEL = 2  # on each side of its amount
_MAX_LINES_IN_PASSAGE = 8
_MAX_LINE_LENGTH = 130  # a longer one is prose
_MAX_PROMOTIONS = 8
_INLINE_TAGS = {"span", "b", "strong", "em", "i", "u", "small", "sup", "sub", "a", "bdi", "font", "mark", "ins", "abbr"}
_TAGS_OF_SIZES = {"td", "th", "dd", "button", "option", "label"}
_NOT_THE_PRODUCTS = (Mark.HIDDEN | Mark.ELSEWHERE | Mark.STRUCK).value
_BANNER_NAME = re.compile(r"banner|campaign|marquee|ticker|top-?_?bar|breadcrumb", re.IGNORECASE)
_TIMES = re.compile(r"\d+ ?[x×] ?\d+", re.IGNORECASE)
_NOT_A_WHOLE_PRICE = {Cue.PER_MEASURE, Cue.NET, Cue.UPWARDS}


@dataclass(frozen=True, slots=True, kw_only=True)
class ShownPromotion:
    promotion: Promotion
    span: Span  # of its words and its amount, in the screen's text
    line: int
    has_sure_label: bool = False  # its words label its amount, and are no badge that only stands beside it
    is_pieced_together: bool = False  # from several elements, none of which states it alone

    def holds(self, offset: int) -> bool:
        """Whether this place in the screen's text is part of the promotion."""
        return self.span[0] <= offset < self.span[1]


def shown_promotions(view: ProductView) -> list[ShownPromotion]:
    """Find the promotions between the heading and the buy button, short of banners, options and other products."""
    screen = view.screen
    if screen.top is None:
        return []
    nearby = screen.lines_within(_LINES_BEFORE_HEADING, _LINES_AFTER_HEADING)
    hinting_lines = [line for line in nearby if line != screen.top and _may_state_a_promotion(screen.lines[line])]
    hinting_lines = [line for line in hinting_lines if not _is_elsewhere(screen, line)]
    if not hinting_lines:
        return []
    reader = _PassageReader(view)
    found: list[ShownPromotion] = []
    for shown in reader.with_amounts(hinting_lines) + reader.without_amounts(hinting_lines):
        if shown.promotion.offers_less and not any(_is_part_of(shown, other) for other in found):
            found.append(shown)
    return [shown for shown in found if _is_the_products(view, shown)][:_MAX_PROMOTIONS]


def _is_part_of(shown: ShownPromotion, other: ShownPromotion) -> bool:
    return other.span[0] <= shown.span[0] and shown.span[1] <= other.span[1]


def _may_state_a_promotion(text: str) -> bool:
    return len(text) <= _MAX_LINE_LENGTH and may_offer_less(text)


def _is_elsewhere(screen: Screen, line: int) -> bool:
    return bool(marks_of(screen.own_lineage(screen.element(line))) & _NOT_THE_PRODUCTS)


class _PassageReader:
    """Joins the lines that a visitor reads as one phrase, and has the grammar read them."""

    def __init__(self, view: ProductView) -> None:
        self._view = view
        self._screen = view.screen
        self._promotion_by_text: dict[str, Promotion | None] = {}
        self._amount_lines: set[int] = set()
        for amount in view.amounts:
            self._amount_lines.update(range(self._screen.line_at(amount.start), self._last_line(amount) + 1))

    def with_amounts(self, hinting_lines: list[int]) -> list[ShownPromotion]:
        """Read each amount that stands near one of these lines, as in "$650 c/u llevando 2"."""
        found = []
        for index, amount in enumerate(self._view.amounts):
            reach = range(amount.line - _LINES_OF_A_LABEL, self._last_line(amount) + _LINES_OF_A_LABEL + 1)
            is_labelled = any(line in reach for line in hinting_lines)
            if is_labelled and not is_struck(amount) and not _is_elsewhere(self._screen, amount.line):
                shown = self._of_amount(index)
                if shown:
                    found.append(shown)
        return found

    def without_amounts(self, hinting_lines: list[int]) -> list[ShownPromotion]:
        """Read the phrases that hold no amount, such as "3x2" and "10% off with code SUN"."""
        found = [self._of_line(line) for line in hinting_lines if line not in self._amount_lines]
        return [shown for shown in found if shown]

    def _of_amount(self, index: int) -> ShownPromotion | None:
        """Read the promotion that an amount belongs to, trying each stretch of text around it in turn."""
        screen = self._screen
        amount = self._view.amounts[index]
        role = role_of(screen, self._view.amounts, index, cards=set(), page_url=self._view.url)
        for span in self._spans_around(amount, role):
            if screen.top is not None and span[0] <= screen.start_of(screen.top) < span[1]:
                continue
            text = f"{screen.text[span[0] : amount.start]}{self._written(amount)}{screen.text[amount.end : span[1]]}"
            promotion = self._promotion_in(text)
            if promotion is None or (promotion.kind is None and not promotion.offers_less):
                if promotion and promotion.form is not Form.SHARE:
                    return None  # a narrower span would only lose the word that makes it an instalment or a campaign
                continue
            if promotion.form in STATED_PRICES and not self._is_its_label(promotion, amount, role):
                continue
            if promotion.form in STATED_PRICES and promotion.share and role.text_after.lstrip("\n")[:1].isupper():
                continue  # as in "$17", "Save 10% on 4+", which is a sentence of its own
            if promotion.form is Form.SHARE:
                return self._of_line(amount.line) if amount.line == self._last_line(amount) else None
            if promotion.amount:
                promotion = replace(
                    promotion, amount=promotion.amount if self._has_another_amount(amount, span) else amount.price
                )
            return ShownPromotion(
                promotion=promotion,
                span=span,
                line=amount.line,
                has_sure_label=_has_sure_label(promotion, role),
            )
        return None

    def _spans_around(self, amount: Amount, role: AmountRole) -> list[Span]:
        """Give the stretches of text that may be an amount's phrase, the likeliest first."""
        screen = self._screen
        spans = []
        row = screen.span_of(self._row(amount.line, last=self._last_line(amount)))
        if not self._has_another_amount(amount, row) or role.in_sentence:
            spans.append(row)
        label_before = role.text_before.rstrip().rpartition("\n")[2]
        start = amount.start - len(role.text_before) + role.text_before.rfind(label_before)
        label_after = role.text_after.strip().partition("\n")[0]
        end = amount.end + role.text_after.find(label_after) + len(label_after)
        spans += [(start, amount.end), (amount.start, end), (start, end)]
        above = amount.line - 1
        if above >= 0 and above not in self._amount_lines and _names_a_price(screen.lines[above]):
            spans.append((screen.start_of(above), amount.end))
        return list(dict.fromkeys(spans))

    def _is_its_label(self, promotion: Promotion, amount: Amount, role: AmountRole) -> bool:
        """Whether the words make this amount a conditional price, and don't merely stand beside it."""
        if not role.cues.isdisjoint(_NOT_A_WHOLE_PRICE) or role.in_range:
            return False
        if promotion.min_quantity > 1:
            return True
        label_cues = cues_in(promotion.label)
        if Cue.FROM in role.cues or (Cue.OTHER_AMOUNT in role.cues and Cue.PRICE not in label_cues):
            return False
        return Cue.CONDITIONAL in role.cues or _has_sure_label(promotion, role)

    def _of_line(self, line: int) -> ShownPromotion | None:
        """Read the promotion that a line states, alone or together with its neighbours."""
        run = self._without_amounts(self._row(line), line)
        alone = self._read(range(line, line + 1))
        if alone and alone.promotion.offers_less:
            shown = self._with_its_qualifiers(line, run)
        elif alone and alone.promotion.form in NOT_PRICE_CUTS:
            return None
        else:
            shown = self._pieced_together(line, run)
        if shown and self._reads_on_from_an_amount(shown):
            return replace(shown, promotion=replace(shown.promotion, form=Form.UNCLEAR))
        return shown

    def _with_its_qualifiers(self, line: int, run: range) -> ShownPromotion | None:
        """Read a line that states a promotion, with an "up to" before it and the words that go on from it."""
        box = self._without_amounts(self._box(line), line)
        if line - 1 in box:
            widened = self._read(range(line - 1, line + 1))
            if widened and widened.promotion.form is Form.CAMPAIGN:
                return None
        end = line + 1
        while (end in run or end in box) and _goes_on(self._screen.lines[end]):
            end += 1
        return self._read(range(line, end))

    def _pieced_together(self, line: int, run: range) -> ShownPromotion | None:
        """Read a phrase that a theme has spread over elements, as in "2ª unidad", "-70%"."""
        for lines in (run, self._without_amounts(self._box(line), line)):
            shown = self._read(lines)
            if not shown or not shown.promotion.offers_less:
                continue
            parts = [self._read(range(other, other + 1)) for other in lines]
            if any(part and part.promotion.offers_less for part in parts):
                continue
            reads_as_one = all(_goes_on(self._screen.lines[other]) for other in lines[1:])
            if shown.promotion.min_quantity > 1 or (lines is run and reads_as_one):
                return replace(shown, is_pieced_together=True)
        return None

    def _reads_on_from_an_amount(self, shown: ShownPromotion) -> bool:
        """Whether it is such as "no Pix com 10% de desconto" after an amount, which has had that discount already."""
        label = shown.promotion.label
        follows_amount = shown.line - 1 in self._amount_lines and shown.promotion.min_quantity == 1
        return follows_amount and (label[0].islower() or label[0] == "(") and Cue.MEANS in cues_in(label, leading=True)

    def _read(self, lines: range) -> ShownPromotion | None:
        span = self._screen.span_of(lines)
        promotion = self._promotion_in(self._screen.text[span[0] : span[1]])
        if promotion is None:
            return None
        return ShownPromotion(promotion=promotion, span=span, line=lines.start)

    def _promotion_in(self, text: str) -> Promotion | None:
        if text not in self._promotion_by_text:
            self._promotion_by_text[text] = read_promotion(text, self._view.currency)
        return self._promotion_by_text[text]

    def _row(self, line: int, last: int | None = None) -> range:
        """Give the lines that share a line's block, or its outermost inline element if the heading shares it too."""
        screen = self._screen
        own = range(line, (last or line) + 1)
        lineage = screen.own_lineage(screen.element(line))
        block = next((element for element in lineage if element.node.tag not in _INLINE_TAGS), lineage[-1])
        return self._lines_in(block, own)

    def _box(self, line: int) -> range:
        """Give the lines of the smallest element that holds this one and some other."""
        own = range(line, line + 1)
        for element in self._screen.own_lineage(self._screen.element(line)):
            lines = self._lines_in(element, own)
            if len(lines) > 1:
                return lines
        return own

    def _lines_in(self, element: Element, own: range) -> range:
        """Widen some lines to all that an element holds, unless those are many or the heading is among them."""
        screen = self._screen
        first, end = own.start, own.stop
        while first > 0 and end - first <= _MAX_LINES_IN_PASSAGE and element.holds(screen.element(first - 1)):
            first -= 1
        while end < len(screen.lines) and end - first <= _MAX_LINES_IN_PASSAGE and element.holds(screen.element(end)):
            end += 1
        if end - first > _MAX_LINES_IN_PASSAGE or screen.top in range(first, end):
            return own
        return range(first, end)

    def _without_amounts(self, lines: range, line: int) -> range:
        """Narrow some lines to those around one of them that hold no amount."""
        first = max((other + 1 for other in lines if other < line and other in self._amount_lines), default=lines.start)
        end = min((other for other in lines if other > line and other in self._amount_lines), default=lines.stop)
        return range(first, end)

    def _has_another_amount(self, amount: Amount, span: Span) -> bool:
        return any(other is not amount and span[0] <= other.start < span[1] for other in self._view.amounts)

    def _written(self, amount: Amount) -> str:
        """Give an amount as one word with a sign, though the page may spread it over elements or draw its sign."""
        text = self._screen.text[amount.start : amount.end]
        if amount.signed and "\n" not in text:
            return text
        return f"{amount.price.currency or '$'} {amount.price.amount}"

    def _last_line(self, amount: Amount) -> int:
        return self._screen.line_at(amount.end - 1)


def _has_sure_label(promotion: Promotion, role: AmountRole) -> bool:
    """Whether a label is such as "member price", "with code SUN" or "tarjeta Faro:", and no bare "club"."""
    if promotion.min_quantity > 1 or Cue.PRICE in cues_in(promotion.label):
        return True
    if Cue.MEANS in cues_in(role.text_after, leading=True):
        return True
    opening = cues_in(promotion.label, leading=True)
    return role.labelled_conditional and not opening.isdisjoint((Cue.CONDITIONAL, Cue.REQUIRES))


def _goes_on(text: str) -> bool:
    """Whether a line continues the phrase before it, and is no badge of its own."""
    return text[0].islower() or Cue.MEANS in cues_in(text, leading=True)


def _names_a_price(text: str) -> bool:
    return Cue.PRICE in cues_in(text, leading=True) and not any(map(str.isdigit, text))


def _is_the_products(view: ProductView, shown: ShownPromotion) -> bool:
    """Whether a promotion is for the page's product, by where it stands."""
    screen = view.screen
    heading_line = screen.top or 0
    promotion = shown.promotion
    lineage = screen.own_lineage(screen.element(shown.line))
    buttons = [line for line in view.controls.buy_lines if line > heading_line]
    if shown.line > view.controls.end or (buttons and shown.line > buttons[-1] + _LINES_AFTER_BUTTON):
        return False
    if not view.cards.isdisjoint(lineage) or _is_a_size(screen, shown, lineage):
        return False
    is_link = any(is_link_away(element, view.url) for element in lineage)
    is_banner = any(_is_banner(element) for element in lineage)
    is_badge = promotion.min_quantity > 1 and not promotion.names_goods and promotion.form is not Form.UNCLEAR
    if shown.line < heading_line:
        return is_badge and promotion.needs is None and not is_link and not is_banner
    return is_badge or not (is_link or is_banner)


def _is_banner(element: Element) -> bool:
    node = element.node
    return node.tag in ("header", "aside") or bool(_BANNER_NAME.search(node.attributes.get("class") or ""))


def _is_a_size(screen: Screen, shown: ShownPromotion, lineage: list[Element]) -> bool:
    """Whether a bare "3x2" is an option, one of several, the value of a label, or a part of the product's name."""
    label = shown.promotion.label
    if not _TIMES.fullmatch(label):
        return False
    if marks_of(lineage) & Mark.OPTION.value or any(element.node.tag in _TAGS_OF_SIZES for element in lineage[:3]):
        return True
    before = screen.lines[shown.line - 1] if shown.line else ""
    after = "".join(screen.lines[shown.line + 1 : shown.line + 2])
    if any(_TIMES.fullmatch(text) and text != label for text in (before, after)):
        return True
    if shown.line - 1 != screen.top and names_a_size(before):
        return True
    return label.lower() in screen.lines[screen.top or 0].lower().split()
