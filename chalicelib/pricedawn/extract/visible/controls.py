"""The buy button, stock notes and other signposts near the heading."""

import re
from dataclasses import dataclass

from pricedawn.extract.visible.elements import Element, Mark, marks_of
from pricedawn.extract.visible.screen import Screen
from pricedawn.extract.words import Cue, cues_in
from pricedawn.model.offer import Availability

_BEFORE, _AFTER = 70, 140  # lines from the heading
_NOT_OURS = (Mark.HIDDEN | Mark.ELSEWHERE | Mark.OPTION).value
_BUTTONS = ":is(button, input[type=submit], input[type=button], input[type=image], a[id], a.btn)"
_BUYING = re.compile(r"add[-_]?to[-_]?(?:cart|basket|bag)|buy[-_]?(?:now|btn|button)|btn[-_]?(?:buy|cart)", re.I)
_SIGNPOSTS = {Cue.BUY, Cue.SOLD_OUT, Cue.IN_STOCK, Cue.RELATED, Cue.LISTING}


@dataclass(frozen=True, slots=True)
class Controls:
    buy_lines: tuple[int, ...]
    can_buy: bool
    availability: Availability
    end: int  # the line where other products begin
    is_list: bool  # it can be sorted or filtered


def find_controls(screen: Screen) -> Controls:
    top = screen.top or 0
    lines: dict[Cue, list[int]] = {cue: [] for cue in _SIGNPOSTS}
    for number in screen.lines_within(_BEFORE, _AFTER):
        if lines[Cue.RELATED] and lines[Cue.RELATED][-1] > top + 3:
            break
        if 1 < len(line := screen.lines[number]) < 50 and number != screen.top:
            for cue in cues_in(line) & _SIGNPOSTS:
                if cue == Cue.LISTING or not marks_of(screen.own_lineage(screen.element(number))) & _excluded(cue):
                    lines[cue].append(number)
    end = next((line for line in lines[Cue.RELATED] if line > top + 3), len(screen.lines))
    buy = [line for line in lines[Cue.BUY] if line < end and len(screen.lines[line].split()) < 7]
    buttons = [screen.element(line) for line in buy] or _wordless_buttons(screen)
    enabled = any(not marks_of(button.lineage(3)) & Mark.DISABLED.value for button in buttons)
    sold_out, in_stock = ([line for line in lines[cue] if line < end] for cue in (Cue.SOLD_OUT, Cue.IN_STOCK))
    # Themes carry a "sold out" badge that only a style sheet hides, so a working button outweighs it.
    if (enabled and buy) or (set(in_stock) - set(sold_out) and not sold_out) or (enabled and not sold_out):
        availability = Availability.IN_STOCK
    else:
        availability = Availability.OUT_OF_STOCK if sold_out else Availability.UNKNOWN
    is_list = any(line < min(buy, default=end) for line in lines[Cue.LISTING])
    return Controls(tuple(buy), bool(buttons), availability, end, is_list)


def _excluded(cue: Cue) -> int:
    return Mark.HIDDEN.value if cue == Cue.RELATED else _NOT_OURS


def _wordless_buttons(screen: Screen) -> list[Element]:
    """Buttons that are an input or a picture, or that speak a language that we don't."""
    for node in screen.tree.css(_BUTTONS)[:200]:
        attributes = node.attributes
        label = attributes.get("value") or attributes.get("alt") or ""
        names = f"{attributes.get('id')} {attributes.get('class')} {attributes.get('name')}"[:300]
        if _BUYING.search(names) or (len(label) > 5 and Cue.BUY in cues_in(label[:50])):
            element = screen.element_of(node)
            if not marks_of(screen.own_lineage(element)) & _NOT_OURS:
                return [element]
    return []
