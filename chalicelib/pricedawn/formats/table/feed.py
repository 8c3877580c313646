"""A Google Merchant feed in RSS or Atom, as a table with one row for each item."""

import html
import io
import re
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from pricedawn.formats.table.rows import FileTable, Row
from pricedawn.language.errors import UserError

_GOOGLE = "{http://base.google.com/ns/1.0}"
_STRAY = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos);)(?:#?\w{1,32};)?|<(?=[\s\d=])", re.DOTALL)
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_feed(text: str, file: str) -> FileTable:
    items = []
    try:
        for _, element in iterparse(io.StringIO(_mend(text))):
            if _name(element) in ("item", "entry"):
                items.append(_attributes(element))
                element.clear()
    except (ParseError, DefusedXmlException) as error:
        raise UserError(f"{file}: the XML can't be read ({error}). Export the feed again.") from None
    if not items:
        raise UserError(f"{file}: the XML has no <item> or <entry>. Use a Google Merchant feed, CSV or xlsx.")
    header = tuple(dict.fromkeys(name for item in items for name in item))
    rows = (Row(number, tuple(item.get(name, "") for name in header)) for number, item in enumerate(items, start=1))
    return FileTable(file, header, tuple(rows))


def _mend(text: str) -> str:
    """Feeds are often pasted together from templates, and one "Salt & Pepper" must not cost every item."""
    escaped = _STRAY.sub(lambda found: _as_text(found[0]), text.lstrip())
    return _CONTROLS.sub(" ", escaped)


def _as_text(stray: str) -> str:
    return stray if stray.startswith("<![") else html.escape(html.unescape(stray))


def _attributes(item: Element) -> dict[str, str]:
    """Only the item's own children: a shipping or instalment block has a price too."""
    found: dict[str, str] = {}
    for child in sorted(item, key=lambda child: not child.tag.startswith(_GOOGLE)):
        if value := (child.text or "").strip() or child.get("href"):
            found.setdefault(_name(child), value)
    return found


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
