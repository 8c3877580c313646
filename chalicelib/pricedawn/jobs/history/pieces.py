"""The layout of a file that holds something for each SKU, so that a few products can be read without the rest.

A small file is one compressed value. A large one has a mark, the length of its index, the index, and then its pieces.
Each piece is a compressed value of the same type, with the entries of a run of SKUs.
"""

import struct
import sys
import zlib
from bisect import bisect_right
from collections.abc import Callable, Collection
from typing import ClassVar, TypeVar

import msgspec

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SKUS_IN_A_PIECE = 100
FIRST_READ = 64 * 1024  # bytes, which hold the index of 200,000 products
UNREADABLE = (zstd.ZstdError, msgspec.DecodeError, EOFError, struct.error)
"""What reading damaged content raises."""

_MARK = b"SKUS"
_HEADER = struct.Struct(">4sI")


class BySku(msgspec.Struct):
    """A value of which some fields are dictionaries by SKU."""

    FIELDS_BY_SKU: ClassVar[tuple[str, ...]] = ()


Value = TypeVar("Value", bound=BySku)


class _Piece(msgspec.Struct, array_like=True, gc=False):
    first_sku: str
    start: int  # in bytes, from the end of the index
    end: int
    checksum: int


class _Index(msgspec.Struct, array_like=True):
    shared: msgspec.Raw  # the value, with nothing in its fields by SKU
    pieces: list[_Piece]


def encode(value: BySku) -> bytes:
    tables = {name: getattr(value, name) for name in value.FIELDS_BY_SKU}
    skus = sorted(set().union(*tables.values()))
    if len(skus) <= SKUS_IN_A_PIECE:
        return _compressed(value)
    pieces = []
    body = bytearray()
    for start in range(0, len(skus), SKUS_IN_A_PIECE):
        some = skus[start : start + SKUS_IN_A_PIECE]
        entries = {name: {sku: table[sku] for sku in some if sku in table} for name, table in tables.items()}
        content = _compressed(entries)
        pieces.append(_Piece(some[0], len(body), len(body) + len(content), zlib.crc32(content)))
        body += content
    shared = msgspec.structs.replace(value, **{name: {} for name in tables})
    index = _compressed(_Index(msgspec.Raw(msgspec.msgpack.encode(shared)), pieces))
    return _HEADER.pack(_MARK, len(index)) + index + body


def decode(content: bytes, kind: type[Value]) -> Value:
    if not content.startswith(_MARK):
        return msgspec.msgpack.decode(zstd.decompress(content), type=kind)
    index, body_start = _index_of(content)
    value = msgspec.msgpack.decode(index.shared, type=kind)
    for piece in index.pieces:
        _add_piece(value, content[body_start + piece.start : body_start + piece.end])
    return value


def decode_some(
    read_range: Callable[[int, int], bytes | None], kind: type[Value], skus: Collection[str]
) -> Value | None:
    """Read a value that has at least these SKUs' entries, in two reads. `read_range` takes a start and a length.

    Give None if the file must be read whole: it is missing, small or damaged, or was replaced between the reads.
    """
    opening = read_range(0, FIRST_READ)
    if not opening or not opening.startswith(_MARK):
        return None
    try:
        index, body_start = _index_of(opening)
    except UNREADABLE:
        return None
    value = msgspec.msgpack.decode(index.shared, type=kind)
    first_skus = [piece.first_sku for piece in index.pieces]
    numbers = {max(0, bisect_right(first_skus, sku) - 1) for sku in skus}
    wanted = [index.pieces[number] for number in sorted(numbers)]
    if not wanted:
        return value
    offset = wanted[0].start
    span = read_range(body_start + offset, wanted[-1].end - offset) or b""
    for piece in wanted:
        content = span[piece.start - offset : piece.end - offset]
        if zlib.crc32(content) != piece.checksum:
            return None
        _add_piece(value, content)
    return value


def _index_of(opening: bytes) -> tuple[_Index, int]:
    """Read the index, and give the place at which the pieces begin."""
    _, length = _HEADER.unpack_from(opening)
    end = _HEADER.size + length
    return msgspec.msgpack.decode(zstd.decompress(opening[_HEADER.size : end]), type=_Index), end


def _add_piece(value: BySku, content: bytes) -> None:
    piece = msgspec.msgpack.decode(zstd.decompress(content), type=type(value))
    for name in value.FIELDS_BY_SKU:
        getattr(value, name).update(getattr(piece, name))


def _compressed(value: object) -> bytes:
    options: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}
    return zstd.compress(msgspec.msgpack.encode(value), options=options)
