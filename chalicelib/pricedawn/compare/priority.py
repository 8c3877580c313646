"""Which products deserve the reader's ten minutes."""

from collections.abc import Sequence
from decimal import Decimal

from pricedawn.model.comparison import Comparison, Verdict
from pricedawn.model.morning import Weight
from pricedawn.model.product import Product


def weight_of(products: Sequence[Product]) -> Weight:
    """One measure for the whole catalogue, since sales and stock don't compare."""
    if any((product.units_sold or 0) > 0 for product in products):
        return Weight.SALES
    return Weight.STOCK if any((product.stock or 0) > 0 for product in products) else Weight.GAP


def stakes_of(comparisons: Sequence[Comparison], weight: Weight) -> dict[str, Decimal]:
    stakes = {}
    for item in comparisons:
        units = {Weight.SALES: item.product.units_sold, Weight.STOCK: item.product.stock}.get(weight)
        if units and units > 0 and (move := _move(item)):
            stakes[item.product.sku] = move * units
    return stakes


def most_pressing_first(comparisons: Sequence[Comparison], stakes: dict[str, Decimal]) -> list[Comparison]:
    def rank(item: Comparison) -> tuple[object, ...]:
        urgent = bool(item.suggested_price) or item.verdict is Verdict.LOSE
        stake = stakes.get(item.product.sku, 0)
        return (not urgent, item.verdict is Verdict.UNKNOWN, -stake, -abs(item.gap or Decimal(0)), not item.quotes)

    return sorted(comparisons, key=rank)


def _move(item: Comparison) -> Decimal | None:
    """The advised change, or for a loss with none the distance to the best price."""
    goal = item.suggested_price or (item.best_price if item.verdict is Verdict.LOSE else None)
    return abs(goal - item.product.price) if goal and item.product.price else None
