"""The part of a result that someone may see: one watchlist's products, and costs only if they are allowed."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from pricedawn.compare.verdict import judge
from pricedawn.jobs.watch.watchlists import watched
from pricedawn.model.comparison import Comparison
from pricedawn.settings.watch import Watchlist


def view_for(watchlist: Watchlist, comparisons: Iterable[Comparison], today: date) -> list[Comparison]:
    """Keep the watchlist's products, as its readers may see them."""
    return [as_seen_by(watchlist, comparison, today) for comparison in watched(watchlist, comparisons)]


def as_seen_by(watchlist: Watchlist, comparison: Comparison, today: date) -> Comparison:
    """Give a product against the watchlist's rivals alone, with its cost only if the watchlist shows costs.

    Against some of the rivals there is no advice, since a price is advised against all of them.
    """
    if watchlist.site:
        quotes = [quote for quote in comparison.quotes if watchlist.follows(quote.site_name)]
        comparison = judge(comparison.product, quotes, comparison.currency, today, our_shipping=comparison.our_shipping)
    return comparison if watchlist.show_costs else without_costs(comparison)


def without_costs(comparison: Comparison) -> Comparison:
    """Give a comparison that is the same whatever the product costs.

    All advice goes, and not only that which names the floor: a price that stops short of the rival's is the floor, and
    advice that is missing for some products alone says that their floor is above the rival's price.
    """
    return replace(comparison, product=replace(comparison.product, cost=None), advice=None)
