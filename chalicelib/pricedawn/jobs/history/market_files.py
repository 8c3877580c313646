"""The files of the market's history: a register of products, and one file of steps for each quarter.

Much of what they hold can't be had again. So each has a checksum and a spare copy, and damage is an error.
A product's entry is decoded only when it is asked for, which keeps a large catalogue's year in little memory.
"""

import logging
import re
import zlib
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from operator import attrgetter
from typing import ClassVar, Generic, TypeVar

import msgspec

from pricedawn.jobs.context import Files
from pricedawn.jobs.history import pieces
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.gtin import Gtin
from pricedawn.model.market_history import AnyStep, MorningRecord, OwnStep, RivalStep, UnitsSold, VerdictStep
from pricedawn.store import file_names

T = TypeVar("T", bound=pieces.BySku)
log = logging.getLogger(__name__)
_day_of = attrgetter("day")


class FollowedOffer(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """An offer whose steps belong to a product's history. Steps of any other offer are never read."""

    site: str
    offer_id: str
    url: str = ""
    is_new: bool = False
    merges: int | None = 0  # the offer's, when its past was read; None until then
    gtin: Gtin | None = None
    ended: bool = False  # it is no longer matched, and its past was truly our product's


class ProductEntry(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A product that is in the catalogue, or once was."""

    title: str
    brand: str | None = None
    category: str | None = None
    tags: tuple[str, ...] = ()
    vat: Decimal | None = None
    is_new: bool = False
    offers: tuple[FollowedOffer, ...] = ()
    joined_on: date | None = None  # of a new one


class Register(pieces.BySku, kw_only=True):
    FIELDS_BY_SKU: ClassVar[tuple[str, ...]] = ("products",)

    first_day: date | None = None  # of any step
    first_morning: date | None = None
    last_day: date | None = None  # of the last morning
    last_made_at: datetime | None = None
    quarters: list[date] = msgspec.field(default_factory=list)  # the first day of each that has a file, in order
    site_names: dict[str, str] = msgspec.field(default_factory=dict)  # by key
    read_since: dict[str, date] = msgspec.field(default_factory=dict)  # by site key, when first read in full
    products: dict[str, msgspec.Raw] = msgspec.field(default_factory=dict)  # by SKU, a ProductEntry


class Quarter(pieces.BySku, kw_only=True):
    """A quarter's steps, by SKU. Each list opens with the earlier steps that are needed to read it alone."""

    FIELDS_BY_SKU: ClassVar[tuple[str, ...]] = ("own", "verdicts", "sales", "offers")

    mornings: list[MorningRecord] = msgspec.field(default_factory=list)
    own: dict[str, msgspec.Raw] = msgspec.field(default_factory=dict)
    verdicts: dict[str, msgspec.Raw] = msgspec.field(default_factory=dict)
    sales: dict[str, msgspec.Raw] = msgspec.field(default_factory=dict)
    offers: dict[str, msgspec.Raw] = msgspec.field(default_factory=dict)


decode_entry = msgspec.msgpack.Decoder(ProductEntry).decode
decode_own = msgspec.msgpack.Decoder(list[OwnStep]).decode
decode_verdicts = msgspec.msgpack.Decoder(list[VerdictStep]).decode
decode_units_sold = msgspec.msgpack.Decoder(UnitsSold).decode
decode_offers = msgspec.msgpack.Decoder(dict[str, list[RivalStep]]).decode  # by `steps_key`


def encoded(value: object) -> msgspec.Raw:
    return msgspec.Raw(msgspec.msgpack.encode(value))


def steps_key(site: str, offer_id: str) -> str:
    return f"{site}#{offer_id}"


def joined(earlier: list[AnyStep], steps: list[AnyStep], start: date) -> list[AnyStep]:
    """Add the steps of the quarter that begins on `start` to those before it, without the ones that it repeats."""
    if not earlier:
        return steps
    earlier += steps[bisect_left(steps, start, key=_day_of) :]
    return earlier


def quarter_of(day: date) -> date:
    """Give the first day of that day's quarter."""
    return date(day.year, day.month - (day.month - 1) % 3, 1)


def next_quarter(start: date) -> date:
    return quarter_of(start + timedelta(days=92))


class DamagedHistory(UserError):
    """Neither a file of the history nor its spare copy can be read."""


@dataclass(frozen=True)
class HistoryFile(Generic[T]):
    files: Files
    name: str
    kind: type[T]

    @property
    def copies(self) -> tuple[str, str]:
        return self.name, file_names.spare_copy(self.name)

    def read(self) -> T | None:
        """Read the file, or else its spare copy. Give None if neither exists."""
        found_any = False
        for name in self.copies:
            content = self.files.read(name)
            if content is None:
                continue
            found_any = True
            value = self._decoded(name, content)
            if value is not None:
                return value
        if found_any:
            raise self.damage()
        return None

    def read_required(self) -> T:
        value = self.read()
        if value is None:
            raise self.damage()
        return value

    def read_some(self, skus: Collection[str]) -> T | None:
        """Read little more than these products' entries. Give None if the file must be read whole."""
        return pieces.decode_some(partial(self.files.read_range, self.name), self.kind, skus)

    def damage(self) -> DamagedHistory:
        return DamagedHistory(Problem.of("history.damaged", file=self.files.locate(self.name)))

    def write(self, value: T) -> None:
        content = pieces.encode(value)
        for name in self.copies:
            self.files.write(name, content)

    def mend(self) -> None:
        """Make both copies the same as the first one that can be read."""
        contents = {name: self.files.read(name) for name in self.copies}
        for name, content in contents.items():
            if content is not None and self._decoded(name, content) is not None:
                for other in self.copies:
                    if contents[other] != content:
                        self.files.write(other, content)
                return
        raise self.damage()

    def copy_aside(self, day: date) -> None:
        """Keep what the copies hold under other names, which nothing reads or writes again."""
        contents = {self.files.read(name) for name in self.copies}
        for content in filter(None, contents):
            self.files.write(file_names.set_aside(self.name, day, f"{zlib.crc32(content):08x}"), content)

    def delete(self) -> None:
        for name in self.copies:
            self.files.delete(name)

    def _decoded(self, name: str, content: bytes) -> T | None:
        try:
            return pieces.decode(content, self.kind)
        except pieces.UNREADABLE as error:
            log.warning("%s is damaged (%s).", self.files.locate(name), error)
            return None


def register_file(files: Files, currency: str) -> HistoryFile[Register]:
    return HistoryFile(files, file_names.market_register(currency), Register)


def quarter_file(files: Files, currency: str, start: date) -> HistoryFile[Quarter]:
    return HistoryFile(files, file_names.market_quarter(currency, start), Quarter)


def stored_quarters(files: Files, currency: str) -> list[date]:
    """List the quarters that have a file, whatever the register says."""
    names = files.names(f"{file_names.MARKET_HISTORY}/{currency}")
    days = {date.fromisoformat(found[1]) for name in names if (found := re.search(r"/(\d{4}-\d\d-01)\.", name))}
    return sorted(day for day in days if not set(names).isdisjoint(quarter_file(files, currency, day).copies))


def stored_currencies(files: Files) -> list[str]:
    """List the currencies that have a history. A shop that changes its own begins another."""
    names = (name.removeprefix(f"{file_names.MARKET_HISTORY}/") for name in files.names(file_names.MARKET_HISTORY))
    return sorted({name.partition("/")[0] for name in names if "/" in name})
