"""A row that stands for one product, and how a variant's row is completed from its parent's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import place_of
from pricedawn.formats.table.rows import Row
from pricedawn.formats.table.vocabulary import fold

_INHERITED = ("title", "brand", "description", "category", "image_url", "url", "status", "published")


@dataclass(frozen=True, slots=True)
class ProductRow:
    row: Row  # with what a variant inherits filled in
    platform: str | None = None
    spare_key: str | None = None  # the platform's own name for it, which stands in for a missing or shared SKU
    identity: tuple[tuple[str, str], ...] = ()


def inherit(cells: Cells, row: Row, parent: Row, more: Iterable[int] = ()) -> Row:
    """The row, with the parent's cells where its own are blank. `more` are the places of other such columns."""
    places = [*(cells.columns[name] for name in _INHERITED if name in cells.columns), *more]
    return _with_cells(row, {place: row.cells[place] or parent.cells[place] for place in places})


def with_fields(cells: Cells, row: Row, **fields: str) -> Row:
    return _with_cells(row, {cells.columns[name]: cell for name, cell in fields.items() if name in cells.columns})


def with_options(cells: Cells, row: Row, options: Iterable[str]) -> Row:
    """Add to the title the options that it doesn't name yet, since variants are matched by their titles."""
    title = cells.raw(row, "title")
    words = f" {' '.join(filter(None, map(fold, title.split())))} "
    lacking = [value for value in options if f" {' '.join(filter(None, map(fold, value.split())))} " not in words]
    return with_fields(cells, row, title=" ".join([title, *lacking])) if title else row


def identity_of(cells: Cells, row: Row, places: Iterable[int]) -> tuple[tuple[str, str], ...]:
    return tuple((cells.table.header[place], str(row.cells[place])) for place in places)


def families(cells: Cells, key: int) -> dict[str, list[Row]]:
    """The rows of each product. A row with no key and no title goes on with the product above it."""
    found: dict[str, list[Row]] = {}
    name = ""
    for row in cells.table.rows:
        name = row.cells[key] or cells.raw(row, "title") or name
        found.setdefault(name, []).append(row)
    return found


def cell_at(row: Row, place: int | None) -> str:
    return "" if place is None else row.cells[place]


def prefer_column(cells: Cells, field: str, *headers: str) -> None:
    """Take a field from a header that only this platform uses for it, unless the field has a column with data."""
    place = place_of(cells.table, *headers)
    if place is not None and not any(cells.raw(row, field) for row in cells.table.rows):
        cells.columns[field] = place


def _with_cells(row: Row, changes: Mapping[int, str]) -> Row:
    changed = list(row.cells)
    for place, cell in changes.items():
        changed[place] = cell
    return Row(row.number, tuple(changed))
