"""The part of a result that someone may see: one watchlist's products, and costs only if they are allowed."""

from collections.abc import Iterable
from dataclasses import replace

from pricedawn.jobs.watch.watchlists import watched
from pricedawn.model.comparison import Comparison
from pricedawn.settings.watch import Watchlist


def view_for(watchlist: Watchlist, comparisons: Iterable[Comparison]) -> list[Comparison]:
    """Keep the watchlist's products, with their costs only if it shows them."""
    picked = watched(watchlist, comparisons)
    if watchlist.show_costs:
        return picked
    return [without_costs(comparison) for comparison in picked]


def without_costs(comparison: Comparison) -> Comparison:
    """Give a comparison that is the same whatever the product costs.

    All advice goes, and not only that which names the floor: a price that stops short of the rival's is the floor, and
    advice that is missing for some products alone says that their floor is above the rival's price.
    """
    return replace(comparison, product=replace(comparison.product, cost=None), advice=None)
