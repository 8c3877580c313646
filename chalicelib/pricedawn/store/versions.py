"""Tell whether a table has changed, without reading it.

Whoever asks for a table's version leaves a random mark, and any write to that table deletes it. So a night's writes
cost small reads and one deletion, where a counter would cost a write for each.
"""

import uuid
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar, cast

from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL, Table
from pricedawn.store.tables.versions import VERSIONS, TableVersion

Write = TypeVar("Write", bound=Callable[..., Any])


def version_of(store: Store, tables: Iterable[Table[Any]]) -> str:
    """Give a text that stays the same until one of these tables is written to. Ask before reading them."""
    return " ".join(_mark_of(store, table) for table in tables)


def _mark_of(store: Store, table: Table[Any]) -> str:
    if not table.versioned:
        raise ValueError(f"The table {table.name} keeps no version.")
    new = TableVersion(table.name, uuid.uuid4().hex)
    stored = store.get(VERSIONS, CONTROL, table.name)
    return (stored or store.update(VERSIONS, CONTROL, table.name, lambda raced: raced or new)).mark


def changes_version(write: Write) -> Write:
    """Decorate a store's method that writes to the table in its first argument.

    The mark is deleted before the write, since we may be killed in it, and after, since someone may have just asked.
    """

    @wraps(write)
    def write_and_forget(store: Store, table: Table[Any], *arguments: Any, **options: Any) -> Any:
        if not table.versioned or _is_empty(arguments):
            return write(store, table, *arguments, **options)
        _forget_mark(store, table)
        try:
            return write(store, table, *arguments, **options)
        finally:
            _forget_mark(store, table)

    return cast(Write, write_and_forget)


def _is_empty(arguments: tuple[Any, ...]) -> bool:
    """Tell whether the last argument is a list of items or keys with nothing in it."""
    return bool(arguments) and arguments[-1] == []


def _forget_mark(store: Store, table: Table[Any]) -> None:
    if store.get(VERSIONS, CONTROL, table.name):
        store.delete(VERSIONS, CONTROL, [table.name])
