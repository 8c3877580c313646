"""A sitemap's bytes as text: unpacked, bounded and decoded."""

import gzip
import io
import zlib
from collections.abc import Iterator
from typing import IO

from w3lib.encoding import html_to_unicode

from pricedawn.language.problem import Problem

_MEGABYTE = 1024 * 1024
MAX_UNPACKED_BYTES = 50 * _MEGABYTE
_CHUNK_SIZE = 128 * 1024
_GZIP_SIGNATURE = b"\x1f\x8b"


class BrokeOff(Exception):
    """The sitemap can't be read to its end. What came before is good, and the rest is unknown."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


def text_chunks(file: IO[bytes], url: str) -> Iterator[str]:
    """Give the file's text in pieces. If it is damaged or too large, give what was read, then raise `BrokeOff`."""
    content, problem = _unpack(file)
    # It is decoded whole, because the one letter that shows its encoding may be in the last address.
    _, text = html_to_unicode(None, content, url=url)
    del content
    for start in range(0, len(text), _CHUNK_SIZE):
        yield text[start : start + _CHUNK_SIZE]
    if problem:
        raise BrokeOff(problem)


def _unpack(file: IO[bytes]) -> tuple[bytes, Problem | None]:
    """Return the file's bytes up to the limit, and the reason if they are not all of them."""
    is_gzipped = file.read(2) == _GZIP_SIGNATURE  # names and content types are often wrong
    file.seek(0)
    read = gzip.GzipFile(fileobj=file, mode="rb").read1 if is_gzipped else file.read
    content = io.BytesIO()
    try:
        while chunk := read(_CHUNK_SIZE):
            if content.tell() + len(chunk) > MAX_UNPACKED_BYTES:
                return content.getvalue(), Problem.of("sitemap.too_large", megabytes=MAX_UNPACKED_BYTES // _MEGABYTE)
            content.write(chunk)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        return content.getvalue(), Problem.of("sitemap.broke_off")
    return content.getvalue(), None
