"""What a workbook is made of: a summary, and sheets of columns and rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

SheetRow = Mapping[str, object]
"""Values by their columns' names. A value that is missing or None is an empty cell."""


class CellKind(Enum):
    TEXT = auto()
    MONEY = auto()  # in our currency
    COUNT = auto()
    NUMBER = auto()
    SHARE = auto()
    MOMENT = auto()
    LINK = auto()
    VERDICT = auto()


@dataclass(frozen=True, slots=True)
class SheetColumn:
    name: str  # its header is under this key in the word files' [column]
    kind: CellKind = CellKind.TEXT
    width: int = 14  # in characters


@dataclass(frozen=True, kw_only=True)
class ReportSheet:
    name: str  # at most 31 characters
    columns: Sequence[SheetColumn]
    rows: Iterable[SheetRow]  # read once, while the sheet is written
    frozen_columns: int = 0


@dataclass(frozen=True, slots=True)
class SummaryLine:
    text: str
    count: int | None = None
