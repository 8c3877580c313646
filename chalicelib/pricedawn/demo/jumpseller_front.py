"""An invented shop that answers as Jumpseller does: a sitemap and pages, and no list."""

from pricedawn.demo.platform_front import PlatformFront
from pricedawn.demo.wares import Ware


class JumpsellerFront(PlatformFront):
    template = "jumpseller.html"
    product_path = "/{}"

    def state(self, ware: Ware) -> object:
        return [
            {
                "variant": {
                    "id": variant.id,
                    "sku": variant.sku,
                    "barcode": variant.gtin,
                    "price": variant.tag.was_price or variant.tag.price,
                    "discount": (variant.tag.was_price or variant.tag.price) - variant.tag.price,
                    "stock": 9 * variant.tag.in_stock,
                    "stock_unlimited": False,
                },
                "values": [{"value": {"name": variant.option}}] if variant.option else [],
            }
            for variant in ware.variants
        ]
