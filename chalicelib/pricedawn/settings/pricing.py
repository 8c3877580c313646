"""[pricing]: whose prices count, and what advice to give."""

from dataclasses import fields
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pricedawn.model.money import Money
from pricedawn.model.other_prices import PriceKind
from pricedawn.model.policy import Follow, IfCannotWin, Policy, Strategy
from pricedawn.model.product import Product
from pricedawn.settings.fields import Section, Share, Text, Texts, listed
from pricedawn.settings.product_filter import Filtered, ProductFilter

Amount = Annotated[Decimal, Field(gt=0, lt=10**12)]
_MOST_VALUES_IN_A_NAME = 3


def _offset_share(value: object) -> object:
    if isinstance(value, int | float) and abs(value) >= 1:
        raise ValueError(f"write a share between -1 and 1: {value / 100:g} for {value:g}%")
    return value


def _ceiling(value: object) -> object:
    if value != "rrp" and not (isinstance(value, int | float | Decimal) and value > 0):
        raise ValueError(f'write "rrp" for the recommended price, or an amount, not {value!r}')
    return value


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
    follow: Follow = "lowest"
    offset_share: Annotated[Decimal, Field(gt=-1, lt=1), BeforeValidator(_offset_share)] | None = None
    offset_amount: Annotated[Decimal, Field(gt=-(10**12), lt=10**12)] | None = None
    ceiling: Annotated[Literal["rrp"] | Amount, BeforeValidator(_ceiling)] | None = None
    if_cannot_win: IfCannotWin = "floor"

    @property
    def _has_offset(self) -> bool:
        return self.offset_share is not None or self.offset_amount is not None

    @model_validator(mode="after")
    def _one_offset(self) -> Self:
        if self.offset_share and self.offset_amount:
            raise ValueError("set offset_share or offset_amount, not both")
        if self._has_offset and (self.undercut_share or self.undercut_amount or self.strategy not in (None, "match")):
            raise ValueError(
                "an offset stands in for strategy and undercut. A negative one undercuts. Remove the others"
            )
        return self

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
        if self._has_offset:
            chosen["strategy"] = "match"
        if "strategy" in chosen:  # so that a wider rule's offset is not inherited
            chosen = {"offset_share": Decimal(0), "offset_amount": Decimal(0)} | chosen
        return chosen


class PricingRule(_Choices, ProductFilter):
    name: Text | None = None
    min_stock: int | None = None
    max_stock: int | None = None

    @model_validator(mode="after")
    def _names_its_products(self) -> Self:
        if not self.names_products and not self.is_by_stock:
            raise ValueError(
                "name a brand or a category, a tag, a sku, min_stock or max_stock. "
                "Keys for the whole shop go right under [pricing]"
            )
        if self.min_stock is not None and self.max_stock is not None and self.min_stock > self.max_stock:
            raise ValueError("min_stock is over max_stock, so no product fits")
        return self

    @property
    def is_by_stock(self) -> bool:
        return self.min_stock is not None or self.max_stock is not None

    @cached_property
    def label(self) -> str:
        """The rule's name, or else what it picks, in a form that needs no language."""
        if self.name:
            return self.name
        values = [*self.brand, *self.category, *self.tag, *self.sku]
        if len(values) > _MOST_VALUES_IN_A_NAME:
            values[_MOST_VALUES_IN_A_NAME:] = ["…"]
        if self.min_stock is not None:
            values.append(f"stock ≥ {self.min_stock}")
        if self.max_stock is not None:
            values.append(f"stock ≤ {self.max_stock}")
        return ", ".join(values)

    def picks(self, product: Filtered) -> bool:
        """Tell whether the rule is for this product. One by stock is never for a product whose stock is unknown."""
        stock = product.stock
        if self.min_stock is not None and (stock is None or stock < self.min_stock):
            return False
        if self.max_stock is not None and (stock is None or stock > self.max_stock):
            return False
        return super().picks(product)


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

        The narrower rule has the last word: shop, category, brand, tag, stock, SKU. Among equals, the later does.
        """
        chosen = self.choices()
        for rule in self._rules_widest_first:
            if rule.picks(product):
                chosen |= rule.choices() | {"name": rule.label}
        chosen["endings"] = tuple(end for end in chosen.get("endings", ()) if can_be_charged(end, currency))
        return Policy(**chosen)

    @cached_property
    def _rules_widest_first(self) -> list[PricingRule]:
        return sorted(self.rules, key=lambda rule: (bool(rule.sku), rule.is_by_stock, rule.narrowness))


def can_be_charged(amount: Decimal, currency: str) -> bool:
    return Money(amount, currency).rounded() == amount
