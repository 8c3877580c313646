"""Microdata and RDFa by their whole standards, with extruct: `itemref`, links between things, and GoodRelations.

extruct is slow to import and to run, so it gets only the pages whose offer has an `itemref` or that the quick reader
can't price. It is given HTML without scripts, and never asked to expand a vocabulary, so it fetches nothing.
"""

import json
import logging
import re
import threading
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pricedawn.extract.markup.good_relations import in_schema_shape, schema_property, schema_type
from pricedawn.extract.markup.microdata import MICRODATA, RDFA, Syntax, holds_only_text, price_as_markup
from pricedawn.extract.markup.products import OFFER_TYPES, PRODUCT_TYPES
from pricedawn.extract.markup.things import Graph, Thing, as_list
from pricedawn.formats.html.document import Document

MAX_NAMES = 1000  # of types and properties, in all of a page's attributes
MAX_NAMES_IN_ATTRIBUTE = 8
MAX_REFERENCES = 50  # by `itemref`
MAX_LINKS = 500  # from a thing to another inside it, at any depth
MAX_NESTING_COST = 25_000_000  # see `_nesting_cost`
MAX_PRICES = 100
MAX_PROPERTY_HTML = 500_000  # characters, counted again for each property around them and for each reference
MAX_VALUES = 20_000  # once links are followed
_MAX_DEPTH = 6  # of things within things
# "itemprop" or "property". Opening with the letters that they share lets the search skip ahead.
_PRICE_PROPERTY = re.compile(
    rb"""prop(?:(?<=itemprop)|erty)=["']?(?!og:|product:)[^"'<>]{0,80}?(?:[pP]rice(?![\w:])|CurrencyValue)"""
    rb"""(?![^<>]{0,40}content=["'][0.,]+["'])"""  # zero is no price to either reader
)
_AMOUNTS = {"price", "lowprice", "highprice", "minprice", "maxprice"}
_TYPES_THAT_HOLD_PRODUCTS = PRODUCT_TYPES | OFFER_TYPES | {"itemlist", "listitem", "offercatalog"}
_NO_PRICE = "none"  # with an empty `content`, extruct would read the element's text

_ONE_AT_A_TIME = threading.Lock()  # the RDFa parser keeps state in its modules
_log = logging.getLogger(__name__)

_ThingData = dict[str, list[Any]]


class TooMuchMarkup(Exception):
    """The page is past one of the limits. Half of its markup might give a wrong price, so none is read."""


def thorough_things(document: Document, currency: str | None) -> Iterator[list[Thing]]:
    """Give the outermost things of each syntax in which the page declares both a product and a price."""
    for syntax in (MICRODATA, RDFA):
        if syntax.first_product(document) is None or not _PRICE_PROPERTY.search(document.html):
            continue
        try:
            roots = _read(document, syntax, currency)
        except Exception:  # whatever goes wrong here, the page's other sources are still good
            _log.debug("The %s of %s was not read", syntax.name, document.url, exc_info=True)
            continue
        graph = Graph({})
        yield [Thing(root, graph) for root in roots]


def _read(document: Document, syntax: Syntax, currency: str | None) -> list[_ThingData]:
    tree = document.parse()
    _check_limits(tree, syntax)
    _state_prices(tree, syntax, currency)
    with _ONE_AT_A_TIME:
        import extruct

        found = extruct.extract((tree.html or "").encode(), base_url=document.url, syntaxes=[syntax.name])
    if syntax == MICRODATA:
        return [_microdata_thing(item) for item in found[syntax.name]]
    return _RdfaGraph(found[syntax.name]).outermost_things()


def _check_limits(tree: LexborHTMLParser, syntax: Syntax) -> None:
    """Raise `TooMuchMarkup` for a page that would keep extruct busy for long."""
    attributes = [syntax.type_attribute, syntax.property_attribute]
    attributes += ["rel", "rev"] if syntax == RDFA else ["itemscope"]
    name_counts = [len(_names(node, name)) or 1 for name in attributes for node in tree.css(f"[{name}]")]
    if sum(name_counts) > MAX_NAMES or max(name_counts, default=0) > MAX_NAMES_IN_ATTRIBUTE:
        raise TooMuchMarkup
    references = sum(len(_names(node, "itemref")) for node in tree.css("[itemref]"))
    if references > MAX_REFERENCES or _count_links(tree, syntax) > MAX_LINKS:
        raise TooMuchMarkup
    if syntax == MICRODATA and _nesting_cost(tree) > MAX_NESTING_COST:
        raise TooMuchMarkup
    html_size = 0
    for node in tree.css(f"[{syntax.property_attribute}]:not([itemscope])"):
        html_size += len(node.html or "") * (1 + references)
        copies_properties = "copy" in map(schema_property, _names(node, syntax.property_attribute))  # `rdfa:copy`
        if html_size > MAX_PROPERTY_HTML or copies_properties:
            raise TooMuchMarkup


