"""The tags of XML that may be broken.

XML parsers give up at a stray "&" or a comment before the declaration, or recover by dropping part of an address.
This one reads no DTD, so it has no entities to expand.
"""

import re
from collections.abc import Iterable, Iterator

from pricedawn.discover.sitemap_text import BrokeOff

_MAX_PENDING = 1024 * 1024
_TAG = re.compile(r"<(/?[A-Za-z_][\w:.-]*+)([^<>]*+)>([^<]*+)")
_OPAQUE = re.compile(r"<!--|<!\[CDATA\[")
_CLOSERS = {"<!--": "-->", "<![CDATA[": "]]>"}
_ENTITY = re.compile(r"&(?:(amp|lt|gt|quot|apos)|#([0-9]{1,7})|#x([0-9a-fA-F]{1,6}));")
_NAMED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}

Tag = tuple[str, str, str]
"""Its name (with a leading "/" when it closes), its attributes, and the text after it, still escaped."""


def tags(chunks: Iterable[str]) -> Iterator[Tag]:
    pending = unclosed = ""
    for chunk in chunks:
        plain, unclosed = _without_opaque(unclosed + chunk)
        pending += plain
        last = max(pending.rfind("<"), 0)  # the last tag's text may go on in the next chunk
        yield from _TAG.findall(pending, 0, last)
        pending = pending[last:]
        if len(pending) + len(unclosed) > _MAX_PENDING:
            raise BrokeOff
    yield from _TAG.findall(pending + ("" if _OPAQUE.match(unclosed) else unclosed))


def unescape(text: str) -> str:
    return _ENTITY.sub(_character, text) if "&" in text else text


def _without_opaque(text: str) -> tuple[str, str]:
    """Drop comments and escape CDATA. The second part waits for more text."""
    parts, position = [], 0
    while opener := _OPAQUE.search(text, position):
        parts.append(text[position : opener.start()])
        end = text.find(_CLOSERS[opener[0]], opener.end())
        if end < 0:
            return "".join(parts), text[opener.start() :]
        if opener[0] != "<!--":
            parts.append(text[opener.end() : end].replace("&", "&amp;").replace("<", "&lt;"))
        position = end + 3
    half_opener = text.rfind("<", max(position, len(text) - len("<![CDATA")))
    cut = len(text) if half_opener < 0 else half_opener
    return "".join(parts) + text[position:cut], text[cut:]


def _character(entity: re.Match[str]) -> str:
    if entity[1]:
        return _NAMED[entity[1]]
    code = int(entity[2]) if entity[2] else int(entity[3], 16)
    return chr(code) if code < 0xD800 or 0xDFFF < code <= 0x10FFFF else "\ufffd"
