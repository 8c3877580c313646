"""What prices say about a pair. Each two shops have a level and a spread of their own."""

from dataclasses import dataclass

import numpy as np

from pricedawn.match.arrays import Flags, Floats, Rows, numbered
from pricedawn.match.scoring.network import Signals
from pricedawn.match.search.listings import Listings
from pricedawn.match.search.pairs import Pairs

_ENOUGH = 20  # pairs that look alike, before two shops' own level of prices is believed
_ALIKE = 0.8
_USUAL_SPREAD = 0.15
_STEP = 0.005  # in logarithms
_STEPS = 601
_FURTHEST = 40  # steps, at which one pair still speaks for another
_WIDTHS = {"usual_ratio": 1.2, "usual_range": 12}  # in steps
_SUPPOSED_PAIRS = 30
_PRECEDENT = 1  # pairs


@dataclass(frozen=True, kw_only=True)
class Prices:
    """For each pair."""

    known: Flags
    ratio: Floats  # the logarithm of the listing's price over the title's; 0 if unknown
    gap: Floats  # how far that is from what is usual between the two shops
    spread: Floats  # the usual gap of a true pair
    shops: Rows  # a number for the two shops

    @classmethod
    def of(cls, listings: Listings, pairs: Pairs) -> "Prices":
        ratio = listings.log_prices[pairs.listings] - listings.log_prices[pairs.titles]
        known = np.isfinite(ratio)
        shops = listings.shops[pairs.titles].astype(np.int64) * listings.shop_count + listings.shops[pairs.listings]
        alike = known & (pairs.column("covered_less") > _ALIKE) & (pairs.differences == 0)
        counts = np.bincount(shops[alike], minlength=listings.shop_count**2)
        levels = np.zeros(len(counts), np.float32)
        spreads = np.full(len(counts), _USUAL_SPREAD, np.float32)
        for number in np.flatnonzero(counts >= _ENOUGH):
            ratios = ratio[alike & (shops == number)]
            levels[number] = np.median(ratios)
            spread = np.median(np.abs(ratios - levels[number]))
            spreads[number] = np.average([spread, _USUAL_SPREAD], weights=[len(ratios), _ENOUGH])
        gap = np.where(known, np.abs(ratio - levels[shops]), 0)
        return cls(known=known, ratio=np.where(known, ratio, 0), gap=gap, spread=spreads[shops] + 0.03, shops=shops)

    def kept(self, keep: Flags | Rows | slice) -> "Prices":
        return Prices(**{name: array[keep] for name, array in vars(self).items()})

    def signals(self) -> Signals:
        return {
            "price_known": self.known.astype(np.float32),
            "price_gap": self.known * (np.log1p(np.minimum(self.gap, 1.5) / self.spread) - 0.9),
            "price_far": np.clip(self.gap - 0.4, 0, 1),
        }

    def habit_signals(self, belief: Floats) -> Signals:
        """Say how much commoner each ratio is among likely pairs than among the others, as a logarithm.

        Two shops often keep to a list price, or to a few discounts off it, and then an exact ratio says much.
        """
        shops = numbered(self.shops)
        steps = self._steps()
        signals = {}
        for name, width in _WIDTHS.items():
            likely = _density(shops, steps, belief * self.known, width)
            unlikely = _density(shops, steps, (1 - belief) * self.known, width)
            signals[name] = np.clip(np.log(likely / unlikely), -2, 3) * self.known
        return signals

    def has_precedent(self, belief: Floats) -> Flags:
        """Tell whether other likely pairs of the two shops have about this ratio."""
        near, _ = _weight_near(numbered(self.shops), self._steps(), belief * self.known, _WIDTHS["usual_ratio"])
        return self.known & (near >= _PRECEDENT)

    def _steps(self) -> Rows:
        steps: Rows = np.clip(np.rint(self.ratio / _STEP).astype(np.int64) + _STEPS // 2, 0, _STEPS - 1)
        return steps


def _density(shops: Rows, steps: Rows, weights: Floats, width: float) -> Floats:
    """Give the share of the two shops' other pairs that are near each pair's step."""
    near, total = _weight_near(shops, steps, weights, width)
    supposed = _SUPPOSED_PAIRS * width / 60
    density: Floats = (near + supposed) / (total + _SUPPOSED_PAIRS)
    return density.astype(np.float32)


def _weight_near(shops: Rows, steps: Rows, weights: Floats, width: float) -> tuple[np.ndarray, np.ndarray]:
    """Give the weight of the two shops' other pairs that are near each pair's step, and that of all their pairs."""
    count = shops.max(initial=0) + 1
    histogram = np.bincount(shops * _STEPS + steps, weights, count * _STEPS).reshape(count, _STEPS)
    nearness = np.exp(-0.5 * (np.arange(-_FURTHEST, _FURTHEST + 1) / width) ** 2)
    smoothed = np.array([np.convolve(row, nearness, "same") for row in histogram])
    return np.maximum(smoothed[shops, steps] - weights, 0), histogram.sum(axis=1)[shops]
