"""Barcodes."""

import re
from typing import NewType

Gtin = NewType("Gtin", str)
"""Fourteen digits with a right check digit. `text.barcodes.parse_gtin` makes one."""

# GS1's ranges for restricted circulation, coupons and refunds, after the packaging digit.
_IN_STORE = re.compile(r"\d(2|0[245]|98|99)|000000[02]")


def is_global(gtin: Gtin) -> bool:
    """Tell whether the barcode means the same product in every shop, as an in-store number does not."""
    return not _IN_STORE.match(gtin)


def as_printed(gtin: str | None) -> str:
    """Take the padding off a barcode of thirteen digits. With no barcode, give an empty text."""
    return (gtin or "").removeprefix("0")
