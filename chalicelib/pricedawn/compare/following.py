"""Which figure a product's price follows: the lowest, average, median or highest of its rivals'."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import mean, median

from pricedawn.model.comparison import Comparison, Quote, Standing
from pricedawn.model.money import Money
from pricedawn.model.policy import Follow, Policy
from pricedawn.text.names import name_key

_WAYS_TO_FOLLOW: dict[Follow, Callable[[list[Decimal]], Decimal]] = {
    "lowest": min,
    "average": mean,
    "median": median,
    "highest": max,
}


@dataclass(frozen=True, kw_only=True)
class Followed:
    figure: Decimal  # as prices are compared, so with shipping if that is
    nearest: Quote  # the offer whose price is nearest to it


def quotes_followed(comparison: Comparison, policy: Policy) -> Sequence[Quote]:
    """Return the quotes of the sites that the policy follows, the best first."""
    if not policy.against:
        return comparison.quotes
    followed = {name_key(site_name) for site_name in policy.against}
    return [quote for quote in comparison.quotes if name_key(quote.site_name) in followed]


def figure_followed(comparison: Comparison, policy: Policy) -> Followed | None:
    """Work out the figure to follow, from each rival's best price. Return None if no followed rival's price counts."""
    best_by_site: dict[str, tuple[Decimal, Quote]] = {}
    for quote in quotes_followed(comparison, policy):
        if quote.standing is Standing.COUNTS and quote.price:
            best_by_site.setdefault(quote.site_name, (_figure_of(quote.price, quote, comparison), quote))
    if not best_by_site:
        return None
    figure = _WAYS_TO_FOLLOW[policy.follow]([price for price, _ in best_by_site.values()])
    _, nearest = min(best_by_site.values(), key=lambda pair: abs(pair[0] - figure))
    return Followed(figure=Money(figure, comparison.currency).rounded(), nearest=nearest)


def _figure_of(price: Decimal, quote: Quote, comparison: Comparison) -> Decimal:
    """Give the figure to follow for one offer.

    If its shipping is unknown, we cut only to its shelf price, and rise only as if it shipped free.
    """
    if not quote.shipping_unknown or not comparison.our_figure:
        return price
    return max(price, min(comparison.our_figure, comparison.delivered(price)))
