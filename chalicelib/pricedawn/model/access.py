"""What a signed link lets its holder do."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Role(StrEnum):
    READER = "r"
    EDITOR = "e"
    PAIR = "p"  # may reject one match, and take that back


@dataclass(frozen=True, slots=True)
class Pair:
    site: str  # its key
    offer_id: str
    sku: str


@dataclass(frozen=True, slots=True)
class Grant:
    role: Role
    expires: datetime
    pair: Pair | None = None
    editor: str | None = None  # the address that the link was mailed to; None when it was printed
