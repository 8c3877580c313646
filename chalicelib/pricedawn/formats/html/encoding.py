"""Bytes into text, whatever the page says of them."""

import codecs
import re

_CHARSET = re.compile(rb"""charset\s{0,5}=\s{0,5}["']?([\w-]{2,30})""", re.IGNORECASE)
# What browsers take these names to mean.
_WIDER = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "big5": "cp950", "euc_kr": "cp949"}
_LEGACY = ("cp", "iso8859", "koi8", "gb", "big5", "euc", "shift_jis", "tis", "mac")


def without_utf16(body: bytes) -> bytes:
    """Every other encoding of the web spells tags in ASCII, so that they can be found before decoding."""
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return body.decode("utf-16", "replace").encode()
    return body


def declared_encoding(html: bytes, content_type: str | None) -> str | None:
    """The encoding other than UTF-8 that the header or the page names."""
    for place in ((content_type or "").encode(errors="replace"), html[:4096]):
        if found := _CHARSET.search(place):
            try:
                name = codecs.lookup(found[1].decode()).name
            except LookupError:
                continue
            if (name := _WIDER.get(name, name)).startswith(_LEGACY):
                return name
    return None


def as_utf8(part: bytes, declared: str | None) -> bytes:
    """What `decode` reads, for a parser that takes bytes."""
    try:
        part.decode()
    except UnicodeDecodeError:
        return decode(part, declared).encode(errors="replace")
    return part


def decode(part: bytes, declared: str | None) -> str:
    """Text that is valid UTF-8 is UTF-8: servers often name an encoding that the shop has long left."""
    try:
        return part.decode()
    except UnicodeDecodeError:
        text = part.decode(errors="replace")
    faults = text.count("\ufffd")
    if len(text) - len(text.encode("ascii", "ignore")) > faults * (10 if declared else 2):
        return text  # UTF-8 with a few stray bytes
    return part.decode(declared or "cp1252", "replace")
