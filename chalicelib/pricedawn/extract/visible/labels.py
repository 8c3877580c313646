"""The codes and the brand that a page prints after a label, and the code in its address."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from stringzilla import find

from pricedawn.extract.visible.elements import Mark, marks_of
from pricedawn.extract.visible.view import ProductView
from pricedawn.extract.words import Cue, is_only
from pricedawn.formats.html.document import Document
from pricedawn.model.gtin import Gtin
from pricedawn.text.barcodes import parse_gtin

_CODE = re.compile(r"[ \n:#：](?=[A-Za-z./_-]{0,20}+\d)([A-Za-z0-9][A-Za-z0-9./_-]{3,39}+)$", re.MULTILINE)
_BARCODE_LABEL = re.compile(r"(?:ean|gtin|upc|isbn)[ -]?(?:1[0234])?|barcode|c[oó]digo (?:de barras?|ean)", re.I)
_NUMBER_IN_ADDRESS = re.compile(r"(?:^|[-_])([A-Za-z]?\d{5,20}|(?=[A-Z]*\d)[A-Z0-9]{8,14})(?:\.[a-z]{3,4})?$")
_BEFORE_VALUE = re.compile(rb"""["'>:=\s]""")
_AFTER_VALUE = re.compile(rb"""["'<,\s&]""")
_LABELLED_VALUE = re.compile(r"^([^:\n]{3,25})\n?:[ \n]([^:\n]{2,40})$", re.MULTILINE)
_MAX_WORDS_IN_VALUE = 3
_MAX_MENTIONS = 5000
_MAX_LABEL_LENGTH = 40
_LINES_BEFORE_HEADING = 5
_LINES_NEAR_HEADING = 40
_LINES_AFTER_HEADING = 400


def printed_codes(document: Document, view: ProductView, *, want_sku: bool) -> tuple[str | None, Gtin | None]:
    """Return the shop's own code for the product, if it is wanted, and the barcode."""
    near_code = far_code = gtin = None
    for label, code, is_near in _labelled_codes(view):
        if _BARCODE_LABEL.fullmatch(label):
            gtin = gtin or parse_gtin(code)
        elif is_near:
            near_code = near_code or code
        else:
            far_code = far_code or code
    if not want_sku:
        return None, gtin
    # Far down the page, a "reference" is as often the maker's, so the address comes before it.
    return near_code or code_in_address(document) or far_code or _code_with_spaces(view), gtin


def printed_brand(view: ProductView) -> str | None:
    """Return the brand that follows a label such as "Brand:" near the heading."""
    return _value_after_label(view, Cue.BRAND)


def _code_with_spaces(view: ProductView) -> str | None:
    code = _value_after_label(view, Cue.CODE)
    if code and " " in code and any(map(str.isdigit, code)):
        return code
    return None


def _value_after_label(view: ProductView, cue: Cue) -> str | None:
    """Return the few words that follow one of a cue's phrases and a colon, near the heading."""
    screen = view.screen
    if screen.top is None:
        return None
    for found in _LABELLED_VALUE.finditer(screen.text, *screen.span(_LINES_BEFORE_HEADING, _LINES_NEAR_HEADING)):
        label, value = found.groups()
        if not is_only(label, cue) or len(value.split()) > _MAX_WORDS_IN_VALUE:
            continue
        line = screen.line_at(found.start(2))
        lineage = screen.own_lineage(screen.element(line))
        if line == screen.top or marks_of(lineage) & (Mark.ELSEWHERE | Mark.HIDDEN | Mark.OPTION).value:
            continue
        # After a label with no value comes some other line, which lies further off in the tree.
        label_element = screen.element(screen.line_at(found.start()))
        is_beside_label = label_element.depth - label_element.meeting(lineage[0]).depth <= 1
        if is_beside_label and line < view.controls.end and view.cards.isdisjoint(lineage):
            return value
    return None


def _labelled_codes(view: ProductView) -> Iterator[tuple[str, str, bool]]:
    """Give each of the product's codes: its label, the code, and whether it is near the heading."""
    screen = view.screen
    heading_line = screen.top or 0
    for code in _CODE.finditer(screen.text, *screen.span(_LINES_BEFORE_HEADING, _LINES_AFTER_HEADING)):
        start = code.start(1)
        before = screen.text[max(0, start - _MAX_LABEL_LENGTH) : start]
        label = before.rstrip(" \n:：.\u200e\u200f").rpartition("\n")[2]
        if not _is_code_label(label):
            continue
        line = screen.line_at(start)
        if marks_of(screen.own_lineage(screen.element(line))) & Mark.ELSEWHERE.value:
            continue
        is_near = line < heading_line + _LINES_NEAR_HEADING
        if is_near or line < view.controls.end:
            yield label, code[1].rstrip("./_-"), is_near


def _is_code_label(text: str) -> bool:
    return is_only(text, Cue.CODE) or is_only(text.rstrip(" #"), Cue.CODE) or bool(_BARCODE_LABEL.fullmatch(text))


def code_in_address(document: Document) -> str | None:
    """Return the item number that ends the address, if the page also holds it as a value of its own."""
    last_step = urlsplit(document.url).path.rstrip("/").rpartition("/")[2]
    found = _NUMBER_IN_ADDRESS.search(last_step)
    if not found:
        return None
    code = found[1].encode()
    body = document.body
    position = 0
    for _ in range(_MAX_MENTIONS):
        position = find(body, code, position + 1)
        if position < 0:
            break
        if _BEFORE_VALUE.match(body, position - 1) and _AFTER_VALUE.match(body, position + len(code)):
            return found[1]
    return None
