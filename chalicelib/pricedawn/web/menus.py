"""The values that a filter's menus offer."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pricedawn.model.product import Product
from pricedawn.model.todo import Suggestion

_MOST_OPTIONS = 300


def product_menus(products: Sequence[Product | Suggestion]) -> dict[str, list[str]]:
    return {
        "brand": commonest(product.brand for product in products),
        "category": commonest(product.category for product in products),
        "tag": commonest(tag for product in products for tag in product.tags),
    }


def commonest(values: Iterable[str | None]) -> list[str]:
    counts = Counter(filter(None, values))
    return sorted((value for value, _ in counts.most_common(_MOST_OPTIONS)), key=str.casefold)
