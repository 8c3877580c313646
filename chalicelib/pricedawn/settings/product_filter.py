"""The keys by which a rule in the settings names its products."""

import re
from functools import cached_property, lru_cache
from typing import Protocol

from pricedawn.settings.fields import Section, Texts
from pricedawn.text.names import name_key


class Filtered(Protocol):
    """A product, or as much of one as a filter reads."""

    @property
    def sku(self) -> str: ...
    @property
    def brand(self) -> str | None: ...
    @property
    def category(self) -> str | None: ...
    @property
    def tags(self) -> tuple[str, ...]: ...
    @property
    def stock(self) -> int | None: ...


@lru_cache(maxsize=20_000)
def _category_path(category: str) -> str:
    """Write a category so that one is part of another exactly when its text is: "A > B" is "/a//b/"."""
    return "".join(f"/{name_key(part)}/" for part in re.split(r"[>/,|]", category))


class ProductFilter(Section):
    """A product must fit every key that is set, and any one of that key's values."""

    brand: Texts = ()
    category: Texts = ()
    tag: Texts = ()
    sku: Texts = ()

    @property
    def names_products(self) -> bool:
        return bool(self.brand or self.category or self.tag or self.sku)

    @property
    def narrowness(self) -> tuple[bool, ...]:
        """A key to sort rules by, so that the narrower one comes later: category, brand, tag, SKU."""
        return bool(self.sku), bool(self.tag), bool(self.brand), bool(self.category)

    @cached_property
    def _skus(self) -> frozenset[str]:
        return frozenset(self.sku)

    def picks(self, product: Filtered) -> bool:
        if self.sku and product.sku not in self._skus:
            return False
        if self.tag and set(map(name_key, self.tag)).isdisjoint(map(name_key, product.tags)):
            return False
        return self.covers(product.brand, product.category)

    def covers(self, brand: str | None, category: str | None) -> bool:
        """Tell whether a brand and a category fit. A rule's category may be any run of the parts of a path."""
        if self.brand and name_key(brand) not in map(name_key, self.brand):
            return False
        path = _category_path(category or "")
        return not self.category or any(_category_path(name) in path for name in self.category)
