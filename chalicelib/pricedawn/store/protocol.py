"""What a database must do. Every item has a table, a partition and a sort key, as in DynamoDB."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Protocol, TypeVar

from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.gtin import Gtin
from pricedawn.store.table import Table

T = TypeVar("T")


class StoreUnavailable(UserError):
    """The database is full, damaged, throttled or out of reach. No site is to blame."""


class DiskFull(StoreUnavailable):
    """A write failed for want of room."""

    @classmethod
    def at(cls, file: Path) -> "DiskFull":
        return cls(Problem.of("disk.full", file=file))


class Store(Protocol):
    """Safe to share between threads. Every write is safe to repeat."""

    def get(self, table: Table[T], partition: str, sort: str) -> T | None:
        return self.get_many(table, partition, [sort]).get(sort)

    def get_many(self, table: Table[T], partition: str, sorts: Iterable[str]) -> dict[str, T]:
        """Give the items that exist, by sort key."""

    def query(self, table: Table[T], partition: str, *, prefix: str = "", start: str = "") -> Iterator[T]:
        """Give a partition's items in order, from the sort key `start` on. It is safe to write while reading."""

    def scan(self, table: Table[T]) -> Iterator[T]:
        """Give every item of a table, in no order. For copies and migrations: no nightly job may scan."""

    def put(self, table: Table[T], items: Iterable[T]) -> None:
        """Write or overwrite. Of two items with one key, the later wins."""

    def delete(self, table: Table[T], partition: str, sorts: Iterable[str]) -> None: ...

    def update(self, table: Table[T], partition: str, sort: str, change: Callable[[T | None], T]) -> T:
        """Change one item atomically. `change` may be called again after a race, and may raise to write nothing."""

    def offers_with_gtin(self, gtin: Gtin) -> list[tuple[str, str]]:
        """Give the site and external id of every offer with this barcode. It may lag a moment behind writes."""

    def expire(self, now: datetime) -> None:
        """Free the room of items whose time is up. Readers must not count on when that happens."""

    def close(self) -> None: ...
