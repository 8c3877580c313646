"""JSON-LD blocks."""

from itertools import islice
from typing import Any

from pricedawn.extract.markup.things import Graph, Thing
from pricedawn.formats.html.document import Document, unescaped
from pricedawn.formats.html.lenient_json import parse_block

MAX_BLOCKS, MAX_ROOTS, MAX_NODES = 100, 1000, 20_000


def json_ld_things(document: Document) -> list[Thing]:
    roots: list[dict[str, Any]] = []
    blocks = islice(document.scripts(tag=b"ld+json"), MAX_BLOCKS)
    pending = [value for block in blocks for value in _values(block)][::-1]
    while pending and len(roots) < MAX_NODES:
        value = pending.pop()
        if isinstance(value, list):
            pending += value[::-1]
        elif isinstance(value, dict):
            roots.append(value)
            pending.append(value.get("@graph"))
    graph = Graph(_by_id(roots))
    return [Thing(root, graph) for root in roots[:MAX_ROOTS]]


def _values(block: str) -> list[Any]:
    """A template may have escaped the whole block as HTML."""
    return parse_block(unescaped(block) if '"' not in block else block)


def _by_id(roots: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """The fullest description of each `@id`."""
    graph: dict[str, dict[str, Any]] = {}
    nodes: list[Any] = list(roots)
    for node in nodes:
        if isinstance(node, dict):
            name = node.get("@id")
            if isinstance(name, str) and len(node) > len(graph.get(name, ())):
                graph[name] = node
        if len(nodes) < MAX_NODES:
            nodes += (v for v in (node.values() if isinstance(node, dict) else node) if isinstance(v, dict | list))
    return graph
