"""Codes that a page prints after a label, or carries in its address."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from stringzilla import find

from pricedawn.extract.visible.elements import Mark, marks_of
from pricedawn.extract.visible.view import View
from pricedawn.extract.words import Cue, is_only
from pricedawn.formats.html.document import Document
from pricedawn.model.gtin import Gtin
from pricedawn.text.barcodes import parse_gtin

_CODE = re.compile(r"[ \n:#：](?=[A-Za-z./_-]{0,20}+\d)([A-Za-z0-9][A-Za-z0-9./_-]{3,39}+)$", re.MULTILINE)
_BARCODE_LABEL = re.compile(r"(?:ean|gtin|upc|isbn)[ -]?(?:1[0234])?|barcode|c[oó]digo (?:de barras?|ean)", re.I)
_NUMBER_IN_ADDRESS = re.compile(r"(?:^|[-_])([A-Za-z]?\d{5,20}|(?=[A-Z]*\d)[A-Z0-9]{8,14})(?:\.[a-z]{3,4})?$")
_BEFORE_VALUE, _AFTER_VALUE = re.compile(rb"""["'>:=\s]"""), re.compile(rb"""["'<,\s&]""")
_MAX_MENTIONS = 5000
_NEAR, _REACH = 40, 400  # lines after the heading


def printed_codes(document: Document, view: View, *, want_sku: bool) -> tuple[str | None, Gtin | None]:
    """The shop's own code and the barcode. Far down the page, a "reference" is as often the maker's."""
    near, far, gtin = None, None, None
    for label, code, is_near in _pairs(view):
        if _BARCODE_LABEL.fullmatch(label):
            gtin = gtin or parse_gtin(code)
        elif is_near:
            near = near or code
        else:
            far = far or code
    return (near or code_in_address(document) or far) if want_sku else None, gtin


def _pairs(view: View) -> Iterator[tuple[str, str, bool]]:
    screen = view.screen
    top = screen.top or 0
    for code in _CODE.finditer(screen.text, *screen.span(5, _REACH)):
        before = screen.text[max(0, code.start(1) - 40) : code.start(1)]
        label = before.rstrip(" \n:：.\u200e\u200f").rpartition("\n")[2]
        if is_only(label, Cue.CODE) or is_only(label.rstrip(" #"), Cue.CODE) or _BARCODE_LABEL.fullmatch(label):
            line = screen.line_at(code.start(1))
            lineage = screen.own_lineage(screen.element(line))
            if not marks_of(lineage) & Mark.ELSEWHERE.value and (line < top + _NEAR or line < view.controls.end):
                yield label, code[1].rstrip("./_-"), line < top + _NEAR


def code_in_address(document: Document) -> str | None:
    """The item number that ends the address, if the page also holds it as a value of its own."""
    found = _NUMBER_IN_ADDRESS.search(urlsplit(document.url).path.rstrip("/").rpartition("/")[2])
    if not found:
        return None
    code, body, start = found[1].encode(), document.body, 0
    for _ in range(_MAX_MENTIONS):
        if (start := find(body, code, start + 1)) < 0:
            break
        if _BEFORE_VALUE.match(body, start - 1) and _AFTER_VALUE.match(body, start + len(code)):
            return found[1]
    return None
