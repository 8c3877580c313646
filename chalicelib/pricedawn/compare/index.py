"""Price indices: the geometric mean of our price over theirs.

A trend follows today's offers back in time, each holding its price over the days on which it was not seen. So a
failed night, or a product that joins, moves nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from math import log

import numpy as np
from numpy.typing import NDArray

from pricedawn.model.comparison import Comparison, Quote, Standing, Verdict
from pricedawn.model.morning import Grouping, OwnPrices, PriceIndex
from pricedawn.model.trail import TRAIL_LENGTH
from pricedawn.text.names import name_key

Series = NDArray[np.float64]
_DAYS = TRAIL_LENGTH.days + 1
_TREND_DAYS = 7


@dataclass
class _IndexSum:
    """The products of one index, added up. A series has a logarithm of a price ratio for each day, today last."""

    name: str = ""
    products: int = 0
    total: Series = field(default_factory=lambda: np.zeros(_DAYS))
    days_known: int = 1

    def add(self, name: str, log_ratios: Series, days_known: int) -> None:
        self.name = self.name or name  # the first spelling
        self.products += 1
        self.total += log_ratios
        self.days_known = max(self.days_known, days_known)

    def index(self) -> PriceIndex:
        every_day = 100 * np.exp(self.total / self.products)
        series = tuple(every_day[-self.days_known :])
        return PriceIndex(name=self.name, products=self.products, series=series, trend=_trend(series))


def _trend(series: Sequence[float]) -> float | None:
    """Return the points gained in the last seven days, or in as many as there are."""
    if len(series) < 2:
        return None
    last_week = series[-_TREND_DAYS - 1 :]
    return last_week[-1] - last_week[0]


def price_indices(
    comparisons: Sequence[Comparison], own_prices: OwnPrices, today: date
) -> tuple[PriceIndex | None, dict[Grouping, list[PriceIndex]]]:
    """Return the whole shop's index against the best prices, and one for each rival, brand and category."""
    whole_shop = _IndexSum()
    groups: dict[Grouping, dict[str, _IndexSum]] = {grouping: defaultdict(_IndexSum) for grouping in Grouping}
    for comparison in comparisons:
        product = comparison.product
        if not product.price or not comparison.best:
            continue
        our_steps = own_prices.get(product.sku, ())
        on_the_shelf = _daily_log_prices(our_steps, product.price, today)
        as_compared = on_the_shelf
        if comparison.our_shipping:
            delivered_steps = [(day, comparison.delivered(price)) for day, price in our_steps]
            as_compared = _daily_log_prices(delivered_steps, comparison.delivered(product.price), today)
        against_each_rival = []
        most_days_known = 1
        for quote, price in _best_of_each_site(comparison):
            steps = [(spell.first, spell.price) for spell in quote.spells]
            ours = on_the_shelf if quote.shipping_unknown else as_compared
            log_ratios = ours - _daily_log_prices(steps, price, today)
            days_known = _days_known(quote, today)
            groups[Grouping.RIVAL][quote.site_name].add(quote.site_name, log_ratios, days_known)
            against_each_rival.append(log_ratios)
            most_days_known = max(most_days_known, days_known)
        if comparison.verdict is Verdict.UNKNOWN:
            continue
        against_best = np.maximum.reduce(against_each_rival)
        whole_shop.add("", against_best, most_days_known)
        for grouping, name in ((Grouping.BRAND, product.brand), (Grouping.CATEGORY, product.category)):
            if name:
                groups[grouping][name_key(name)].add(name, against_best, most_days_known)
    overall = whole_shop.index() if whole_shop.products else None
    return overall, {grouping: _largest_first(sums.values()) for grouping, sums in groups.items()}


def _best_of_each_site(comparison: Comparison) -> Iterator[tuple[Quote, Decimal]]:
    """Yield each site's cheapest quote that counts, with its price."""
    sites_seen = set()
    for quote in comparison.quotes:  # the cheapest come first
        if quote.standing is Standing.COUNTS and quote.price and quote.site_name not in sites_seen:
            sites_seen.add(quote.site_name)
            yield quote, quote.price


def _days_known(quote: Quote, today: date) -> int:
    if not quote.spells:
        return 1
    return (today - quote.spells[0].first).days + 1


def _daily_log_prices(steps: Iterable[tuple[date, Decimal]], todays_price: Decimal, today: date) -> Series:
    """Spread prices over the days. Each holds from its day until the next, and the first also before its day."""
    (_, first_price), *later_steps = [*steps, (today, todays_price)]
    series = np.full(_DAYS, log(first_price))
    for day, price in later_steps:
        days_ago = (today - day).days
        series[max(0, _DAYS - 1 - days_ago) :] = log(price)
    return series


def _largest_first(sums: Iterable[_IndexSum]) -> list[PriceIndex]:
    indices = [each.index() for each in sums]
    return sorted(indices, key=lambda index: (-index.products, index.name))
