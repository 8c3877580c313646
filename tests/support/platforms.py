"""Loopback shops that answer as each platform's documentation says."""

import base64
from dataclasses import replace
from urllib.parse import parse_qs

from pricedawn.demo.market import Shop as Look
from pricedawn.demo.platform_front import PlatformFront, json_answer
from pricedawn.demo.wares import many_wares
from pricedawn.demo.woocommerce_front import WooCommerceFront, is_variable, paged
from tests.support.server import Reply

KEY = "ck_1:cs_2"


def run_on(shop, front, count):
    """Let the shop answer as the front does. Its `replies` come first, and `shop.wares` can be replaced."""
    shop.wares = many_wares(count)
    shop.front = front(Look(key="lila", name="Lila", colour="#000"), lambda: shop.wares)

    def answer(request):
        shop.front.authorization = request.headers["Authorization"]
        made = shop.front.answer(shop.url, request.path)
        return Reply(made.body, made.status, {"Content-Type": made.content_type, **made.headers})

    shop.replies.clear()
    shop.fallback = answer
    return shop


def intercept(shop, part, change):
    """`change` takes the usual reply to any address that holds `part`, and gives another or None."""
    usual = shop.fallback

    def answer(request):
        reply = usual(request)
        return (change(reply) if part in request.path else None) or reply

    shop.fallback = answer
    return lambda: setattr(shop, "fallback", usual)


def repriced(ware, price):
    return replace(ware, variants=tuple(replace(v, tag=replace(v.tag, price=price)) for v in ware.variants))


class WooCommerceWithRest(WooCommerceFront):
    def api(self, origin, path, query):
        if not path.startswith("/wp-json/wc/v3/"):
            return super().api(origin, path, query)
        if self.authorization != f"Basic {base64.b64encode(KEY.encode()).decode()}":
            return json_answer({"code": "woocommerce_rest_cannot_view"}, 401)
        if path.endswith("/data/currencies/current"):
            return json_answer({"code": "CLP", "symbol": "$"})
        if path.endswith("/variations"):
            ware = next(ware for ware in self.wares() if f"/{ware.id}/" in path)
            return paged(ware.variants, query, lambda variant: self._rest(origin, ware, variant))
        return paged(self.wares(), query, lambda ware: self._rest_product(origin, ware))

    def _rest_product(self, origin, ware):
        variations = [variant.id for variant in ware.variants if is_variable(ware)]
        own = {"id": ware.id, "name": ware.title, "description": "Larga.", "short_description": "Corta."}
        kind = {"type": "variable" if variations else "simple", "variations": variations}
        return self._rest(origin, ware, ware.variants[0]) | own | kind

    def _rest(self, origin, ware, variant):
        return {
            "id": variant.id,
            "status": "publish",
            "permalink": origin + self.product_path.format(ware.slug),
            "sku": variant.sku,
            "global_unique_id": variant.gtin,
            "price": str(variant.tag.price),
            "regular_price": str(variant.tag.was_price or variant.tag.price),
            "stock_status": "instock",
            "attributes": [{"name": "Formato", "option": variant.option}],
        }


class VtexFront(PlatformFront):
    """Products lie in the categories /1/11/, /1/12/ and /2/, by their ids."""

    template = "platform.html"
    product_path = "/{}/p"
    reach = 2500
    channel = 1
    sellers = ("Lila",)

    def state(self, ware):
        return None

    sold_out = frozenset()  # ids of products

    def answer(self, origin, target):
        self.filters = parse_qs(target.partition("?")[2]).get("fq", [])
        made = super().answer(origin, target)
        made = replace(made, body=made.body.replace(b'"CLP"', b'"ARS"'))
        mark = b'<meta name="currency" content="ARS"><img data-src="https://lila.vtexassets.com/a.png">'
        return replace(made, body=made.body + mark) if target == "/" else made

    def api(self, origin, path, query):
        if path.startswith("/api/catalog_system/pub/category/tree/"):
            return json_answer([{"id": 1, "children": [{"id": 11}, {"id": 12}]}, {"id": 2, "children": []}])
        if path != "/api/catalog_system/pub/products/search":
            return None
        start, end = int(query["_from"]), int(query["_to"])
        if end - start >= 50 or end > self.reach:
            return json_answer("Parameter _from can't be greater than 2500.", 400)
        category = next((each[2:] for each in self.filters if each.startswith("C:")), "/")
        found = [w for w in self.wares() if ("/1/11/", "/1/12/", "/2/", "/2/")[w.id % 4].startswith(category)]
        for each in self.filters:
            if each.startswith("isAvailable"):
                found = [w for w in found if w.id not in self.sold_out and each.endswith(f"_{self.channel}:1")]
        if any(each.startswith("skuId:") for each in self.filters):
            found = [w for w in found if any(f"skuId:{v.id}" in self.filters for v in w.variants)]
        found.sort(key=lambda ware: ware.title, reverse=query["O"].endswith("DESC"))
        products = [self._product(ware) for ware in found[start : end + 1]]
        return json_answer(products, 206 if len(found) > 50 else 200, {"resources": f"{start}-{end}/{len(found)}"})

    def _product(self, ware):
        def seller(name, tag):
            offer = {"Price": tag.price + len(name) - 3.5, "ListPrice": tag.price, "IsAvailable": True}
            if ware.id in self.sold_out:
                offer = {"Price": 0, "ListPrice": 0, "IsAvailable": False}
            return {"sellerId": name, "sellerName": name, "commertialOffer": offer}

        items = [
            {"itemId": str(v.id), "name": v.option, "ean": v.gtin, "sellers": [seller(s, v.tag) for s in self.sellers]}
            for v in ware.variants
        ]
        return {"productId": str(ware.id), "productName": ware.title, "linkText": ware.slug, "items": items}


def shelf(shop):
    """The price of every variant that the shop sells, by SKU."""
    return {variant.sku: variant.tag.price for ware in shop.wares for variant in ware.variants}


def live(market, name="lila"):
    return {offer.sku: offer.price for offer in market.offers(name) if not offer.withdrawn}
