"""A rival's listing that is another product, and that an editor wants compared with ours all the same."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from pricedawn.model.gtin import Gtin


@dataclass(frozen=True, slots=True, kw_only=True)
class Equivalent:
    site: str
    offer_id: str
    sku: str
    size_ratio: Decimal  # how much theirs holds for each of ours
    ratio_was_typed: bool = False  # by the editor; otherwise it comes from the two titles
    declared_at: datetime
    our_title: str  # these three as the editor saw them
    their_title: str | None = None
    offer_gtin: Gtin | None = None
