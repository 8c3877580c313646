"""A product as output records write it."""

from pricedawn.model.money import money_field
from pricedawn.model.product import Product


def product_record(product: Product, currency: str | None) -> dict[str, object]:
    """Give the fields that `pricedawn catalog --json` prints."""
    return {
        "sku": product.sku,
        "title": product.title,
        "brand": product.brand,
        "mpn": product.mpn,
        "gtin": product.gtin,
        "description": product.description,
        "category": product.category,
        "price": money_field(product.price, currency),
        "cost": money_field(product.cost, currency),
        "stock": product.stock,
        "units_sold": product.units_sold,
        "vat": None if product.vat is None else f"{product.vat.normalize():f}",
        "tags": list(product.tags),
        "rrp": money_field(product.rrp, currency),
        "supplier": product.supplier,
        "order_quantity": product.order_quantity,
    }
