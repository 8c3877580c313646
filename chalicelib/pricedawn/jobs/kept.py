"""Values that jobs keep in files between runs."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

from pricedawn.jobs.context import Files

T = TypeVar("T")


@dataclass(frozen=True)
class Kept(Generic[T]):
    files: Files
    name: str
    kind: type[T]

    def read(self) -> T | None:
        """None too when the file is damaged: all that is kept here can be had again."""
        try:
            content = self.files.read(self._path)
            return None if content is None else msgspec.msgpack.decode(content, type=self.kind)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return None

    def write(self, value: T) -> T:
        self.files.write(self._path, msgspec.msgpack.encode(value, enc_hook=str))
        return value

    def delete(self) -> None:
        self.files.delete(self._path)

    @property
    def _path(self) -> str:
        return f".pricedawn/{self.name}.msgpack"
