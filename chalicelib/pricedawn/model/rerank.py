"""A language model's opinions of doubtful pairs."""

from dataclasses import dataclass
from datetime import date

from pricedawn.language.problem import StoredProblem


@dataclass(frozen=True, slots=True, kw_only=True)
class Opinion:
    site: str
    offer_id: str
    sku: str
    question: str  # a digest of what was asked: a changed title is a new question
    same: bool | None = None  # None when it could not tell


@dataclass(frozen=True, slots=True, kw_only=True)
class RerankerDay:
    """How many requests the reranker was sent on one day, and why it stopped if it failed."""

    day: date
    requests: int = 0
    problem: StoredProblem | None = None
