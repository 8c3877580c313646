"""A page's bytes, split once into its scripts and the HTML that is left.

Searches run on the bytes, and only the parts that are found are decoded or parsed. That is what keeps reading cheap.
"""

import re
from collections.abc import Iterator
from html import unescape

from selectolax.lexbor import LexborHTMLParser
from stringzilla import find
from w3lib.encoding import html_encoding, to_unicode

from pricedawn.formats.html.lazy import lazy
from pricedawn.formats.html.tree import parse_html

MAX_BYTES = 8_000_000
MAX_SCRIPT_BYTES = 3_000_000
MAX_UNSEEN_BLOCKS = 20_000
MAX_META_TAGS = 500
# The start of a script, a style, or a comment that holds tags. They are over half of a shop's page, and show no text.
# Taking the first letter apart lets the search skip other tags quickly.
_UNSEEN_BLOCK = re.compile(rb"<[sS!](?:(cript|tyle|CRIPT|TYLE)(?![\w-])[^<>]{0,5000}+>|--(?![^<>]{0,200}+(?<=--)>))")
_META = re.compile(rb"""<(?:meta|META)\s((?:[^<>"']++|"[^"]{0,5000}+"|'[^']{0,5000}+'){1,60}+)>""")
_TITLE = re.compile(rb"<(?:title|TITLE)[^<>]{0,200}>([^<]{0,500})")
_ATTRIBUTE = re.compile(r"""(?<![\w:-])([\w:-]{1,40})\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'>]++))""")
_LONG_ENTITY = re.compile(r"&#\d{9,}")  # Python refuses to read a very long number

_Script = tuple[bytes, int, int]
"""Its opening tag in lower case, and where its text starts and ends in the body."""


