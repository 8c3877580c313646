"""A page's bytes, parted once into scripts and the HTML that is left. Nothing is decoded or parsed until asked for."""

import re
from collections.abc import Iterator
from html import unescape

from selectolax.lexbor import LexborHTMLParser
from stringzilla import find

from pricedawn.formats.html.encoding import as_utf8, declared_encoding, decode, without_utf16
from pricedawn.formats.html.lazy import lazy
from pricedawn.formats.html.tree import parse_html

MAX_BYTES = 8_000_000
MAX_SCRIPT_BYTES = 3_000_000
MAX_ISLANDS = 20_000
MAX_META_TAGS = 500
# Scripts, styles and comments that hold tags are over half of a shop's page, and show no text.
# Taking the first letter apart lets the search skip other tags quickly.
_ISLAND = re.compile(rb"<[sS!](?:(cript|tyle|CRIPT|TYLE)(?![\w-])[^<>]{0,5000}+>|--(?![^<>]{0,200}+(?<=--)>))")
_META = re.compile(rb"""<(?:meta|META)\s((?:[^<>"']++|"[^"]{0,5000}+"|'[^']{0,5000}+'){1,60}+)>""")
_TITLE = re.compile(rb"<(?:title|TITLE)[^<>]{0,200}>([^<]{0,500})")
_ATTRIBUTE = re.compile(r"""(?<![\w:-])([\w:-]{1,40})\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'>]++))""")
_LONG_ENTITY = re.compile(r"&#\d{9,}")  # Python refuses to read a very long number


class Document:
    def __init__(self, body: bytes, url: str, content_type: str | None = None) -> None:
        self.url = url
        self.body = without_utf16(body[:MAX_BYTES])
        self.html, self._scripts = _part(self.body)
        self._encoding = declared_encoding(self.html, content_type)

    def decode(self, part: bytes) -> str:
        return decode(part, self._encoding)

    def utf8(self, part: bytes) -> bytes:
        return as_utf8(part, self._encoding)

    def parse(self, start: int = 0, end: int | None = None) -> LexborHTMLParser:
        """A stretch of the HTML, as a tree."""
        return parse_html(self.utf8(self.html[start:end]))

    def after_tags(self, start: int, tags: int) -> int:
        found = re.compile(rb"(?:[^<]*+<){%d}" % tags).match(self.html, start)
        return found.end() - 1 if found else len(self.html)

    @lazy
    def head_end(self) -> int:
        return max(find(self.html, b"<body"), 0)

    @lazy
    def title(self) -> str:
        found = _TITLE.search(self.html)
        return " ".join(unescaped(self.decode(found[1])).split()) if found else ""

    @lazy
    def meta(self) -> dict[str, str]:
        """The first content of each meta tag, by its lower-case name or property."""
        found: dict[str, str] = {}
        in_head = self.html.find(b"og:", 0, self.head_end) >= 0 or find(self.html, b'property="og:') < 0
        for tag in _META.findall(self.html, 0, self.head_end if in_head and self.head_end else len(self.html))[
            :MAX_META_TAGS
        ]:
            if b"og:" in tag or b"product:" in tag or b'"description' in tag:
                values = self.attributes(tag)
                name = values.get("property") or values.get("name")
                if name and values.get("content"):
                    found.setdefault(name.lower(), values["content"])
        return found

    def attributes(self, tag: bytes) -> dict[str, str]:
        found = _ATTRIBUTE.findall(self.decode(tag))
        return {name.lower(): unescaped(double or single or bare).strip() for name, double, single, bare in found}

    def places(self, mark: bytes) -> Iterator[int]:
        position = self.head_end - 1
        while (position := find(self.html, mark, position + 1)) >= 0:
            yield position

    def attribute_values(self, name: bytes) -> Iterator[str]:
        """The values of an attribute, wherever it stands."""
        for found in re.finditer(re.escape(name) + rb"""=(?:"([^"]*+)"|'([^']*+)')""", self.html):
            yield unescaped(self.decode(found[1] or found[2] or b""))

    def scripts(self, *, tag: bytes = b"", holding: bytes = b"", starting: tuple[bytes, ...] = ()) -> Iterator[str]:
        """The text of each script that has these marks in its opening tag, in its text and at its start."""
        for _, start, end in [script for script in self._scripts if tag in script[0]] if tag else self._scripts:
            if starting and not self.body[start : start + 100].lstrip().startswith(starting):
                continue
            if 0 < end - start < MAX_SCRIPT_BYTES and (not holding or find(self.body, holding, start, end) >= 0):
                yield self.decode(self.body[start:end])

    def loads(self, *marks: bytes) -> bool:
        """Whether a script's opening tag or the head of the page holds one of the marks, as a platform's do."""
        return any(find(self._outline, mark) >= 0 for mark in marks)

    @lazy
    def _outline(self) -> bytes:
        return b"".join([self.html[: self.head_end + 10_000], *(opening for opening, _, _ in self._scripts)])


def unescaped(text: str) -> str:
    text = text.replace("&quot;", '"')  # most of the entities in an attribute that holds JSON
    return unescape(_LONG_ENTITY.sub("", text)) if "&" in text else text


def _part(body: bytes) -> tuple[bytes, list[tuple[bytes, int, int]]]:
    kept, scripts, position = [], [], 0
    unclosed: set[bytes] = set()
    view = memoryview(body)  # its slices are no copies
    for _ in range(MAX_ISLANDS):
        if not (opening := _ISLAND.search(body, position)):
            break
        tag, (start, inside) = opening[0], opening.span()
        kept.append(view[position:start])
        closing, position = b"</" + tag[1:2] + opening[1] if opening[1] else b"-->", inside
        if closing in unclosed:
            continue
        if (end := find(body, closing, inside if opening[1] else inside - 2)) < 0:
            unclosed.add(closing)
            continue
        if closing in (b"</script", b"</SCRIPT"):
            scripts.append((tag.lower(), inside, end))
        position = body.find(b">", end) + 1 or len(body)
    return b"".join([*kept, view[position:]]), scripts
