"""A quick measure of what two items share, which spares the slow comparison half of the candidates."""

import numpy as np
from numpy.typing import NDArray

from pricedawn.match.corpus import TERMS, Corpus, Rows, spans
from pricedawn.match.pairs import Flags, Floats, Pairs

_PROMISING = 0.42
_AT_ONCE = 1 << 14  # pairs


def term_counts(ours: Corpus, theirs: Corpus) -> NDArray[np.int32]:
    """How many items of both lists have each term."""
    return theirs.count_terms(ours.count_terms(np.zeros(TERMS, np.int32)))


def overlaps(ours: Corpus, theirs: Corpus, our_rows: Rows, their_rows: Rows, counts: NDArray[np.int32]) -> Floats:
    """For each pair, the summed rarity of the terms that both items have."""
    sides = [
        (corpus, rows, np.cumsum(corpus.lengths, dtype=np.int64) - corpus.lengths)
        for corpus, rows in ((ours, our_rows), (theirs, their_rows))
    ]
    sums = np.zeros(len(our_rows), np.float32)
    for start in range(0, len(sums), _AT_ONCE):
        part = slice(start, start + _AT_ONCE)
        keys = np.concatenate([_keys(corpus, rows[part], starts) for corpus, rows, starts in sides])
        keys.sort()
        shared = keys[1:][keys[1:] == keys[:-1]]
        rarity = np.log1p((len(ours) + len(theirs)) / counts[shared % TERMS])
        sums[part] = np.bincount(shared // TERMS, rarity, len(sums[part]))
    return sums


def promising(pairs: Pairs) -> Flags:
    """Those that share nearly as much as the best pair of one item does, or a good part of that of both."""
    standing = np.ones(len(pairs), np.float32)
    for items in (pairs.ours, pairs.theirs):
        best = np.zeros(items.max(initial=0) + 1, np.float32)
        np.maximum.at(best, items, pairs.overlap + 1)
        standing *= (pairs.overlap + 1) / best[items]
    return standing >= _PROMISING


def _keys(corpus: Corpus, rows: Rows, starts: Rows) -> Rows:
    lengths = corpus.lengths[rows].astype(np.int64)
    keys: Rows = np.repeat(np.arange(len(rows)) * TERMS, lengths) + corpus.terms[spans(starts[rows], lengths)]
    return keys
