"""Say what is wrong with a SQLite store, and what to do about it."""

import shutil
import sqlite3
from pathlib import Path

from pricedawn.store.protocol import DiskFull, StoreUnavailable

BACKUPS = "backups"
"""The folder beside the store where `backup` writes, unless it is given another."""

_PRIMARY_CODE = 0xFF  # the low byte of an extended result code
_NO_ROOM_BYTES = 2**20


def explain(path: Path, error: sqlite3.DatabaseError) -> StoreUnavailable:
    """Turn SQLite's error into one that names a full disk, or a damaged store and the way to restore it."""
    code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return lost_store(path, f"is damaged ({error})")
    if code == sqlite3.SQLITE_FULL:
        return DiskFull.at(path)
    # SQLite reports a full disk in these ways too, when it can't make or grow the files beside the store.
    if code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN) and _has_no_room(path.parent):
        return DiskFull.at(path)
    if code == sqlite3.SQLITE_IOERR:
        advice = "The disk may be full, over a quota or a limit on a file's size, or failing."
        return StoreUnavailable(f"{path}: the store can't be used: {error}. {advice}")
    return StoreUnavailable(f"{path}: the store can't be used: {error}.")


def lost_store(path: Path, state: str) -> StoreUnavailable:
    """Make the refusal of a store that is empty, damaged or missing. It names the latest backup beside it."""
    latest_backup = max((path.parent / BACKUPS).glob("pricedawn-*.zip"), default="BACKUP.zip")
    return StoreUnavailable(
        f"{path}: the store {state}. Restore a backup into a new folder, and work there: "
        f"`pricedawn -C NEW_FOLDER restore {latest_backup}`. "
        "With no backup, copy the settings and the catalogue into a new folder, which starts with no history."
    )


def _has_no_room(folder: Path) -> bool:
    return folder.is_dir() and shutil.disk_usage(folder).free < _NO_ROOM_BYTES
