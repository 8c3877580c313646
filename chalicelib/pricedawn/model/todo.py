"""The to-do list: the prices that a morning suggests, kept so that pages and commands need no comparison."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from pricedawn.model.address import digest
from pricedawn.model.margin import margin_of, without_vat

SNOOZE_DAYS = 7


class View(StrEnum):
    """The parts of the list. Each row is in one. The last three are named as the answers are."""

    OPEN = "open"
    CANNOT_WIN = "cannot_win"  # open too, but the suggested price would still lose
    APPROVED = "approved"
    SNOOZED = "snoozed"
    DISMISSED = "dismissed"

    @property
    def is_open(self) -> bool:
        return self in (View.OPEN, View.CANNOT_WIN)


class Direction(StrEnum):
    LOWER = "lower"
    RAISE = "raise"


class Suggestion(NamedTuple):
    """One price to change. It is a flat tuple because every page reads the whole list. Prices are with VAT."""

    sku: str
    title: str
    brand: str | None
    category: str | None
    tags: tuple[str, ...]
    search_text: str  # the SKU, title, brand and barcode, as `name_key` writes them
    our_price: Decimal
    price: Decimal
    floor: Decimal | None
    cost: Decimal | None  # without VAT
    vat: Decimal
    cannot_win: bool
    rule: str | None
    note: str  # what held the advice back, and what to check first, in the shop's language
    rival: str  # the name of the site that it follows
    rival_price: Decimal  # in our currency
    rival_terms: str  # the shipping, promotion or size that its price includes, in the shop's language
    rival_url: str
    rival_seen_at: datetime
    site: str  # the rival's key
    offer_id: str
    rival_facts: str  # a digest that changes when the rival moves

    @property
    def version(self) -> str:
        """A digest of the figures that a person sees. An answer to another version is out of date."""
        return digest(self.sku, self.our_price, self.price, self.rival_facts)

    def margin_at(self, price: Decimal) -> Decimal | None:
        """Give the product's margin at a price, as a share, or None if its cost is unknown."""
        if not self.cost:
            return None
        return margin_of(cost=self.cost, net=without_vat(price, self.vat))


@dataclass(frozen=True, kw_only=True)
class TodoList:
    day: date
    made_at: datetime
    currency: str
    suggestions: tuple[Suggestion, ...]  # the most pressing first
    warning: str = ""  # why none of them may be followed, in the shop's language
