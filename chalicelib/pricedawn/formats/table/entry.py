"""A row that stands for one product, and how a variant's row is completed from its parent's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import place_of
from pricedawn.formats.table.rows import Row
from pricedawn.formats.table.vocabulary import phrase_key

_INHERITED = ("title", "brand", "description", "category", "image_url", "url", "status", "published", "tags", "vat")


@dataclass(frozen=True, slots=True)
class ProductRow:
    row: Row  # with what a variant inherits filled in
    platform: str | None = None
    spare_key: str | None = None  # the platform's own name for it, which stands in for a missing or shared SKU
    identity: tuple[tuple[str, str], ...] = ()  # see `identity_of`
    # These three are explained in `ShopRow`.
    row_above: tuple[tuple[str, str], ...] = ()
    family_size: int = 1
    net_price: Decimal | None = None
    import_erases_sales: bool = False  # a sale price that is not under the imported price


def inherit(cells: Cells, row: Row, parent: Row, more: Iterable[int] = ()) -> Row:
    """Fill the row's blank cells from its parent's. `more` are the places of other columns to inherit."""
    places = [cells.columns[name] for name in _INHERITED if name in cells.columns]
    places.extend(more)
    return _with_cells(row, {place: row.cells[place] or parent.cells[place] for place in places})


def with_fields(cells: Cells, row: Row, **fields: str) -> Row:
    """Give the row with new cells for these fields, where they have a column."""
    changes = {cells.columns[name]: cell for name, cell in fields.items() if name in cells.columns}
    return _with_cells(row, changes)


def with_options(cells: Cells, row: Row, options: Iterable[str]) -> Row:
    """Add to the title the options that it doesn't name yet, since variants are matched by their titles."""
    title = cells.raw(row, "title")
    if not title:
        return row
    title_words = _spaced_words(title)
    lacking = [option for option in options if _spaced_words(option) not in title_words]
    return with_fields(cells, row, title=" ".join([title, *lacking]))


def identity_of(cells: Cells, row: Row, places: Iterable[int]) -> tuple[tuple[str, str], ...]:
    """Give the header and the cell at each place: what the platform needs to find this row again in an import."""
    return tuple((cells.table.header[place], str(row.cells[place])) for place in places)


def families(cells: Cells, key: int) -> dict[str, list[Row]]:
    """Group rows by product, named by the cell at `key` or the title. A row with neither joins the product above."""
    rows_by_name: dict[str, list[Row]] = {}
    name = ""
    for row in cells.table.rows:
        name = row.cells[key] or cells.raw(row, "title") or name
        rows_by_name.setdefault(name, []).append(row)
    return rows_by_name


def cell_at(row: Row, place: int | None) -> str:
    """Give the cell at a place, or "" for a column that the table lacks."""
    if place is None:
        return ""
    return row.cells[place]


def prefer_column(cells: Cells, field: str, *headers: str) -> None:
    """Take a field from a header that only this platform uses for it, unless the field has a column with data."""
    place = place_of(cells.table, *headers)
    if place is not None and not any(cells.raw(row, field) for row in cells.table.rows):
        cells.columns[field] = place


def _spaced_words(text: str) -> str:
    """Give the words' keys with a space around each, so that `in` finds only whole words."""
    keys = [phrase_key(word) for word in text.split()]
    return f" {' '.join(filter(None, keys))} "


def _with_cells(row: Row, changes: Mapping[int, str]) -> Row:
    changed = list(row.cells)
    for place, cell in changes.items():
        changed[place] = cell
    return Row(row.number, tuple(changed))
