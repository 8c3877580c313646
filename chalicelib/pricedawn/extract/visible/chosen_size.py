"""The size that a page with one price has chosen among its options."""

import re

from pricedawn.extract.visible.elements import Mark, marks_of
from pricedawn.extract.visible.view import ProductView
from pricedawn.text.tokens import fold
from pricedawn.text.units import Dimension, take_sizes

_CHOSEN = (
    ":is(option[selected], select:not(:has([selected])) > option:first-child,"  # a browser chooses the first
    " label:has(> input[type=radio][checked]), input[type=radio][checked] + label,"
    " :is(a, button, li):is(.selected, .active, [aria-checked=true], [aria-pressed=true], [aria-selected=true]))"
)
_PRICE_AFTER_SIZE = re.compile(r" [-–—] |: | ?\(")  # as in "80 cm - $39.990"
_MAX_CHOICES = 20
_MAX_SIZE_LENGTH = 20
_NOT_THE_PRODUCTS = (Mark.ELSEWHERE | Mark.DISABLED).value


def chosen_size(view: ProductView, title: str) -> str | None:
    """Return the one size that is chosen near the heading, unless the title has a measure of that kind already."""
    screen = view.screen
    found = set()
    for node in screen.tree.css(_CHOSEN)[:_MAX_CHOICES]:
        text = _PRICE_AFTER_SIZE.split(" ".join(node.text(separator=" ").split()))[0]
        if not _is_size(text):
            continue
        lineage = screen.own_lineage(screen.element_of(node))
        if not marks_of(lineage) & _NOT_THE_PRODUCTS and view.cards.isdisjoint(lineage):
            found.add(text)
    if len(found) != 1:
        return None
    size = found.pop()
    if _dimensions(size) & _dimensions(title):
        return None
    return size


def _dimensions(text: str) -> set[Dimension]:
    sizes, _ = take_sizes(fold(text))
    return set(sizes.measures)


def _is_size(text: str) -> bool:
    """Whether a text is a measure and no more, such as "50 ml" or "40x60cm"."""
    if len(text) > _MAX_SIZE_LENGTH or not text[:1].isdigit():
        return False
    sizes, rest = take_sizes(fold(text))
    return bool(sizes.measures.keys() - {Dimension.STRENGTH}) and not rest.strip(" .")
