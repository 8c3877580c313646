"""Pairs of a product's title and another shop's listing, with their evidence, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pricedawn.match.arrays import Flags, Floats, Rows, distinct, is_among, pair_keys
from pricedawn.match.titles.evidence import Evidence

COLUMNS = Evidence._fields[: Evidence._fields.index("size_ratio")]


@dataclass(frozen=True, kw_only=True)
class Pairs:
    titles: Rows  # in the corpus
    listings: Rows
    found_by_text: Flags  # the search found the product, with no help from a barcode or a person
    compared: Flags  # the arrays below are filled in
    evidence: NDArray[np.float16]  # `COLUMNS`
    size_ratio: Floats
    differences: NDArray[np.uint32]
    title_lost: NDArray[np.uint16]  # a bit for each word that the other lacks
    listing_lost: NDArray[np.uint16]

    @classmethod
    def of(cls, keys: Rows) -> Self:
        count = len(keys)
        return cls(
            titles=keys >> 32,
            listings=keys & 0xFFFFFFFF,
            found_by_text=np.zeros(count, bool),
            compared=np.zeros(count, bool),
            evidence=np.zeros((count, len(COLUMNS)), np.float16),
            size_ratio=np.zeros(count, np.float32),
            differences=np.zeros(count, np.uint32),
            title_lost=np.zeros(count, np.uint16),
            listing_lost=np.zeros(count, np.uint16),
        )

    @classmethod
    def blank(cls) -> Self:
        return cls.of(np.zeros(0, np.int64))

    def __len__(self) -> int:
        return len(self.titles)

    @property
    def keys(self) -> Rows:
        return pair_keys(self.titles, self.listings)

    def kept(self, keep: Flags | Rows | slice) -> Self:
        return type(self)(**{name: array[keep] for name, array in vars(self).items()})

    def among(self, survivors: Flags) -> Self:
        """Keep the pairs of the surviving rows, and number those rows anew."""
        pairs = self.kept(survivors[self.titles] & survivors[self.listings])
        new_rows = np.cumsum(survivors) - 1
        return replace(pairs, titles=new_rows[pairs.titles], listings=new_rows[pairs.listings])

    def including(self, keys: Rows) -> Self:
        """Add the pairs with these keys, where they are new."""
        keys = distinct(keys)
        added = self.of(keys[~is_among(keys, self.keys)])
        if not len(added):
            return self
        return type(self)(**{name: np.concatenate([array, vars(added)[name]]) for name, array in vars(self).items()})

    def column(self, name: str) -> Floats:
        return self.evidence[:, COLUMNS.index(name)].astype(np.float32)

    def record(self, rows: Rows, comparisons: Sequence[Evidence]) -> None:
        table = np.fromiter(chain.from_iterable(comparisons), np.float32).reshape(len(rows), len(Evidence._fields))
        self.evidence[rows] = table[:, : len(COLUMNS)]
        others: list[NDArray[np.number]] = [self.size_ratio, self.differences, self.title_lost, self.listing_lost]
        for array, values in zip(others, table[:, len(COLUMNS) :].T, strict=True):
            array[rows] = values
        self.compared[rows] = True
