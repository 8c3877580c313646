"""A table that can be a sheet of the workbook or a part of the page."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto


class Cell(Enum):
    TEXT = auto()
    MONEY = auto()  # in our currency
    COUNT = auto()
    NUMBER = auto()
    SHARE = auto()
    MOMENT = auto()
    LINK = auto()
    VERDICT = auto()


@dataclass(frozen=True, slots=True)
class Column:
    header: str
    kind: Cell = Cell.TEXT
    width: int = 14  # in characters


@dataclass(frozen=True, kw_only=True)
class Sheet:
    name: str  # at most 31 characters
    columns: Sequence[Column]
    rows: Callable[[], Iterable[Sequence[object]]]  # None is an empty cell
    note: str = ""  # above the table on the page
    frozen_columns: int = 0
