"""An invented shop that answers as Shopify does."""

from pricedawn.demo.platform_front import PlatformFront, json_answer
from pricedawn.demo.storefront import ShopAnswer
from pricedawn.demo.wares import Ware


class ShopifyFront(PlatformFront):
    template = "shopify.html"
    product_path = "/products/{}"
    robots = f"# we use Shopify as our ecommerce platform\n\n{PlatformFront.robots}"
    reach = 25_000

    def api(self, origin: str, path: str, query: dict[str, str]) -> ShopAnswer | None:
        if path == "/meta.json":
            return json_answer({"currency": "CLP", "published_products_count": len(self.wares())})
        if path == "/products.json":
            limit, page = min(int(query.get("limit", 30)), 250), int(query.get("page", 1))
            if limit * page > self.reach:
                return json_answer({"errors": f"Page * Limit exceeds the {self.reach} limit."}, 400)
            return json_answer(
                {"products": [_product(each) for each in self.wares()[(page - 1) * limit : page * limit]]}
            )
        ware = self.by_path().get(path.removesuffix(".json"))
        return json_answer({"product": _product(ware, barcodes=True)}) if ware else None

    def state(self, ware: Ware) -> object:
        variants = [
            {"id": v.id, "price": v.tag.price * 100, "name": ware.title, "public_title": v.option, "sku": v.sku}
            for v in ware.variants
        ]
        return {"product": {"id": ware.id, "vendor": ware.brand, "variants": variants}, "page": {"pageType": "product"}}


def _product(ware: Ware, barcodes: bool = False) -> dict[str, object]:
    variants = [
        {
            "id": variant.id,
            "title": variant.option or "Default Title",
            "sku": variant.sku,
            "price": str(variant.tag.price),
            "compare_at_price": variant.tag.was_price and str(variant.tag.was_price),
            **({"barcode": variant.gtin, "price_currency": "CLP"} if barcodes else {"available": variant.tag.in_stock}),
        }
        for variant in ware.variants
    ]
    about = {"title": ware.title, "handle": ware.slug, "body_html": f"<p>{ware.description}</p>", "vendor": ware.brand}
    about["tags"] = "perfume, regalo"
    return {"id": ware.id, **about, "variants": variants, "images": []}
