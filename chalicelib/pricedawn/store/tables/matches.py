"""Links between our products and shops' offers."""

from pricedawn.model.match import Match, MatchingRecord
from pricedawn.model.rerank import Opinion, RerankerDay
from pricedawn.model.review import Decision
from pricedawn.store.table import CONTROL, Table


def pair_key(offer_id: str, sku: str) -> str:
    """Give the sort key of an offer with one of our products. With an empty SKU it is the prefix of all its pairs."""
    return f"{offer_id}#{sku}"


MATCHES = Table("match", Match, lambda match: (match.site, pair_key(match.offer_id, match.sku)), versioned=True)
DECISIONS = Table(
    "decision", Decision, lambda decision: (decision.site, pair_key(decision.offer_id, decision.sku)), versioned=True
)
OPINIONS = Table(
    "opinion", Opinion, lambda opinion: (opinion.site, pair_key(opinion.offer_id, opinion.sku)), versioned=True
)
MATCHING = Table("matching", MatchingRecord, lambda record: (CONTROL, record.site))
RERANKER = Table("reranker", RerankerDay, lambda _: (CONTROL, "reranker"))
