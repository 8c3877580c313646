"""Which columns are whose, in a table that has a row for each product and a column for each rival."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from pricedawn.formats.table.amounts import BadCell, Notation, read_preferring_thousands
from pricedawn.formats.table.columns import Columns
from pricedawn.formats.table.labels import without_currency
from pricedawn.formats.table.rows import FileTable
from pricedawn.formats.table.vocabulary import column_names, has_phrase, is_blank, means, phrase_key
from pricedawn.text.names import name_key

_FIELDS_OF_A_RIVAL = ("price", "sale_price", "url", "availability", "stock")
_WORD = re.compile(r"[^\s()\[\]:_|]*\w[^\s()\[\]:_|]*")
_DOMAIN = re.compile(r"(?:[a-z0-9-]{2,}\.)+(?:com|net|shop|store|[a-z]{2})")
_SAMPLE_ROWS = 200
_LIKE_FACTOR = 2  # two shops' prices for one product are seldom further apart


@dataclass
class RivalColumns:
    name: str
    columns: Columns = field(default_factory=dict)


def columns_by_rival(table: FileTable, names: Collection[str]) -> list[RivalColumns]:
    """Find the columns headed with one of these names or with a domain: "Mega", "Precio Mega", "mega.cl URL"."""
    keys = {name_key(name) for name in names}
    rivals: dict[str, RivalColumns] = {}
    for place, header in enumerate(table.header):
        for name, its_field in _readings_of(header):
            if place not in table.hidden and (name_key(name) in keys or _DOMAIN.fullmatch(name.lower())):
                rivals.setdefault(name_key(name), RivalColumns(name)).columns.setdefault(its_field, place)
                break
    return [rival for rival in rivals.values() if "price" in rival.columns]


def possible_rivals(table: FileTable, *, taken: Collection[int], like: int | None, our_name: str) -> list[str]:
    """Name the other columns that may be a rival's: they hold amounts, and ones near those of the column `like`."""
    reference = _amounts(table, like) if like is not None else None
    names = []
    for place, header in enumerate(table.header):
        if place in taken or place in table.hidden or not header[:1].isalpha() or has_phrase(header, "no_rival"):
            continue
        name, its_field = next(_readings_of(header))
        amounts = _amounts(table, place)
        are_prices = its_field == "price" and amounts and (reference is None or _are_alike(amounts, reference))
        if are_prices and name_key(name) != name_key(our_name):
            names.append(name)
    return list(dict.fromkeys(names))


def _readings_of(header: str) -> Iterator[tuple[str, str]]:
    """Give each way to read a header as a rival's name and a field. The last takes all of it for the name."""
    words = _WORD.findall(without_currency(header))
    for cut in range(1, len(words)):
        start, end = " ".join(words[:cut]), " ".join(words[cut:])
        for label, name in ((start, end), (end, start)):
            for its_field in _FIELDS_OF_A_RIVAL:
                if phrase_key(label) in map(phrase_key, column_names()[its_field]):
                    yield name, its_field
    yield " ".join(words), "price"


def _amounts(table: FileTable, place: int) -> dict[int, Decimal]:
    """Give the first amounts of a column by their rows, or none if most of its cells are something else."""
    sample = {row.number: row.cells[place] for row in table.rows[:_SAMPLE_ROWS]}
    cells = {number: cell for number, cell in sample.items() if not is_blank(cell) and not means("out_of_stock", cell)}
    notation = Notation.of(cells.values())
    amounts = {}
    for number, cell in cells.items():
        try:
            amounts[number] = read_preferring_thousands(cell, notation)
        except BadCell:
            continue
    return amounts if len(amounts) * 2 >= len(cells) else {}


def _are_alike(amounts: dict[int, Decimal], reference: dict[int, Decimal]) -> bool:
    pairs = [(amount, reference[number]) for number, amount in amounts.items() if amount and number in reference]
    alike = sum(max(pair) <= min(pair) * _LIKE_FACTOR for pair in pairs)
    return alike * 2 > len(pairs)
