"""A table's rows, read a page at a time for JSON, or a part at a time for CSV."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby, islice
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar

from pricedawn.report.csv_table import Record

T = TypeVar("T")

_ITEMS_AT_ONCE = 1000  # of a file, so that one that proves too large is given up early


class Position(NamedTuple):
    """Where a page begins: so many rows into those of the SKUs after this one."""

    after_sku: str = ""
    rows: int = 0


@dataclass(frozen=True)
class RowPage:
    records: list[Record]
    next: Position | None
    total: int | None = None  # None if it would take reading them all


@dataclass(frozen=True, kw_only=True)
class ListedRows(Generic[T]):
    """A table with one row for each item of a list."""

    columns: tuple[str, ...]
    as_of: datetime | None  # None for what is read live
    items: Sequence[T]
    records_of: Callable[[Sequence[T]], Iterable[Record]]
    notice: str | None = None
    drops_some: bool = False  # `records_of` leaves some items out, so their number is no total

    def page(self, start: Position, limit: int) -> RowPage:
        end = start.rows + limit
        following = Position(rows=end) if end < len(self.items) else None
        total = None if self.drops_some else len(self.items)
        return RowPage(list(self.records_of(self.items[start.rows : end])), following, total)

    def part(self, number: int, parts: int) -> Iterator[Record]:
        items = _part_of(self.items, number, parts)
        for start in range(0, len(items), _ITEMS_AT_ONCE):
            yield from self.records_of(items[start : start + _ITEMS_AT_ONCE])


@dataclass(frozen=True, kw_only=True)
class RowsBySku:
    """A table with any number of rows for each product, in the order of their SKUs."""

    columns: tuple[str, ...]
    as_of: datetime | None
    skus_after: Callable[[str], Iterator[str]]
    records_of: Callable[[Sequence[str]], Iterable[Record]]
    batches: Sequence[int]  # how many SKUs to read each time. A page ends after the last, full or not
    notice: str | None = None

    def page(self, start: Position, limit: int) -> RowPage:
        skus = self.skus_after(start.after_sku)
        records: list[Record] = []
        done_sku, to_skip = start
        for count in self.batches:
            batch = list(islice(skus, count))
            if not batch:
                return RowPage(records, None)
            for sku, its_records in groupby(self.records_of(batch), key=itemgetter("sku")):
                for number, record in islice(enumerate(its_records), to_skip, None):
                    if len(records) == limit:
                        return RowPage(records, Position(done_sku, number))
                    records.append(record)
                done_sku = sku
                to_skip = 0
            done_sku = batch[-1]
        has_more = next(skus, None) is not None
        return RowPage(records, Position(done_sku, to_skip) if has_more else None)

    def part(self, number: int, parts: int) -> Iterator[Record]:
        skus = _part_of(list(self.skus_after("")), number, parts)
        return iter(self.records_of(skus) if skus else ())


def _part_of(items: Sequence[T], number: int, parts: int) -> Sequence[T]:
    """Give one of so many runs of nearly equal length. They are numbered from 1."""
    return items[len(items) * (number - 1) // parts : len(items) * number // parts]
