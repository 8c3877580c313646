"""A page's bytes, decoded once and parsed only when a reader asks."""

import codecs
import re
from collections.abc import Iterator
from functools import cached_property
from html import unescape

from selectolax.lexbor import LexborHTMLParser

MAX_BYTES = 8_000_000
MAX_TAGS = 1000  # of one kind, in a scan
_CHARSET = re.compile(rb"""charset\s{0,5}=\s{0,5}["']?([\w-]{2,30})""", re.IGNORECASE)
_META = re.compile(rb"""<(?:meta|META)\s((?:[^<>"']|"[^"]{0,5000}"|'[^']{0,5000}'){0,400}+)>""")
_ATTRIBUTE = re.compile(r"""([\w:-]{1,40})\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")


class Document:
    def __init__(self, body: bytes, url: str, content_type: str | None = None) -> None:
        self.html = _as_utf8(body[:MAX_BYTES], content_type)
        self.url = url

    @cached_property
    def tree(self) -> LexborHTMLParser:
        return LexborHTMLParser(self.html)

    @cached_property
    def meta(self) -> dict[str, str]:
        """The first content of each meta tag, by its lower-case name or property."""
        found: dict[str, str] = {}
        for tag in _META.findall(self.html)[:MAX_TAGS]:
            values = attributes(tag)
            name = values.get("property") or values.get("name")
            if name and values.get("content"):
                found.setdefault(name.lower(), values["content"])
        return found

    def scripts(self, marker: bytes) -> Iterator[bytes]:
        """The text of each script whose opening tag holds the marker."""
        position = 0
        for _ in range(MAX_TAGS):
            found = self.html.find(marker, position)
            if found < 0:
                return
            position = found + len(marker)
            opening = self.html.rfind(b"<", max(0, found - 500), found)
            if (
                opening < 0
                or self.html[opening : opening + 7].lower() != b"<script"
                or b">" in self.html[opening:found]
            ):
                continue
            start = self.html.find(b">", found) + 1
            end = self.html.find(b"</script", start)
            position = end if start and end >= 0 else len(self.html)
            yield self.html[start:position]


def attributes(tag: bytes) -> dict[str, str]:
    found = _ATTRIBUTE.findall(tag.decode(errors="replace"))
    return {name.lower(): unescape(double or single or bare).strip() for name, double, single, bare in found}


def _as_utf8(body: bytes, content_type: str | None) -> bytes:
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return body.decode("utf-16", "replace").encode()
    try:
        body.decode()
    except UnicodeDecodeError:
        declared = _CHARSET.search((content_type or "").encode(errors="replace")) or _CHARSET.search(body, 0, 20_000)
        try:
            return body.decode(declared[1].decode() if declared else "cp1252", "replace").encode(errors="replace")
        except (LookupError, ValueError):
            return body.decode("cp1252", "replace").encode()
    return body
