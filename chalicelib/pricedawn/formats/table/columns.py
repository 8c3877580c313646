"""Which column holds which field."""

import re
from collections.abc import Mapping
from difflib import get_close_matches

from pricedawn.formats.table.reading import read_table, without_note
from pricedawn.formats.table.rows import FileTable
from pricedawn.formats.table.vocabulary import column_names, fold
from pricedawn.language.errors import UserError
from pricedawn.model.money import currencies

Columns = dict[str, int]
"""The place of each field's column."""


def read_known_table(content: bytes, file: str, mapped: Mapping[str, str]) -> FileTable:
    return read_table(content, file, [*mapped.values(), *(name for names in column_names().values() for name in names)])


def find_columns(table: FileTable, mapped: Mapping[str, str]) -> Columns:
    """`mapped` gives the header of some fields, and wins over the names that we know."""
    columns = {field: _mapped_place(table, field, header) for field, header in mapped.items()}
    exact = [_folded(header) for header in table.header]
    bare = [fold(_without_currency(without_note(header))) for header in table.header]
    for headers in (exact, bare):
        for field, names in column_names().items():
            folded = dict.fromkeys(map(fold, names))
            places = [at for name in folded for at, header in enumerate(headers) if header == name]
            free = [place for place in places if place not in columns.values()]
            if free and field not in columns:
                columns[field] = _choose(table, field, free, headers)
    if "title" not in columns and "description" in columns:  # as stock systems head their products' names
        columns["title"] = columns.pop("description")
    return columns


def place_of(table: FileTable, *names: str) -> int | None:
    """The place of the first of these headers that the table has."""
    headers = [fold(header) for header in table.header]
    return next((headers.index(name) for name in map(fold, names) if name in headers), None)


def places_like(table: FileTable, pattern: str) -> list[int]:
    """The places of the headers that fit the pattern once folded."""
    return [place for place, header in enumerate(table.header) if re.fullmatch(pattern, fold(header))]


def currency_in(header: str) -> str | None:
    """The currency that a header such as "Price (USD)" names."""
    words = "".join(c if c.isalpha() else " " for c in header).split()
    return next((word for word in words[1:] if word in currencies()), None)


def missing_column(table: FileTable, field: str, advice: str) -> UserError:
    found = ", ".join(f'"{header[:40]}"' for header in table.header[:20] if header)
    return UserError(f'{table.file}: no column is headed "{field}". The headers are {found}. {advice}')


def _folded(header: str) -> str:
    """The mark tells "Item #", a code, from "Item", a name."""
    numbered = fold(header.replace("#", " no"))
    is_code = "#" in header and numbered in map(fold, (*column_names()["sku"], *column_names()["mpn"]))
    return numbered if is_code else fold(header)


def _without_currency(header: str) -> str:
    return header.replace(code, "") if (code := currency_in(header)) else header


def _mapped_place(table: FileTable, field: str, header: str) -> int:
    if (place := place_of(table, header)) is None:
        nearest = get_close_matches(header, table.header, n=1)
        raise missing_column(
            table, header, f'Did you mean "{nearest[0]}"?' if nearest else f"It is to hold the {field}."
        )
    return place


def _choose(table: FileTable, field: str, places: list[int], headers: list[str]) -> int:
    filled = [place for place in places if any(row.cells[place] for row in table.rows)] or places
    first = filled[0]
    for twin in filled[1:] if field in ("sku", "price", "cost") else ():
        if headers[twin] == headers[first] and any(row.cells[twin] != row.cells[first] for row in table.rows):
            raise UserError(
                f'{table.file}: columns {first + 1} ("{table.header[first]}") and {twin + 1} ("{table.header[twin]}") '
                f"could both hold the {field}, and they differ. Rename or remove one."
            )
    return first
