"""A merchant's own WooCommerce and Shopify on loopback, with the replies, limits and errors that their APIs document.

shop = WooCommerce(server)        # or Shopify(server, clock)
shop.add("A-1", "10000")
monkeypatch.setenv("SHOP_WRITE_KEY", shop.key)
context = workspace(more=shop.settings)
"""

import base64
import json
import re
from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import parse_qsl, urlsplit

from tests.support.server import Reply


@dataclass
class Item:
    id: int
    sku: str
    price: str  # WooCommerce's regular price
    parent: int | None = None
    sale_price: str = ""
    on_sale: bool = False
    sale_ends: str | None = None
    compare_at: str | None = None
    handle: str = ""
    options: tuple = ("Default Title",)
    refusal: str | None = None  # the error that a write gets
    edits: int = 0

    def edit(self, **fields):
        vars(self).update(fields)
        self.edits += 1


def json_reply(value, status=200, **headers):
    return Reply(json.dumps(value), status, {"Content-Type": "application/json", "ETag": None, **headers})


class OwnShop:
    def __init__(self, server, currency="CLP"):
        self.server = server
        self.currency = currency
        self.items = []
        self.writes = []  # (SKU, the fields sent), for every item of every write that was carried out
        self.may_write = True
        self.before_write = []  # functions, each used once; one that gives a Reply answers in the shop's place
        self.after_write = []  # likewise, once the write is carried out
        self.stores = str  # what the shop makes of a price that it is sent
        self.settings = f'[apply]\nplatform = "{self.platform}"\nurl = "{server.url}"\n'
        server.fallback = lambda handler: self.answer(handler.visit)

    def add(self, sku, price, **fields):
        self.items.append(Item(id=len(self.items) + 1, sku=sku, price=str(price), **fields))
        return self.items[-1]

    def price_of(self, sku):
        (item,) = [item for item in self.items if item.sku == sku]
        return Decimal(item.sale_price if item.on_sale else item.price)

    def _with_mishaps(self, write):
        instead = self.before_write and self.before_write.pop(0)()
        if instead:
            return instead
        reply = write()
        return (self.after_write and self.after_write.pop(0)()) or reply


class WooCommerce(OwnShop):
    platform = "woocommerce"
    key = "ck_0123456789:cs_9876543210"

    def answer(self, visit):
        url = urlsplit(visit.path)
        route = url.path.removeprefix("/wp-json/wc/v3/")
        query = dict(parse_qsl(url.query))
        if visit.headers["Authorization"] != "Basic " + base64.b64encode(self.key.encode()).decode():
            return self._error(401, "woocommerce_rest_authentication_error", "Consumer secret is invalid.")
        if route == "data/currencies/current":
            return json_reply({"code": self.currency})
        if found := re.fullmatch(r"products/(\d+)", route):
            records = [self._record(item) for item in self.items if item.id == int(found[1])]
            if not records:
                return self._error(404, "woocommerce_rest_product_invalid_id", "Invalid ID.")
            return json_reply(records[0])
        found = re.fullmatch(r"products(?:/(\d+)/variations)?(/batch)?", route)
        if not found:
            return self._error(404, "rest_no_route", "No route was found matching the URL and request method.")
        parent = found[1] and int(found[1])
        if found[2]:
            return self._with_mishaps(lambda: self._batch(parent, json.loads(visit.body)["update"]))
        return self._list(parent, query)

    def _list(self, parent, query):
        per_page = int(query.get("per_page", 10))
        if per_page > 100:
            return self._error(400, "rest_invalid_param", "Invalid parameter(s): per_page")
        if "sku" in query:
            skus = [query["sku"].lower(), *query["sku"].lower().split(",")]
            items = [item for item in self.items if item.sku.lower() in skus]
        else:
            ids = query["include"].split(",")
            items = [item for item in self.items if item.parent == parent and str(item.id) in ids]
        return json_reply([self._record(item) for item in items[:per_page]])

    def _batch(self, parent, updates):
        if not self.may_write:
            message = "The API key provided does not have write permissions."
            return self._error(401, "woocommerce_rest_authentication_error", message)
        if len(updates) > 100:
            message = "Unable to accept more than 100 items for this request."
            return self._error(413, "woocommerce_rest_request_entity_too_large", message)
        return json_reply({"update": [self._update(parent, dict(update)) for update in updates]})

    def _update(self, parent, fields):
        item_id = fields.pop("id")
        item = next((item for item in self.items if item.id == item_id and item.parent == parent), None)
        if not item or item.refusal:
            message = item.refusal if item else "Invalid ID."
            return {"id": item_id, "error": {"code": "woocommerce_rest_error", "message": message}}
        self.writes.append((item.sku, fields))
        if "regular_price" in fields:
            item.edit(price=self.stores(fields["regular_price"]))
        if "sale_price" in fields:
            item.edit(sale_price=self.stores(fields["sale_price"]))
        if item.sale_price and Decimal(item.sale_price) >= Decimal(item.price):
            item.edit(sale_price="", on_sale=False)
        return self._record(item)

    def _record(self, item):
        return {
            "id": item.id,
            "parent_id": item.parent or 0,
            "type": "variation" if item.parent else "simple",
            "sku": item.sku,
            "regular_price": item.price,
            "sale_price": item.sale_price,
            "on_sale": item.on_sale,
            "date_on_sale_to_gmt": item.sale_ends,
            "date_modified_gmt": f"2030-01-01T00:00:{item.edits:02d}",
        }

    def _error(self, status, code, message):
        return json_reply({"code": code, "message": message, "data": {"status": status}}, status)


