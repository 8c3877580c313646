"""Tell which supplier a name in the catalogue means, and whether a text gives a supplier away."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from pricedawn.model.product import Product
from pricedawn.text.names import name_key
from pricedawn.text.tokens import fold

_SHORTEST_INSIDE_A_WORD = 4  # letters; a shorter name turns up in other words by chance


class SupplierNames:
    def __init__(self, spellings: Mapping[str, str], products: Iterable[Product]) -> None:
        """`spellings` gives a supplier's site name for each way to write it: that name, its host and any alias."""
        self._by_key = {name_key(spelling): name for spelling, name in spellings.items()}
        in_catalog = {product.supplier for product in products if product.supplier}
        self._in_catalog = {self.site_called(name) for name in in_catalog}
        self.named_in = lru_cache(10_000)(self._named_in)

    def site_called(self, name: str | None) -> str | None:
        return self._by_key.get(name_key(name)) if name else None

    def may_supply(self, site_name: str, product: Product) -> bool:
        """Tell whether we may be buying the product from this supplier. We may, unless the catalogue rules it out.

        A name that is no site's rules it out only if the catalogue calls this supplier by its name elsewhere.
        Otherwise it could be this supplier's legal name or its code.
        """
        if not product.supplier:
            return True
        current = self.site_called(product.supplier)
        if current:
            return current == site_name
        return site_name not in self._in_catalog or site_name in self.named_in(product.supplier)

    def _named_in(self, text: str) -> frozenset[str]:
        """Give the suppliers whose names are somewhere in the text."""
        joined = name_key(text)
        words = re.findall(r"[^\W_]+", fold(text))
        return frozenset(
            name
            for key, name in self._by_key.items()
            if key in words or (len(key) >= _SHORTEST_INSIDE_A_WORD and key in joined)
        )
