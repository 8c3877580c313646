"""What holds for every rival and supplier today: our currency, its exchange rates, our VAT and the time."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal

from pricedawn.model.clock import CLOCKS_MAY_DIFFER_BY, is_in_the_future
from pricedawn.model.margin import without_vat
from pricedawn.model.money import Money
from pricedawn.model.offer import Offer
from pricedawn.model.other_prices import PriceKind, Shipping
from pricedawn.model.product import Product

FRESH_FOR = timedelta(hours=48)

IMPLAUSIBLE_FACTOR = 5
"""A price this many times ours, or ours divided by it, is more likely a misreading than a price."""


@dataclass(frozen=True, kw_only=True)
class Market:
    now: datetime
    currency: str  # ours
    vat: Decimal = Decimal(0)
    rates: Mapping[str, Decimal] = field(default_factory=dict)  # our currency for one of theirs
    ignored_sellers: frozenset[str] = frozenset()  # as `name_key` writes them
    counted_kinds: frozenset[PriceKind] = frozenset()  # the other prices that decide verdicts
    our_shipping: Shipping | None = None  # None unless shipping is compared

    def rate_of(self, currency: str) -> Decimal | None:
        """Return what one unit of a currency is worth in ours, or None if that is unknown."""
        if currency == self.currency:
            return Decimal(1)
        return self.rates.get(currency)

    def convert(self, amount: Decimal | None, currency: str) -> Decimal | None:
        """Return an amount in our currency, not rounded. None if there is no amount or no rate."""
        rate = self.rate_of(currency)
        if not amount or not rate:
            return None
        return amount * rate

    def rounded(self, amount: Decimal) -> Decimal:
        """Round an amount to the decimals of our currency."""
        return Money(amount, self.currency).rounded()

    def without_vat(self, price: Decimal) -> Decimal:
        return without_vat(price, self.vat)

    def for_product(self, product: Product) -> "Market":
        """Return the market with this product's VAT."""
        return replace(self, vat=product.vat_or(self.vat))

    def is_stale(self, offer: Offer, nights_off: timedelta) -> bool:
        """Tell whether an offer was seen too long ago. The nights that its site's schedule skips don't count."""
        if is_in_the_future(offer.seen_at, self.now):
            return True
        return self.now - offer.seen_at > FRESH_FOR + nights_off

    def staleness_turns_at(self, offer: Offer, nights_off: timedelta) -> datetime | None:
        """Give the next time at which `is_stale` will answer otherwise, if it ever will."""
        turns = (offer.seen_at - CLOCKS_MAY_DIFFER_BY, offer.seen_at + FRESH_FOR + nights_off)
        return next((moment for moment in turns if moment >= self.now), None)
