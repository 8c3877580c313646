"""Prices that only some shoppers pay: with a store's card, a coupon, a membership or one way of paying.

`visible/roles.py` reads the words beside each amount. This module judges by those words and by its neighbours.
"""

import re
from decimal import Decimal

from pricedawn.extract.visible.price import LIKELY, PriceCandidate, former_prices_beside
from pricedawn.extract.visible.view import ProductView
from pricedawn.extract.words import Cue, cues_in
from pricedawn.formats.html.described import agree
from pricedawn.model.offer import Doubt

_MOST_SAVED = Decimal(2)  # the highest ratio of the price for everyone to a conditional one
_LEVELS_AROUND_AMOUNT = 4
_PICTURES = ":is(img, i, use, [class*=icon], [class*=logo], [class*=badge])"
_MAX_PICTURES = 5
_MAX_WORDS_IN_LABEL = 6
_NAMING_ATTRIBUTES = ("class", "alt", "title", "aria-label", "src")
_CARD_PRICE = re.compile(r"(?<!product[-_])card[-_]?price|icon[-_]+(?:credit[-_]?)?card|card[-_]+icon", re.IGNORECASE)


def is_conditional(view: ProductView, price: Decimal | None) -> bool:
    """Whether the page shows the amount as a price that only some shoppers pay."""
    places = view.places_of(price)
    if not places:
        return False
    if has_condition_note(view, price):
        return True
    best = places[0]
    dearer = [other for other in view.prices_beside(best) if other.amount > best.amount]
    if all(Doubt.CONDITIONAL in place.doubts for place in places):
        return bool(dearer) or all(place.labelled_conditional for place in places)
    # "Normal price" may be what is paid without the card, unless a line strikes it through.
    dearer += [other for other in former_prices_beside(best, view.candidates) if not other.struck]
    for other in dearer:
        if not other.own or other.score < LIKELY or other.amount > best.amount * _MOST_SAVED:
            continue
        if any(place.labelled_conditional for place in places) or _is_named_by_a_picture(best, other):
            return True
        if _is_labelled_with_a_requirement(view, best):
            return True
        if not best.for_everyone and not other.former and (other.for_everyone or _is_marked_down(view, other)):
            return True
    return False


def has_condition_note(view: ProductView, price: Decimal | None) -> bool:
    """Whether a line of its own, right over or under the amount, is such as "price valid only with our card"."""
    lines = view.screen.lines
    amount_lines = {amount.line for amount in view.amounts}
    own_lines = {amount.line for amount in view.amounts if agree(amount.price.amount, price)}
    for line in own_lines:
        over, under = line - 1, line + 1
        # A line between two amounts may be about either.
        has_label = over > (view.screen.top or 0) and amount_lines.isdisjoint((over, over - 1))
        if has_label and Cue.PRICE in cues_in(lines[over], leading=True) and _states_a_condition(lines[over]):
            return True
        has_note = under < len(lines) and amount_lines.isdisjoint((under, under + 1))
        if has_note and not lines[under].endswith(":") and _states_a_condition(lines[under]):
            return True
    return False


def _states_a_condition(note: str) -> bool:
    """Whether a note says what a price requires. One that offers instalments or a further discount does not."""
    note = note.lstrip("*( ")
    opening = cues_in(note, leading=True)
    if opening.isdisjoint((Cue.PRICE, Cue.REQUIRES, Cue.ONLY)):
        return False
    cues = cues_in(note)
    if Cue.CONDITIONAL not in cues or not cues.isdisjoint((Cue.FOR_EVERYONE, Cue.GROSS, Cue.FREE)):
        return False
    if Cue.PRICE in opening and Cue.ONLY in cues:
        return True
    has_figure = "%" in note or any(word.isdigit() for word in note.split())
    return Cue.MEANS in cues and not has_figure and cues.isdisjoint((Cue.SPREAD, Cue.OTHER_AMOUNT))


def _is_labelled_with_a_requirement(view: ProductView, price: PriceCandidate) -> bool:
    """Whether the words just before the amount are such as "with Faro Pay", whatever they go on to name."""
    screen = view.screen
    label = screen.lines[price.line]
    if not cues_in(label) and price.line - 1 != screen.top and price.line > 0:
        label = screen.lines[price.line - 1]
    if Cue.REQUIRES not in cues_in(label, leading=True) or len(label.split()) > _MAX_WORDS_IN_LABEL:
        return False
    return cues_in(label).isdisjoint((Cue.GROSS, Cue.NET, Cue.FOR_EVERYONE, Cue.OTHER_AMOUNT))


def _is_marked_down(view: ProductView, price: PriceCandidate) -> bool:
    """Whether a still higher amount is struck through beside this one, which is then a price of today as well."""
    struck = [other for other in view.candidates if other.struck and other.own and other.is_near(price)]
    return bool(struck) and all(other.amount > price.amount for other in struck) and not price.gross


def _is_named_by_a_picture(price: PriceCandidate, dearer: PriceCandidate) -> bool:
    """Whether an icon or an attribute names a condition, in the elements that hold this price and not the dearer."""
    boxes = [box for box in price.element.lineage(_LEVELS_AROUND_AMOUNT) if not box.holds(dearer.element)]
    if not boxes:
        return False
    names = [name for box in boxes for name in box.node.attributes if name.startswith("data-")]
    for node in [box.node for box in boxes] + boxes[-1].node.css(_PICTURES)[:_MAX_PICTURES]:
        names += [(node.attributes.get(name) or "").rpartition("/")[2][:200] for name in _NAMING_ATTRIBUTES]
    return any(_CARD_PRICE.search(name) or Cue.CONDITIONAL in cues_in(name) for name in names)
