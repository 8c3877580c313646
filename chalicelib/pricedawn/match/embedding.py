"""Static embeddings: a text's vector is the mean of its words', and a word's the sum of its pieces'."""

import hashlib
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pricedawn.text.tokens import fold

Vectors = NDArray[np.int8]
"""One row for each text, of length `UNIT`."""

UNIT = 127
WORD_START = "▁"
_WORD = re.compile(r"[^\W\d_]{1,24}|\d{1,6}")
_MOST_WORDS = 40


@dataclass(frozen=True)
class Embedder:
    name: str
    pieces: Sequence[str]  # folded; those that begin a word start with WORD_START
    table: NDArray[np.int8]

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with np.load(io.BytesIO(content)) as saved:
            return cls(str(saved["name"]), saved["pieces"].tobytes().decode().split("\n"), saved["table"])

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        pieces = np.frombuffer("\n".join(self.pieces).encode(), np.uint8)
        np.savez(buffer, name=self.name, pieces=pieces, table=self.table)
        return buffer.getvalue()

    @cached_property
    def version(self) -> str:
        """Tells apart two models of one name, whose vectors must never be mixed."""
        return f"{self.name}@{hashlib.sha256(self.table[::16].tobytes()).hexdigest()[:12]}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        written = [_WORD.findall(fold(text))[:_MOST_WORDS] for text in texts]
        rows = {word: row for row, word in enumerate(dict.fromkeys(chain([""], *written)))}
        words = [list(map(rows.__getitem__, some)) for some in written]
        word_vectors = unit_rows(_sums(self.table, [self._split(word) for word in rows]))
        return np.rint(unit_rows(_sums(word_vectors, words)) * UNIT).astype(np.int8)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.pieces, range(len(self.pieces)), strict=True))

    def _split(self, word: str) -> list[int]:
        """The longest known piece, again and again. Letters that no piece has are skipped."""
        found, rest, rows = [], WORD_START + word if word else "", self._rows
        if rest in rows:
            return [rows[rest]]
        while rest:
            end = len(rest)
            while end > 1 and rest[:end] not in rows:
                end -= 1
            if rest[:end] in rows:
                found.append(rows[rest[:end]])
            rest = rest[end:]
        return found


def unit_rows(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    scaled: NDArray[np.float32] = vectors / np.maximum(lengths, 1e-9)
    return scaled


def _sums(table: NDArray[np.int8 | np.float32], groups: list[list[int]]) -> NDArray[np.float32]:
    """The sum of each group's rows."""
    sizes = np.fromiter(map(len, groups), np.int64, len(groups))
    rows, starts = np.fromiter(chain.from_iterable(groups), np.int64), np.cumsum(sizes) - sizes
    sums = np.zeros((len(groups), table.shape[1]), np.float32)
    for place in range(sizes.max(initial=0)):
        longer = np.flatnonzero(sizes > place)
        sums[longer] += table[rows[starts[longer] + place]]
    return sums
