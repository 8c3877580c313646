"""Undo an answer's gzip, brotli or zstd a piece at a time, so that a small body can't fill the memory.

urllib3 could do it, but its gzip takes twice as long, and it takes a gzip or brotli stream that broke off for a whole.
"""

import sys
from collections.abc import Callable, Iterator
from typing import Protocol

import brotli
import urllib3
from isal import igzip_lib

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPTED_ENCODINGS = "gzip, br, zstd"
_GZIP_SIGNATURE = b"\x1f\x8b"
_ZSTD_WINDOW_BITS = 23  # 8 MiB, the most that RFC 9659 lets a server ask us to remember


class BrokenPacking(ValueError):
    """The body is not packed as its header says, or it broke off."""


class _Decompressor(Protocol):
    """Unpacks one stream, as those of Python's `bz2` and `lzma` do."""

    @property
    def eof(self) -> bool: ...

    @property
    def needs_input(self) -> bool: ...

    @property
    def unused_data(self) -> bytes: ...

    def decompress(self, data: bytes, /, max_length: int) -> bytes: ...


class _BrotliDecompressor:
    unused_data = b""  # brotli refuses anything after its stream

    def __init__(self) -> None:
        self._stream = brotli.Decompressor()
        self.eof = False
        self.needs_input = True

    def decompress(self, data: bytes, /, max_length: int) -> bytes:
        piece: bytes = self._stream.process(data, output_buffer_limit=max_length)
        self.eof = self._stream.is_finished()
        # It may have taken all the input and still hold output.
        self.needs_input = not piece and self._stream.can_accept_more_data()
        return piece


def _gzip_decompressor() -> _Decompressor:
    return igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_GZIP)


def _zstd_decompressor() -> _Decompressor:
    return zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_BITS})


_DECOMPRESSORS: dict[str, Callable[[], _Decompressor]] = {
    "gzip": _gzip_decompressor,
    "x-gzip": _gzip_decompressor,
    "br": _BrotliDecompressor,
    "zstd": _zstd_decompressor,
}


def unpacked_pieces(raw: urllib3.HTTPResponse, size: int) -> Iterator[bytes]:
    """Yield the body in pieces of about that size at most. No more is read or unpacked than the caller takes."""
    encoding = raw.headers.get("Content-Encoding", "").strip().lower()
    # What we never ask for, such as deflate, is left to urllib3.
    is_ours_to_unpack = encoding in _DECOMPRESSORS
    pieces = iter(lambda: raw.read(size, decode_content=bool(encoding) and not is_ours_to_unpack), b"")
    if not is_ours_to_unpack:
        yield from pieces
        return
    try:
        yield from _unpack(pieces, _DECOMPRESSORS[encoding], size)
    except (igzip_lib.IsalError, brotli.error, zstd.ZstdError) as error:  # type: ignore[misc]  # a slip in isal's stubs
        raise BrokenPacking from error


def _unpack(
    packed_pieces: Iterator[bytes], new_decompressor: Callable[[], _Decompressor], size: int
) -> Iterator[bytes]:
    """Unpack streams that follow one another. Like browsers, overlook what a server prints after its gzip."""
    packed = next(packed_pieces, b"")
    while packed:
        decompressor = new_decompressor()
        yield decompressor.decompress(packed, size)
        while not decompressor.eof:
            packed = b""
            if decompressor.needs_input:
                packed = next(packed_pieces, b"")
                if not packed:
                    raise BrokenPacking
            yield decompressor.decompress(packed, size)
        packed = decompressor.unused_data
        if len(packed) < len(_GZIP_SIGNATURE):
            packed += next(packed_pieces, b"")
        if new_decompressor is _gzip_decompressor and not packed.startswith(_GZIP_SIGNATURE):
            return
