"""Ranked lists for many queries at once, and their fusion."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pricedawn.match.corpus import Rows

RRF_K = 60
MOST_QUERIES = 1 << 12
_ITEM_BITS, _SCORE_BITS = 30, 20
TOP_SCORE = (1 << _SCORE_BITS) - 1


class Ranking(NamedTuple):
    queries: Rows
    items: Rows
    scores: Rows
    ranks: Rows  # from 0


def best_of_each(queries: Rows, items: Rows, scores: Rows, depth: int) -> Ranking:
    """The `depth` best items of each query, in order. Queries are numbered below `MOST_QUERIES`."""
    packed = (queries << _SCORE_BITS | TOP_SCORE - np.clip(scores, 0, TOP_SCORE)) << _ITEM_BITS | items
    packed.sort()
    queries = packed >> _SCORE_BITS + _ITEM_BITS
    counts = np.bincount(queries)
    ranks = np.arange(len(packed)) - np.repeat(np.cumsum(counts) - counts, counts)
    kept = ranks < depth
    packed = packed[kept]
    scores = TOP_SCORE - (packed >> _ITEM_BITS & TOP_SCORE)
    return Ranking(queries[kept], packed & (1 << _ITEM_BITS) - 1, scores, ranks[kept])


def fuse(rankings: Sequence[Ranking], depth: int) -> Ranking:
    """Reciprocal rank fusion. An item that is first in every ranking scores `TOP_SCORE`."""
    queries, items, _, ranks = (np.concatenate(column) for column in zip(*rankings, strict=True))
    pairs, places = np.unique(queries << _ITEM_BITS | items, return_inverse=True)
    shares = np.bincount(places, (RRF_K + 1) / (RRF_K + 1 + ranks)) / len(rankings)
    return best_of_each(
        pairs >> _ITEM_BITS, pairs & (1 << _ITEM_BITS) - 1, (shares * TOP_SCORE).astype(np.int64), depth
    )
