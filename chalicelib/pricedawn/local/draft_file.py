"""A file that gets its name only once it is whole."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_OPEN_FILES = Path("/proc/self/fd")
_PREFIX = ".pricedawn-"
_SUFFIX = ".part"
_ABANDONED_AFTER_SECONDS = 3600


@contextmanager
def appearing_whole(path: Path) -> Iterator[IO[bytes]]:
    """Give a private file to write, which appears at `path` when the block ends well.

    On Linux's own file systems it has no name until then, so a kill leaves nothing. Elsewhere it is a scratch file.
    """
    descriptor = _open_unnamed(path.parent)
    if descriptor is None:
        with scratch_file(path.parent) as (name, file):
            yield file
            file.close()
            name.replace(path)
        return
    with os.fdopen(descriptor, "r+b") as file:
        yield file
        file.flush()
        os.fsync(descriptor)
        # Python follows the link in /proc only when it is given a descriptor, which an absolute path then ignores.
        os.link(f"{_OPEN_FILES}/{descriptor}", path, src_dir_fd=descriptor)


@contextmanager
def scratch_file(folder: Path) -> Iterator[tuple[Path, IO[bytes]]]:
    """Give a private file and its name, for the length of the block. Remove those that killed processes left."""
    for old in folder.glob(f"{_PREFIX}*{_SUFFIX}"):
        with suppress(OSError):
            if time.time() - old.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                old.unlink()
    descriptor, name = tempfile.mkstemp(dir=folder, prefix=_PREFIX, suffix=_SUFFIX)
    try:
        with os.fdopen(descriptor, "r+b") as file:
            yield Path(name), file
    finally:
        Path(name).unlink(missing_ok=True)


def _open_unnamed(folder: Path) -> int | None:
    """Open a file that has no name yet, or give None where the system can't name one later."""
    if not hasattr(os, "O_TMPFILE") or not _OPEN_FILES.is_dir():
        return None
    try:
        return os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600)
    except OSError:
        return None
