"""A watchlist's alerts, and the outbox in which they wait."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum

from pricedawn.language.problem import Problem
from pricedawn.model.comparison import Verdict
from pricedawn.model.other_prices import OtherPrice


class MoveKind(StrEnum):
    CUT = "cut"
    RISE = "rise"
    OUT_OF_STOCK = "out_of_stock"
    BACK_IN_STOCK = "back_in_stock"


class Channel(StrEnum):
    EMAIL = "email"
    WEBHOOK = "webhook"


@dataclass(frozen=True, slots=True, kw_only=True)
class MovedOffer:
    """Which offer a line tells of, so that a person's later word on it can be found. No message shows it."""

    site: str  # its key
    external_id: str
    price: Decimal | None  # as its page gave it
    currency: str | None
    price_moves: int
    our_brand: str | None  # a rival may be ignored for a brand


@dataclass(frozen=True, slots=True, kw_only=True)
class AlertLine:
    """One rival's move, with its evidence. Amounts are in our currency, and prices are with VAT."""

    kind: MoveKind
    sku: str
    title: str
    site_name: str
    before: Decimal | None = None  # None if it was out of stock
    after: Decimal | None = None  # None if it is
    seen_at: datetime
    offer: MovedOffer | None = None  # None in a test alert
    url: str | None = None
    asked: Decimal | None = None  # what its page shows, if `after` was worked out from that
    asked_currency: str | None = None
    promotion: OtherPrice | None = None  # the one that gives `after`
    our_price: Decimal | None = None
    verdict: Verdict  # of the product, against the watchlist's rivals
    best_site_name: str | None = None  # of the cheapest rival, if that is another
    best_price: Decimal | None = None
    with_shipping: bool = False  # the verdict counts shipping, which these prices lack
    cost: Decimal | None = None  # only for a watchlist that may see costs
    margin: Decimal | None = None  # likewise; a share, at our price

    @property
    def change(self) -> Decimal | None:
        """The move as a share of the earlier price."""
        if self.before and self.after:
            return self.after / self.before - 1
        return None


@dataclass(frozen=True, slots=True, kw_only=True)
class Alert:
    """All that one message says."""

    id: str  # the same in every attempt to send it
    shop: str
    watchlist: str  # its name
    made_at: datetime
    lines: tuple[AlertLine, ...]
    is_test: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class AlertPart:
    """Some of a waiting alert's lines. All of them may not fit in one item."""

    alert_id: str
    number: int
    made_at: datetime
    lines: tuple[AlertLine, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class WaitingAlert:
    id: str
    made_at: datetime
    currency: str
    to: tuple[str, ...] = ()  # of an email: those who were readers when it was made, and don't have it yet


@dataclass(frozen=True, slots=True, kw_only=True)
class Outbox:
    """One channel of one watchlist: what it has been told, and what still waits to be sent."""

    watchlist: str  # its key
    channel: Channel
    memory: str | None = None  # the file that holds the prices of which it has been told
    generation: int = 0  # counts those files
    morning: date | None = None  # the last day whose report's news was added
    waiting: tuple[WaitingAlert, ...] = ()  # the oldest first
    claim: str | None = None  # set while a run is sending the first of them
    claimed_at: datetime | None = None
    failures: int = 0  # in a row
    failing_since: datetime | None = None
    problem: Problem | None = None  # of the last failure; it never holds any part of an address
    retry_at: datetime | None = None
    is_stopped: bool = False  # the webhook answered 410 Gone

    @property
    def name(self) -> str:
        return f"{self.watchlist}:{self.channel}"
