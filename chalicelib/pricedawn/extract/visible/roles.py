"""What an amount is, by the words beside it and the elements around it."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from pricedawn.extract.names import same_page
from pricedawn.extract.visible.amounts import Amount
from pricedawn.extract.visible.elements import Element, Mark, marks_of
from pricedawn.extract.visible.screen import Screen
from pricedawn.extract.words import Cue, cues_in

_BEFORE = {Cue.PRICE, Cue.CURRENT, Cue.FORMER, Cue.FROM, Cue.OTHER_AMOUNT, Cue.CONDITIONAL, Cue.NET}
_AFTER = {Cue.UPWARDS, Cue.PER_MEASURE, Cue.NET}
_RANGE_DASH = re.compile(r"\s*(?:[-–—~]|to|a|bis|à)\s*")
_TIMES = re.compile(r"\d ?[x×]\s*$")
_CARD_LINK = ":is(a:has(img, h2, h3, h4), :is(h2, h3, h4, [class*=title], [class*=name]) > a, a[class*=title])"
_LABEL_LENGTH = 45
_AMOUNTS_IN_CARD = 6


@dataclass(frozen=True, slots=True)
class Role:
    cues: set[Cue]
    near: int  # the marks of the elements that hold this amount and no other
    far: int  # and of all that hold it without the heading
    in_range: bool
    in_sentence: bool
    in_link: bool
    in_card: bool


def roles_of(screen: Screen, amounts: list[Amount], page_url: str) -> list[Role]:
    lineages = [screen.own_lineage(amount.element) for amount in amounts]
    cards = _cards(lineages, page_url)
    roles = []
    for index, (amount, lineage) in enumerate(zip(amounts, lineages, strict=True)):
        previous = amounts[index - 1] if index else None
        following = amounts[index + 1] if index + 1 < len(amounts) else None
        rivals = [other for other in (previous, following) if other and other.price.amount != amount.price.amount]
        floor = max((amount.element.meeting(other.element).depth for other in rivals), default=-1)
        own = [element for element in lineage[:4] if element.depth > floor] or lineage[:1]
        far, in_card = marks_of(lineage), not cards.isdisjoint(lineage)
        depth = max(floor + 1, amount.element.depth - 3)
        roles.append(
            Role(
                cues=set() if in_card else _cues(*_beside(screen, amount, depth, previous, following)),
                near=marks_of(own) | marks_of(lineage[:4]) & Mark.PRICE.value,
                far=far,
                in_range=_is_range(screen, previous, amount) or _is_range(screen, amount, following),
                in_sentence=len(screen.lines[amount.line]) - (amount.end - amount.start) > 35,
                in_link=in_card or any(_leads_away(_href(element), page_url) for element in lineage),
                in_card=in_card,
            )
        )
    return roles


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

    first, last = amount.line, screen.line_at(amount.end - 1)
    while amount.line - first < 2 and belongs(first - 1, slack=int(screen.lines[first - 1].endswith(":"))):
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


def _cues(before: str, after: str) -> set[Cue]:
    cues = set()
    before = before.rpartition("%")[2]  # "Save 20%" is complete without the amount
    label = before.rstrip().rpartition("\n")[2]
    if before.strip():
        cues = cues_in(label) or cues_in(before)
        if Cue.FREE in cues and before.endswith("\n") and Cue.FROM not in cues:
            cues.discard(Cue.OTHER_AMOUNT)  # a badge for free shipping
        cues &= _BEFORE
        if _TIMES.search(before):
            cues.add(Cue.CONDITIONAL)
        if label.strip(" (") in ("-", "−") and not before.endswith("\n"):
            cues.add(Cue.OTHER_AMOUNT)
    if after.strip():
        leading, next_line = cues_in(after, leading=True), after.strip().partition("\n")[0]
        cues |= leading & _AFTER
        if Cue.OTHER_AMOUNT_AFTER in leading and (not after.startswith("\n") or len(next_line.split()) == 1):
            cues.add(Cue.OTHER_AMOUNT)
        if Cue.CONDITIONAL in cues_in(" ".join(next_line.split()[:3])):
            cues.add(Cue.CONDITIONAL)
    return cues


def _is_range(screen: Screen, low: Amount | None, high: Amount | None) -> bool:
    if not low or not high or low.price.amount >= high.price.amount:
        return False
    return bool(_RANGE_DASH.fullmatch(screen.text, low.end, high.start))


def _cards(lineages: list[list[Element]], page_url: str) -> set[Element]:
    """Like siblings that each hold an amount and lead to another page are other products."""
    held = Counter(element for lineage in lineages for element in lineage)
    siblings: defaultdict[Element | None, list[Element]] = defaultdict(list)
    for element, amounts in held.items():
        if amounts <= _AMOUNTS_IN_CARD:
            siblings[element.parent].append(element)
    cards: set[Element] = set()
    for family in sorted((family for family in siblings.values() if len(family) > 1), key=lambda f: f[0].depth):
        kinds = [_kind(element) for element in family]
        for kind in set(kinds) if cards.isdisjoint(family[0].lineage()) else ():
            group = [element for element, own in zip(family, kinds, strict=True) if own == kind]
            links = {_product_link(element, page_url) for element in group[:3]} if len(group) > 1 else set()
            if len(links - {None}) > 1:
                cards.update(group)
    return cards


def _kind(element: Element) -> tuple[str, str]:
    return element.node.tag or "", (element.node.attrs.get("class") or "").partition(" ")[0]


def _href(element: Element) -> str | None:
    return element.node.attrs.get("href") if element.node.tag == "a" else None


def _product_link(element: Element, page_url: str) -> str | None:
    """The page that an element leads to by a picture or a name, as a card does."""
    links = element.node.css("a[href]")
    if len(links) > 1 or (links and element.node.tag != "a" and not element.node.css_first("img")):
        links = element.node.css(_CARD_LINK)
    return next((href for link in links[:3] if _leads_away(href := link.attributes.get("href"), page_url)), None)


def _leads_away(href: str | None, page_url: str) -> bool:
    return href is not None and not href.startswith(("#", "javascript")) and not same_page(href, page_url)
