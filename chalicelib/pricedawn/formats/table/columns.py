"""Which column holds which field."""

import re
from collections.abc import Mapping
from difflib import get_close_matches

from pricedawn.formats.table.labels import without_currency
from pricedawn.formats.table.reading import read_sheet_tables, read_table
from pricedawn.formats.table.rows import FileTable
from pricedawn.formats.table.vocabulary import column_names, phrase_key, supplier_column_names, without_note
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem

Columns = dict[str, int]
"""The place of each field's column, counted from 0."""

SHELF_PRICES = ("price", "web_price", "sale_price", "compare_at", "rrp")
COSTS = ("cost", "gross_cost", "supplier_price")
MONEY_FIELDS = (*SHELF_PRICES, *COSTS, "net_price", "case_price")

_NEVER_GUESSED = ("sku", "price", "cost")  # of two like columns for any other field, the first is taken
_FIELD_NAMES = {
    "sku": Problem.of("field.sku"),
    "title": Problem.of("field.title"),
    "brand": Problem.of("field.brand"),
    "mpn": Problem.of("field.mpn"),
    "gtin": Problem.of("field.gtin"),
    "description": Problem.of("field.description"),
    "category": Problem.of("field.category"),
    "price": Problem.of("field.price"),
    "sale_price": Problem.of("field.sale_price"),
    "cost": Problem.of("field.cost"),
    "stock": Problem.of("field.stock"),
    "availability": Problem.of("field.availability"),
    "units_sold": Problem.of("field.units_sold"),
    "url": Problem.of("field.url"),
    "image_url": Problem.of("field.image_url"),
    "published": Problem.of("field.published"),
    "vat": Problem.of("field.vat"),
    "tags": Problem.of("field.tags"),
    "rrp": Problem.of("field.rrp"),
    "supplier": Problem.of("field.supplier"),
    "order_quantity": Problem.of("field.order_quantity"),
    "currency": Problem.of("field.currency"),
    "units_per_case": Problem.of("field.units_per_case"),
    "case_price": Problem.of("field.case_price"),
    "discount": Problem.of("field.discount"),
    "least_order": Problem.of("field.least_order"),
    "lead_time": Problem.of("field.lead_time"),
}


def read_known_table(content: bytes, file: str, mapped: Mapping[str, str]) -> FileTable:
    """Read a table of products, whose header has names that we know or that the settings map."""
    return read_table(content, file, _known_headers(mapped, column_names()))


def read_known_sheets(content: bytes, file: str, mapped: Mapping[str, str]) -> list[FileTable]:
    """Read a supplier's table from each sheet that has one."""
    return read_sheet_tables(content, file, _known_headers(mapped, supplier_column_names()))


def _known_headers(mapped: Mapping[str, str], known: Mapping[str, list[str]]) -> list[str]:
    return [*mapped.values(), *(name for names in known.values() for name in names)]


def find_columns(table: FileTable, mapped: Mapping[str, str], known: Mapping[str, list[str]] | None = None) -> Columns:
    """Find the column of each field. `mapped` gives the header of some fields, and wins over the `known` names."""
    columns = {field: _mapped_place(table, field, header) for field, header in mapped.items()}
    whole_keys = [_header_key(header) for header in table.header]
    bare_keys = [phrase_key(bare_header(header)) for header in table.header]
    for header_keys in (whole_keys, bare_keys):
        for field, names in (known or column_names()).items():
            if field in columns:
                continue
            free_places = [place for place in _places_named(names, header_keys) if place not in columns.values()]
            if field in MONEY_FIELDS:  # people hide last year's prices beside today's
                named_places = _places_named(names, whole_keys) + _places_named(names, bare_keys)
                if not table.hidden.issuperset(named_places):
                    free_places = [place for place in free_places if place not in table.hidden]
            if free_places:
                columns[field] = _choose_place(table, field, free_places, header_keys=header_keys)
    if "title" not in columns and "description" in columns:  # as stock systems head their products' names
        columns["title"] = columns.pop("description")
    return columns


def place_of(table: FileTable, *names: str) -> int | None:
    """Give the place of the first of these headers that the table has."""
    places = _places_named(list(names), [phrase_key(header) for header in table.header])
    return next(iter(places), None)


def places_like(table: FileTable, pattern: str) -> list[int]:
    """Give the places of the headers whose `phrase_key` fits the pattern."""
    return [place for place, header in enumerate(table.header) if re.fullmatch(pattern, phrase_key(header))]


def bare_header(header: str) -> str:
    """Give a header without its note in brackets and without its currency."""
    return without_currency(without_note(header))


def field_name(field: str) -> Problem | str:
    """Give a field's name as a value for a problem, so that it is worded in the reader's language."""
    return _FIELD_NAMES.get(field, field)


def missing_column(table: FileTable, header: Problem | str, advice: Problem | str) -> UserError:
    """Make the error for a table that lacks a column. `header` is a `field_name`, or else is quoted as it is."""
    found = ", ".join(f'"{name[:40]}"' for name in table.header[:20] if name)
    return UserError(in_file(table.file, Problem.of("column.missing", header=header, found=found, advice=advice)))


def _header_key(header: str) -> str:
    """Give the header's key, in which "Item #", a code, differs from "Item", a name."""
    if "#" in header:
        numbered_key = phrase_key(header.replace("#", " no"))
        names_of_codes = [*column_names()["sku"], *column_names()["mpn"]]
        if numbered_key in map(phrase_key, names_of_codes):
            return numbered_key
    return phrase_key(header)


def _places_named(names: list[str], header_keys: list[str]) -> list[int]:
    """Give the places of the headers that have one of these names, in the order of the names."""
    places = []
    for name_key in dict.fromkeys(map(phrase_key, names)):
        places += [place for place, header_key in enumerate(header_keys) if header_key == name_key]
    return places


def _mapped_place(table: FileTable, field: str, header: str) -> int:
    place = place_of(table, header)
    if place is not None:
        return place
    nearest = get_close_matches(header, table.header, n=1)
    if nearest:
        raise missing_column(table, header, Problem.of("column.did_you_mean", header=nearest[0]))
    raise missing_column(table, header, Problem.of("column.is_to_hold", field=field_name(field)))


def _choose_place(table: FileTable, field: str, places: list[int], *, header_keys: list[str]) -> int:
    """Take the first of these columns that has data. Raises UserError if one with the same header contradicts it."""
    filled = [place for place in places if any(row.cells[place] for row in table.rows)]
    first, *others = filled or places
    if field not in _NEVER_GUESSED:
        return first
    for other in others:
        if header_keys[other] == header_keys[first] and any(row.cells[other] != row.cells[first] for row in table.rows):
            cause = Problem.of(
                "column.twins",
                first=first + 1,
                first_header=table.header[first],
                second=other + 1,
                second_header=table.header[other],
                field=field_name(field),
            )
            raise UserError(in_file(table.file, cause))
    return first
