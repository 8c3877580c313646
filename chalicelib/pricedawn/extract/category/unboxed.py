"""Lists whose products have no box of their own: a name, its price, the next name, and so on."""

from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pricedawn.extract.category.addresses import Addresses
from pricedawn.extract.visible.amounts import find_amounts
from pricedawn.extract.visible.screen import Screen
from pricedawn.formats.html.tree import parse_html

_FEWEST_PRODUCTS = 3
_LEVELS = 2  # from a link up to the list, as from <a> through <dt> to <dl>


def with_boxes(screen: Screen, addresses: Addresses, currency: str | None) -> LexborHTMLParser | None:
    """Return the longest priced list of links with a box around each link and what follows it."""
    holder = _longest_priced_list(screen, currency)
    if holder is None:
        return None
    before_first = ""
    boxes: list[str] = []
    last_key = None
    for child in holder.iter(include_text=True):
        key = _product_of(child, addresses)
        if key and key != last_key:
            boxes.append("")
            last_key = key
        if boxes:
            boxes[-1] += child.html or ""
        else:
            before_first += child.html or ""
    if find_amounts(Screen(parse_html(before_first.encode())), currency):  # each price may be the next name's
        return None
    return parse_html("".join(f"<section>{box}</section>" for box in boxes).encode())


def _longest_priced_list(screen: Screen, currency: str | None) -> LexborNode | None:
    links = map(screen.element_of, screen.tree.css("a[href]"))
    linked = Counter(outer for link in links for outer in link.lineage(_LEVELS + 1)[1:])
    priced = Counter(outer for amount in find_amounts(screen, currency) for outer in amount.element.lineage(_LEVELS))
    lists = [element for element, count in (linked & priced).items() if count >= _FEWEST_PRODUCTS]
    if not lists:
        return None
    return max(lists, key=lambda element: (priced[element], element.depth)).node


def _product_of(node: LexborNode, addresses: Addresses) -> str | None:
    link = node.css_first("a[href]") if node.is_element_node else None
    url = addresses.whole(link.attrs.get("href")) if link else None
    return addresses.product_key(url) if url else None
