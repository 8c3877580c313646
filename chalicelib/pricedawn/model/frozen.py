"""Changed copies of frozen values, for code that makes dozens of them for every page."""

import dataclasses
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dataclasses import replace as replace  # the type checker knows this one's fields
else:

    def replace(item, /, **changes):
        """Do what `dataclasses.replace` does, three times as fast where it can copy slots and skip `__init__`."""
        setters = _slot_setters(type(item))
        if not setters or not changes.keys() <= setters.keys():
            return dataclasses.replace(item, **changes)
        copy = object.__new__(type(item))
        for name, set_slot in setters.items():
            set_slot(copy, changes[name] if name in changes else getattr(item, name))
        return copy


@cache
def _slot_setters(kind: type) -> dict[str, Callable[[Any, Any], None]]:
    """Give the function that sets each field, or nothing for a class that must be built the usual way."""
    if "__slots__" not in vars(kind) or hasattr(kind, "__post_init__"):
        return {}
    return {field.name: getattr(kind, field.name).__set__ for field in dataclasses.fields(kind)}
