"""What people look for."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

from pricedawn.language.problem import StoredProblem


@dataclass(frozen=True, slots=True)
class TrendList:
    name: StoredProblem  # its source's name, or a code that adds which of the source's lists it is
    keywords: tuple[str, ...]  # the most wanted first


@dataclass(frozen=True, slots=True, kw_only=True)
class TrendSource:
    """A file of Google Trends or a category of MercadoLibre, as last read."""

    name: str
    lists: tuple[TrendList, ...] = ()
    day: date | None = None  # of its lists
    failure: StoredProblem | None = None  # of the last attempt
    asked_at: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class SourceState:
    """Whether a source of trends counts today."""

    name: str
    state: Literal["ok", "stale", "failed"]
    day: date | None = None
    used: bool = False  # a failed source's last lists count until they are stale
    detail: StoredProblem | None = None  # why it failed; it names the source


@dataclass(frozen=True, slots=True)
class Keyword:
    text: str
    score: float
    ranks: tuple[tuple[StoredProblem, int], ...] = ()  # the name of each list that has it, and its place from 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Demand:
    day: date
    keywords: tuple[Keyword, ...] = ()  # the best first; none when no source counts, and demand is then unknown
    sources: tuple[SourceState, ...] = ()


@dataclass(frozen=True, slots=True)
class ItemDemand:
    """How much people search for one product."""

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
