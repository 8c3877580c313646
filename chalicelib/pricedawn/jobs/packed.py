"""The morning's own files: compressed JSON that can be rebuilt if it is lost."""

import gzip
import logging
import zlib
from typing import TypeVar

import msgspec

from pricedawn.jobs.context import Files

T = TypeVar("T")
log = logging.getLogger(__name__)


def read_packed(files: Files, name: str, shape: type[T]) -> T | None:
    if (content := files.read(name)) is None:
        return None
    try:
        return msgspec.json.decode(gzip.decompress(content), type=shape)
    except (msgspec.DecodeError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        log.warning("%s is damaged (%s), and will be made anew.", files.locate(name), error)
        return None


def write_packed(files: Files, name: str, value: object) -> None:
    files.write(name, gzip.compress(msgspec.json.encode(value), compresslevel=3, mtime=0))
