"""Values that jobs keep in files between runs. `store/file_names.py` has their names."""

import gzip
import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar, cast

import msgspec

from pricedawn.jobs.context import Files

T = TypeVar("T")
log = logging.getLogger(__name__)

DECODING_ERRORS = (msgspec.DecodeError, UnicodeDecodeError, gzip.BadGzipFile, EOFError, zlib.error)


class _Reading(NamedTuple):
    file: object
    version: str
    value: object


LAST_READ: dict[str, _Reading] = {}
"""What `read_once` holds in this process, by the file's name."""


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
        with self.ignoring_damage():
            if self._is_json:
                return msgspec.json.decode(gzip.decompress(content), type=self.kind)
            return msgspec.msgpack.decode(content, type=self.kind)
        return None

    def read_once(self) -> T | None:
        """Read it once for each version of the file, for pages that need a large one at every request.

        The value is shared between requests, so nobody may change it.
        """
        version = self.files.version(self.name)
        if version is None:
            return None
        last = LAST_READ.get(self.name)
        if last and last.file == self and last.version == version:
            return cast(T | None, last.value)
        value = self.read()
        LAST_READ[self.name] = _Reading(self, version, value)
        return value

    @contextmanager
    def ignoring_damage(self) -> Iterator[None]:
        """Turn a failure to decode the file, or a part of it, into a warning."""
        try:
            yield
        except DECODING_ERRORS as error:
            log.warning("%s is damaged (%s), and will be made anew.", self.files.locate(self.name), error)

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
