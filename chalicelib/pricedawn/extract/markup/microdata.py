"""Microdata, in the shape of JSON-LD."""

import re
from typing import Any

from selectolax.lexbor import LexborNode

from pricedawn.extract.document import Document
from pricedawn.extract.markup.things import Thing

MAX_PROPERTIES = 3000
_PRODUCT_TYPE = re.compile(rb"itemtype\s?=\s?[\"']?[^\"'<>]{0,60}(?:[Pp]roduct|Offer|Book|Vehicle|Car)")
_VALUE_ATTRIBUTES = {"a": "href", "link": "href", "img": "src", "source": "src", "data": "value", "input": "value"}


def microdata_things(document: Document) -> list[Thing]:
    if not _PRODUCT_TYPE.search(document.html):
        return []
    roots: list[dict[str, Any]] = []
    scopes: dict[int, dict[str, Any]] = {}
    for node in document.tree.css(":is([itemscope], [itemtype], [itemprop])")[:MAX_PROPERTIES]:
        attributes = node.attributes
        names, owner = (attributes.get("itemprop") or "").split(), _owner(node, scopes)
        value: Any
        if "itemscope" in attributes or "itemtype" in attributes:
            value = scopes[node.mem_id] = {"@type": (attributes.get("itemtype") or "").split()}
            if not names or owner is None:
                roots.append(value)
        else:
            value = _value(node, attributes, names)
        for name in names if owner is not None else ():
            owner.setdefault(name.lower(), []).append(value)  # type: ignore[union-attr]
    return [Thing(root, {}) for root in roots]


def _owner(node: LexborNode, scopes: dict[int, dict[str, Any]]) -> dict[str, Any] | None:
    parent = node.parent
    for _ in range(100):
        if parent is None or parent.mem_id in scopes:
            return None if parent is None else scopes[parent.mem_id]
        parent = parent.parent
    return None


def _value(node: LexborNode, attributes: dict[str, str | None], names: list[str]) -> str:
    if stated := attributes.get("content") or attributes.get(_VALUE_ATTRIBUTES.get(node.tag or "", "")):
        return stated
    if "price" in names and (cents := node.css_first("sup")) and cents.text().strip().isdigit():
        return ",".join(node.text(separator="|").replace(" ", "").strip("|").rsplit("|", 1))
    return node.text(separator=" ")
