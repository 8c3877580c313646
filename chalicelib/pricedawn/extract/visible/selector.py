"""The price in the element that a site's `price_selector` names."""

from selectolax.lexbor import LexborNode, SelectolaxError

from pricedawn.extract.visible.amounts import find_amounts
from pricedawn.extract.visible.elements import Element, Mark
from pricedawn.extract.visible.roles import roles_of
from pricedawn.extract.visible.screen import Screen
from pricedawn.extract.visible.view import Shown
from pricedawn.extract.words import Cue
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.tree import parse_html
from pricedawn.model.offer import Doubt
from pricedawn.text.prices import Price, parse_price

_MAX_MATCHES = 10
_MAX_HTML = 5000
_ASIDES = (Cue.OTHER_AMOUNT, Cue.PER_MEASURE, Cue.CONDITIONAL, Cue.NET)


def selected_price(document: Document, selector: str, currency: str | None) -> Shown | None:
    """The first match that holds a price that is not struck through."""
    try:
        nodes = document.parse().css(selector)[:_MAX_MATCHES]
    except SelectolaxError:
        return None
    struck: list[Price] = []
    for node in nodes:
        current, former = prices_in(node, currency)
        struck += former
        if current:
            price = current[0]
            was_price = min((other.amount for other in struck if other.amount > price.amount), default=None)
            several = len({other.amount for other in current}) > 1
            return Shown(price.amount, was_price, price.currency, (Doubt.SEVERAL_PRICES,) if several else ())
    return None


def prices_in(node: LexborNode, currency: str | None) -> tuple[list[Price], list[Price]]:
    """The prices in an element that is known to hold one: those that stand, and those that are struck through."""
    if stated := parse_price(node.attributes.get("content") or "", currency, machine=True):
        return [stated], []
    screen = Screen(parse_html(f"<div class=price>{(node.html or '')[:_MAX_HTML]}".encode(errors="replace")))
    amounts = find_amounts(screen, currency)
    amounts = [amount for amount in amounts if amount.signed] or amounts
    if not amounts:
        price = parse_price(screen.text, currency)
        return [price] if price else [], []
    inside_struck = node.parent is not None and Element(node.parent, None).marks & Mark.STRUCK.value
    current: list[Price] = []
    former: list[Price] = []
    for amount, role in zip(amounts, roles_of(screen, amounts, set(), ""), strict=True):
        is_named_former = len(amounts) > 1 and (Cue.FORMER in role.cues or role.near & Mark.FORMER.value)
        is_highest = all(amount.price.amount >= other.price.amount for other in amounts)
        varied = len({other.price.amount for other in amounts}) > 1
        if inside_struck or role.far & Mark.STRUCK.value or (is_named_former and is_highest and varied):
            former.append(amount.price)
        elif len(amounts) == 1 or role.cues.isdisjoint(_ASIDES):
            current.append(amount.price)
    return current, former
