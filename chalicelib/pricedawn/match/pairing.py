"""Find and compare the candidate pairs of two lists, doing only the work that earlier runs have not."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pricedawn.match.candidates import candidates
from pricedawn.match.collecting import seldom_collecting
from pricedawn.match.corpus import Rows, term_ids
from pricedawn.match.embedding import Embedder
from pricedawn.match.evidence import weigh
from pricedawn.match.item import Item
from pricedawn.match.labels import Decisions, linked_rows
from pricedawn.match.memory import Memory
from pricedawn.match.neighbours import cosines
from pricedawn.match.overlap import overlaps, promising, term_counts
from pricedawn.match.pairs import Pairs
from pricedawn.match.shelf import BATCH, Describe, Shelf
from pricedawn.match.wording import Aliases

_UNSEEN = 300  # a short list says little of how rare a word is, so this many other items are supposed


class Pairing:
    """Keys must be unique in each list. `work` can stop at any time, and `memory` then holds all that it did."""

    def __init__(
        self,
        ours: Sequence[Item],
        theirs: Sequence[Item],
        embedder: Embedder | None = None,
        memory: Memory | None = None,
        describe: Describe | None = None,
    ) -> None:
        memory = memory or Memory.blank(embedder)
        self.ours, self.theirs = Shelf(ours, memory.ours), Shelf(theirs, memory.theirs, describe)
        self.embedder = embedder
        self.changed = not (self.ours.survivors.all() and self.theirs.survivors.all())
        self.pairs = self._surviving(memory.pairs) if self.changed else memory.pairs
        self._aliases, self._size = memory.aliases, memory.size
        if not self._size / 2 <= len(ours) + len(theirs) <= self._size * 2:
            # Words are no longer as rare as they were.
            self._size = len(ours) + len(theirs)
            self.pairs.compared[:] = False

    @property
    def memory(self) -> Memory:
        return Memory(self.ours.corpus, self.theirs.corpus, self.pairs, self._aliases, self._size)

    @seldom_collecting()
    def work(self, aliases: Aliases, decisions: Decisions, out_of_time: Callable[[], bool] = lambda: False) -> bool:
        """False if time ran out first. Every call gets some of the work done."""
        self._adopt(aliases)
        for shelf in (self.ours, self.theirs):
            self.changed |= len(shelf.corpus) < len(shelf.items)
            if not shelf.take_in(self.embedder, out_of_time):
                return False
        if not self._search(out_of_time):
            return False
        self._add(*linked_rows(self.ours.items, self.theirs.items, decisions))
        return self._compare(out_of_time)

    def _add(self, ours: Rows, theirs: Rows) -> None:
        """Pairs that are wanted whether or not the search found them."""
        new = ~np.isin(ours << 32 | theirs, self.pairs.ours << 32 | self.pairs.theirs) if len(ours) else ours > 0
        if new.any():
            cosine = cosines(self.ours.corpus.vectors[ours[new]], self.theirs.corpus.vectors[theirs[new]])
            added = Pairs.of(ours[new], theirs[new], np.zeros_like(cosine), cosine)
            self.pairs, self.changed = self.pairs.extended([added]), True

    def _surviving(self, pairs: Pairs) -> Pairs:
        ours, theirs = self.ours.survivors, self.theirs.survivors
        pairs = pairs.kept(ours[pairs.ours] & theirs[pairs.theirs])
        return replace(pairs, ours=np.cumsum(ours)[pairs.ours] - 1, theirs=np.cumsum(theirs)[pairs.theirs] - 1)

    def _adopt(self, aliases: Aliases) -> None:
        words = [word for word in {*aliases, *self._aliases} if aliases.get(word) != self._aliases.get(word)]
        if words:
            corpus = self.ours.corpus
            touched = corpus.owners()[np.isin(corpus.terms, term_ids(words))]
            self.pairs.compared[np.isin(self.pairs.ours, touched)] = False
            self._aliases, self.changed = aliases, True

    def _search(self, out_of_time: Callable[[], bool]) -> bool:
        ours, theirs = self.ours.corpus, self.theirs.corpus
        found, done = [], True
        for asking, asked in ((ours, theirs), (theirs, ours)):
            for rows, own, other, fused, cosine in candidates(asking, asked) if done else ():
                found.append(
                    Pairs.of(own, other, fused, cosine) if asking is ours else Pairs.of(other, own, fused, cosine)
                )
                asking.searched[rows] = True
                if out_of_time():
                    done = False
                    break
        if found:
            pairs = self.pairs.extended(found)
            new = np.flatnonzero(pairs.overlap == 0)
            pairs.overlap[new] = overlaps(ours, theirs, pairs.ours[new], pairs.theirs[new], self._term_counts)
            self.pairs, self.changed = pairs.kept(pairs.compared | promising(pairs)), True
        return done

    def _compare(self, out_of_time: Callable[[], bool]) -> bool:
        pairs = self.pairs
        waiting = np.flatnonzero(~pairs.compared)
        if not len(waiting):
            return True
        # In the longer list's order, so that each of its items is read once.
        longer = pairs.theirs if len(self.theirs.items) > len(self.ours.items) else pairs.ours
        waiting = waiting[np.argsort(longer[waiting], kind="stable")]
        rarity = self._rarity
        self.changed = True
        for start in range(0, len(waiting), BATCH):
            rows = waiting[start : start + BATCH]
            ours, theirs = self.ours.weighed(pairs.ours[rows], rarity), self.theirs.weighed(pairs.theirs[rows], rarity)
            pairs.record(
                rows, [weigh(a, b, wa, wb, self._aliases) for (a, wa), (b, wb) in zip(ours, theirs, strict=True)]
            )
            if out_of_time():
                break
        return bool(pairs.compared.all())

    @cached_property
    def _term_counts(self) -> NDArray[np.int32]:
        """Only for use once both lists are taken in."""
        return term_counts(self.ours.corpus, self.theirs.corpus)

    def _rarity(self, terms: Sequence[str]) -> list[float]:
        size = len(self.ours.items) + len(self.theirs.items) + _UNSEEN
        counts = np.maximum(self._term_counts[term_ids(terms)], 2)
        weights: list[float] = (np.log(size / counts) / np.log(size / 2)).tolist()
        return weights
