"""Price indices: the geometric mean of our price over theirs.

A trend follows today's offers back in time, each holding its price over the days on which it was not seen. So a
failed night, or a product that joins, moves nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from math import log

import numpy as np
from numpy.typing import NDArray

from pricedawn.model.comparison import Comparison, Standing, Verdict
from pricedawn.model.morning import Grouping, OwnPrices, PriceIndex
from pricedawn.model.trail import WINDOW
from pricedawn.text.names import name_key

Series = NDArray[np.float64]
_DAYS = WINDOW.days + 1


class _Basket:
    def __init__(self) -> None:
        self.name, self.products, self.total, self.days = "", 0, np.zeros(_DAYS), 1

    def add(self, name: str, ratios: Series, days: int) -> None:
        self.name, self.products, self.days = self.name or name, self.products + 1, max(self.days, days)
        self.total += ratios

    def index(self) -> PriceIndex:
        return PriceIndex(self.name, self.products, tuple((100 * np.exp(self.total / self.products))[-self.days :]))


def price_indices(
    comparisons: Sequence[Comparison], own_prices: OwnPrices, today: date
) -> tuple[PriceIndex | None, dict[Grouping, list[PriceIndex]]]:
    """The whole shop against the best prices, and each group, the largest first."""
    whole = _Basket()
    groups: dict[Grouping, dict[str, _Basket]] = {grouping: defaultdict(_Basket) for grouping in Grouping}
    for item in comparisons:
        product = item.product
        if not product.price or not item.best:
            continue
        ours = _logarithms(own_prices.get(product.sku, ()), product.price, today)
        ratios, days = [], 1
        for quote in reversed({quote.site_name: quote for quote in reversed(item.quotes)}.values()):  # each site's best
            if quote.standing is Standing.COUNTS and quote.price:
                known = (today - quote.spells[0].first).days + 1 if quote.spells else 1
                ratios.append(ours - _logarithms(((s.first, s.price) for s in quote.spells), quote.price, today))
                groups[Grouping.RIVAL][quote.site_name].add(quote.site_name, ratios[-1], known)
                days = max(days, known)
        if item.verdict is not Verdict.UNKNOWN:
            against_best = np.maximum.reduce(ratios)
            whole.add("", against_best, days)
            for grouping, name in ((Grouping.BRAND, product.brand), (Grouping.CATEGORY, product.category)):
                if name:
                    groups[grouping][name_key(name)].add(name, against_best, days)
    return whole.index() if whole.products else None, {
        grouping: sorted((basket.index() for basket in baskets.values()), key=lambda row: (-row.products, row.name))
        for grouping, baskets in groups.items()
    }


def _logarithms(steps: Iterable[tuple[date, Decimal]], now: Decimal, today: date) -> Series:
    series = np.empty(_DAYS)
    for number, (day, price) in enumerate([*steps, (today, now)]):
        series[max(0, _DAYS - 1 - (today - day).days) if number else 0 :] = log(price)
    return series
