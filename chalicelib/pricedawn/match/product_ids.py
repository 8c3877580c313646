"""Give the market's products ids that last from night to night, through merges and splits."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from pricedawn.model.address import digest
from pricedawn.model.graph import MarketProduct
from pricedawn.model.gtin import Gtin

_ID_FROM_A_BARCODE = re.compile(r"b([0-9a-f]{1,12})")


def id_from_barcode(barcode: Gtin) -> str:
    """Give the id of a product that is known by one barcode alone. It needs no storing."""
    return f"b{int(barcode):x}"


def barcode_in_id(product_id: str) -> Gtin | None:
    """Give the barcode from which an id was made, if it was made from one."""
    found = _ID_FROM_A_BARCODE.fullmatch(product_id)
    if not found:
        return None
    return Gtin(f"{int(found[1], 16):014}")


def names_of(product: MarketProduct) -> list[str]:
    """List what a product can be looked up by, its SKUs first."""
    return [*map(sku_name, product.skus), *map(barcode_name, product.barcodes)]


def sku_name(sku: str) -> str:
    return f"sku:{sku}"


def barcode_name(barcode: Gtin) -> str:
    return f"gtin:{barcode}"


def choose_ids(products: Sequence[MarketProduct], stored: Sequence[MarketProduct]) -> list[str]:
    """Choose an id for each of tonight's products, in their order.

    A stored id goes to the product that has both its SKU and its barcode, else its SKU, else its barcode. So our
    product keeps its id when its barcode is corrected, and when its SKU is renamed.
    """
    id_by_sku = {sku: product.id for product in stored for sku in product.skus}
    id_by_barcode = {barcode: product.id for product in stored for barcode in product.barcodes}
    claims: list[tuple[int, int, str]] = []  # the rank of the claim, the product's place, and the id
    for place, product in enumerate(products):
        by_sku = {id_by_sku[sku] for sku in product.skus if sku in id_by_sku}
        by_barcode = {id_by_barcode[barcode] for barcode in product.barcodes if barcode in id_by_barcode}
        for rank, ids in enumerate((by_sku & by_barcode, by_sku - by_barcode, by_barcode - by_sku)):
            claims.extend((rank, place, product_id) for product_id in ids)

    chosen: dict[int, str] = {}
    taken: set[str] = set()
    for _, place, product_id in sorted(claims):
        if place not in chosen and product_id not in taken:
            chosen[place] = product_id
            taken.add(product_id)
    for place, product in enumerate(products):
        if place not in chosen:
            chosen[place] = next(product_id for product_id in _new_ids(product) if product_id not in taken)
            taken.add(chosen[place])
    return [chosen[place] for place in range(len(products))]


def _new_ids(product: MarketProduct) -> Iterator[str]:
    """Yield ids for a product that inherits none: first those that its barcodes had before we sold it."""
    yield from map(id_from_barcode, product.barcodes)
    for attempt in count():
        yield f"p{digest(names_of(product)[0], attempt)}"


def retired_products(products: Sequence[MarketProduct], stored: Sequence[MarketProduct]) -> list[MarketProduct]:
    """Give what is left of the stored products whose ids nothing has tonight: a pointer to their heir, if any."""
    in_use = {product.id for product in products}
    retired = [product for product in stored if product.id not in in_use]
    if not retired:
        return []
    id_by_name = {name: product.id for product in products for name in names_of(product)}
    return [MarketProduct(id=product.id, merged_into=_heir_of(product, id_by_name)) for product in retired]


def _heir_of(product: MarketProduct, id_by_name: Mapping[str, str]) -> str | None:
    heirs = (id_by_name[name] for name in names_of(product) if name in id_by_name)
    return next(heirs, product.merged_into)
