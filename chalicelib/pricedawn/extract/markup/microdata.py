"""The quick reader of microdata and RDFa. It follows nesting alone, and leaves the rest to `thorough`."""

import re
from dataclasses import dataclass
from typing import Any

from selectolax.lexbor import LexborNode
from stringzilla import find, rfind

from pricedawn.extract.markup.things import Graph, Thing
from pricedawn.extract.visible.selector import prices_in
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.tree import parse_html

MAX_PROPERTIES = 2000
_MAX_DEPTH = 60
_TEXT_BUDGET = 300_000  # characters: the text of nested properties is read once for each of them
_COST_OF_A_TEXT = 500
_COST_OF_A_PRICE = _TEXT_BUDGET // 40
_SOLD_TYPE = rb"""=\s?["']?[^"'<>]{0,60}?(?:[Pp]roduct|Offer|Book|Vehicle|Car\b)"""
_KEY_PROPERTY = (
    rb"""["']?(?:\w{1,10}:)?(?:price|lowPrice|availability|sku|gtin|mpn|brand|isbn|productID|itemCondition)"""
)
_LONGEST_KEY_PROPERTY = 50  # bytes, with its attribute
_BYTES_AFTER_KEY_PROPERTIES = 8000
_VALUE_ATTRIBUTES = {"a": "href", "link": "href", "img": "src", "data": "value", "input": "value", "time": "datetime"}
_NEVER_ADDRESSES = {"name", "brand", "manufacturer", "model", "seller", "sku", "mpn", "price"}
_UNUSED = {"author", "reviewbody", "datepublished", "ratingvalue", "bestrating", "worstrating", "position", "item"}

_ThingData = dict[str, Any]  # in the shape of JSON-LD


@dataclass(frozen=True, slots=True)
class Syntax:
    """A way of marking up things in the attributes of HTML."""

    name: str  # as extruct calls it
    type_attribute: str
    property_attribute: str

    def first_product(self, document: Document) -> int | None:
        """Return where the HTML first declares a product or an offer in this syntax."""
        attribute = self.type_attribute.encode()
        first_thing = find(document.html, attribute + b"=")
        if first_thing < 0:
            return None
        found = re.compile(attribute + _SOLD_TYPE).search(document.html, first_thing)
        return found.start() if found else None


MICRODATA = Syntax("microdata", "itemtype", "itemprop")
RDFA = Syntax("rdfa", "typeof", "property")


def microdata_things(document: Document, currency: str | None, *, rdfa: bool = True) -> list[Thing]:
    """Read the outermost things of the page's microdata, or of its RDFa if the microdata has no product."""
    syntaxes = [MICRODATA, RDFA] if rdfa else [MICRODATA]
    for syntax in syntaxes:
        first_product = syntax.first_product(document)
        if first_product is None:
            continue
        tree = parse_html(_product_html(document, first_product, syntax))
        nodes = tree.css(f":is([{syntax.type_attribute}], [{syntax.property_attribute}])")
        graph = Graph({})
        return [Thing(root, graph) for root in _read_things(nodes[:MAX_PROPERTIES], syntax, currency)]
    return []


def price_as_markup(node: LexborNode, currency: str | None) -> str | None:
    """Write an element's price as markup would, when its sign, cents or old price have elements of their own."""
    current, _ = prices_in(node, currency)
    if not current:
        return None
    return f"{current[0].amount:.4f} {current[0].currency or ''}"


def holds_only_text(node: LexborNode) -> bool:
    return all(child.tag == "-text" for child in node.iter(include_text=True))


def _product_html(document: Document, first_product: int, syntax: Syntax) -> bytes:
    """Cut out the HTML from the first product to the last key property, which leaves out menus and reviews."""
    html = document.html
    attribute = f"{syntax.property_attribute}=".encode()
    start = max(0, html.rfind(b"<", 0, first_product))
    opening_tag_end = html.find(b">", first_product) + 1
    search_end = rfind(html, attribute) + _LONGEST_KEY_PROPERTY
    key_properties = re.compile(attribute + _KEY_PROPERTY).finditer(html, start, search_end)
    end = max((found.end() for found in key_properties), default=opening_tag_end) + _BYTES_AFTER_KEY_PROPERTIES
    if not html.startswith((b"<body", b"<html"), start):
        return document.utf8(html[start:end])
    # The theme takes the whole page for the product, so skip to its first property.
    first_property = html.find(attribute, opening_tag_end)
    resume = max(opening_tag_end, html.rfind(b"<", opening_tag_end, first_property))
    return document.utf8(html[start:opening_tag_end] + html[resume:end])


def _read_things(nodes: list[LexborNode], syntax: Syntax, currency: str | None) -> list[_ThingData]:
    """Give each property to the thing around it, and return the things that are no other's property."""
    roots: list[_ThingData] = []
    thing_by_node: dict[int, _ThingData | None] = {}
    text_budget = _TEXT_BUDGET
    for node in nodes:
        attributes = node.attributes
        names = _property_names(attributes.get(syntax.property_attribute) or "")
        is_thing = "itemscope" in attributes or syntax.type_attribute in attributes
        if not is_thing and _UNUSED.intersection(names):
            continue
        owner = _thing_around(node, thing_by_node)
        value: Any = None
        if is_thing:
            value = {"@type": (attributes.get(syntax.type_attribute) or "").split()}
            thing_by_node[node.mem_id] = value
            if not names or owner is None:
                roots.append(value)
        elif owner is not None:
            value = _value_in_attributes(node, attributes, names)
            if not value and text_budget > 0:
                text = node.text(separator=" ")
                is_price = "price" in names
                text_budget -= len(text) + (_COST_OF_A_PRICE if is_price else _COST_OF_A_TEXT)
                value = text[:10_000]
                if is_price and not holds_only_text(node):
                    value = price_as_markup(node, currency)
        if owner is not None and value:
            for name in names:
                owner.setdefault(name.lstrip("@"), []).append(value)
    return roots


def _property_names(attribute: str) -> list[str]:
    """Return the names in the attribute, in lower case and without a prefix or an address before them."""
    return [word.rpartition(":")[2].rpartition("/")[2] for word in attribute.lower().split()[:5]]


def _thing_around(node: LexborNode, thing_by_node: dict[int, _ThingData | None]) -> _ThingData | None:
    """Find the thing that a node is in. The nodes on the way up are remembered, for the sake of its neighbours."""
    passed: list[int] = []
    parent = node.parent
    while parent is not None and parent.mem_id not in thing_by_node and len(passed) < _MAX_DEPTH:
        passed.append(parent.mem_id)
        parent = parent.parent
    thing = None
    if parent is not None:
        thing = thing_by_node.get(parent.mem_id)
    thing_by_node.update(dict.fromkeys(passed, thing))
    return thing


def _value_in_attributes(node: LexborNode, attributes: dict[str, str | None], names: list[str]) -> str | None:
    """Return the value that a property's attributes state. A link that is a name or a price stands for its text."""
    if node.tag == "a" and not _NEVER_ADDRESSES.isdisjoint(names):
        return attributes.get("content") or attributes.get("resource")
    value_attribute = _VALUE_ATTRIBUTES.get(node.tag or "", "href")
    return attributes.get("content") or attributes.get(value_attribute) or attributes.get("resource")
