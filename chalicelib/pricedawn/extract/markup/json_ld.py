"""JSON-LD blocks."""

from itertools import islice
from typing import Any

from pricedawn.extract.markup.things import Graph, Thing
from pricedawn.formats.html.document import Document, unescaped
from pricedawn.formats.html.lenient_json import objects_within, parse_block

MAX_BLOCKS = 100
MAX_ROOTS = 1000
MAX_NODES = 20_000


def json_ld_things(document: Document) -> list[Thing]:
    """Read the outermost things of the page's JSON-LD, in the page's order."""
    values = []
    for block in islice(document.scripts(tag=b"ld+json"), MAX_BLOCKS):
        if '"' not in block:  # a template escaped the whole block as HTML
            block = unescaped(block)
        values += parse_block(block)
    roots = _outermost_objects(values)
    graph = Graph(_by_id(roots))
    return [Thing(root, graph) for root in roots[:MAX_ROOTS]]


def _outermost_objects(values: list[Any]) -> list[dict[str, Any]]:
    """Return the objects among the values, opening lists and each `@graph`."""
    roots: list[dict[str, Any]] = []
    stack = list(reversed(values))
    while stack and len(roots) < MAX_NODES:
        value = stack.pop()
        if isinstance(value, list):
            stack += reversed(value)
        elif isinstance(value, dict):
            roots.append(value)
            stack.append(value.get("@graph"))
    return roots


def _by_id(roots: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Return the fullest description of each `@id`."""
    fullest: dict[str, dict[str, Any]] = {}
    for node in objects_within(roots, MAX_NODES):
        node_id = node.get("@id")
        if isinstance(node_id, str) and len(node) > len(fullest.get(node_id, ())):
            fullest[node_id] = node
    return fullest
