"""The lines of a price list that are no products: headings between the rows, and notes under them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from pricedawn.formats.table import labels
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.rows import Row
from pricedawn.formats.table.terms import sale_unit_in, says
from pricedawn.formats.table.vocabulary import means
from pricedawn.text.names import name_key

KnownBrands = Callable[[], frozenset[str]]
"""Gives the `name_key` of each brand that is known from elsewhere. It is called only for a list with headings."""

_LABELLED = re.compile(r"(\w+)\s*:\s*(.+)")
_DECORATION = " *-=_#>•·:"
_LONGEST_BRAND = 3  # words


@dataclass(frozen=True, slots=True)
class Heading:
    """What the lines above a row say of it."""

    text: str = ""
    category: str | None = None
    brand: str | None = None
    currency: str | None = None
    includes_vat: bool | None = None
    sale_unit: str = ""  # what a price buys, such as "kg" or "dozen"


def lone_text(row: Row) -> str | None:
    """Give the text of a row that has only one, which a merged cell may repeat, or a label such as "Brand:" precede."""
    first, *others = dict.fromkeys(cell for cell in row.cells if cell) or [""]
    if len(others) == 1 and (first.endswith(":") or means("brand_label", first) or means("category_label", first)):
        return f"{first.rstrip(': ')}: {others[0]}"
    return None if others else first


def notes_below(rows: tuple[Row, ...]) -> list[str]:
    """Give the lines after the last product. They speak of the whole sheet, as its title does."""
    notes = []
    for row in reversed(rows):
        text = lone_text(row)
        if text is None:
            break
        notes.append(text)
    return notes[::-1]


def rows_under_headings(cells: Cells, known_brands: KnownBrands) -> Iterator[tuple[Row, Heading]]:
    """Give each product's row with its heading. A brand holds only up to the next line that is no product."""
    own_brands = {name_key(cells.raw(row, "brand")) for row in cells.table.rows} - {""}

    def is_brand(text: str) -> bool:
        return name_key(text) in own_brands or name_key(text) in known_brands()

    heading = Heading()
    if cells.table.sheet and is_brand(cells.table.sheet):
        heading = Heading(brand=cells.table.sheet)
    for line in cells.table.title:
        if _LABELLED.fullmatch(line) and means("brand_label", line.partition(":")[0]):
            heading = Heading(brand=_heading_of(line, heading, is_brand).brand)
    for row in cells.table.rows:
        text = lone_text(row)
        if text and (_is_heading(cells, row, text) or is_brand(text)):
            heading = _heading_of(text, heading, is_brand)
        elif not cells.is_caption(row):
            if not any(_has_figures(cell) for place, cell in enumerate(row.cells) if place not in _name_places(cells)):
                heading = replace(heading, brand=None)  # it may be a heading with a code, or with a figure in it
            if heading.brand and _has_another_brand(cells.raw(row, "title"), heading.brand, is_brand):
                yield row, replace(heading, brand=None)
            else:
                yield row, heading


def _is_heading(cells: Cells, row: Row, text: str) -> bool:
    """Tell a heading from a product that has only its name or its code."""
    if means("total", text):
        return False
    if cells.is_caption(row) or ":" in text or not row.has_one_cell:
        return True
    if cells.raw(row, "title"):
        is_a_note = says(text, "amounts", "discount", "lead_time", "offers", "least_amount")
        return is_a_note or bool(labels.currencies_mentioned([text])) or (text.isupper() and not _has_figures(text))
    return " " in text


def _heading_of(text: str, last: Heading, is_brand: Callable[[str], bool]) -> Heading:
    name = text.strip(_DECORATION)
    currencies = labels.currencies_mentioned([text])
    stated = Heading(
        text=text,
        currency=currencies.pop() if len(currencies) == 1 else None,
        includes_vat=labels.title_includes_vat([text]),
        sale_unit=sale_unit_in(text),
    )
    labelled = _LABELLED.fullmatch(name)
    if labelled and means("category_label", labelled[1]):
        return replace(stated, category=labelled[2])
    if labelled and means("brand_label", labelled[1]):
        name = labelled[2]
    elif not is_brand(name):
        return replace(stated, category=name or None)
    if not stated.currency and not stated.sale_unit and stated.includes_vat is None:
        stated = last  # a brand is a part of the section above it
    return replace(stated, brand=name, category=last.category)


def _has_another_brand(title: str, brand: str, is_brand: Callable[[str], bool]) -> bool:
    words = title.split()
    lengths = range(1, _LONGEST_BRAND + 1)
    phrases = (" ".join(words[start : start + length]) for start in range(len(words)) for length in lengths)
    return any(is_brand(phrase) and name_key(phrase) != name_key(brand) for phrase in phrases)


def _name_places(cells: Cells) -> set[int | None]:
    return {cells.columns.get("sku"), cells.columns.get("title")}


def _has_figures(cell: str) -> bool:
    return any(map(str.isdigit, cell))
