"""The price in the element that a site's `price_selector` names."""

from selectolax.lexbor import LexborNode, SelectolaxError

from pricedawn.extract.visible.amounts import find_amounts
from pricedawn.extract.visible.elements import Element, Mark
from pricedawn.extract.visible.roles import roles_of
from pricedawn.extract.visible.screen import Screen
from pricedawn.extract.visible.view import ShownPrice
from pricedawn.extract.words import Cue
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.tree import parse_html
from pricedawn.model.offer import Doubt
from pricedawn.text.prices import Price, parse_price

_MAX_MATCHES = 10
_MAX_HTML = 5000
_CUES_OF_OTHER_AMOUNTS = (Cue.OTHER_AMOUNT, Cue.PER_MEASURE, Cue.CONDITIONAL, Cue.NET)


def selected_price(document: Document, selector: str, currency: str | None) -> ShownPrice | None:
    """Return the price in the first match that holds one that is not struck through."""
    try:
        nodes = document.parse().css(selector)[:_MAX_MATCHES]
    except SelectolaxError:
        return None
    former_prices: list[Price] = []
    for node in nodes:
        current, former = prices_in(node, currency)
        former_prices += former
        if not current:
            continue
        price = current[0]
        was_price = min((other.amount for other in former_prices if other.amount > price.amount), default=None)
        has_several = len({other.amount for other in current}) > 1
        doubts = (Doubt.SEVERAL_PRICES,) if has_several else ()
        return ShownPrice(price=price.amount, was_price=was_price, currency=price.currency, doubts=doubts)
    return None


def prices_in(node: LexborNode, currency: str | None) -> tuple[list[Price], list[Price]]:
    """Return the current and the former prices in an element that is known to hold a price."""
    stated = parse_price(node.attributes.get("content") or "", currency, machine=True)
    if stated:
        return [stated], []
    html = f"<div class=price>{(node.html or '')[:_MAX_HTML]}"  # the class lets a bare number count
    screen = Screen(parse_html(html.encode(errors="replace")))
    amounts = find_amounts(screen, currency)
    amounts = [amount for amount in amounts if amount.signed] or amounts
    if not amounts:
        price = parse_price(screen.text, currency)
        if price:
            return [price], []
        return [], []
    parent_is_struck = node.parent is not None and Element(node.parent, None).marks & Mark.STRUCK.value
    values = {amount.price.amount for amount in amounts}
    current: list[Price] = []
    former: list[Price] = []
    for amount, role in zip(amounts, roles_of(screen, amounts, cards=set(), page_url=""), strict=True):
        is_struck = parent_is_struck or role.outer_marks & Mark.STRUCK.value
        is_highest_of_several = len(values) > 1 and amount.price.amount == max(values)
        if is_struck or (role.is_called_former and is_highest_of_several):
            former.append(amount.price)
        elif len(amounts) == 1 or role.cues.isdisjoint(_CUES_OF_OTHER_AMOUNTS):
            current.append(amount.price)
    return current, former
