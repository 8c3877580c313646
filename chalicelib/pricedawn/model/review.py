"""What people are asked about matches, and what they answer."""

from dataclasses import dataclass
from datetime import datetime

from pricedawn.model.gtin import Gtin
from pricedawn.model.match import Match
from pricedawn.model.offer import Offer
from pricedawn.model.product import Product


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    """A person's yes or no to "is this offer our product?"."""

    site: str
    offer_id: str
    sku: str
    same: bool
    decided_at: datetime
    offer_gtin: Gtin | None = None  # when it was decided: a changed barcode voids the decision
    displaced: Match | None = None  # what the matcher had said, for an undo


@dataclass(frozen=True, slots=True, kw_only=True)
class DoubtfulPair:
    """A match that needs a second opinion, with both of its sides."""

    product: Product
    site_name: str
    offer: Offer
    match: Match
