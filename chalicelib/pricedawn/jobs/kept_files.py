"""Values that jobs keep in files between runs. `store/file_names.py` has their names."""

import gzip
import logging
import zlib
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

from pricedawn.jobs.context import Files

T = TypeVar("T")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class KeptFile(Generic[T]):
    """One value in one file, as compressed JSON or as MessagePack, by the ending of its name."""

    files: Files
    name: str
    kind: type[T]

    def read(self) -> T | None:
        """Give None for a missing file, and for a damaged one too: all that is kept here can be had again."""
        content = self.files.read(self.name)
        if content is None:
            return None
        try:
            if self._is_json:
                return msgspec.json.decode(gzip.decompress(content), type=self.kind)
            return msgspec.msgpack.decode(content, type=self.kind)
        except (msgspec.DecodeError, UnicodeDecodeError, gzip.BadGzipFile, EOFError, zlib.error) as error:
            log.warning("%s is damaged (%s), and will be made anew.", self.files.locate(self.name), error)
            return None

    def write(self, value: T) -> T:
        if self._is_json:
            content = gzip.compress(msgspec.json.encode(value), compresslevel=3, mtime=0)
        else:
            content = msgspec.msgpack.encode(value, enc_hook=str)
        self.files.write(self.name, content)
        return value

    def delete(self) -> None:
        self.files.delete(self.name)

    @property
    def _is_json(self) -> bool:
        return self.name.endswith(".json.gz")
