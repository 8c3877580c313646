"""A second opinion on similar pairs, from a language model."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from pricedawn.language.problem import StoredProblem
from pricedawn.match.item import Item
from pricedawn.model.address import digest
from pricedawn.model.match import Match, MatchKind, MatchMethod

Question = tuple[Item, Item]


class RerankerFailed(Exception):
    """The reranker gave no usable answer. Its `problem` is shown in the morning report."""

    def __init__(self, message: StoredProblem, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.problem = message
        self.retry_after = retry_after  # seconds; None when asking again tonight is of no use


class Reranker(Protocol):
    def judge(self, questions: Sequence[Question]) -> dict[int, bool | None]:
        """In one request: by its place, whether each pair is one product. None is "can't tell", and is remembered;
        a place left out is asked again another night. Raises RerankerFailed."""


def question_digest(ours: Item, theirs: Item) -> str:
    return digest(ours.title, ours.mpn, theirs.title, theirs.mpn)


def is_open(match: Match) -> bool:
    """Tell whether to ask about a pair: no barcode, size, other difference or person speaks against it."""
    return match.kind is MatchKind.SIMILAR and match.method is MatchMethod.TEXT and not match.reasons


def with_opinions(matches: Sequence[Match], opinions: Mapping[tuple[str, str], bool | None]) -> list[Match]:
    """Apply opinions, by SKU and offer, to one site's matches. A yes to two products for one offer settles nothing."""
    if not opinions:
        return list(matches)
    answers = [opinions.get((match.sku, match.offer_id)) if is_open(match) else None for match in matches]
    claims = Counter(
        match.offer_id
        for match, same in zip(matches, answers, strict=True)
        if same or match.kind is MatchKind.IDENTICAL
    )
    updated = []
    for match, same in zip(matches, answers, strict=True):
        if same is None or (same and claims[match.offer_id] > 1):
            updated.append(match)
        else:
            kind = MatchKind.IDENTICAL if same else match.kind
            updated.append(replace(match, kind=kind, method=MatchMethod.RERANKER, review=False))
    return updated
