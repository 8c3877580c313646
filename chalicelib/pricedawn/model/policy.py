"""How the merchant wants a product priced."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

Strategy = Literal["match", "undercut", "hold"]
Follow = Literal["lowest", "average", "median", "highest"]
IfCannotWin = Literal["floor", "hold"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    """The pricing settings that apply to one product. Each field is a key under [pricing] of the same name."""

    strategy: Strategy = "match"
    undercut_share: Decimal = Decimal("0.02")  # the least round share that is clear of a tie
    undercut_amount: Decimal | None = None  # stands in for the share
    against: tuple[str, ...] = ()  # sites by name; none means all
    endings: tuple[Decimal, ...] = ()
    max_step: Decimal | None = None
    raise_prices: bool = True
    min_margin: Decimal = Decimal(0)
    follow: Follow = "lowest"
    offset_share: Decimal = Decimal(0)  # above what it follows; a negative one is under it
    offset_amount: Decimal = Decimal(0)
    ceiling: Literal["rrp"] | Decimal | None = None
    if_cannot_win: IfCannotWin = "floor"
    name: str | None = None  # of the narrowest rule that applies; None if only the whole shop's keys do
