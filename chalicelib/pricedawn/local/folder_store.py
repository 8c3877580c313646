"""Open a working folder's store, unless it is lost or damaged."""

import os
import time
from contextlib import suppress
from pathlib import Path

from pricedawn.store.file_names import RUN_LOCKS, SQLITE_STORE
from pricedawn.store.sqlite import SqliteStore
from pricedawn.store.sqlite_errors import lost_store

CHECKED_MARK = f"{SQLITE_STORE}.checked"
"""An empty file, dated when the store was last found sound."""

_ALWAYS_CHECKED_BYTES = 8_000_000
_CHECK_LASTS_SECONDS = 20 * 3600  # under a day, so that it is the nightly run that checks
_SIGNS_OF_A_STORE = (CHECKED_MARK, f"{SQLITE_STORE}-wal", RUN_LOCKS)


def open_folder_store(folder: Path, *, always_check: bool = False) -> SqliteStore:
    """Open the store, or make one in a folder that never had any. Raises StoreUnavailable.

    A small store is checked whole each time. A large one is checked once a day, so that commands stay quick.
    """
    path = folder / SQLITE_STORE
    had_a_store = any((folder / name).exists() for name in _SIGNS_OF_A_STORE)
    if had_a_store and not path.exists():
        raise lost_store(path, "is missing, though this folder had one")
    store = SqliteStore(path)
    if always_check or _check_is_due(folder):
        _check(store, folder / CHECKED_MARK)
    return store


def _check_is_due(folder: Path) -> bool:
    if (folder / SQLITE_STORE).stat().st_size <= _ALWAYS_CHECKED_BYTES:
        return True
    try:
        age = time.time() - (folder / CHECKED_MARK).stat().st_mtime  # a file's date is by the system's clock
    except FileNotFoundError:
        return True
    return not 0 <= age < _CHECK_LASTS_SECONDS


def _check(store: SqliteStore, mark: Path) -> None:
    try:
        store.check()
    except BaseException:
        store.close()
        with suppress(OSError):
            os.utime(mark, (0, 0))  # so that the next command checks again
        raise
    with suppress(OSError):  # a full disk must not keep anyone from reading
        mark.touch()
