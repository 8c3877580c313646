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
    folder: Path

    @contextmanager
    def announce(self) -> Iterator[str]:
        """A name for this run, which counts as alive until the block or the process ends."""
        self.folder.mkdir(parents=True, exist_ok=True)
        name = uuid.uuid4().hex
        try:
            with FileLock(self._path(name)):
                yield name
        finally:
            self._forget(name)

    def is_alive(self, owner: str) -> bool:
        """A lease's owner is its run's name, a slash and a number."""
        name = owner.partition("/")[0]
        try:
            with FileLock(self._path(name), blocking=False):
                pass
        except Timeout:
            return True
        self._forget(name)
        return False

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.lock"

    def _forget(self, name: str) -> None:
        with suppress(OSError):
            self._path(name).unlink()


def runs_of(context: Context) -> Runs:
    return Runs(Path(context.files.locate(file_names.RUN_LOCKS)))
