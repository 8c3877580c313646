"""Which of our products a person means."""

from collections.abc import Callable, Sequence
from functools import cached_property

from pricedawn.model.product import Product
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.names import name_key, sku_key


class ProductFinder:
    def __init__(self, products: Sequence[Product]) -> None:
        self.by_sku = {product.sku: product for product in products}

    def find(self, text: str) -> Product | None:
        """Find a product by its SKU, barcode or whole name. Give None unless the text names exactly one."""
        text = " ".join(text.split())
        return (
            self.by_sku.get(text)
            or self._by_sku_key.get(sku_key(text))
            or self._by_barcode.get(parse_gtin(text) or "")
            or self._by_name.get(name_key(text))
        )

    @cached_property
    def _by_sku_key(self) -> dict[str, Product | None]:
        return self._index(lambda product: sku_key(product.sku))

    @cached_property
    def _by_barcode(self) -> dict[str, Product | None]:
        return self._index(lambda product: product.gtin)

    @cached_property
    def _by_name(self) -> dict[str, Product | None]:
        return self._index(lambda product: name_key(product.title))

    def _index(self, key_of: Callable[[Product], str | None]) -> dict[str, Product | None]:
        """Give the product that has each key, or None for a key that several share."""
        index: dict[str, Product | None] = {}
        for product in self.by_sku.values():
            key = key_of(product)
            if not key:
                continue
            if key in index:
                index[key] = None
            else:
                index[key] = product
        return index
