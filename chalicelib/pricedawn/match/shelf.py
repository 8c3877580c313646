"""A list of items beside its corpus, with each item read at most once while memory allows."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from pricedawn.match.corpus import Corpus, Rows, fingerprints
from pricedawn.match.embedding import Embedder
from pricedawn.match.item import Item
from pricedawn.match.pairs import Flags
from pricedawn.match.reading import TitleReading, read
from pricedawn.match.wording import Weights

Describe = Callable[[Sequence[str]], Mapping[str, str]]
"""Loads the descriptions of the items with these keys."""

BATCH = 2048
_REMEMBERED = 60_000  # readings, of about 3 KB each


class Shelf:
    def __init__(self, items: Sequence[Item], known: Corpus, describe: Describe | None = None) -> None:
        """Keep the rows of `known` whose items are still here and unchanged."""
        prints = fingerprints(items)
        order = np.argsort(prints)
        places = order[np.minimum(np.searchsorted(prints[order], known.prints), len(items) - 1)] if items else order
        self.survivors: Flags = prints[places] == known.prints if items else np.zeros(len(known), bool)
        self.corpus = known if self.survivors.all() else known.kept(self.survivors)
        kept = places[self.survivors] if items else places
        new = np.ones(len(items), bool)
        new[kept] = False
        self.items = [
            items[place] for place in (*kept.tolist(), *np.flatnonzero(new).tolist())
        ]  # in the corpus's order
        self.live = np.array([item.live for item in self.items], bool)
        self._describe = describe
        self._readings: dict[int, TitleReading] = {}
        self._weighed: dict[int, tuple[TitleReading, Weights]] = {}

    def take_in(self, embedder: Embedder | None, out_of_time: Callable[[], bool]) -> bool:
        """Add the new items to the corpus. False if time ran out first."""
        parts = [self.corpus]
        for start in range(len(self.corpus), len(self.items), BATCH):
            items = self.items[start : start + BATCH]
            readings = [read(item) for item in items]
            if len(self._readings) < _REMEMBERED:
                self._readings.update(enumerate(readings, start))
            parts.append(Corpus.of(items, readings, embedder))
            if out_of_time():
                break
        if len(parts) > 1:
            self.corpus = Corpus.joined(parts)
        return len(self.corpus) == len(self.items)

    def weighed(self, rows: Rows, rarity: Callable[[Sequence[str]], list[float]]) -> list[tuple[TitleReading, Weights]]:
        """Each row's reading, with its description, and the weights of its words."""
        if len(self._weighed) > _REMEMBERED:
            self._weighed.clear()
        wanted = rows.tolist()
        new = [row for row in dict.fromkeys(wanted) if row not in self._weighed]
        readings = [self._readings.pop(row) if row in self._readings else read(self.items[row]) for row in new]
        if self._describe:
            items = [self.items[row] for row in new]
            texts = self._describe([item.key for item in items if item.description_digest])
            for item, reading in zip(items, readings, strict=True):
                reading.describe(texts.get(item.key))
        terms = [(*reading.said.words, *reading.codes) for reading in readings]
        weights = iter(rarity([term for some in terms for term in some]))
        for row, reading, some in zip(new, readings, terms, strict=True):
            self._weighed[row] = reading, dict(zip(some, weights, strict=False))
        return [self._weighed[row] for row in wanted]
