"""Read and write our own prices through WooCommerce's REST API."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from pricedawn.language.problem import Problem
from pricedawn.model.shop_price import ShopPrice
from pricedawn.platforms.price_api import ApiRequest, ShopAccess, ShopError, WantedItem, odd_reply, shop_words
from pricedawn.platforms.queries import api_url
from pricedawn.platforms.replies import Reply
from pricedawn.platforms.woocommerce import NAME
from pricedawn.platforms.woocommerce.api_access import authorization
from pricedawn.text.shop_json import amount_at, at, text_at

_PAGE_SIZE = 100  # the most that a list gives, and that a batch takes
_FIELDS = "id,parent_id,type,sku,regular_price,sale_price,on_sale,date_on_sale_to_gmt,date_modified_gmt"
_TYPES_WITH_NO_PRICE = ("variable", "grouped")


class WooCommercePrices:
    """`price` is read-only there. We write `sale_price` while a sale is on, and otherwise `regular_price`."""

    most_decimals = 6

    def __init__(self, shop: ShopAccess) -> None:
        header = authorization(shop.key)
        if not header:
            raise ShopError(Problem.of("apply.bad_key", example="CONSUMER_KEY:CONSUMER_SECRET"))
        self._send = shop.send
        self._root = f"{shop.url}/wp-json/wc/v3"
        self._headers = {"Authorization": header, "Cache-Control": "no-cache"}

    def currency(self) -> str | None:
        reply = self._send(ApiRequest(url=f"{self._root}/data/currencies/current", headers=self._headers))
        return text_at(reply.json_if_any(), "code")

    def find(self, wanted: Sequence[WantedItem]) -> dict[str, list[ShopPrice]]:
        records: dict[str, list[Any]] = {}
        skus = []
        for item in wanted:
            item_id = _id_of(item)
            if item_id:
                records[item.sku] = self._with_id(item_id)
            else:
                skus.append(item.sku)
        found = self._with_skus(skus)
        for sku in skus:  # the shop's search ignores case and accents
            records[sku] = [record for record in found.values() if text_at(record, "sku") == sku]
        return {key: _prices_paid_now(matches) for key, matches in records.items()}

    def read(self, prices: Sequence[ShopPrice]) -> dict[str, ShopPrice]:
        fields = {price.item_id: price.field for price in prices}
        found = {}
        for route, item_ids in _ids_by_route(prices).items():
            for record in self._list(route, include=",".join(item_ids)):
                if record["id"] in fields:
                    found[record["id"]] = _price(record, fields[record["id"]])
        return found

    def write(self, changes: Sequence[tuple[ShopPrice, Decimal]]) -> Iterator[tuple[str, str]]:
        updates = {price.item_id: {"id": int(price.item_id), price.field: f"{figure:f}"} for price, figure in changes}
        for route, item_ids in _ids_by_route(price for price, _ in changes).items():
            body = {"update": [updates[item_id] for item_id in item_ids]}
            url = f"{self._root}/{route}/batch"
            reply = self._send(ApiRequest(url=url, headers=self._headers, json=body, writes=True))
            for record in _records(at(reply.json_if_any(), "update")):
                if record.get("error"):  # an item's error comes inside a 200
                    yield record["id"], shop_words(text_at(record, "error", "message"))

    def _with_skus(self, skus: list[str]) -> dict[str, Any]:
        """Give products and variations by id. The shop splits the filter at commas, so a SKU with one goes alone."""
        filters = [sku for sku in skus if "," in sku]
        filters.append(",".join(sku for sku in skus if "," not in sku))
        found: dict[str, Any] = {}
        for sku_filter in filter(None, filters):
            records = self._list("products", sku=sku_filter)
            if len(records) >= _PAGE_SIZE:  # a second item with one of the SKUs could be on the next page
                raise odd_reply()
            found |= {record["id"]: record for record in records}
        return found

    def _with_id(self, item_id: str) -> list[Any]:
        reply = self._get(f"products/{item_id}")  # unlike the list, this gives a variation too
        if not reply.ok:
            return []
        return _records([reply.json_if_any()])

    def _list(self, route: str, **query: str) -> list[Any]:
        reply = self._get(route, per_page=_PAGE_SIZE, **query)
        if not reply.ok and route != "products":  # the variations' product is gone
            return []
        return _records(reply.json_if_any())

    def _get(self, route: str, **query: object) -> Reply:
        """Ask for the figures as they were entered. Without `context=edit`, plugins may change them on the way."""
        url = api_url(f"{self._root}/{route}", context="edit", _fields=_FIELDS, **query)
        return self._send(ApiRequest(url=url, headers=self._headers))


def _id_of(item: WantedItem) -> str | None:
    """Give the id of a product that has no SKU of its own. WooCommerce's export names it "id:50"."""
    item_id = item.item_id or ""
    if item.shop_row and item.shop_row.platform == NAME and item.sku.startswith("id:"):
        item_id = item.sku.removeprefix("id:")
    return item_id if item_id.isdecimal() else None


def _ids_by_route(prices: Iterable[ShopPrice]) -> dict[str, list[str]]:
    """Group the items by where the API keeps them. Each product's variations have a route of their own."""
    item_ids = defaultdict(list)
    for price in prices:
        route = f"products/{price.parent_id}/variations" if price.parent_id else "products"
        item_ids[route].append(price.item_id)
    return item_ids


def _records(value: Any) -> list[Any]:
    if not isinstance(value, list) or not all((text_at(record, "id") or "").isdecimal() for record in value):
        raise odd_reply()
    return value


def _prices_paid_now(records: list[Any]) -> list[ShopPrice]:
    sold = [record for record in records if record.get("type") not in _TYPES_WITH_NO_PRICE]
    return [_price(record, "sale_price" if record.get("on_sale") is True else "regular_price") for record in sold]


def _price(record: Mapping[str, Any], field: str) -> ShopPrice:
    """Read one field. WooCommerce erases a sale price, even a scheduled one, that is not under the regular price."""
    is_sale = field == "sale_price"
    return ShopPrice(
        item_id=record["id"],
        parent_id=text_at(record, "parent_id") if record.get("type") == "variation" else None,
        field=field,
        figure=amount_at(record, field),
        regular_price=amount_at(record, "regular_price") if is_sale else None,
        sale_price=None if is_sale else amount_at(record, "sale_price"),
        sale_ends=_sale_end(record),
        modified=text_at(record, "date_modified_gmt"),
    )


def _sale_end(record: Mapping[str, Any]) -> datetime | None:
    try:
        return datetime.fromisoformat(text_at(record, "date_on_sale_to_gmt") or "").replace(tzinfo=UTC)
    except ValueError:
        return None
