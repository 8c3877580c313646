"""Candidate pairs and their evidence, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pricedawn.match.corpus import Rows, spans, term_ids
from pricedawn.match.evidence import Evidence, PairEvidence

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
LOST_WORDS = 6
_COLUMNS = Evidence._fields[:-2]


@dataclass(frozen=True)
class Pairs:
    ours: Rows  # in our corpus
    theirs: Rows
    fused: Floats  # the fused rank, from 0 to 1
    cosine: Floats
    overlap: Floats  # the rarity of the terms that both have; 0 until measured
    compared: Flags  # the arrays below are filled in
    evidence: NDArray[np.float16]
    size_ratio: Floats
    differences: NDArray[np.uint32]
    lost: NDArray[np.int32]  # for each pair and side, the terms of the first words that only it has; then -1

    @classmethod
    def of(cls, ours: Rows, theirs: Rows, fused: Floats, cosine: Floats) -> Self:
        count = len(ours)
        evidence = np.zeros((count, len(_COLUMNS)), np.float16)
        blanks = np.zeros(count, bool), evidence, np.zeros(count, np.float32), np.zeros(count, np.uint32)
        return cls(
            ours,
            theirs,
            fused,
            cosine,
            np.zeros(count, np.float32),
            *blanks,
            np.full((count, 2, LOST_WORDS), -1, np.int32),
        )

    @classmethod
    def none(cls) -> Self:
        return cls.of(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32), np.zeros(0, np.float32))

    def __len__(self) -> int:
        return len(self.ours)

    def kept(self, keep: Flags | Rows) -> Self:
        return type(self)(**{name: array[keep] for name, array in vars(self).items()})

    def extended(self, more: Sequence[Self]) -> Self:
        """With the pairs that are new among `more`."""
        parts = [self, *more]
        whole = type(self)(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(self)})
        return whole.kept(np.unique(whole.ours << 32 | whole.theirs, return_index=True)[1])

    def column(self, name: str) -> Floats:
        return self.evidence[:, _COLUMNS.index(name)].astype(np.float32)

    def record(self, rows: Rows, comparisons: Sequence[PairEvidence]) -> None:
        table = np.fromiter(chain.from_iterable(found.evidence for found in comparisons), np.float32)
        table = table.reshape(len(rows), len(Evidence._fields))
        self.evidence[rows], self.size_ratio[rows], self.differences[rows] = table[:, :-2], table[:, -2], table[:, -1]
        words = [list(lost)[:LOST_WORDS] for found in comparisons for lost in (found.our_lost, found.their_lost)]
        places = spans(np.arange(len(words)) * LOST_WORDS, np.fromiter(map(len, words), np.int64))
        lost = np.full(len(words) * LOST_WORDS, -1, np.int32)
        lost[places] = term_ids([word for some in words for word in some])
        self.lost[rows], self.compared[rows] = lost.reshape(-1, 2, LOST_WORDS), True
