"""A Google Merchant feed in RSS or Atom, as a table with one row for each item."""

import html
import io
import re
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from pricedawn.formats.table.rows import FileTable, Row
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem

_GOOGLE_NAMESPACE = "{http://base.google.com/ns/1.0}"
_CDATA = r"<!\[CDATA\[.*?(?:\]\]>|\Z)"
_STRAY_AMPERSAND = r"&(?!(?:amp|lt|gt|quot|apos);)(?:#?\w{1,32};)?"  # alone, or in an entity of HTML
_STRAY_LESS_THAN = r"<(?=[\s\d=])"
_CDATA_OR_STRAY = re.compile(f"(?P<cdata>{_CDATA})|{_STRAY_AMPERSAND}|{_STRAY_LESS_THAN}", re.DOTALL)
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_feed(text: str, file: str) -> FileTable:
    """Read a feed. Its header has every attribute that any item has."""
    items = _read_items(text, file)
    if not items:
        raise UserError(in_file(file, Problem.of("file.feed_without_items")))
    header = tuple(dict.fromkeys(name for item in items for name in item))
    rows = []
    for number, item in enumerate(items, start=1):
        rows.append(Row(number, tuple(item.get(name, "") for name in header)))
    return FileTable(file, header, tuple(rows))


def _read_items(text: str, file: str) -> list[dict[str, str]]:
    items = []
    try:
        for _, element in iterparse(io.StringIO(_mend(text))):
            if _local_name(element) in ("item", "entry"):
                items.append(_attributes(element))
                element.clear()
    except ParseError as error:
        line, column = error.position
        raise UserError(in_file(file, Problem.of("file.broken_xml", line=line, column=column))) from None
    except DefusedXmlException:
        raise UserError(in_file(file, Problem.of("file.xml_with_entities"))) from None
    return items


def _mend(text: str) -> str:
    """Escape what XML forbids. Feeds are pasted from templates, and one "Salt & Pepper" must not cost every item."""
    escaped = _CDATA_OR_STRAY.sub(_escape_stray, text.lstrip())
    return _CONTROL_CHARACTERS.sub(" ", escaped)


def _escape_stray(found: re.Match[str]) -> str:
    return found["cdata"] or html.escape(html.unescape(found[0]))


def _attributes(item: Element) -> dict[str, str]:
    """Give the values of the item's own children, Google's first. A shipping block inside it has a price too."""
    attributes: dict[str, str] = {}
    for child in sorted(item, key=lambda child: not child.tag.startswith(_GOOGLE_NAMESPACE)):
        value = (child.text or "").strip() or child.get("href")
        if value:
            attributes.setdefault(_local_name(child), value)
    return attributes


def _local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
