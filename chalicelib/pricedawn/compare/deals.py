"""Work out the ways to buy a rival's offer: at its shelf price or at another, each with its shipping."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from pricedawn.compare.market import Market
from pricedawn.model.comparison import Deal
from pricedawn.model.margin import with_vat
from pricedawn.model.other_prices import OtherPrice, Shipping, is_believable_saving


@dataclass(frozen=True, slots=True, kw_only=True)
class PriceTerms:
    """How the amounts that one offer states turn into figures that we compare."""

    market: Market
    currency: str  # of the amounts
    vat_to_add: Decimal  # a share, which is 0 unless the shop's prices are net
    size_ratio: Decimal  # how much an equivalent listing holds for each of ours; otherwise 1
    shipping: Shipping | None  # in our currency; None when it is not compared, or is unknown

    def deals(self, shelf_price: Decimal | None, other_prices: Iterable[OtherPrice]) -> tuple[Deal, ...]:
        """List the deals, the shelf price first. There are none without a shelf price, or without a rate."""
        rate = self.market.rate_of(self.currency)
        if not shelf_price or not rate:
            return ()
        deals = [self._deal(shelf_price * rate, None)]
        for other in other_prices:
            if is_believable_saving(other.price, shelf_price=shelf_price):
                deals.append(self._deal(other.price * rate, other))
        return tuple(deals)

    def deciding_deal(self, deals: Iterable[Deal]) -> Deal | None:
        """Give the cheapest of the deals that may decide a verdict."""
        counted = [deal for deal in deals if not deal.promotion or deal.promotion.kind in self.market.counted_kinds]
        return min(counted, key=lambda deal: deal.total, default=None)

    def _deal(self, converted: Decimal, promotion: OtherPrice | None) -> Deal:
        """Price one unit. It bears the whole of the shipping, which is free if the least order is large enough."""
        paid = with_vat(converted, self.vat_to_add)
        shipping = None
        if self.shipping:
            units = promotion.min_quantity if promotion else 1
            shipping = self.shipping.on(self.market.rounded(paid * units))
        return Deal(price=self.market.rounded(paid / self.size_ratio), shipping=shipping, promotion=promotion)


def shipping_in_our_money(shipping: Shipping, currency: str, *, vat_to_add: Decimal, market: Market) -> Shipping | None:
    """Convert a shop's terms of shipping. Give None if the currency has no rate."""
    rate = market.rate_of(currency)
    if not rate:
        return None
    factor = with_vat(rate, vat_to_add)
    free_from = None
    if shipping.free_from is not None:
        free_from = market.rounded(shipping.free_from * factor)
    return Shipping(cost=market.rounded(shipping.cost * factor), free_from=free_from)
