"""What a signed link, or a key of the API, lets its holder do."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

ADDRESS_SECRET = "PRICEDAWN_WEB_URL"
"""The name under which a runtime that knows its own web address supplies it."""


class Role(StrEnum):
    READER = "r"
    EDITOR = "e"
    BUYER = "b"  # may open the buying pages and answer there, and nothing else
    PAIR = "p"  # may reject one match, and take that back
    WORKBOOK = "w"  # may download one day's workbook
    WATCHLIST = "l"  # may read one watchlist's reports


BUYERS = (Role.BUYER, Role.EDITOR)
"""Those who may answer on the buying pages."""


@dataclass(frozen=True, slots=True)
class Pair:
    site: str  # its key
    offer_id: str
    sku: str


@dataclass(frozen=True, slots=True)
class LinkGrant:
    role: Role
    expires: datetime
    pair: Pair | None = None
    day: date | None = None
    editor: str | None = None  # the address that the link was mailed to; None when it was printed
    buyer: str | None = None  # the address whose weekly email holds the link
    watchlist: str | None = None  # its `link_mark`, if the link is limited to one

    @property
    def is_limited(self) -> bool:
        """Whether it opens nothing unless its watchlist is found."""
        return self.role is Role.WATCHLIST or self.watchlist is not None


@dataclass(frozen=True, slots=True, kw_only=True)
class Rejection:
    """A "not the same product" that came through a pair's own link, which may take back no other decision."""

    site: str
    offer_id: str
    sku: str
    decided_at: datetime  # the decision's
    was_confirmed: bool = False  # a person had confirmed the match, and an undo restores that


@dataclass(frozen=True, slots=True, kw_only=True)
class ApiKey:
    """What is stored of a key. The key itself is shown once, and kept nowhere."""

    digest: str
    name: str
    created_at: datetime
    show_costs: bool = False  # a watchlist's key needs the watchlist's leave too
    watchlist: str | None = None  # its key; None for every product
    watchlist_is_saved: bool = False  # by an editor, and not in the settings
