"""What prices say about a pair."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pricedawn.match.item import Item
from pricedawn.match.pairs import Flags, Floats, Pairs

_ENOUGH = 20  # pairs that look alike, before a shop's own level of prices is believed
_USUAL_SPREAD = 0.15


@dataclass(frozen=True)
class Prices:
    known: Flags
    shift: Floats  # the logarithm of their price over ours, beyond what is usual between the two shops; 0 if unknown
    spread: float  # how far a true pair's shift usually is from 0

    @property
    def gap(self) -> Floats:
        return np.abs(self.shift)


def compare_prices(pairs: Pairs, ours: Sequence[Item], theirs: Sequence[Item]) -> Prices:
    shift = _logarithms(theirs)[pairs.theirs] - _logarithms(ours)[pairs.ours]
    known = np.isfinite(shift)
    alike = shift[known & (pairs.column("covered_less") > 0.8) & (pairs.differences == 0)]
    level, spread = 0.0, _USUAL_SPREAD
    if len(alike) >= _ENOUGH:
        level = float(np.median(alike))
        spread = (float(np.median(np.abs(alike - level))) * len(alike) + spread * _ENOUGH) / (len(alike) + _ENOUGH)
    return Prices(known, np.where(known, shift - level, 0).astype(np.float32), spread + 0.03)


def _logarithms(items: Sequence[Item]) -> Floats:
    prices = np.array([item.price or 0 for item in items], np.float64)
    return np.log(np.where((prices > 0) & (prices < np.inf), prices, np.nan)).astype(np.float32)
