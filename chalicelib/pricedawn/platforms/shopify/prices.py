"""Read and write our own prices through Shopify's Admin GraphQL API."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from pricedawn.language.problem import Problem
from pricedawn.model.shop_price import ShopPrice
from pricedawn.platforms.price_api import ApiRequest, ShopAccess, ShopError, WantedItem, odd_reply, shop_words
from pricedawn.platforms.replies import Reply, records_at
from pricedawn.platforms.shopify.export import handle_if_keyed_by_it, spare_key
from pricedawn.text.shop_json import amount_at, at, text_at

API_VERSION = "2026-10"  # once Shopify retires it, the oldest version that it still has answers
_MOST_PAGES = 25  # of 100 variants; a product has at most 2,048
_THROTTLED_SECONDS = 2.0  # the least that we wait

_VARIANT = "fragment Variant on ProductVariant { id sku price compareAtPrice updatedAt product { id } }"
CURRENCY = "query Currency { shop { currencyCode } }"
BY_SKU = (
    "query BySku($search: String!, $after: String) { productVariants(first: 100, query: $search, after: $after) "
    "{ nodes { ...Variant } pageInfo { hasNextPage endCursor } } } " + _VARIANT
)
BY_HANDLE = (
    "query ByHandle($handle: String!, $after: String) { productByIdentifier(identifier: {handle: $handle}) "
    "{ variants(first: 100, after: $after) "
    "{ nodes { ...Variant selectedOptions { value } } pageInfo { hasNextPage endCursor } } } } " + _VARIANT
)
BY_ID = "query ById($ids: [ID!]!) { nodes(ids: $ids) { ...Variant } } " + _VARIANT
WRITE = (
    "mutation Write($productId: ID!, $variants: [ProductVariantsBulkInput!]!) "
    "{ productVariantsBulkUpdate(productId: $productId, variants: $variants) { userErrors { message } } }"
)


class ShopifyPrices:
    """The key is an app's "CLIENT_ID:CLIENT_SECRET", which buys a token for a day, or an older app's lasting token."""

    most_decimals = 2

    def __init__(self, shop: ShopAccess) -> None:
        self._send = shop.send
        self._url = f"{shop.url}/admin/api/{API_VERSION}/graphql.json"
        self._headers = {"X-Shopify-Access-Token": _token(shop)}

    def currency(self) -> str | None:
        return text_at(self._ask(CURRENCY, {}), "shop", "currencyCode")

    def find(self, wanted: Sequence[WantedItem]) -> dict[str, list[ShopPrice]]:
        variants: dict[str, list[Any]] = {}
        skus = []
        for item in wanted:
            handle = handle_if_keyed_by_it(item.sku, item.shop_row)
            if item.item_id:
                variants[item.sku] = self._with_ids([f"gid://shopify/ProductVariant/{item.item_id}"])
            elif handle:
                variants[item.sku] = self._with_options(handle, key=item.sku)
            else:
                skus.append(item.sku)
        found = self._with_skus(skus) if skus else []
        for sku in skus:  # the search also gives SKUs that only resemble ours
            variants[sku] = [variant for variant in found if text_at(variant, "sku") == sku]
        return {key: [_price(variant) for variant in matches] for key, matches in variants.items()}

    def read(self, prices: Sequence[ShopPrice]) -> dict[str, ShopPrice]:
        found = map(_price, self._with_ids([price.item_id for price in prices]))
        return {price.item_id: price for price in found}

    def write(self, changes: Sequence[tuple[ShopPrice, Decimal]]) -> Iterator[tuple[str, str]]:
        """Make one call for each product. One error refuses all of that call's variants."""
        by_product = defaultdict(list)
        for price, figure in changes:
            by_product[price.parent_id].append({"id": price.item_id, "price": f"{figure:f}"})
        for product_id, variants in by_product.items():
            data = self._ask(WRITE, {"productId": product_id, "variants": variants}, writes=True)
            errors = records_at(data, "productVariantsBulkUpdate", "userErrors")
            if errors:
                message = shop_words(text_at(errors[0], "message"))
                yield from ((variant["id"], message) for variant in variants)

    def _with_ids(self, item_ids: list[str]) -> list[Any]:
        return records_at(self._ask(BY_ID, {"ids": item_ids}), "nodes")

    def _with_skus(self, skus: list[str]) -> list[Any]:
        escaped = [sku.replace("\\", "\\\\").replace('"', '\\"') for sku in skus]
        search = " OR ".join(f'sku:"{sku}"' for sku in escaped)
        return self._all_pages(BY_SKU, {"search": search}, path=("productVariants",))

    def _with_options(self, handle: str, *, key: str) -> list[Any]:
        matches = []
        for variant in self._all_pages(BY_HANDLE, {"handle": handle}, path=("productByIdentifier", "variants")):
            options = [text_at(option, "value") or "" for option in records_at(variant, "selectedOptions")]
            if spare_key(handle, options) == key:
                matches.append(variant)
        return matches

    def _all_pages(self, query: str, variables: Mapping[str, object], *, path: tuple[str, ...]) -> list[Any]:
        variants = []
        after = None
        for _ in range(_MOST_PAGES):
            page = at(self._ask(query, {**variables, "after": after}), *path)
            variants += records_at(page, "nodes")
            if not at(page, "pageInfo", "hasNextPage"):
                return variants
            after = text_at(page, "pageInfo", "endCursor")
        raise odd_reply()

    def _ask(self, query: str, variables: Mapping[str, object], *, writes: bool = False) -> Any:
        """Give the reply's data. GraphQL's errors come with status 200."""
        body = {"query": query, "variables": variables}
        request = ApiRequest(url=self._url, headers=self._headers, json=body, writes=writes, asked_wait=_throttled_for)
        answer = self._send(request).json_if_any()
        errors = records_at(answer, "errors")
        if errors:
            message = shop_words(text_at(errors[0], "message"))
            if "ACCESS_DENIED" in _error_codes(answer):
                raise ShopError(Problem.of("apply.key_refused", message=message))
            raise ShopError(Problem.of("apply.shop_error", message=message), is_refusal=False)
        if not isinstance(at(answer, "data"), dict):
            raise odd_reply()
        return answer["data"]


