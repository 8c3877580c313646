"""BM25 search whose cost for a query does not grow with the corpus."""

import numpy as np
from numpy.typing import NDArray

from pricedawn.match.corpus import TERMS, Corpus, Rows, spans
from pricedawn.match.ranking import Ranking, best_of_each

K1, B = 1.2, 0.5
POSTINGS = 400
"""A query follows its rarest terms until it has met this many items. The commonest terms say the least."""
_MOST_FOR_ONE_TERM = 4 * POSTINGS
_STEPS = 64  # scores are whole numbers of this fraction, so that one integer sort does the work


class Bm25:
    def __init__(self, corpus: Corpus, wanted: NDArray[np.int32]) -> None:
        """Index the corpus for the terms that queries will have."""
        needed = np.zeros(TERMS, bool)
        needed[wanted] = True
        kept = needed[corpus.terms]
        postings = corpus.terms[kept].astype(np.int64) << 32 | corpus.owners()[kept]
        postings.sort()
        self._terms = (postings >> 32).astype(np.int32)
        self._items = postings.astype(np.int32)
        self._size = len(corpus)
        relative_length = corpus.lengths / max(corpus.lengths.sum() / max(self._size, 1), 1)
        self._length_factor = (K1 + 1) / (1 + K1 * (1 - B + B * relative_length))

    def search(self, terms: NDArray[np.int32], queries: Rows, depth: int) -> Ranking:
        """The best items for each query, given each term with the number of its query."""
        order = np.argsort(terms)
        terms, queries = terms[order], queries[order]
        starts = np.searchsorted(self._terms, terms)
        counts = np.searchsorted(self._terms, terms, "right") - starts
        order = np.argsort(queries << 32 | counts, kind="stable")
        queries, starts, counts = queries[order], starts[order], counts[order]
        before = np.cumsum(counts) - counts
        met = before - before[np.searchsorted(queries, queries)]
        followed = (counts > 0) & ((met + counts <= POSTINGS) | (met == 0))
        queries, starts, counts = queries[followed], starts[followed], counts[followed]
        rarity = (np.log1p((self._size - counts + 0.5) / (counts + 0.5)) * _STEPS).astype(np.int64) + 1
        counts = np.minimum(counts, _MOST_FOR_ONE_TERM)
        hits = np.repeat(queries << 44 | rarity, counts) | self._items[spans(starts, counts)].astype(np.int64) << 12
        hits.sort()
        firsts = np.flatnonzero(np.diff(hits >> 12, prepend=-1))
        items = hits[firsts] >> 12 & 0xFFFFFFFF
        scores = np.add.reduceat(hits & 0xFFF, firsts) * self._length_factor[items]
        return best_of_each(hits[firsts] >> 44, items, scores.astype(np.int64), depth)
