"""Microdata and RDFa, in the shape of JSON-LD."""

import re
from typing import Any

from selectolax.lexbor import LexborNode
from stringzilla import find

from pricedawn.extract.markup.things import Graph, Thing
from pricedawn.extract.visible.selector import prices_in
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.tree import parse_html

MAX_PROPERTIES = 2000
_MAX_DEPTH = 60
_MAX_TEXT = 300_000
_SOLD = rb"""=\s?["']?[^"'<>]{0,60}?(?:[Pp]roduct|Offer|Book|Vehicle|Car\b)"""
# The attributes that open a thing and that name a property.
_SYNTAXES = [
    (re.compile(kind.encode() + _SOLD), kind, name) for kind, name in (("itemtype", "itemprop"), ("typeof", "property"))
]
_WANTED = rb"""["']?(?:\w{1,10}:)?(?:price|lowPrice|availability|sku|gtin|mpn|brand|isbn|productID|itemCondition)"""
_LONGEST_WANTED = 50  # bytes, with its attribute
_VALUE_ATTRIBUTES = {"a": "href", "link": "href", "img": "src", "data": "value", "input": "value", "time": "datetime"}
_TEXTS = {"name", "brand", "manufacturer", "model", "seller", "sku", "mpn", "price"}
_UNUSED = {"author", "reviewbody", "datepublished", "ratingvalue", "bestrating", "worstrating", "position", "item"}


def microdata_things(document: Document, currency: str | None, *, rdfa: bool = True) -> list[Thing]:
    for pattern, kind, name in _SYNTAXES if rdfa else _SYNTAXES[:1]:
        named = find(document.html, f"{kind}=".encode())
        if named >= 0 and (first := pattern.search(document.html, named)):
            nodes = parse_html(_stretch(document, first.start(), name)).css(f":is([{kind}], [{name}])")
            graph = Graph({})
            return [Thing(root, graph) for root in _read(nodes[:MAX_PROPERTIES], kind, name, currency)]
    return []


def _stretch(document: Document, first: int, name: str) -> bytes:
    """The HTML from the first product to the last property that matters, which leaves out menus and reviews."""
    html, mark = document.html, f"{name}=".encode()
    start, inside = max(0, html.rfind(b"<", 0, first)), html.find(b">", first) + 1
    wanted = re.compile(mark + _WANTED).finditer(html, start, html.rfind(mark) + _LONGEST_WANTED)
    end = max((found.end() for found in wanted), default=inside) + 8000
    if html.startswith((b"<body", b"<html"), start):  # a theme may take the whole page for the product
        onward = max(inside, html.rfind(b"<", inside, html.find(mark, inside)))
        return document.utf8(html[start:inside] + html[onward:end])
    return document.utf8(html[start:end])


def _read(nodes: list[LexborNode], kind: str, name: str, currency: str | None) -> list[dict[str, Any]]:
    roots: list[dict[str, Any]] = []
    scopes: dict[int, dict[str, Any] | None] = {}
    text_left = _MAX_TEXT
    for node in nodes:
        attributes = node.attributes
        names = [
            word.rpartition(":")[2].rpartition("/")[2] for word in (attributes.get(name) or "").lower().split()[:5]
        ]
        is_thing = "itemscope" in attributes or kind in attributes
        if not is_thing and _UNUSED.intersection(names):
            continue
        owner = _owner(node, scopes)
        value: Any = None
        if is_thing:
            value = scopes[node.mem_id] = {"@type": (attributes.get(kind) or "").split()}
            if not names or owner is None:
                roots.append(value)
        elif owner is not None:
            value = _stated(node, attributes, names)
            if not value and text_left > 0:  # the text of nested properties is read once for each of them
                text = node.text(separator=" ")
                text_left -= len(text) + (_MAX_TEXT // 40 if "price" in names else 500)
                value = _shown_price(node, currency) if "price" in names and not _is_plain(node) else text[:10_000]
        if owner is not None and value:
            for word in names:
                owner.setdefault(word.lstrip("@"), []).append(value)
    return roots


def _owner(node: LexborNode, scopes: dict[int, dict[str, Any] | None]) -> dict[str, Any] | None:
    """The thing that a node is in. The way up is remembered for its neighbours."""
    passed: list[int] = []
    parent = node.parent
    while parent is not None and parent.mem_id not in scopes and len(passed) < _MAX_DEPTH:
        passed.append(parent.mem_id)
        parent = parent.parent
    owner = scopes.get(parent.mem_id) if parent is not None else None
    scopes.update(dict.fromkeys(passed, owner))
    return owner


def _stated(node: LexborNode, attributes: dict[str, str | None], names: list[str]) -> str | None:
    linked = _VALUE_ATTRIBUTES.get(node.tag or "", "href") if node.tag != "a" or _TEXTS.isdisjoint(names) else ""
    return attributes.get("content") or attributes.get(linked) or attributes.get("resource")


def _shown_price(node: LexborNode, currency: str | None) -> str | None:
    """A sign, cents or an old price may have elements of their own."""
    current, _ = prices_in(node, currency)
    return f"{current[0].amount:.4f} {current[0].currency or ''}" if current else None


def _is_plain(node: LexborNode) -> bool:
    return all(child.tag == "-text" for child in node.iter(include_text=True))
