"""[pricing]: whose prices count, and what advice to give."""

from dataclasses import fields
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from pricedawn.model.money import Money
from pricedawn.model.other_prices import PriceKind
from pricedawn.model.policy import Policy, Strategy
from pricedawn.model.product import Product
from pricedawn.settings.fields import Section, Share, Texts, listed
from pricedawn.settings.product_filter import ProductFilter

Amount = Annotated[Decimal, Field(gt=0, lt=10**12)]


class _Choices(Section):
    """What the whole shop and each rule can set. A key that is left out is inherited."""

    strategy: Strategy | None = None
    undercut_share: Annotated[Share, Field(gt=0)] | None = None
    undercut_amount: Amount | None = None
    against: Texts = ()
    endings: Annotated[tuple[Amount, ...], BeforeValidator(listed)] = ()
    max_step: Annotated[Share, Field(gt=0)] | None = None
    raise_prices: bool = True
    min_margin: Share = Decimal(0)

    @model_validator(mode="after")
    def _one_way_to_undercut(self) -> Self:
        if self.undercut_share and self.undercut_amount:
            raise ValueError("set undercut_share or undercut_amount, not both")
        if (self.undercut_share or self.undercut_amount) and self.strategy not in (None, "undercut"):
            raise ValueError(f'strategy is "{self.strategy}", so nothing is undercut. Remove one of the two keys')
        return self

    def choices(self) -> dict[str, Any]:
        """Give the fields of a `Policy` that were set here."""
        chosen = {key.name: getattr(self, key.name) for key in fields(Policy) if key.name in self.model_fields_set}
        chosen = {name: value for name, value in chosen.items() if value is not None}
        if self.undercut_share or self.undercut_amount:
            chosen |= {"strategy": "undercut", "undercut_amount": self.undercut_amount}
        return chosen


class PricingRule(_Choices, ProductFilter):
    @model_validator(mode="after")
    def _names_its_products(self) -> Self:
        if not self.names_products:
            raise ValueError("name a brand or a category, a tag or a sku. Keys for the whole shop go under [pricing]")
        return self


class PricingSettings(_Choices):
    ignore_sellers: Texts = ()
    count: Annotated[tuple[PriceKind, ...], BeforeValidator(listed)] = ()  # other prices that decide verdicts
    with_shipping: bool = False
    rules: Annotated[tuple[PricingRule, ...], BeforeValidator(listed)] = ()

    def policy_for(self, currency: str, brand: str | None, category: str | None) -> Policy:
        """Work out the policy of a brand and a category, without the rules that name single products or tags."""
        return self.policy_of(Product(sku="", title="", brand=brand, category=category), currency)

    def policy_of(self, product: Product, currency: str) -> Policy:
        """Work out a product's policy.

        The narrower rule has the last word: shop, category, brand, tag, SKU. Among equals, the later one does.
        """
        chosen = self.choices()
        for rule in sorted(self.rules, key=lambda rule: rule.narrowness):
            if rule.picks(product):
                chosen |= rule.choices()
        chosen["endings"] = tuple(end for end in chosen.get("endings", ()) if can_be_charged(end, currency))
        return Policy(**chosen)


def can_be_charged(amount: Decimal, currency: str) -> bool:
    return Money(amount, currency).rounded() == amount
