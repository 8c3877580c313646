"""Barcodes out of free text."""

import re

from stdnum import ean, isbn

from pricedawn.model.gtin import Gtin

_LABEL = re.compile(r"^\W*(?:gtin|ean|upc|isbn|jan)(?:[ -]?(?:8|10|12|13|14|a)(?=\s*[:\s]))?\W*", re.IGNORECASE)
_SPREADSHEET_DECIMALS = re.compile(r"(?<=[0-9]{8})[.,]0{1,2}$")
_GROUPED_IN_THOUSANDS = re.compile(r"[0-9]{1,3}(?:[.,][0-9]{3}){2,4}")  # by a spreadsheet's number format
_PUNCTUATION = re.compile(r"""[\s\-‐‑–()'"=\u200b-\u200f\ufeff]""")
_DIGITS_IN_ORDER = "01234567890123"
_LENGTHS = (8, 11, 12, 13, 14)  # eleven digits are a UPC whose leading zero a spreadsheet dropped


def parse_gtin(text: str | None) -> Gtin | None:
    """Give the barcode that the text spells, if its check digit is right and it is no placeholder."""
    if not text:
        return None
    code = _bare_code(text)
    if not code.isascii():
        return None
    if len(code) == 10 and isbn.is_valid(code) and not _is_placeholder(code):
        code = isbn.to_isbn13(code)
    if len(code) not in _LENGTHS or not code.isdigit() or _is_placeholder(code):
        return None
    padded = code.zfill(14)
    if not ean.is_valid(padded):
        return None
    return Gtin(padded)


def _bare_code(text: str) -> str:
    """Take out a label such as "EAN:", punctuation, and what a spreadsheet adds to a number."""
    code = _LABEL.sub("", text.strip())
    code = _SPREADSHEET_DECIMALS.sub("", code)
    code = _PUNCTUATION.sub("", code)
    if _GROUPED_IN_THOUSANDS.fullmatch(code):
        code = re.sub("[.,]", "", code)
    return code


def _is_placeholder(code: str) -> bool:
    """Tell whether someone typed it to fill the field, as 1111111111116 or 1234567890128."""
    without_check_digit = code[:-1].lstrip("0")
    return len(set(without_check_digit)) <= 1 or without_check_digit in _DIGITS_IN_ORDER
