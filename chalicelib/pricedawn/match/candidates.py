"""Which pairs are worth comparing: BM25 and embedding cosine, fused by reciprocal rank."""

from collections.abc import Iterator

import numpy as np

from pricedawn.match.bm25 import Bm25
from pricedawn.match.corpus import Corpus, Rows, spans
from pricedawn.match.neighbours import Neighbours, cosines
from pricedawn.match.pairs import Flags, Floats
from pricedawn.match.ranking import MOST_QUERIES, TOP_SCORE, Ranking, fuse

DEPTH = 10
_FUSED_FEW = 2
_NEAR_THE_BEST = 0.55
_WIDE, _NARROW = 6, 2


def candidates(asking: Corpus, asked: Corpus) -> Iterator[tuple[Rows, Rows, Rows, Floats, Floats]]:
    """For each batch of items not yet searched: their rows, and each pair's two rows, fused rank and cosine."""
    waiting = np.flatnonzero(~asking.searched)
    if not len(waiting) or not len(asked):
        return
    # The shorter list looks wide. The longer one only adds what that would miss, such as a thirtieth seller.
    width = _WIDE if len(asking) <= len(asked) else _NARROW
    starts, lengths = np.cumsum(asking.lengths, dtype=np.int64) - asking.lengths, asking.lengths.astype(np.int64)
    words = Bm25(asked, asking.terms[np.repeat(~asking.searched, lengths)])
    neighbours = Neighbours(asked.vectors, len(waiting)) if asked.vectors.shape[1] else None
    for start in range(0, len(waiting), MOST_QUERIES):
        rows = waiting[start : start + MOST_QUERIES]
        terms = asking.terms[spans(starts[rows], lengths[rows])]
        lexical = words.search(terms, np.repeat(np.arange(len(rows)), lengths[rows]), DEPTH)
        fused = fuse([lexical, neighbours.search(asking.vectors[rows], DEPTH)] if neighbours else [lexical], 2 * DEPTH)
        kept = _worth_comparing(lexical, fused, width)
        own, other = rows[fused.queries[kept]], fused.items[kept]
        composite = (fused.scores[kept] / TOP_SCORE).astype(np.float32)
        yield rows, own, other, composite, cosines(asking.vectors[own], asked.vectors[other])


def _worth_comparing(lexical: Ranking, fused: Ranking, width: int) -> Flags:
    """The first of the fused list, and what shares nearly as much as the best does: a code is lost on an embedding."""
    best = lexical.scores[np.arange(len(lexical.ranks)) - lexical.ranks]
    close = (lexical.ranks < width) & (lexical.scores >= best * _NEAR_THE_BEST)
    kept: Flags = np.isin(fused.queries << 32 | fused.items, lexical.queries[close] << 32 | lexical.items[close])
    return kept | (fused.ranks < (_FUSED_FEW if width == _WIDE else 1))
