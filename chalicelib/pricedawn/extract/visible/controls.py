"""The buy button, stock notes and other signposts near the heading."""

import re
from dataclasses import dataclass

from pricedawn.extract.visible.elements import Element, Mark, marks_of
from pricedawn.extract.visible.screen import Screen
from pricedawn.extract.words import Cue, cues_in
from pricedawn.model.offer import Availability

_LINES_BEFORE_HEADING = 70
_LINES_AFTER_HEADING = 140
_LINES_OF_TABS = 3  # after the heading, which may only link to a section
_MAX_SIGNPOST_LENGTH = 50
_MAX_WORDS_ON_BUTTON = 6
_MAX_BUTTONS = 200
_NOT_THE_PRODUCTS = (Mark.HIDDEN | Mark.ELSEWHERE | Mark.OPTION).value
# The cue of each signpost, and the marks under which it does not count.
_VOIDING_MARKS = {
    Cue.BUY: _NOT_THE_PRODUCTS,
    Cue.SOLD_OUT: _NOT_THE_PRODUCTS,
    Cue.IN_STOCK: _NOT_THE_PRODUCTS,
    Cue.RELATED: Mark.HIDDEN.value,
    Cue.LISTING: 0,
}
_BUTTONS = ":is(button, input[type=submit], input[type=button], input[type=image], a[id], a.btn)"
_BUY_NAME = re.compile(r"add[-_]?to[-_]?(?:cart|basket|bag)|buy[-_]?(?:now|btn|button)|btn[-_]?(?:buy|cart)", re.I)


@dataclass(frozen=True, slots=True, kw_only=True)
class Controls:
    buy_lines: tuple[int, ...]
    sort_lines: tuple[int, ...]  # where a list can be sorted or filtered
    can_buy: bool
    availability: Availability
    end: int  # the line where other products begin


def find_controls(screen: Screen, cards: set[Element]) -> Controls:
    """Find the product's own buy button and stock notes, and say from them whether it is in stock."""
    lines, end = _signposts(screen, cards)
    buy_lines = [line for line in lines[Cue.BUY] if len(screen.lines[line].split()) <= _MAX_WORDS_ON_BUTTON]
    buttons = [screen.element(line) for line in buy_lines] or _wordless_buttons(screen, cards)
    is_enabled = any(not marks_of(button.lineage(3)) & Mark.DISABLED.value for button in buttons)
    if is_enabled and buy_lines:
        # Themes carry a "sold out" badge that only a style sheet hides, so a button that says "buy" outweighs it.
        availability = Availability.IN_STOCK
    elif lines[Cue.SOLD_OUT]:
        availability = Availability.OUT_OF_STOCK
    elif is_enabled or lines[Cue.IN_STOCK]:
        availability = Availability.IN_STOCK
    else:
        availability = Availability.UNKNOWN
    return Controls(
        buy_lines=tuple(buy_lines),
        sort_lines=tuple(lines[Cue.LISTING]),
        can_buy=bool(buttons),
        availability=availability,
        end=end,
    )


def _signposts(screen: Screen, cards: set[Element]) -> tuple[dict[Cue, list[int]], int]:
    """Return the lines on which each cue stands, and the line where other products begin."""
    lines: dict[Cue, list[int]] = {cue: [] for cue in _VOIDING_MARKS}
    for line in screen.lines_within(_LINES_BEFORE_HEADING, _LINES_AFTER_HEADING):
        text = screen.lines[line]
        if line == screen.top or not 1 < len(text) < _MAX_SIGNPOST_LENGTH:
            continue
        for cue in _VOIDING_MARKS.keys() & cues_in(text):
            lineage = screen.own_lineage(screen.element(line))
            if marks_of(lineage) & _VOIDING_MARKS[cue] or not cards.isdisjoint(lineage):
                continue
            if cue == Cue.RELATED and _opens_section(screen, line):
                return lines, line
            lines[cue].append(line)
    return lines, len(screen.lines)


def _opens_section(screen: Screen, line: int) -> bool:
    """Whether a line such as "Related products" starts its section, and is not a tab that links to it."""
    lines_after_heading = line - (screen.top or 0)
    if lines_after_heading > _LINES_OF_TABS:
        return True
    return lines_after_heading > 0 and screen.element(line).node.tag in ("h2", "h3", "h4")


def _wordless_buttons(screen: Screen, cards: set[Element]) -> list[Element]:
    """Find the first buy button that is an input or a picture, or is in a language that we have no words for."""
    for node in screen.tree.css(_BUTTONS)[:_MAX_BUTTONS]:
        attributes = node.attributes
        label = attributes.get("value") or attributes.get("alt") or ""
        names = f"{attributes.get('id')} {attributes.get('class')} {attributes.get('name')}"[:300]
        if _BUY_NAME.search(names) or (len(label) > 5 and Cue.BUY in cues_in(label[:_MAX_SIGNPOST_LENGTH])):
            lineage = screen.own_lineage(screen.element_of(node))
            if not marks_of(lineage) & _NOT_THE_PRODUCTS and cards.isdisjoint(lineage):
                return lineage[:1]
    return []
