"""Barcodes out of free text."""

import re

from stdnum import ean, isbn

from pricedawn.model.gtin import Gtin

_LABEL = re.compile(r"^\W*(?:gtin|ean|upc|isbn|jan)(?:[ -]?(?:8|10|12|13|14|a)(?=\s*[:\s]))?\W*", re.IGNORECASE)
_SPREADSHEET_DECIMALS = re.compile(r"(?<=[0-9]{8})[.,]0{1,2}$")
_THOUSANDS = re.compile(r"[0-9]{1,3}(?:[.,][0-9]{3}){2,4}")  # a spreadsheet's number format
_PUNCTUATION = re.compile(r"""[\s\-‐‑–()'"=\u200b-\u200f\ufeff]""")
_COUNTING = "01234567890123"
# Eleven digits are a UPC whose leading zero a spreadsheet dropped.
_LENGTHS = (8, 11, 12, 13, 14)


def parse_gtin(text: str | None) -> Gtin | None:
    """The barcode that the text spells, if its check digit is right and it is no placeholder."""
    if not text:
        return None
    code = _PUNCTUATION.sub("", _SPREADSHEET_DECIMALS.sub("", _LABEL.sub("", text.strip())))
    if _THOUSANDS.fullmatch(code):
        code = re.sub("[.,]", "", code)
    if not code.isascii():
        return None
    if len(code) == 10 and isbn.is_valid(code) and not _is_placeholder(code):
        code = isbn.to_isbn13(code)
    if len(code) not in _LENGTHS or not code.isdigit() or _is_placeholder(code):
        return None
    return Gtin(code.zfill(14)) if ean.is_valid(code.zfill(14)) else None


def _is_placeholder(code: str) -> bool:
    body = code[:-1].lstrip("0")
    return len(set(body)) <= 1 or body in _COUNTING
