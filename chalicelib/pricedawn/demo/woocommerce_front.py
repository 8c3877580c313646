"""An invented shop that answers as WooCommerce does, with its public Store API."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

from pricedawn.demo.platform_front import PlatformFront, json_answer
from pricedawn.demo.storefront import ShopAnswer
from pricedawn.demo.wares import Variant, Ware

T = TypeVar("T")


class WooCommerceFront(PlatformFront):
    template = "woocommerce.html"
    product_path = "/producto/{}/"

    def api(self, origin: str, path: str, query: dict[str, str]) -> ShopAnswer | None:
        if path != "/wp-json/wc/store/v1/products":
            return None
        if query.get("type") != "variation":
            return paged(self.wares(), query, lambda ware: self._product(origin, ware))
        parents = set(filter(None, query.get("parent", "").split(",")))
        variable = (ware for ware in self.wares() if is_variable(ware) and (not parents or str(ware.id) in parents))
        pairs = [(ware, variant) for ware in variable for variant in ware.variants]
        return paged(pairs, query, lambda pair: self._variation(origin, *pair))

    def state(self, ware: Ware) -> object:
        return is_variable(ware) and [
            {
                "variation_id": variant.id,
                "attributes": {"attribute_formato": variant.option},
                "sku": variant.sku,
                "global_unique_id": variant.gtin,
                "display_price": variant.tag.price,
                "display_regular_price": variant.tag.was_price or variant.tag.price,
                "is_in_stock": variant.tag.in_stock,
            }
            for variant in ware.variants
        ]

    def _product(self, origin: str, ware: Ware) -> dict[str, object]:
        variable = is_variable(ware)
        return self._record(origin, ware, min(ware.variants, key=lambda each: each.tag.price)) | {
            "id": ware.id,
            "type": "variable" if variable else "simple",
            "sku": "" if variable else ware.variants[0].sku,
            "short_description": f"<p>De {ware.brand}.</p>",
            "description": f"<p>{ware.description}</p>",
            "brands": [{"name": ware.brand}],
            "tags": [{"name": "perfume"}, {"name": "regalo"}],
            "variations": [{"id": variant.id} for variant in ware.variants if variable],
        }

    def _variation(self, origin: str, ware: Ware, variant: Variant) -> dict[str, object]:
        record = self._record(origin, ware, variant)
        return record | {
            "type": "variation",
            "parent": ware.id,
            "variation": f"Formato: {variant.option}",
            "permalink": f"{record['permalink']}?attribute_formato={variant.option}",
        }

    def _record(self, origin: str, ware: Ware, variant: Variant) -> dict[str, object]:
        tag = variant.tag
        prices = {"price": str(tag.price), "regular_price": str(tag.was_price or tag.price), "price_range": None}
        return {
            "id": variant.id,
            "name": ware.title,
            "permalink": origin + self.product_path.format(ware.slug),
            "sku": variant.sku,
            "prices": {**prices, "currency_code": "CLP", "currency_minor_unit": 0},
            "is_in_stock": tag.in_stock,
        }


def is_variable(ware: Ware) -> bool:
    return ware.variants[0].option is not None


def paged(items: Sequence[T], query: dict[str, str], record: Callable[[T], object]) -> ShopAnswer:
    size, page = int(query.get("per_page", 10)), int(query.get("page", 1))
    if size > 100:
        return json_answer({"code": "rest_invalid_param"}, 400)
    headers = {"X-WP-Total": str(len(items)), "X-WP-TotalPages": str(math.ceil(len(items) / size))}
    return json_answer([record(item) for item in items[(page - 1) * size : page * size]], headers=headers)
