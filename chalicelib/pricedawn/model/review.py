"""What people are asked about matches, and what they answer."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pricedawn.model.access import Pair
from pricedawn.model.comparison import Verdict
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
    from_file: bool = False  # a file of rivals' prices named our SKU, and may take that back


@dataclass(frozen=True, slots=True, kw_only=True)
class DoubtfulPair:
    """A match that needs a second opinion, with both of its sides."""

    product: Product
    site_name: str
    offer: Offer
    match: Match


@dataclass(frozen=True, slots=True, kw_only=True)
class PairQuestion:
    """Is this offer that product? The verdicts are None where they were not worked out, as for a supplier's offer."""

    product: Product
    site_name: str
    offer: Offer
    match: Match | None = None  # None for a pasted URL that doesn't say which offer it means
    verdict: Verdict | None = None
    verdict_after_yes: Verdict | None = None
    verdict_after_no: Verdict | None = None

    @property
    def pair(self) -> Pair:
        return Pair(self.offer.site, self.offer.external_id, self.product.sku)

    @property
    def with_supplier(self) -> bool:
        """Of the matcher's pairs, only a supplier's has no verdict."""
        return self.match is not None and self.verdict is None

    @property
    def yes_turns_verdict(self) -> bool:
        return self.verdict_after_yes is not self.verdict

    @property
    def no_turns_verdict(self) -> bool:
        return self.verdict_after_no is not self.verdict


class QuestionList(StrEnum):
    """The two lists of pairs that people are asked about."""

    WAITING = "review"  # the matcher is not sure
    TEXT_MATCHES = "text-matches"  # it is sure by the text alone, and the offer sets the best rival price
