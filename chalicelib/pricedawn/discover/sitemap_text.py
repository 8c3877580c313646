"""A sitemap's bytes as text: unpacked, bounded and decoded."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from typing import IO

from w3lib.encoding import html_encoding

from pricedawn.language.problem import Problem

_MEGABYTE = 1024 * 1024
MAX_UNPACKED_BYTES = 50 * _MEGABYTE
_CHUNK_SIZE = 128 * 1024
_BYTE_ORDER_MARK = "\ufeff"
_GZIP_SIGNATURE = b"\x1f\x8b"


class BrokeOff(Exception):
    """The sitemap can't be read to its end. What came before is good, and the rest is unknown."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


def text_chunks(file: IO[bytes], url: str) -> Iterator[str]:
    """Give the file's text in pieces. If it is damaged or too large, give what was read, then raise `BrokeOff`."""
    content, problem = _unpack(file)
    # w3lib sees all the bytes, because the one letter that shows their encoding may be in the last address.
    encoding = html_encoding(None, content, url=url)
    if encoding == "replacement":  # its name for the encodings that browsers refuse to read
        return
    # The text is made in pieces: whole, it could take four times the memory of the bytes.
    pieces = (content[start : start + _CHUNK_SIZE] for start in range(0, len(content), _CHUNK_SIZE))
    for text in codecs.iterdecode(pieces, encoding, errors="replace"):
        yield text.removeprefix(_BYTE_ORDER_MARK)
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