def _count_links(tree: LexborHTMLParser, syntax: Syntax) -> int:
    """Count the pairs of a thing and another inside it. extruct's work grows much faster than their number."""
    if syntax == MICRODATA:
        return sum(len(node.css("[itemscope]")) for node in tree.css("[itemscope]"))
    links = 0
    for node in tree.css(":is([rel], [rev])"):
        relations = len(_names(node, "rel")) + len(_names(node, "rev"))
        links += relations * len(node.css(":is([about], [resource], [href], [src], [typeof])"))
    return links


def _nesting_cost(tree: LexborHTMLParser) -> int:
    """Estimate extruct's work on microdata: for each thing, the square of the tags in the things inside it."""
    cost = 0
    for thing in tree.css("[itemscope]"):
        inner_things = [node for node in thing.css("[itemscope]") if node.mem_id != thing.mem_id]
        tag_count = sum((node.html or "").count("<") for node in inner_things)
        cost += tag_count**2
    return cost


def _state_prices(tree: LexborHTMLParser, syntax: Syntax, currency: str | None) -> None:
    """Put each price that is spread over elements into `content`. extruct would read `34<sup>95</sup>` as 3495."""
    price_nodes = [
        node
        for node in tree.css(f"[{syntax.property_attribute}]")
        if not _AMOUNTS.isdisjoint(map(schema_property, _names(node, syntax.property_attribute)))
    ]
    if len(price_nodes) > MAX_PRICES:
        raise TooMuchMarkup
    for node in price_nodes:
        if "datatype" in node.attrs:  # as a float, `12.990` would lose its last digit
            del node.attrs["datatype"]
        if not node.attrs.get("content") and not holds_only_text(node):
            node.attrs["content"] = price_as_markup(node, currency) or _NO_PRICE


def _names(node: LexborNode, attribute: str) -> list[str]:
    return (node.attrs.get(attribute) or "").split()


def _microdata_thing(item: dict[str, Any]) -> _ThingData:
    """Turn one of extruct's microdata items into the shape of JSON-LD."""
    thing = {"@type": [schema_type(name) for name in as_list(item.get("type", []))]}
    for name, values in item.get("properties", {}).items():
        for value in as_list(values):
            if isinstance(value, dict):
                value = value.get("value") or _microdata_thing(value)
            _add(thing, schema_property(name), value)
    return in_schema_shape(thing)


def _add(thing: _ThingData, name: str, value: Any) -> None:
    """Add a value to a property. A price that is a link comes as its address, whose digits are no amount."""
    is_linked_price = name in _AMOUNTS and isinstance(value, str) and "://" in value
    if value and not is_linked_price and not name.startswith("@"):
        thing.setdefault(name, []).append(value)


class _RdfaGraph:
    """extruct gives RDFa as a flat list of nodes that refer to each other, with random ids and in a random order."""

    def __init__(self, nodes: list[dict[str, Any]]) -> None:
        self._nodes = {node["@id"]: node for node in nodes}
        self._values_left = MAX_VALUES

    def outermost_things(self) -> list[_ThingData]:
        """Return the things that no product, offer or list holds, each with those that it holds inside it."""
        held = {node_id for node in self._nodes.values() for node_id in self._held_by(node)}
        roots = [node_id for node_id, node in self._nodes.items() if "@type" in node and node_id not in held]
        return sorted((self._thing(node_id, ()) for node_id in roots), key=_as_text)

    def _held_by(self, node: dict[str, Any]) -> Iterator[str]:
        if _TYPES_THAT_HOLD_PRODUCTS.isdisjoint(map(schema_type, node.get("@type", ()))):
            return
        for name, value in _rdfa_properties(node):
            target = self._nodes.get(value.get("@id"))
            if target is None or target is node:
                continue
            points_back = name == "itemoffered" and "offers" in map(schema_property, target)
            if not points_back and name != "url":
                yield target["@id"]

    def _thing(self, node_id: str, outer_ids: tuple[str, ...]) -> _ThingData:
        node = self._nodes[node_id]
        path = (*outer_ids, node_id)
        thing = {"@type": [schema_type(name) for name in node.get("@type", ())]}
        if node_id.startswith("http") and "#" not in node_id:  # the address of the product's own page
            thing["@id"] = [node_id]
        for name, value in _rdfa_properties(node):
            self._values_left -= 1
            if self._values_left < 0:
                raise TooMuchMarkup
            target_id = value.get("@id", "")
            if target_id in self._nodes and target_id not in path and len(path) < _MAX_DEPTH:
                _add(thing, name, self._thing(target_id, path))
            elif not target_id.startswith("_:"):
                _add(thing, name, target_id or value.get("@value"))
        return in_schema_shape({name: sorted(values, key=_as_text) for name, values in thing.items()})


def _rdfa_properties(node: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, values in node.items():
        if not name.startswith("@"):
            for value in values:
                yield schema_property(name), value


def _as_text(value: Any) -> str:
    """Give a key to sort by, so that the same page always gives the same answer."""
    return json.dumps(value, sort_keys=True)
