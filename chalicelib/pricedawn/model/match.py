"""A link between one of our products and a shop's offer."""

from dataclasses import dataclass, field
from enum import StrEnum

from pricedawn.model.gtin import Gtin


class MatchKind(StrEnum):
    IDENTICAL = "identical"
    SIMILAR = "similar"


class MatchMethod(StrEnum):
    PERSON = "person"
    GTIN = "gtin"
    MPN = "mpn"
    TEXT = "text"
    RERANKER = "reranker"


@dataclass(frozen=True, slots=True, kw_only=True)
class Match:
    sku: str
    site: str
    offer_id: str
    kind: MatchKind
    method: MatchMethod
    score: float
    components: dict[str, float] = field(default_factory=dict)
    offer_gtin: Gtin | None = None  # when it was matched: a changed barcode voids the match
    review: bool = False  # close enough that a person should look
    size_ratio: float | None = None  # their quantity over ours, when both are known and differ
