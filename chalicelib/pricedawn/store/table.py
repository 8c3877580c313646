"""A kind of item: its keys and its encoding, the same for every database."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Generic, TypeVar

import msgspec

T = TypeVar("T")

CONTROL = "control"
"""The one partition of the small tables that the dispatcher reads whole."""

MAX_ITEM_BYTES = 380_000
"""DynamoDB holds 400 KB in an item, keys included. Split what can grow into chunks."""

LAST_CHARACTER = "\U0010ffff"
"""Every sort key that starts with a prefix comes before that prefix with this character after it."""


class ItemTooLarge(ValueError):
    pass


@dataclass(frozen=True)
class Table(Generic[T]):
    """Items are dataclasses, stored as JSON. A field that may be None must default to None.

    A new table, or a new field with a default, needs no migration.
    """

    name: str
    item_type: type[T]
    key: Callable[[T], tuple[str, str]]  # partition and sort key, neither empty
    gtin: Callable[[T], str | None] = lambda _: None
    expires: Callable[[T], datetime | None] = lambda _: None
    versioned: bool = False  # whether `store/versions.py` can tell that it has changed

    def encode(self, item: T) -> bytes:
        fields = msgspec.to_builtins(item)
        body = msgspec.json.encode({name: value for name, value in fields.items() if value is not None})
        if len(body) > MAX_ITEM_BYTES:
            raise ItemTooLarge(f"{self.name} {self.key(item)}: {len(body)} bytes")
        return body

    def decode(self, body: bytes | str) -> T:
        return self._decoder.decode(body)

    @cached_property
    def _decoder(self) -> "msgspec.json.Decoder[T]":
        return msgspec.json.Decoder(self.item_type)
