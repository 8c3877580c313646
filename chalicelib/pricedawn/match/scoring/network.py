"""A small neural network from signals to log-odds: a weighted sum, and one hidden layer for what depends on what."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from pricedawn.match.arrays import Flags, Floats, Rows, chance_of, slices

Signals = dict[str, Floats]
_ROWS_AT_ONCE = 1 << 13
_BATCH = 512
_MOMENTUM = 0.9
_SIZE_MOMENTUM = 0.99


class Table(Protocol):
    """Gives rows of signals. An array does, and so does a table that is too large to be made all at once."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: Rows | slice, /) -> Floats: ...


@dataclass(frozen=True, kw_only=True)
class Examples:
    table: Floats  # a row for each pair, and a column for each of the network's signals
    same: Flags
    missed: Floats  # the chance that the label would say "not the same" of a pair that is
    weights: Floats

    def kept(self, keep: Flags | Rows) -> Self:
        return type(self)(**{name: array[keep] for name, array in vars(self).items()})


def chance_despite_label(chance: Floats, missed: Floats | float) -> Floats:
    """Give the chance that a pair is one product though its label says no, by Bayes' rule."""
    despite: Floats = chance * missed / (chance * missed + 1 - chance + 1e-6)
    return despite


@dataclass(frozen=True, kw_only=True)
class Network:
    signals: tuple[str, ...]  # one of them is a constant
    inner: Floats  # a row for each signal: its own weight, and then its weight in each hidden unit
    outer: Floats  # the weight of each hidden unit

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        inner = np.array(list(saved["inner"].values()), np.float32)
        return cls(signals=tuple(saved["inner"]), inner=inner, outer=np.array(saved["outer"], np.float32))

    @classmethod
    def mean_of(cls, networks: Sequence[Self]) -> Self:
        """Average networks that were adapted from one prior, and so have their hidden units in common."""
        inner = np.mean([network.inner for network in networks], axis=0)
        outer = np.mean([network.outer for network in networks], axis=0)
        return cls(signals=networks[0].signals, inner=inner, outer=outer)

    def table_of(self, signals: Signals) -> Floats:
        return np.array([signals[name] for name in self.signals], np.float32).T

    def log_odds(self, table: Table) -> Floats:
        log_odds = np.zeros(len(table), np.float32)
        for part in slices(len(table), _ROWS_AT_ONCE):
            sums = table[part] @ self.inner
            log_odds[part] = sums[:, 0] + np.maximum(sums[:, 1:], 0) @ self.outer
        return log_odds

    def fitted(
        self,
        examples: Examples,
        *,
        pull: float,
        steps: int,
        rate: float,
        towards: Self | None = None,
        rows: Rows | None = None,
    ) -> Self:
        """Fit to the examples with Adam, starting from these weights.

        `pull` draws the weights back to where they started, or `towards` others, so few examples move them little.
        `rows` chooses some of the examples, which spares a copy of a large table.
        """
        if rows is None:
            rows = np.arange(len(examples.same))
        anchor = towards or self
        weights = [self.inner.copy(), self.outer.copy()]
        network = type(self)(signals=self.signals, inner=weights[0], outer=weights[1])
        means = [np.zeros_like(array) for array in weights]
        sizes = [np.zeros_like(array) for array in weights]
        random = np.random.default_rng(0)
        pull_of_one = pull / examples.weights[rows].sum()
        for step in range(1, steps + 1):
            chosen = rows
            if len(rows) > _BATCH:
                chosen = rows[random.integers(len(rows), size=_BATCH)]
            batch = examples.kept(chosen)
            stride = rate * (1 - step / steps) * (1 - _SIZE_MOMENTUM**step) ** 0.5 / (1 - _MOMENTUM**step)
            for array, slope, start, mean, size in zip(
                weights, network._slopes(batch), (anchor.inner, anchor.outer), means, sizes, strict=True
            ):
                slope += pull_of_one * (array - start)
                mean += (1 - _MOMENTUM) * (slope - mean)
                size += (1 - _SIZE_MOMENTUM) * (slope**2 - size)
                array -= stride * mean / (np.sqrt(size) + 1e-6)
        return network

    def _slopes(self, batch: Examples) -> tuple[Floats, Floats]:
        """Give the slopes of the mean log loss, for the inner weights and the outer."""
        sums = batch.table @ self.inner
        hidden = np.maximum(sums[:, 1:], 0)
        chance = chance_of(sums[:, 0] + hidden @ self.outer)
        target = np.where(batch.same, 1, chance_despite_label(chance, batch.missed))
        errors = ((chance - target) * batch.weights / batch.weights.sum())[:, None]
        through_units = np.hstack([errors, errors * self.outer * (hidden > 0)])
        return batch.table.T @ through_units, errors[:, 0] @ hidden