class Shopify(OwnShop):
    """Each call costs points from a bucket that refills by the second, and is THROTTLED when they are lacking."""

    platform = "shopify"
    key = "client-0123456789:shpss_9876543210"
    token = "shpat_0011223344"

    def __init__(self, server, clock, currency="CLP"):
        super().__init__(server, currency)
        self.clock = clock
        self.bucket = 2000
        self.restore_rate = 100
        self.throttled = 0
        self._counted_at = clock.now()

    def answer(self, visit):
        if visit.path == "/admin/oauth/access_token":
            return self._grant(dict(parse_qsl(visit.body.decode())))
        if not re.fullmatch(r"/admin/api/\d{4}-\d\d/graphql.json", visit.path):
            return json_reply({"errors": "Not Found"}, 404)
        if visit.headers["X-Shopify-Access-Token"] != self.token:
            return json_reply({"errors": "[API] Invalid API key or access token"}, 401)
        body = json.loads(visit.body)
        operation = body["query"].split()[1].partition("(")[0]
        if throttled := self._charge(202 if operation in ("BySku", "ByHandle") else 10):
            return throttled
        if operation == "Write":
            return self._with_mishaps(lambda: self._write(body["variables"]))
        return json_reply({"data": self._read(operation, body["variables"])})

    def _grant(self, form):
        if form["grant_type"] != "client_credentials" or f"{form['client_id']}:{form['client_secret']}" != self.key:
            return json_reply({"error": "invalid_request", "error_description": "Invalid client secret"}, 400)
        return json_reply({"access_token": self.token, "scope": "write_products", "expires_in": 86399})

    def _charge(self, cost):
        now = self.clock.now()
        self.bucket = min(2000, self.bucket + (now - self._counted_at).total_seconds() * self.restore_rate)
        self._counted_at = now
        if cost <= self.bucket:
            self.bucket -= cost
            return None
        self.throttled += 1
        status = {"maximumAvailable": 2000.0, "currentlyAvailable": int(self.bucket), "restoreRate": self.restore_rate}
        errors = [{"message": "Throttled", "extensions": {"code": "THROTTLED"}}]
        return json_reply(
            {"errors": errors, "extensions": {"cost": {"requestedQueryCost": cost, "throttleStatus": status}}}
        )

    def _read(self, operation, variables):
        if operation == "Currency":
            return {"shop": {"currencyCode": self.currency}}
        if operation == "ById":
            variants = {variant["id"]: variant for variant in map(self._variant, self.items)}
            return {"nodes": [variants.get(variant_id) for variant_id in variables["ids"]]}
        if operation == "ByHandle":
            items = [item for item in self.items if item.handle == variables["handle"]]
            return {"productByIdentifier": {"variants": self._page(items, variables)} if items else None}
        phrases = re.findall(r'sku:"((?:[^"\\]|\\.)*)"', variables["search"])
        skus = tuple(re.sub(r"\\(.)", r"\1", phrase).lower() for phrase in phrases)
        items = [item for item in self.items if item.sku.lower().startswith(skus)]  # the search is not exact
        return {"productVariants": self._page(items, variables)}

    def _page(self, items, variables):
        start = int(variables["after"] or 0)
        info = {"hasNextPage": len(items) > start + 100, "endCursor": str(start + 100)}
        return {"nodes": [self._variant(item) for item in items[start : start + 100]], "pageInfo": info}

    def _write(self, variables):
        if not self.may_write:
            message = "Access denied for productVariantsBulkUpdate field. Required access: `write_products`."
            errors = [{"message": message, "extensions": {"code": "ACCESS_DENIED"}}]
            return json_reply({"errors": errors, "data": {"productVariantsBulkUpdate": None}})
        own = [item for item in self.items if self._variant(item)["product"]["id"] == variables["productId"]]
        by_id = {self._variant(item)["id"]: item for item in own}
        changes = [(by_id.get(fields.pop("id")), fields) for fields in variables["variants"]]
        errors = [item.refusal if item else "Product variant does not exist" for item, _ in changes]
        errors = [{"message": message} for message in errors if message]
        for item, fields in [] if errors else changes:
            self.writes.append((item.sku, fields))
            item.edit(price=self.stores(fields["price"]))
        return json_reply({"data": {"productVariantsBulkUpdate": {"userErrors": errors}}})

    def _variant(self, item):
        return {
            "id": f"gid://shopify/ProductVariant/{item.id}",
            "sku": item.sku or None,
            "price": f"{Decimal(item.price):.2f}",
            "compareAtPrice": item.compare_at,
            "updatedAt": f"2030-01-01T00:00:{item.edits:02d}Z",
            "product": {"id": f"gid://shopify/Product/{item.parent or 1000 + item.id}"},
            "selectedOptions": [{"value": option} for option in item.options],
        }


def store_batch(context, prices, batch_id="b1", **row_fields):
    """Put an approved batch in the ledger. `prices` maps a SKU to its old and its new price."""
    from pricedawn.model.ledger import ApprovedPrice, Batch, Evidence
    from pricedawn.store.tables.ledger import APPROVED_PRICES, BATCHES

    rows = []
    for sku, (old, new) in prices.items():
        evidence = Evidence(day=context.today, suggested_price=Decimal(new), rival="lila", rival_price=Decimal(new))
        prices_of_row = {"old_price": Decimal(old), "new_price": Decimal(new)}
        rows.append(ApprovedPrice(batch=batch_id, sku=sku, title=sku, evidence=evidence, **prices_of_row, **row_fields))
    context.store.put(APPROVED_PRICES, rows)
    batch = Batch(id=batch_id, approved_at=context.clock.now(), currency=context.settings.shop.currency, size=len(rows))
    context.store.put(BATCHES, [batch])
    return batch_id
