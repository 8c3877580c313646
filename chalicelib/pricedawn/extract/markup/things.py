"""Schema.org things, from any syntax, behind one forgiving interface."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pricedawn.formats.html.schema_values import term

MAX_VALUES = 500


@dataclass(slots=True)
class Graph:
    nodes: Mapping[str, Mapping[str, Any]]  # by `@id`
    # References let a small page describe a vast tree, so only so many properties are ever looked at.
    budget: int = 100_000


class Thing:
    """Properties are asked for in lower case. Each may hold one value or a list, and references are followed."""

    def __init__(self, data: Mapping[str, Any], graph: Graph) -> None:
        reference = data.get("@id")
        if isinstance(reference, str) and reference in graph.nodes and data.keys() <= {"@id", "@type"}:
            data = graph.nodes[reference]
        graph.budget -= len(data) + 1
        self.identity = id(data)
        self._graph = graph
        self._data = {(term(key) if ":" in key else key.lower()): value for key, value in data.items()}

    def __contains__(self, name: str) -> bool:
        return bool(self._data.get(name))

    @property
    def types(self) -> set[str]:
        return {term(name) for name in self.texts("@type") or self.texts("type")}

    def things(self, name: str) -> list["Thing"]:
        found = []
        for value in self._values(name) if name in self._data else ():
            data = self._graph.nodes.get(value) if isinstance(value, str) else value
            if isinstance(data, dict):
                found.append(Thing(data, self._graph))
        return found

    def texts(self, name: str) -> list[str]:
        """A thing in the place of a text stands for its name or value."""
        found: list[str] = []
        for value in self._values(name) if name in self._data else ():
            if isinstance(value, dict):
                inner = Thing(value, self._graph)._data
                value = next((inner[key] for key in ("@value", "name", "value", "url", "@id") if inner.get(key)), None)
                value = value[0] if isinstance(value, list) else value
            if isinstance(value, str) and value.strip():
                found.append(value.strip())
        return found

    def text(self, *names: str) -> str | None:
        for name in names:
            if name in self._data and (found := self.texts(name)):
                return found[0]
        return None

    def is_false(self, name: str) -> bool:
        return self._data.get(name) is False or term(self.text(name) or "") == "false"

    def _values(self, name: str) -> Iterator[Any]:
        value = self._data.get(name)
        for outer in value[:MAX_VALUES] if isinstance(value, list) else (value,):
            for item in outer[:MAX_VALUES] if isinstance(outer, list) else (outer,):
                self._graph.budget -= 1
                if self._graph.budget < 0:
                    return
                yield item
