"""How many of each shop's products the words that a pair shares could describe.

"Aurora Bruma cream" may be all that two long titles share. If each shop has one such cream, the words that differ are
only description. If one has ten, those words are what tells its creams apart.
"""

import numpy as np
from numpy.typing import NDArray

from pricedawn.match.arrays import Floats, Rows, group_sums, pair_keys, run_starts, slices, spans, starts_of
from pricedawn.match.scoring.candidates import Candidates
from pricedawn.match.scoring.network import Signals
from pricedawn.match.search.corpus import TERMS
from pricedawn.match.search.listings import Listings
from pricedawn.match.titles.evidence import RECORDED_WORDS

_MOST_CHECKED = 48  # of the titles that have a pair's rarest shared word; beyond that they are a sample
_LARGEST = 30  # a family of more products says no more
_PAIRS_AT_ONCE = 1 << 14
_TITLES_AT_ONCE = 1 << 13
Bits = NDArray[np.uint64]


def family_signals(candidates: Candidates) -> Signals:
    pairs = candidates.pairs
    index = _WordIndex(candidates.listings)
    sizes = np.zeros((2, len(pairs)), np.float32)
    for part in slices(len(pairs), _PAIRS_AT_ONCE):
        sizes[0, part] = index.family_sizes(pairs.titles[part], pairs.title_lost[part])
        sizes[1, part] = index.family_sizes(pairs.listings[part], pairs.listing_lost[part])
    logarithms = np.log(np.clip(sizes, 1, _LARGEST)) / 2
    larger = logarithms.max(axis=0)
    lost_words = np.unpackbits(pairs.title_lost.view(np.uint8)).reshape(-1, RECORDED_WORDS).sum(axis=1, dtype=np.int8)
    shared_words = candidates.listings.corpus.word_counts[pairs.titles] - lost_words
    return {
        "shared_words": np.log(np.clip(shared_words, 1, 8) / 4).astype(np.float32),
        "family_less": logarithms.min(axis=0),
        "family_more": larger,
        "only_of_its_family": (larger == 0).astype(np.float32),
    }


class _WordIndex:
    """Each shop's titles by their words. Titles that read the same, such as two sellers' of one thing, count once."""

    def __init__(self, listings: Listings) -> None:
        self._corpus = listings.corpus
        self._shops = listings.shops.astype(np.int64)
        rows = np.unique(self._corpus.meanings ^ self._shops, return_index=True)[1]
        self._bits = np.zeros(len(rows), np.uint64)
        entries = np.empty(self._corpus.word_counts[rows].sum(dtype=np.int64), np.int64)
        filled = 0
        for part in slices(len(rows), _TITLES_AT_ONCE):
            terms, places = self._corpus.words_of(rows[part])
            places += part.start
            np.bitwise_or.at(self._bits, places, _bits_of(terms))
            entries[filled : filled + len(terms)] = pair_keys(self._shops[rows[places]] * TERMS + terms, places)
            filled += len(terms)
        entries.sort()
        self._holders = entries.astype(np.uint32)  # the low half: places in `_bits`, word after word
        entries >>= 32
        self._starts = np.append(run_starts(entries), len(entries))
        self._keys = entries[self._starts[:-1]]

    def family_sizes(self, rows: Rows, lost_bits: NDArray[np.uint16]) -> Floats:
        """Count the titles of each row's shop that have all of its words but the lost ones."""
        terms, places = self._corpus.words_of(rows)
        positions = np.arange(len(terms)) - starts_of(self._corpus.word_counts[rows])[places]
        shared = lost_bits[places] >> positions & 1 == 0
        terms = terms[shared]
        places = places[shared]
        wanted = np.zeros(len(rows), np.uint64)
        np.bitwise_or.at(wanted, places, _bits_of(terms))

        words = np.searchsorted(self._keys, self._shops[rows][places] * TERMS + terms)
        words = np.minimum(words, len(self._keys) - 1)
        starts = self._starts[words]
        rarest = np.full(len(rows), _LARGEST << 40)
        np.minimum.at(rarest, places, pair_keys(self._starts[words + 1] - starts, starts))
        has_words = wanted > 0
        holder_counts = (rarest >> 32) * has_words
        checked = np.minimum(holder_counts, _MOST_CHECKED)

        asking = np.repeat(np.arange(len(rows)), checked)
        found = self._bits[self._holders[spans(rarest & 0xFFFFFFFF, checked)]]
        members = group_sums(asking, wanted[asking] & ~found == 0, len(rows))
        sizes = np.where(has_words, members * holder_counts / np.maximum(checked, 1), _LARGEST)
        return sizes.astype(np.float32)


def _bits_of(terms: NDArray[np.int32]) -> Bits:
    """Give each word three of 64 bits, as a Bloom filter does, so that one test tells whether a title has them all."""
    hashes = terms.astype(np.uint64)
    bits = np.zeros(len(terms), np.uint64)
    for shift in (0, 6, 12):
        bits |= np.uint64(1) << (hashes >> shift & 63)
    return bits
