"""Schema.org things, from any syntax, behind one forgiving interface."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pricedawn.formats.html.schema_values import term

MAX_VALUES = 500  # of one property
_TEXT_OF_A_THING = ("@value", "name", "value", "url", "@id")


@dataclass(slots=True)
class Graph:
    """What the things of one page share."""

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
        """Return the things that a property holds or refers to."""
        if name not in self._data:
            return []
        found = []
        for value in self._values(name):
            if isinstance(value, str):
                value = self._graph.nodes.get(value)
            if isinstance(value, dict):
                found.append(Thing(value, self._graph))
        return found

    def texts(self, name: str) -> list[str]:
        """Return the texts that a property holds. A thing in the place of a text stands for its name or value."""
        if name not in self._data:
            return []
        found = []
        for value in self._values(name):
            if isinstance(value, dict):
                value = Thing(value, self._graph)._name_or_value()
            if isinstance(value, str) and value.strip():
                found.append(value.strip())
        return found

    def text(self, *names: str) -> str | None:
        """Return the first text of the first of these properties that has one."""
        for name in names:
            if name in self._data:
                texts = self.texts(name)
                if texts:
                    return texts[0]
        return None

    def is_false(self, name: str) -> bool:
        """Whether the property says "false", as against "true" or nothing."""
        return self._data.get(name) is False or term(self.text(name) or "") == "false"

    def is_true(self, name: str) -> bool:
        return self._data.get(name) is True or term(self.text(name) or "") == "true"

    def _name_or_value(self) -> Any:
        for key in _TEXT_OF_A_THING:
            value = self._data.get(key)
            if value:
                return as_list(value)[0]
        return None

    def _values(self, name: str) -> Iterator[Any]:
        """Give a property's values while the budget lasts. Templates sometimes put a list inside the list."""
        for value_or_list in as_list(self._data[name]):
            for value in as_list(value_or_list):
                self._graph.budget -= 1
                if self._graph.budget < 0:
                    return
                yield value


def as_list(value: Any) -> list[Any]:
    """Return a property's one value, or the first of its many, as a list."""
    if isinstance(value, list):
        return value[:MAX_VALUES]
    return [value]
