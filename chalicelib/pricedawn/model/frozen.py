"""Changed copies of frozen values, for code that makes dozens of them for every page."""

import dataclasses
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dataclasses import replace as replace  # the type checker knows this one's fields
else:

    def replace(item, /, **changes):
        """`dataclasses.replace`, three times as fast where it can copy slots and skip `__init__`."""
        slots = _slots(type(item))
        if not slots or not changes.keys() <= slots.keys():
            return dataclasses.replace(item, **changes)
        copy = object.__new__(type(item))
        for name, fill in slots.items():
            fill(copy, changes[name] if name in changes else getattr(item, name))
        return copy


@cache
def _slots(kind: type) -> dict[str, Callable[[Any, Any], None]]:
    """What fills each field, or nothing for a class that must be built the usual way."""
    if "__slots__" not in vars(kind) or hasattr(kind, "__post_init__"):
        return {}
    return {field.name: getattr(kind, field.name).__set__ for field in dataclasses.fields(kind)}
