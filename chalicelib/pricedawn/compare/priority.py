"""Rank the products by how much they need the reader's attention."""

from collections.abc import Sequence
from decimal import Decimal

from pricedawn.compare.morning_summary import is_worth_doing, needs_attention
from pricedawn.model.comparison import Comparison, Verdict
from pricedawn.model.morning import Weight
from pricedawn.model.product import Product


def weight_of(products: Sequence[Product]) -> Weight:
    """Choose what to rank by. It is one measure for the whole catalogue, since sales and stock don't compare."""
    if any((product.units_sold or 0) > 0 for product in products):
        return Weight.SALES
    if any((product.stock or 0) > 0 for product in products):
        return Weight.STOCK
    return Weight.GAP


def stakes_of(comparisons: Sequence[Comparison], weight: Weight) -> dict[str, Decimal]:
    """Return, by SKU, the money at stake: the change of price, times the units sold or in stock."""
    stakes = {}
    for comparison in comparisons:
        units = units_at_stake(comparison.product, weight)
        change = _change_of_price(comparison)
        if units > 0 and change:
            stakes[comparison.product.sku] = change * units
    return stakes


def most_pressing_first(comparisons: Sequence[Comparison], stakes: dict[str, Decimal]) -> list[Comparison]:
    """Put changes worth making first, then other losses, and unknowns last. In each, the largest stake leads."""

    def rank(comparison: Comparison) -> tuple[object, ...]:
        needs_action = needs_attention(comparison)
        unknown = comparison.verdict is Verdict.UNKNOWN
        stake = stakes.get(comparison.product.sku, 0)
        gap = abs(comparison.gap or Decimal(0))
        unmatched = not comparison.quotes
        return not is_worth_doing(comparison), not needs_action, unknown, -stake, -gap, unmatched

    return sorted(comparisons, key=rank)


def units_at_stake(product: Product, weight: Weight) -> int:
    if weight is Weight.SALES:
        return product.units_sold or 0
    if weight is Weight.STOCK:
        return product.stock or 0
    return 0


def _change_of_price(comparison: Comparison) -> Decimal | None:
    """Return the advised change, or for a loss with no advice the distance to the best price."""
    goal = comparison.suggested_price
    if not goal and comparison.verdict is Verdict.LOSE and comparison.best_price:
        goal = comparison.shelf_price_for(comparison.best_price)
    if not goal or not comparison.product.price:
        return None
    return abs(goal - comparison.product.price)
