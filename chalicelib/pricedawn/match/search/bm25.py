"""BM25 search whose cost for a query does not grow with the corpus."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pricedawn.match.arrays import Flags, Rows, pair_keys, ranks_in_groups, run_starts, spans, starts_of
from pricedawn.match.search.corpus import TERMS, Corpus

MOST_QUERIES = 1 << 8  # at once: more would not fit the processor's cache
_K1 = 1.2
_B = 0.5
_POSTINGS = 400  # a query follows its rarest terms until it has met this many listings
_MOST_FOR_ONE_TERM = 4 * _POSTINGS
_STEPS = 64  # scores are whole numbers of this fraction, so that integer sorts do the work
_TOP_SCORE = (1 << 20) - 1
_LISTINGS_AT_ONCE = 1 << 12


class Hits(NamedTuple):
    asking: Rows
    found: Rows


class Bm25:
    def __init__(self, corpus: Corpus, shops: NDArray[np.int16], *, indexed: Rows, asking: Rows) -> None:
        """Index some rows of the corpus, for the terms that the asking rows have."""
        self._corpus = corpus
        self._shops = shops
        self._size = len(indexed)
        lengths = np.arange(corpus.term_counts.max() + 1) / max(corpus.term_counts[indexed].mean(), 1)
        self._length_factors = (_K1 + 1) / (1 + _K1 * (1 - _B + _B * lengths))  # by a listing's number of terms
        needed = np.zeros(TERMS, bool)
        for rows in _in_parts(asking):
            needed[corpus.terms_of(rows)[0]] = True
        postings = np.concatenate([self._postings(rows, needed) for rows in _in_parts(indexed)])
        postings.sort()
        self._rows = postings.astype(np.int32)
        postings >>= 32
        firsts = run_starts(postings)
        self._counts = np.zeros(TERMS, np.int32)
        self._counts[postings[firsts]] = np.diff(firsts, append=len(postings))
        self._starts = np.zeros(TERMS, np.int32)
        self._starts[postings[firsts]] = firsts

    def search(self, asking: Rows, *, depth: int, near_the_best: float) -> Hits:
        """Give each asking row's best listings in other shops, if they score this share of its very best."""
        queries, found, scores = self._scores(asking)
        scores = np.minimum(scores, _TOP_SCORE)
        scores[self._shops[found] == self._shops[asking][queries]] = -1
        firsts = run_starts(queries)
        best = np.zeros(len(asking), np.int64)
        best[queries[firsts]] = np.maximum.reduceat(scores, firsts)
        close = np.flatnonzero(scores >= (np.maximum(best, 0) * near_the_best)[queries])
        packed = queries[close] << 50 | (_TOP_SCORE - scores[close]) << 30 | found[close]
        packed.sort()
        packed = packed[ranks_in_groups(packed >> 50) < depth]
        return Hits(asking[packed >> 50], packed & (1 << 30) - 1)

    def _postings(self, rows: Rows, needed: Flags) -> Rows:
        terms, places = self._corpus.terms_of(rows)
        kept = needed[terms]
        return pair_keys(terms[kept], rows[places[kept]])

    def _scores(self, asking: Rows) -> tuple[Rows, Rows, Rows]:
        """Give the query, the row and the score of every listing that a query meets."""
        terms, queries = self._rarest_terms(asking)
        counts = self._counts[terms].astype(np.int64)
        rarity = (np.log1p((self._size - counts + 0.5) / (counts + 0.5)) * _STEPS).astype(np.int64) + 1
        counts = np.minimum(counts, _MOST_FOR_ONE_TERM)
        rows = self._rows[spans(self._starts[terms].astype(np.int64), counts)].astype(np.int64)
        hits = np.repeat(queries << 44 | rarity, counts) | rows << 12
        hits.sort()
        firsts = run_starts(hits >> 12)
        sums = np.add.reduceat(hits & 0xFFF, firsts)
        hits = hits[firsts]
        found = hits >> 12 & 0xFFFFFFFF
        scores = sums * self._length_factors[self._corpus.term_counts[found]]
        return hits >> 44, found, scores.astype(np.int64)

    def _rarest_terms(self, asking: Rows) -> tuple[NDArray[np.int32], Rows]:
        terms, queries = self._corpus.terms_of(asking)
        order = np.argsort(queries << 50 | self._counts[terms].astype(np.int64) << 22 | terms)
        terms = terms[order]
        counts = self._counts[terms]
        before = starts_of(counts)
        met = before - before[np.searchsorted(queries, queries)]
        followed = (counts > 0) & ((met + counts <= _POSTINGS) | (met == 0))
        return terms[followed], queries[followed]


def _in_parts(rows: Rows) -> list[Rows]:
    return np.array_split(rows, len(rows) // _LISTINGS_AT_ONCE + 1)
