"""The store in one SQLite file."""

import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from filelock import FileLock

from pricedawn.model.gtin import Gtin
from pricedawn.store.migrations import migrate
from pricedawn.store.protocol import Store
from pricedawn.store.sqlite_errors import explain, lost_store
from pricedawn.store.table import LAST_CHARACTER, Table
from pricedawn.store.versions import changes_version

T = TypeVar("T")

_ROWS_PER_READ = 1000
_ROWS_PER_WRITE = 30
_SMALLEST_FILE_BYTES = 512  # one page of SQLite's smallest size
_PRAGMAS = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS items (
    kind TEXT NOT NULL, partition TEXT NOT NULL, sort TEXT NOT NULL, gtin TEXT, expires REAL, body TEXT NOT NULL,
    PRIMARY KEY (kind, partition, sort)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_gtin ON items (gtin) WHERE gtin IS NOT NULL;
CREATE INDEX IF NOT EXISTS by_expiry ON items (expires) WHERE expires IS NOT NULL;
"""
_IN_PARTITION = "FROM items WHERE kind = ? AND partition = ?"
_AMONG = "AND sort IN (SELECT value FROM json_each(?))"
_ROW = "(?, ?, ?, ?, ?, ?)"
_PUT = f"INSERT OR REPLACE INTO items VALUES {_ROW}"


class SqliteStore(Store):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        # SQLite does not wait its turn when two processes switch a new file to WAL at once.
        with FileLock(f"{path}.lock"):
            with self._locked():
                if not path.exists():
                    _create(path)
                if path.stat().st_size < _SMALLEST_FILE_BYTES:  # SQLite would take it for a new one
                    raise lost_store(path, "is empty or cut short")
                self._db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
            try:
                self._prepare()
            except BaseException:
                self.close()
                raise

    def get_many(self, table: Table[T], partition: str, sorts: Iterable[str]) -> dict[str, T]:
        rows = self._execute(f"SELECT sort, body {_IN_PARTITION} {_AMONG}", table.name, partition, _json(sorts))
        return {sort: table.decode(body) for sort, body in rows}

    def query(self, table: Table[T], partition: str, *, prefix: str = "", start: str = "") -> Iterator[T]:
        lowest = max(prefix, start)
        comparison = ">="
        while True:
            sql = f"SELECT sort, body {_IN_PARTITION} AND sort {comparison} ? AND sort <= ? ORDER BY sort LIMIT ?"
            rows = self._execute(sql, table.name, partition, lowest, prefix + LAST_CHARACTER, _ROWS_PER_READ)
            yield from (table.decode(body) for _, body in rows)
            if len(rows) < _ROWS_PER_READ:
                return
            lowest = rows[-1][0]
            comparison = ">"

    def scan(self, table: Table[T]) -> Iterator[T]:
        partition = self._partition_after(table, "")
        while partition:
            yield from self.query(table, partition)
            partition = self._partition_after(table, partition)

    @changes_version
    def put(self, table: Table[T], items: Iterable[T]) -> None:
        rows = [_row(table, item) for item in items]
        if not rows:
            return
        # Each statement hands Python's lock to another thread, so many rows go in one.
        with self._transaction():
            for start in range(0, len(rows), _ROWS_PER_WRITE):
                some_rows = rows[start : start + _ROWS_PER_WRITE]
                statement = _PUT + f", {_ROW}" * (len(some_rows) - 1)
                self._db.execute(statement, list(chain.from_iterable(some_rows)))

    @changes_version
    def delete(self, table: Table[T], partition: str, sorts: Iterable[str]) -> None:
        self._execute(f"DELETE {_IN_PARTITION} {_AMONG}", table.name, partition, _json(sorts))

    @changes_version
    def update(self, table: Table[T], partition: str, sort: str, change: Callable[[T | None], T]) -> T:
        with self._transaction():
            item = change(self.get(table, partition, sort))
            self._db.execute(_PUT, _row(table, item))
        return item

    def offers_with_gtin(self, gtin: Gtin) -> list[tuple[str, str]]:
        return self._execute("SELECT partition, sort FROM items WHERE gtin = ?", gtin)

    def expire(self, now: datetime) -> None:
        self._execute("DELETE FROM items WHERE expires < ?", now.timestamp())

    def check(self) -> None:
        """Read every page and every item, and raise StoreUnavailable if one is damaged."""
        if self._execute("PRAGMA quick_check(1)") != [("ok",)]:
            raise lost_store(self._path, "has a damaged page")
        if self._execute("SELECT 1 FROM items WHERE NOT json_valid(body) LIMIT 1"):
            raise lost_store(self._path, "has a damaged item")

    def copy_and_unlink(self, path: Path) -> None:
        """Copy the store as it is at one moment, even while others write, into an empty file that the caller has open.

        The file loses its name before it is filled, so that it vanishes with a process that is killed.
        """
        try:
            with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as copy:
                copy.executescript(f"PRAGMA journal_mode = OFF; {_SCHEMA}")
                copy.execute("ATTACH ? AS original", [str(self._path)])
                with suppress(PermissionError):  # Windows keeps the name of an open file
                    path.unlink()
                copy.execute("INSERT INTO main.items SELECT * FROM original.items")
        except sqlite3.DatabaseError as error:
            raise explain(path, error) from error

    def close(self) -> None:
        with self._locked():
            self._db.close()

    def _prepare(self) -> None:
        """Refuse a database that is no store, and bring one that is to this release's format."""
        if not self._execute("SELECT 1 FROM sqlite_master WHERE name = 'items'"):
            raise lost_store(self._path, "is empty, or is another program's database")
        with self._locked():
            self._db.executescript(_PRAGMAS + _SCHEMA)
        migrate(self, str(self._path))

    def _partition_after(self, table: Table[T], partition: str) -> str | None:
        sql = "SELECT min(partition) FROM items WHERE kind = ? AND partition > ?"
        following: str | None = self._execute(sql, table.name, partition)[0][0]
        return following

    def _execute(self, sql: str, *values: object) -> list[Any]:
        try:  # not through `_locked`: a context manager costs more than a look-up does
            with self._lock:
                return self._db.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise explain(self._path, error) from error

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._locked(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Keep other threads out, and turn SQLite's errors into StoreUnavailable."""
        try:
            with self._lock:
                yield
        except sqlite3.DatabaseError as error:
            raise explain(self._path, error) from error


def take_out(path: Path, table: Table[T]) -> list[T]:
    """Delete a table's items from a store that is not open, and give them. The store keeps its format."""
    try:
        with closing(sqlite3.connect(path)) as database, database:
            rows = database.execute("SELECT body FROM items WHERE kind = ?", [table.name]).fetchall()
            database.execute("DELETE FROM items WHERE kind = ?", [table.name])
    except sqlite3.DatabaseError as error:
        raise explain(path, error) from error
    return [table.decode(body) for (body,) in rows]


def _create(path: Path) -> None:
    """Make a new store under another name and rename it, so that an empty file is never one of ours."""
    draft = Path(f"{path}.part")
    draft.unlink(missing_ok=True)
    with closing(sqlite3.connect(draft, isolation_level=None)) as database:
        database.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {_SCHEMA} COMMIT;")
    draft.replace(path)


def _row(table: Table[T], item: T) -> tuple[object, ...]:
    expires = table.expires(item)
    body = table.encode(item).decode()
    return (table.name, *table.key(item), table.gtin(item), expires and expires.timestamp(), body)


def _json(sorts: Iterable[str]) -> str:
    return msgspec.json.encode(list(sorts)).decode()
