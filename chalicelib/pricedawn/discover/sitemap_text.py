"""A sitemap's bytes as a stream of text: unpacked, decoded and bounded."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from typing import IO

MAX_UNPACKED_BYTES = 50 * 1024 * 1024
_CHUNK = 128 * 1024
_GZIP = b"\x1f\x8b"
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["'](iso-8859-\d+|windows-125\d)["']""", re.IGNORECASE)


class BrokeOff(Exception):
    """What came before is good, and the rest is unknown."""


def text_chunks(file: IO[bytes]) -> Iterator[str]:
    decoder = None
    for chunk in _byte_chunks(file):
        decoder = decoder or codecs.getincrementaldecoder(_encoding(chunk))(errors="replace")
        yield decoder.decode(chunk)


def _byte_chunks(file: IO[bytes]) -> Iterator[bytes]:
    packed = file.read(2) == _GZIP  # names and content types lie
    file.seek(0)
    stream = gzip.GzipFile(fileobj=file, mode="rb") if packed else file
    read = stream.read1 if isinstance(stream, gzip.GzipFile) else stream.read
    size = 0
    try:
        while chunk := read(_CHUNK):
            if (size := size + len(chunk)) > MAX_UNPACKED_BYTES:
                raise BrokeOff
            yield chunk
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise BrokeOff from error


def _encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    declared = _DECLARED_ENCODING.search(start, 0, 500)
    try:
        return codecs.lookup(declared[1].decode()).name if declared else "utf-8-sig"
    except LookupError:
        return "utf-8-sig"
