"""One side of a match as arrays, which are quick to search and to keep from night to night."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self
from zlib import crc32

import numpy as np
import stringzilla
from numpy.typing import NDArray

from pricedawn.match.embedding import Embedder, Vectors
from pricedawn.match.item import Item
from pricedawn.match.reading import TITLE_LENGTH, TitleReading

Rows = NDArray[np.int64]
TERMS = 1 << 22
"""Terms are hashed to this many numbers, so that there is no vocabulary to keep."""


@dataclass(frozen=True)
class Corpus:
    prints: NDArray[np.uint64]  # of each item's key and text
    meanings: NDArray[np.uint32]  # equal for items whose words and sizes are, such as two sellers' listings
    lengths: NDArray[np.int16]  # how many of `terms` are each item's
    terms: NDArray[np.int32]
    vectors: Vectors  # no columns without a model
    searched: NDArray[np.bool_]  # its candidates have been found and compared

    @classmethod
    def of(cls, items: Sequence[Item], readings: Sequence[TitleReading], embedder: Embedder | None) -> Self:
        terms = [_terms(reading) for reading in readings]
        texts = [f"{item.brand or ''} {item.title}"[:TITLE_LENGTH] for item in items]
        return cls(
            prints=fingerprints(items),
            meanings=np.array([_meaning(reading) for reading in readings], np.uint32),
            lengths=np.array([len(some) for some in terms], np.int16),
            terms=term_ids(list(chain.from_iterable(terms))),
            vectors=embedder.embed(texts) if embedder else np.zeros((len(items), 0), np.int8),
            searched=np.zeros(len(items), bool),
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])})

    def __len__(self) -> int:
        return len(self.prints)

    def kept(self, keep: NDArray[np.bool_]) -> Self:
        masks = {"terms": np.repeat(keep, self.lengths)}
        return type(self)(**{name: array[masks.get(name, keep)] for name, array in vars(self).items()})

    def count_terms(self, counts: NDArray[np.int32]) -> NDArray[np.int32]:
        """Add to `counts`, of length `TERMS`, how many items have each term."""
        np.add.at(counts, self.terms, np.int32(1))
        return counts

    def owners(self) -> NDArray[np.int32]:
        """The row of each of `terms`."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)


def fingerprints(items: Sequence[Item]) -> NDArray[np.uint64]:
    """They change with what an item says, and not with its price, barcode or stock."""
    digests = [
        stringzilla.hash(
            f"{item.key}\0{item.title}\0{item.brand or ''}\0{item.mpn or ''}\0{'used' if item.second_hand else ''}\0"
            f"{item.description_digest or item.description or ''}".encode("utf-8", "replace")
        )
        for item in items
    ]
    return np.array(digests, np.uint64)


def term_ids(terms: Sequence[str]) -> NDArray[np.int32]:
    hashes = np.fromiter(map(crc32, map(str.encode, terms)), np.uint32, len(terms))
    return (hashes % TERMS).astype(np.int32)


def spans(starts: Rows, lengths: Rows) -> Rows:
    """Every position of every span, in order."""
    ends = np.cumsum(lengths)
    positions: Rows = np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts - (ends - lengths), lengths)
    return positions


def _terms(reading: TitleReading) -> set[str]:
    words = reading.said.words
    terms = {*words, *reading.codes}
    # Neighbours joined find "landdesigner" for "land designer", and stay rare when each word is common.
    terms.update([first + second for first, second in pairwise(words[:8])])
    terms.update([f"{word[:4]}~" for word in words if len(word) > 3])
    for code in reading.codes[:3]:
        terms.update([f"~{code[start : start + 5]}" for start in range(min(len(code), 12) - 4)])
    for measures in reading.sizes.measures.values():
        terms.update([f"={measure.amount:g}" for measure in measures])
    return terms


def _meaning(reading: TitleReading) -> int:
    said = reading.said
    return crc32(f"{sorted({*said.words, *said.forms})}{reading.mpn}{sorted(reading.sizes.amounts())}".encode())
