"""Files in the working folder."""

import errno
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pricedawn.store.file_names import REPORTS
from pricedawn.store.protocol import DiskFull

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def naming_a_full_disk(path: Path) -> Iterator[None]:
    """Turn the system's errors for want of room into DiskFull, which names the file and says what to do."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise DiskFull.at(path) from error
        raise


@dataclass(frozen=True)
class Folder:
    """The `Files` of one machine."""

    root: Path

    def read(self, name: str) -> bytes | None:
        try:
            return self._path(name).read_bytes()
        except FileNotFoundError:
            return None

    def read_range(self, name: str, start: int, length: int) -> bytes | None:
        try:
            with self._path(name).open("rb") as file:
                file.seek(start)
                return file.read(length)
        except FileNotFoundError:
            return None

    def write(self, name: str, content: bytes) -> None:
        """Write a draft and rename it, so that a reader never sees half of the file."""
        path = self._path(name)
        draft = path.with_name(f".{uuid.uuid4().hex}.part")
        try:
            with naming_a_full_disk(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(content)
                draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def delete(self, name: str) -> None:
        path = self._path(name)
        path.unlink(missing_ok=True)
        if name.startswith(f"{REPORTS}/"):
            with suppress(OSError):  # a day's folder goes with its last file
                path.parent.rmdir()

    def modified_at(self, name: str) -> datetime | None:
        try:
            return datetime.fromtimestamp(self._path(name).stat().st_mtime, UTC)
        except FileNotFoundError:
            return None

    def size(self, name: str) -> int | None:
        try:
            return self._path(name).stat().st_size
        except FileNotFoundError:
            return None

    def version(self, name: str) -> str | None:
        try:
            status = self._path(name).stat()
        except FileNotFoundError:
            return None
        return f"{status.st_ino}-{status.st_mtime_ns}-{status.st_size}"

    def names(self, folder: str) -> list[str]:
        base = self._path(folder)
        found = (path for path in base.rglob("*") if path.is_file() and path.suffix != ".part")
        return sorted(f"{folder.rstrip('/')}/{path.relative_to(base).as_posix()}" for path in found)

    def locate(self, name: str) -> str:
        return str(self._path(name))

    def _path(self, name: str) -> Path:
        return self.root / Path(name).expanduser()
