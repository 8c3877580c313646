"""The tags of XML that may be broken.

XML parsers give up at a stray "&" or a comment before the declaration, or recover by dropping part of an address.
This one reads no DTD, so it has no entities to expand.
"""

import re
import sys
from collections.abc import Iterable, Iterator

from pricedawn.discover.sitemap_text import BrokeOff
from pricedawn.language.problem import Problem

_MAX_UNFINISHED = 1024 * 1024  # characters of one tag, text or comment
_TAG = re.compile(r"<(/?[A-Za-z_][\w:.-]*+)([^<>]*+)>([^<]*+)")
_COMMENT_OR_CDATA = re.compile(r"<!--|<!\[CDATA\[")
_CLOSERS = {"<!--": "-->", "<![CDATA[": "]]>"}
_ENTITY = re.compile(r"&(?:(amp|lt|gt|quot|apos)|#([0-9]{1,7})|#x([0-9a-fA-F]{1,6}));")
_NAMED_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}

Tag = tuple[str, str, str]
"""Its name (with a leading "/" when it closes), its attributes, and the text after it, still escaped."""


def tags(chunks: Iterable[str]) -> Iterator[Tag]:
    """Give the tags in a text, wherever its chunks are cut."""
    pending = ""  # the last tag so far, whose text may go on in the next chunk
    unclosed = ""  # a comment or CDATA section whose end has not come yet
    for chunk in chunks:
        plain, unclosed = _without_comments_and_cdata(unclosed + chunk)
        pending += plain
        last_tag_start = max(pending.rfind("<"), 0)
        yield from _TAG.findall(pending, 0, last_tag_start)
        pending = pending[last_tag_start:]
        if len(pending) + len(unclosed) > _MAX_UNFINISHED:
            raise BrokeOff(Problem.of("sitemap.broke_off"))
    if not _COMMENT_OR_CDATA.match(unclosed):
        pending += unclosed
    yield from _TAG.findall(pending)


def unescape(text: str) -> str:
    """Replace XML's entities. HTML's are left alone, since `&copy=2` is part of an address."""
    if "&" not in text:
        return text
    return _ENTITY.sub(_character, text)


def _without_comments_and_cdata(text: str) -> tuple[str, str]:
    """Drop comments and escape CDATA. Return the finished text, and the end that must wait for more."""
    parts = []
    position = 0
    while opener := _COMMENT_OR_CDATA.search(text, position):
        parts.append(text[position : opener.start()])
        closer = _CLOSERS[opener[0]]
        end = text.find(closer, opener.end())
        if end < 0:
            return "".join(parts), text[opener.start() :]
        if opener[0] == "<![CDATA[":
            parts.append(text[opener.end() : end].replace("&", "&amp;").replace("<", "&lt;"))
        position = end + len(closer)
    # The chunk may end halfway through an opener.
    cut = text.rfind("<", max(position, len(text) - len("<![CDATA")))
    if cut < 0:
        cut = len(text)
    parts.append(text[position:cut])
    return "".join(parts), text[cut:]


def _character(entity: re.Match[str]) -> str:
    name, decimal, hexadecimal = entity.groups()
    if name:
        return _NAMED_ENTITIES[name]
    code = int(decimal) if decimal else int(hexadecimal, 16)
    is_surrogate = 0xD800 <= code <= 0xDFFF
    if is_surrogate or code > sys.maxunicode:
        return "\ufffd"
    return chr(code)
