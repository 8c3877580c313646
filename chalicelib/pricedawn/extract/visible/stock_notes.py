"""Which "sold out" notes speak of the product itself, and not of a size, a branch or a hidden badge."""

from pricedawn.extract.visible.screen import Screen
from pricedawn.extract.words import Cue, cues_in, is_only, may_hold, tokens

_LINES_BEFORE_HEADING = 3
_LINES_AFTER_HEADING = 40


def has_plain_note(screen: Screen) -> bool:
    """Whether any line is such a note. Few pages have one, and this spares finding their buttons."""
    start, end = screen.span(_LINES_BEFORE_HEADING, _LINES_AFTER_HEADING + 1)
    if not may_hold(screen.text[start:end], Cue.SOLD_OUT):
        return False
    return any(
        is_plain_note(screen, line) for line in screen.lines_within(_LINES_BEFORE_HEADING, _LINES_AFTER_HEADING + 1)
    )


def is_plain_note(screen: Screen, line: int) -> bool:
    """Whether a line near the heading says that the product is sold out, and says no more."""
    if screen.top is None or not -_LINES_BEFORE_HEADING <= line - screen.top <= _LINES_AFTER_HEADING:
        return False
    cues = cues_in(screen.lines[line])
    if Cue.SOLD_OUT not in cues:
        return False
    if Cue.THIS_PRODUCT in cues and not _is_partial(screen.lines[line]):
        return True
    label, _, note = screen.lines[line].rpartition(":")
    if label and not is_only(label, Cue.STOCK_LABEL):
        return False
    if not _says_only_sold_out(note):
        return False
    if label or line == 0 or line - 1 == screen.top:
        return True
    before = screen.lines[line - 1]
    # Themes print "Sale" and "Sold out" together, and a style sheet hides those that don't apply.
    if is_only(before, Cue.CURRENT):
        return False
    is_short = len(before.split()) <= 4
    cues = cues_in(before)
    names_a_service = Cue.PICKUP in cues or (Cue.OTHER_AMOUNT in cues and Cue.FREE not in cues)
    return not (is_short and names_a_service and not any(map(str.isdigit, before)))


def _is_partial(sentence: str) -> bool:
    """Whether a sentence goes on to limit itself, as in "this product is not available for pickup"."""
    return bool(cues_in(sentence) & {Cue.OTHER_AMOUNT, Cue.PARTLY})


def is_labelled_note(screen: Screen, line: int) -> bool:
    """Whether a note is given as the product's stock, as in "Availability: sold out"."""
    label = screen.lines[line].rpartition(":")[0] or screen.lines[line - 1]
    return is_only(label, Cue.STOCK_LABEL)


def _says_only_sold_out(note: str) -> bool:
    """Whether a note is one of the phrases, with at most such words around it as "sorry, this item is"."""
    words = tokens(note)
    needed = [position for position, word in enumerate(words) if not is_only(word, Cue.STOCK_FILLER)]
    if not needed:
        return False
    phrases = (" ".join(words[start : needed[-1] + 1]) for start in range(needed[0] + 1))
    return any(is_only(phrase, Cue.SOLD_OUT) for phrase in phrases)
