"""What every kind of table file is read into."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from pricedawn.model.product import CatalogProblem

MAX_BYTES = 200_000_000
MAX_ROWS = 500_000


class Number(str):
    """A cell that a workbook stores as a number, so that its point is surely a decimal point."""

    __slots__ = ()


class Percentage(Number):
    """A number that a workbook shows as a percentage: 0.2 for 20%."""

    __slots__ = ()


class NumberWithVatNote(Number):
    """A number whose format in a workbook speaks of VAT, as `0 "+ VAT"` does."""

    note: str = ""


class NumberInCurrency(NumberWithVatNote):
    """A number whose format in a workbook names its currency, and may speak of VAT too."""

    currency: str


@dataclass(frozen=True, slots=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: tuple[str, ...]

    @property
    def has_one_cell(self) -> bool:
        """Whether only one of its cells is filled, as in a note or a heading."""
        return sum(map(bool, self.cells)) == 1


@dataclass(frozen=True, slots=True)
class FileTable:
    """Every row has as many cells as the header. Cells are trimmed, and blank rows are left out."""

    file: str
    header: tuple[str, ...]
    rows: tuple[Row, ...]
    problems: tuple[CatalogProblem, ...] = ()  # the rows that could not be split into these columns
    title: tuple[str, ...] = ()  # the filled cells above the header
    sheet: str = ""  # its name in a workbook
    hidden: frozenset[int] = frozenset()  # the places of a workbook's hidden columns
    ends_in_mid_line: bool = False  # a text file with no line end after its last row, as one that was cut short

    def column(self, place: int) -> list[str]:
        return [row.cells[place] for row in self.rows]

    def without_headers(self, places: Collection[int]) -> "FileTable":
        """Blank the headers at these places, so that no field is found in their columns."""
        header = ("" if place in places else name for place, name in enumerate(self.header))
        return replace(self, header=tuple(header))
