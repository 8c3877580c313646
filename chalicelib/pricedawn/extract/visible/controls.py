"""The buy button, stock notes and other signposts near the heading."""

import re
from dataclasses import dataclass

from pricedawn.extract.visible.amounts import Amount
from pricedawn.extract.visible.cards import first_substitute
from pricedawn.extract.visible.elements import Element, Mark, marks_of
from pricedawn.extract.visible.screen import Screen
from pricedawn.extract.visible.stock_notes import is_labelled_note, is_plain_note
from pricedawn.extract.words import Cue, cues_in, may_hold
from pricedawn.model.offer import Availability

_LINES_BEFORE_HEADING = 70
_LINES_AFTER_HEADING = 140
_LINES_OF_TABS = 3  # after the heading, which may only link to a section
_MAX_SIGNPOST_LENGTH = 50
_LINES_OF_LONG_NOTES = 12  # after the heading, where a stock note may be a sentence
_MAX_WORDS_ON_BUTTON = 6
_MAX_BUTTONS = 200
_NOT_THE_PRODUCTS = (Mark.HIDDEN | Mark.ELSEWHERE | Mark.OPTION).value
# The cue of each signpost, and the marks under which it does not count.
_VOIDING_MARKS = {
    Cue.BUY: _NOT_THE_PRODUCTS,
    Cue.SOLD_OUT: _NOT_THE_PRODUCTS,
    Cue.IN_STOCK: _NOT_THE_PRODUCTS,
    Cue.PREORDER: _NOT_THE_PRODUCTS,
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
    plainly_sold_out: bool  # so plainly that it outweighs the markup
    overruled_note: int | None  # the line of a plain "sold out" that a working buy button outweighs
    end: int  # the line where other products begin


def find_controls(screen: Screen, cards: set[Element], *, amounts: list[Amount], page_url: str) -> Controls:
    """Find the product's own buy button and stock notes, and say from them whether it is in stock."""
    lines, end = _signposts(screen, cards)
    plain_notes = [line for line in lines[Cue.SOLD_OUT] if is_plain_note(screen, line)]
    if plain_notes:
        substitute = first_substitute(screen, amounts, note_line=plain_notes[0], page_url=page_url)
        if substitute and substitute.line <= end:
            end = substitute.line - 1
            lines = {cue: [line for line in found if line <= end] for cue, found in lines.items()}
    buy_lines = [line for line in lines[Cue.BUY] if len(screen.lines[line].split()) <= _MAX_WORDS_ON_BUTTON]
    buttons = [screen.element(line) for line in buy_lines] or _wordless_buttons(screen, cards)
    is_enabled = any(not marks_of(button.lineage(3)) & Mark.DISABLED.value for button in buttons)
    plainly_sold_out = False
    if plain_notes and not lines[Cue.IN_STOCK]:
        plainly_sold_out = not (is_enabled and buy_lines) or is_labelled_note(screen, plain_notes[0])
    overruled_note = None
    if plain_notes and not plainly_sold_out:
        overruled_note = plain_notes[0]
    if plainly_sold_out:
        availability = Availability.OUT_OF_STOCK
    elif any(is_labelled_note(screen, line) for line in lines[Cue.PREORDER]):
        availability = Availability.PREORDER
    elif is_enabled and buy_lines:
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
        plainly_sold_out=plainly_sold_out,
        overruled_note=overruled_note,
        end=end,
    )


def _signposts(screen: Screen, cards: set[Element]) -> tuple[dict[Cue, list[int]], int]:
    """Return the lines on which each cue stands, and the line where other products begin."""
    lines: dict[Cue, list[int]] = {cue: [] for cue in _VOIDING_MARKS}
    for line in screen.lines_within(_LINES_BEFORE_HEADING, _LINES_AFTER_HEADING):
        if line == screen.top:
            continue
        for cue in _signposts_on(screen, line):
            lineage = screen.own_lineage(screen.element(line))
            if marks_of(lineage) & _VOIDING_MARKS[cue] or not cards.isdisjoint(lineage):
                continue
            if cue == Cue.RELATED and (_opens_section(screen, line) or _follows_note(screen, lines[Cue.SOLD_OUT])):
                return lines, line
            lines[cue].append(line)
    return lines, len(screen.lines)


def _signposts_on(screen: Screen, line: int) -> set[Cue]:
    text = screen.lines[line]
    if len(text) < _MAX_SIGNPOST_LENGTH:
        return _VOIDING_MARKS.keys() & cues_in(text)
    is_near_heading = screen.top is not None and 0 < line - screen.top <= _LINES_OF_LONG_NOTES
    if is_near_heading and may_hold(text, Cue.THIS_PRODUCT) and is_plain_note(screen, line):
        return {Cue.SOLD_OUT}
    return set()


def _follows_note(screen: Screen, sold_out_lines: list[int]) -> bool:
    return any(line > (screen.top or 0) for line in sold_out_lines)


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
