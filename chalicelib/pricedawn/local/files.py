"""Files in the working folder."""

import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path


@dataclass(frozen=True)
class Folder:
    """The `Files` of one machine."""

    root: Path

    def read(self, name: str) -> bytes | None:
        try:
            return self._path(name).read_bytes()
        except FileNotFoundError:
            return None

    def write(self, name: str, content: bytes) -> None:
        """Write a draft and rename it, so that a reader never sees half of the file."""
        path = self._path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{uuid.uuid4().hex}.part")
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def delete(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)

    def modified_at(self, name: str) -> datetime | None:
        try:
            return datetime.fromtimestamp(self._path(name).stat().st_mtime, UTC)
        except FileNotFoundError:
            return None

    def names(self, folder: str) -> list[str]:
        base = self._path(folder)
        found = (path for path in base.rglob("*") if path.is_file() and path.suffix != ".part")
        return sorted(f"{folder.rstrip('/')}/{path.relative_to(base).as_posix()}" for path in found)

    def locate(self, name: str) -> str:
        return str(self._path(name))

    def _path(self, name: str) -> Path:
        return self.root / Path(name).expanduser()
