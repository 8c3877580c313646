"""The market's titles as arrays, which are quick to search and to keep from night to night."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Self
from zlib import crc32

import numpy as np
import stringzilla
from numpy.typing import NDArray

from pricedawn.match.arrays import Flags, Rows, spans, starts_of
from pricedawn.match.item import Item
from pricedawn.match.titles.evidence import first_words
from pricedawn.match.titles.reading import TitleReading

TERMS = 1 << 22
"""Terms are hashed to this many numbers, so that there is no vocabulary to keep."""

Terms = NDArray[np.int32]


@dataclass(frozen=True, kw_only=True)
class Corpus:
    fingerprints: NDArray[np.uint64]  # of each listing's shop, key and text
    meanings: Rows  # equal for listings whose words and sizes are, such as two sellers' of one thing
    term_counts: NDArray[np.int16]  # how many of `terms` are each listing's
    word_counts: NDArray[np.int8]  # how many of those are its `first_words`, which come first
    terms: Terms
    asked_as_title: Flags  # as one of a product's titles, it has searched for listings
    asked_as_listing: Flags  # it has searched for products

    @classmethod
    def of(cls, fingerprints: NDArray[np.uint64], readings: Sequence[TitleReading]) -> Self:
        words = [first_words(reading) for reading in readings]
        terms = [
            [*some, *_search_terms(reading).difference(some)] for reading, some in zip(readings, words, strict=True)
        ]
        return cls(
            fingerprints=fingerprints,
            meanings=np.array([_meaning(reading) for reading in readings], np.int64),
            term_counts=np.array([len(some) for some in terms], np.int16),
            word_counts=np.array([len(some) for some in words], np.int8),
            terms=term_ids(list(chain.from_iterable(terms))),
            asked_as_title=np.zeros(len(readings), bool),
            asked_as_listing=np.zeros(len(readings), bool),
        )

    @classmethod
    def blank(cls) -> Self:
        return cls.of(np.zeros(0, np.uint64), [])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(**{name: np.concatenate([getattr(part, name) for part in parts]) for name in cls.__annotations__})

    def __len__(self) -> int:
        return len(self.fingerprints)

    def kept(self, keep: Flags) -> Self:
        arrays = {name: getattr(self, name)[keep] for name in self.__annotations__ if name != "terms"}
        return type(self)(terms=self.terms[np.repeat(keep, self.term_counts)], **arrays)

    def terms_of(self, rows: Rows) -> tuple[Terms, Rows]:
        """Give these listings' terms, and for each term the place in `rows` of its listing."""
        return self._first_terms(rows, self.term_counts[rows].astype(np.int64))

    def words_of(self, rows: Rows) -> tuple[Terms, Rows]:
        """Give these listings' words, and for each word the place in `rows` of its listing."""
        return self._first_terms(rows, self.word_counts[rows].astype(np.int64))

    @cached_property
    def holders(self) -> NDArray[np.int32]:
        """For each term, how many listings have it."""
        counts = np.zeros(TERMS, np.int32)
        np.add.at(counts, self.terms, np.int32(1))
        return counts

    @cached_property
    def starts(self) -> Rows:
        """Where each listing's terms begin."""
        return starts_of(self.term_counts)

    def _first_terms(self, rows: Rows, counts: Rows) -> tuple[Terms, Rows]:
        return self.terms[spans(self.starts[rows], counts)], np.repeat(np.arange(len(rows)), counts)


def fingerprints_of(site: str, items: Sequence[Item]) -> NDArray[np.uint64]:
    """Hash what each item says. Its price, barcode and stock are left out: they need no new comparison."""
    digests = (
        stringzilla.hash(
            f"{site}\0{item.key}\0{item.title}\0{item.brand or ''}\0{item.mpn or ''}\0{item.second_hand:d}\0"
            f"{item.description_digest or item.description or ''}".encode("utf-8", "replace")
        )
        for item in items
    )
    return np.fromiter(digests, np.uint64, len(items))


def term_ids(terms: Sequence[str]) -> Terms:
    hashes = np.fromiter(map(crc32, map(str.encode, terms)), np.uint32, len(terms))
    return (hashes % TERMS).astype(np.int32)


def _search_terms(reading: TitleReading) -> set[str]:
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
    text = f"{sorted({*said.words, *said.forms})}{reading.mpn}{sorted(reading.sizes.amounts())}"
    return int(stringzilla.hash(text.encode())) >> 2
