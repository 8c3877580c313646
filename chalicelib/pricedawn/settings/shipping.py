"""The keys that say what delivery costs, which the shop and each site take."""

from decimal import Decimal
from typing import Annotated, Self

from pydantic import Field, model_validator

from pricedawn.model.other_prices import Shipping
from pricedawn.settings.fields import Section

_Amount = Annotated[Decimal, Field(ge=0, lt=10**12)]


class ShippingKeys(Section):
    """Both amounts are in that shop's own currency, and with VAT."""

    shipping: _Amount | None = None
    free_shipping_from: _Amount | None = None

    @property
    def shipping_terms(self) -> Shipping | None:
        if self.shipping is None:
            return None
        return Shipping(cost=self.shipping, free_from=self.free_shipping_from)

    @model_validator(mode="after")
    def _threshold_has_a_cost(self) -> Self:
        if self.free_shipping_from is not None and self.shipping is None:
            raise ValueError("free_shipping_from needs shipping: add what a smaller order pays")
        return self
