"""The buy button, stock notes and other signposts near the heading."""

import re
from dataclasses import dataclass

from pricedawn.extract.visible.elements import Element, Mark, marks_of
from pricedawn.extract.visible.screen import Screen
from pricedawn.extract.words import Cue, cues_in
from pricedawn.model.offer import Availability

_BEFORE, _AFTER = 70, 140  # lines from the heading
_TABS = 3  # lines after the heading that may only link to a section
_NOT_OURS = (Mark.HIDDEN | Mark.ELSEWHERE | Mark.OPTION).value
# Each signpost, and the marks that void it.
_SIGNPOSTS = {
    Cue.BUY: _NOT_OURS,
    Cue.SOLD_OUT: _NOT_OURS,
    Cue.IN_STOCK: _NOT_OURS,
    Cue.RELATED: Mark.HIDDEN.value,
    Cue.LISTING: 0,
}
_BUTTONS = ":is(button, input[type=submit], input[type=button], input[type=image], a[id], a.btn)"
_BUYING = re.compile(r"add[-_]?to[-_]?(?:cart|basket|bag)|buy[-_]?(?:now|btn|button)|btn[-_]?(?:buy|cart)", re.I)


@dataclass(frozen=True, slots=True)
class Controls:
    buy_lines: tuple[int, ...]
    sort_lines: tuple[int, ...]  # where a list can be sorted or filtered
    can_buy: bool
    availability: Availability
    end: int  # the line where other products begin


def find_controls(screen: Screen, cards: set[Element]) -> Controls:
    lines, end = _signposts(screen, cards)
    buy = [line for line in lines[Cue.BUY] if len(screen.lines[line].split()) < 7]
    buttons = [screen.element(line) for line in buy] or _wordless_buttons(screen, cards)
    enabled = any(not marks_of(button.lineage(3)) & Mark.DISABLED.value for button in buttons)
    if lines[Cue.SOLD_OUT]:
        # Themes carry a "sold out" badge that only a style sheet hides, so a button that says "buy" outweighs it.
        availability = Availability.IN_STOCK if enabled and buy else Availability.OUT_OF_STOCK
    else:
        availability = Availability.IN_STOCK if enabled or lines[Cue.IN_STOCK] else Availability.UNKNOWN
    return Controls(tuple(buy), tuple(lines[Cue.LISTING]), bool(buttons), availability, end)


def _signposts(screen: Screen, cards: set[Element]) -> tuple[dict[Cue, list[int]], int]:
    lines: dict[Cue, list[int]] = {cue: [] for cue in _SIGNPOSTS}
    for number in screen.lines_within(_BEFORE, _AFTER):
        line = screen.lines[number]
        for cue in _SIGNPOSTS.keys() & cues_in(line) if 1 < len(line) < 50 and number != screen.top else ():
            lineage = screen.own_lineage(screen.element(number))
            if not marks_of(lineage) & _SIGNPOSTS[cue] and cards.isdisjoint(lineage):
                if cue == Cue.RELATED and _opens_section(screen, number):
                    return lines, number
                lines[cue].append(number)
    return lines, len(screen.lines)


def _opens_section(screen: Screen, line: int) -> bool:
    after_heading = line - (screen.top or 0)
    return after_heading > _TABS or (after_heading > 0 and screen.element(line).node.tag in ("h2", "h3", "h4"))


def _wordless_buttons(screen: Screen, cards: set[Element]) -> list[Element]:
    """Buttons that are an input or a picture, or that speak a language that we don't."""
    for node in screen.tree.css(_BUTTONS)[:200]:
        attributes = node.attributes
        label = attributes.get("value") or attributes.get("alt") or ""
        names = f"{attributes.get('id')} {attributes.get('class')} {attributes.get('name')}"[:300]
        if _BUYING.search(names) or (len(label) > 5 and Cue.BUY in cues_in(label[:50])):
            lineage = screen.own_lineage(screen.element_of(node))
            if not marks_of(lineage) & _NOT_OURS and cards.isdisjoint(lineage):
                return lineage[:1]
    return []
