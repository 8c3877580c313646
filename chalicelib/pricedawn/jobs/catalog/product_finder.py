"""Which of our products a person means."""

from collections.abc import Callable, Sequence
from functools import cached_property

from pricedawn.model.product import Product
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.names import name_key


def _as_retyped(sku: str) -> str:
    """A spreadsheet drops leading zeros, and a phone adds capitals."""
    return sku.casefold().removeprefix("'").lstrip("0")


class ProductFinder:
    def __init__(self, products: Sequence[Product]) -> None:
        self.by_sku = {product.sku: product for product in products}

    def find(self, text: str) -> Product | None:
        """By SKU, barcode or whole name. None unless it names exactly one."""
        text = " ".join(text.split())
        return (
            self.by_sku.get(text)
            or self._retyped.get(_as_retyped(text))
            or self._barcodes.get(parse_gtin(text) or "")
            or self._names.get(name_key(text))
        )

    @cached_property
    def _retyped(self) -> dict[str, Product | None]:
        return self._index(lambda product: _as_retyped(product.sku))

    @cached_property
    def _barcodes(self) -> dict[str, Product | None]:
        return self._index(lambda product: product.gtin)

    @cached_property
    def _names(self) -> dict[str, Product | None]:
        return self._index(lambda product: name_key(product.title))

    def _index(self, key_of: Callable[[Product], str | None]) -> dict[str, Product | None]:
        index: dict[str, Product | None] = {}
        for product in self.by_sku.values():
            if key := key_of(product):
                index[key] = None if key in index else product
        return index