class Document:
    """`body` is the whole page in UTF-8. `html` is the same without its scripts, styles and comments."""

    def __init__(self, body: bytes, url: str, content_type: str | None = None) -> None:
        self.url = url
        self.body = body[:MAX_BYTES]
        encoding = html_encoding(content_type, self.body, url=url)  # the one that a browser would choose
        if encoding != "utf-8":
            self.body = to_unicode(self.body, encoding).encode()[:MAX_BYTES]
        self.html, self._scripts = _split_off_scripts(self.body)

    def decode(self, part: bytes) -> str:
        """Return a part of the page as text."""
        return part.decode(errors="replace")

    def utf8(self, part: bytes) -> bytes:
        """Return a part of the page with any broken character replaced, for a parser that takes bytes."""
        try:
            part.decode()
        except UnicodeDecodeError:
            return self.decode(part).encode()
        return part

    def parse(self, start: int = 0, end: int | None = None) -> LexborHTMLParser:
        """Parse a stretch of the HTML into a tree."""
        return parse_html(self.utf8(self.html[start:end]))

    def after_tags(self, start: int, tags: int) -> int:
        """Return the position in the HTML that lies this many tags after `start`."""
        found = re.compile(rb"(?:[^<]*+<){%d}" % tags).match(self.html, start)
        if not found:
            return len(self.html)
        return found.end() - 1

    @lazy
    def head_end(self) -> int:
        """The position of `<body` in the HTML, or 0 if there is none."""
        return max(find(self.html, b"<body"), 0)

    @lazy
    def title(self) -> str:
        found = _TITLE.search(self.html)
        if not found:
            return ""
        return " ".join(unescaped(self.decode(found[1])).split())

    @lazy
    def meta(self) -> dict[str, str]:
        """The first content of each Open Graph or description tag, by its name in lower case."""
        contents: dict[str, str] = {}
        for tag in _META.findall(self.html, 0, self._meta_end())[:MAX_META_TAGS]:
            if b"og:" in tag or b"product:" in tag or b'"description' in tag:
                attributes = self.attributes(tag)
                name = attributes.get("property") or attributes.get("name")
                if name and attributes.get("content"):
                    contents.setdefault(name.lower(), attributes["content"])
        return contents

    def _meta_end(self) -> int:
        """Return where to stop looking for meta tags: at the head's end, unless Open Graph is only in the body."""
        in_head = self.html.find(b"og:", 0, self.head_end) >= 0
        only_in_body = not in_head and find(self.html, b'property="og:') >= 0
        if only_in_body or not self.head_end:
            return len(self.html)
        return self.head_end

    def attributes(self, tag: bytes) -> dict[str, str]:
        """Read the attributes of an opening tag."""
        found = _ATTRIBUTE.findall(self.decode(tag))
        return {name.lower(): unescaped(double or single or bare).strip() for name, double, single, bare in found}

    def places(self, mark: bytes) -> Iterator[int]:
        """Give each position after the head where the HTML holds these bytes."""
        position = find(self.html, mark, self.head_end)
        while position >= 0:
            yield position
            position = find(self.html, mark, position + 1)

    def attribute_values(self, name: bytes) -> Iterator[str]:
        """Give the values of an attribute, on whichever tags it stands."""
        for found in re.finditer(re.escape(name) + rb"""=(?:"([^"]*+)"|'([^']*+)')""", self.html):
            yield unescaped(self.decode(found[1] or found[2] or b""))

    def scripts(self, *, tag: bytes = b"", holding: bytes = b"", starting: tuple[bytes, ...] = ()) -> Iterator[str]:
        """Give the text of each script that has these marks in its opening tag, in its text and at its start."""
        if holding and find(self.body, holding) < 0:  # one search spares most pages a search of each script
            return
        for opening_tag, start, end in self._scripts:
            if (tag and find(opening_tag, tag) < 0) or not 0 < end - start < MAX_SCRIPT_BYTES:
                continue
            if starting and not self.body[start : start + 100].lstrip().startswith(starting):
                continue
            if holding and find(self.body, holding, start, end) < 0:
                continue
            yield self.decode(self.body[start:end])

    def loads(self, *marks: bytes) -> bool:
        """Whether a script's opening tag or the head of the page holds one of the marks, as a platform's do."""
        return any(find(self._head_and_script_tags, mark) >= 0 for mark in marks)

    @lazy
    def _head_and_script_tags(self) -> bytes:
        opening_tags = [opening_tag for opening_tag, _, _ in self._scripts]
        return b"".join([self.html[: self.head_end + 10_000], *opening_tags])


def unescaped(text: str) -> str:
    """Replace HTML entities with their characters."""
    text = text.replace("&quot;", '"')  # a shortcut: most of the entities in an attribute that holds JSON
    if "&" not in text:
        return text
    return unescape(_LONG_ENTITY.sub("", text))


def _split_off_scripts(body: bytes) -> tuple[bytes, list[_Script]]:
    """Return the HTML without scripts, styles and comments, and where each script is."""
    view = memoryview(body)  # its slices are not copies
    html_parts = []
    scripts = []
    missing_closers: set[bytes] = set()  # each is looked for only once
    position = 0
    for _ in range(MAX_UNSEEN_BLOCKS):
        opening = _UNSEEN_BLOCK.search(body, position)
        if not opening:
            break
        html_parts.append(view[position : opening.start()])
        opening_tag = opening[0]
        position = opening.end()
        if opening[1]:
            closer = b"</" + opening_tag[1:2] + opening[1]
            search_start = position
        else:
            closer = b"-->"
            search_start = position - 2  # "<!-->" is a whole comment
        if closer in missing_closers:
            continue
        end = find(body, closer, search_start)
        if end < 0:
            missing_closers.add(closer)
            continue
        if closer in (b"</script", b"</SCRIPT"):
            scripts.append((opening_tag.lower(), position, end))
        position = body.find(b">", end) + 1 or len(body)
    html_parts.append(view[position:])
    return b"".join(html_parts), scripts