def _token(shop: ShopAccess) -> str:
    client_id, colon, client_secret = shop.key.partition(":")
    if not colon:
        return shop.key
    form = {"grant_type": "client_credentials", "client_id": client_id, "client_secret": client_secret}
    reply = shop.send(ApiRequest(url=f"{shop.url}/admin/oauth/access_token", form=form))
    token = text_at(reply.json_if_any(), "access_token")
    if not token:
        raise odd_reply()
    return token


def _error_codes(answer: Any) -> list[str | None]:
    return [text_at(error, "extensions", "code") for error in records_at(answer, "errors")]


def _throttled_for(reply: Reply) -> float | None:
    """Give the seconds until the shop has restored the points that the query costs. None if it was not throttled."""
    answer = reply.json_if_any()
    if "THROTTLED" not in _error_codes(answer):
        return None
    cost = at(answer, "extensions", "cost")
    needed = amount_at(cost, "requestedQueryCost") or 0
    available = amount_at(cost, "throttleStatus", "currentlyAvailable") or 0
    per_second = amount_at(cost, "throttleStatus", "restoreRate") or 1
    return max(_THROTTLED_SECONDS, float(needed - available) / float(per_second))


def _price(variant: Any) -> ShopPrice:
    item_id = text_at(variant, "id")
    product_id = text_at(variant, "product", "id")
    if not item_id or not product_id:
        raise odd_reply()
    figure = amount_at(variant, "price")
    compare_at = amount_at(variant, "compareAtPrice")
    is_on_sale = figure and compare_at and compare_at > figure
    return ShopPrice(
        item_id=item_id,
        parent_id=product_id,
        field="price",
        figure=figure,
        regular_price=compare_at if is_on_sale else None,
        modified=text_at(variant, "updatedAt"),
    )
