"""Tie leases to an OS lock, so that a dead process frees its hosts at once."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from pricedawn.jobs.context import Context
from pricedawn.store import file_names


@dataclass(frozen=True)
class Runs:
    """The runs in one working folder. Each holds a lock file there while it lives."""

    folder: Path

    @contextmanager
    def announce(self) -> Iterator[str]:
        """Give this run a name, which counts as alive until the block or the process ends."""
        self.folder.mkdir(parents=True, exist_ok=True)
        name = uuid.uuid4().hex
        try:
            with FileLock(self._lock_file(name)):
                yield name
        finally:
            self._delete_lock_file(name)

    def is_alive(self, owner: str) -> bool:
        """Tell whether a run still holds its lock. `owner` is its name, or a lease's owner: "NAME/NUMBER"."""
        name = owner.partition("/")[0]
        try:
            with FileLock(self._lock_file(name), blocking=False):
                pass
        except Timeout:
            return True
        self._delete_lock_file(name)
        return False

    def _lock_file(self, name: str) -> Path:
        return self.folder / f"{name}.lock"

    def _delete_lock_file(self, name: str) -> None:
        with suppress(OSError):
            self._lock_file(name).unlink()


def runs_of(context: Context) -> Runs:
    return Runs(Path(context.files.locate(file_names.RUN_LOCKS)))
