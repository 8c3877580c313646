"""What people look for."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal


@dataclass(frozen=True, slots=True)
class TrendList:
    name: str
    keywords: tuple[str, ...]  # the most wanted first


@dataclass(frozen=True, slots=True, kw_only=True)
class TrendSource:
    """A file of Google Trends or a category of MercadoLibre, as last read."""

    name: str
    lists: tuple[TrendList, ...] = ()
    day: date | None = None  # of its lists
    failure: str | None = None  # of the last attempt
    asked_at: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class SourceState:
    name: str
    state: Literal["ok", "stale", "failed"]
    day: date | None = None
    used: bool = False  # a failed source's last lists count until they are stale
    detail: str | None = None


@dataclass(frozen=True, slots=True)
class Keyword:
    text: str
    score: float
    ranks: tuple[tuple[str, int], ...] = ()  # each list that has it, and its place there from 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Demand:
    day: date
    keywords: tuple[Keyword, ...] = ()  # the best first; none when no source counts, and demand is then unknown
    sources: tuple[SourceState, ...] = ()


@dataclass(frozen=True, slots=True)
class ItemDemand:
    score: float
    rank: int  # from 1; equal scores share one
    keywords: tuple[Keyword, ...]  # each with the score that it gave this item


@dataclass(frozen=True, slots=True, kw_only=True)
class MercadoLibreGrant:
    """What lets us call MercadoLibre in the merchant's name."""

    client_id: str
    access_token: str = field(repr=False)
    refresh_token: str = field(repr=False)
    expires_at: datetime
    claimed_until: datetime | None = None  # by the worker that is spending the refresh token
