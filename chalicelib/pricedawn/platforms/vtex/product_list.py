"""VTEX's list: its public catalogue search, split by category where one search can't reach every product.

It is asked only for what is for sale, since large shops keep many dead products, and then for matched items by id.
A category is named by its path of ids, such as "/3/12/". The whole catalogue is "/".
"""

import base64
import binascii
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from pricedawn.language.problem import Problem
from pricedawn.model.address import Scope, origin_of
from pricedawn.model.offer import Availability, Listing, PriceSource
from pricedawn.model.platform import ListedProduct, Recognition, Step
from pricedawn.platforms.description import ShopToList
from pricedawn.platforms.queries import api_url, query_value, query_values
from pricedawn.platforms.replies import (
    MAX_VARIANTS,
    PRODUCTS_STEP,
    ListPage,
    NotAList,
    Reply,
    next_page_step,
    records_at,
    records_with_ids,
    whole_number,
)
from pricedawn.platforms.vtex.seller_offer import MAX_SELLERS, SellerRecords
from pricedawn.text.currencies import currency_code
from pricedawn.text.shop_json import at, text_at

API = "vtex"
PAGE_SIZE = 50
REACH = 2500  # no search gives more products than these
_CATEGORIES_STEP = "categories"
_ITEMS_STEP = "items"
_ITEMS_A_STEP = 40
_FOR_SALE = "isAvailablePerSalesChannel_"
_USUAL_CHANNEL = "1"
_CATEGORY_LEVELS = 5
# We name an order, because the default one changes from minute to minute.
_FORWARDS = "OrderByNameASC"
_BACKWARDS = "OrderByNameDESC"
_CURRENCY = re.compile(rb"\"culture\":\{.{0,400}?\"currency\":\"([A-Z]{3})\"|name=\"currency\" content=\"([A-Z]{3})")
_CHANNEL = re.compile(rb"(?:jssalesChannel|\"salesChannel\"|\"channel\")\s?[=:]\s?[\"']?(\d{1,4})\b")
_SEGMENT_TOKEN = re.compile(rb"\"segmentToken\":\"([A-Za-z0-9+/]{8,2000})")


def with_home_page_facts(shop: Recognition, headers: Mapping[str, str], body: bytes) -> Recognition:
    """Add the currency and the sales channel that the home page states, since the search names neither."""
    channel = _CHANNEL.search(_segment(body)) or _CHANNEL.search(body)
    if channel:
        shop = replace(shop, sales_channel=channel[1].decode())
    stated = _CURRENCY.search(body)
    if not stated:
        return shop
    code = stated[1] or stated[2]
    return replace(shop, currency=currency_code(code.decode()))


def _segment(body: bytes) -> bytes:
    """Give the JSON in which a newer storefront describes its visitor, or nothing."""
    token = _SEGMENT_TOKEN.search(body)
    if not token:
        return b""
    try:
        return base64.b64decode(token[1] + b"==")
    except binascii.Error:
        return b""


def first_steps(shop: ShopToList) -> list[Step]:
    """Give the way into the search, unless the site is a market under a path: it has only the main one's prices."""
    if Scope.of(shop.site_url).prefix:
        return []
    # Where nothing names a currency we assume our own, as we do on pages.
    step = first_step(shop.recognition.home, shop.currency or shop.our_currency)
    channel = shop.recognition.sales_channel or _USUAL_CHANNEL
    for_sale = f"{_FOR_SALE}{channel}:1"
    return [replace(step, url=api_url(step.url, fq=for_sale), filters=(for_sale,))]


def first_step(home: str, currency: str | None) -> Step:
    """Make the step that asks for the first page of the whole catalogue."""
    url = f"{origin_of(home)}/api/catalog_system/pub/products/search?_from=0&_to={PAGE_SIZE - 1}&O={_FORWARDS}"
    return Step(api=API, kind=PRODUCTS_STEP, url=url, currency=currency)


def steps_for_items(last_step: Step, item_ids: Sequence[str]) -> list[Step]:
    """Make the steps that ask for these items, whether or not they are for sale."""
    search = first_step(last_step.url, last_step.currency)
    filters = [f"skuId:{item_id}" for item_id in item_ids if whole_number(item_id)]
    return [
        replace(search, kind=_ITEMS_STEP, url=api_url(search.url, fq=filters[start : start + _ITEMS_A_STEP]))
        for start in range(0, len(filters), _ITEMS_A_STEP)
    ]


def read(step: Step, reply: Reply) -> ListPage:
    """Read the reply to a step. A search that finds more than it can reach gives way to narrower ones."""
    if step.kind == _CATEGORIES_STEP:
        return _read_category_tree(step, reply)
    records = records_with_ids(reply.json(), "productId")
    if step.kind == _ITEMS_STEP:
        return ListPage(products=_products(records, step, reply))
    start = int(query_value(step.url, "_from"))
    category = "".join(_filters(step, "C:")).removeprefix("C:")
    is_first_of_all = start == 0 and not category
    if is_first_of_all and not records and step.filters:  # the shop may sell through another channel
        return ListPage(steps=(first_step(reply.url, step.currency),))
    total = whole_number(reply.headers.get("resources", "").rpartition("/")[2])  # as in "0-49/1234"
    if start == 0 and total and total > REACH:
        if not category:
            tree_url = f"{origin_of(reply.url)}/api/catalog_system/pub/category/tree/{_CATEGORY_LEVELS}"
            tree_step = replace(step, kind=_CATEGORIES_STEP, url=tree_url)
            return ListPage(steps=(tree_step,), announced=total, paged=True)
        if step.categories:
            return ListPage(steps=_search_each_child(step, reply, parent=category, below=step.categories))
    if not records and total and start < total:
        raise NotAList(Problem.of("list.empty_page"))
    ids = [record["productId"] for record in records]
    steps = _next_steps(step, reply, ids=ids, start=start + PAGE_SIZE, total=total)
    return ListPage(
        products=_products(records, step, reply),
        steps=steps,
        counted=len(records),
        announced=total if is_first_of_all else None,
        paged=bool(steps),
    )


def _filters(step: Step, prefix: str) -> list[str]:
    return [value for value in query_values(step.url, "fq") if value.startswith(prefix)]


def _next_steps(step: Step, reply: Reply, *, ids: list[str], start: int, total: int | None) -> tuple[Step, ...]:
    """Give the step for the page at `start`, if there is one. A search that can't be split is read from both ends."""
    backwards = query_value(step.url, "O") == _BACKWARDS
    if total is None:
        has_more = len(ids) >= PAGE_SIZE
    elif backwards:
        has_more = start < total - REACH  # the rest was read forwards
    else:
        has_more = start < total
    if not has_more:
        return ()
    if start < REACH:
        next_page = next_page_step(step, reply, ids, _from=start, _to=start + PAGE_SIZE - 1)
        return (replace(next_page, categories=()),)
    if backwards:
        return ()
    return (next_page_step(step, reply, ids, _from=0, _to=PAGE_SIZE - 1, O=_BACKWARDS),)


def _read_category_tree(step: Step, reply: Reply) -> ListPage:
    tree = records_with_ids(reply.json(), "id")
    paths = list(_category_paths(tree, "/", _CATEGORY_LEVELS))
    return ListPage(steps=_search_each_child(step, reply, parent="/", below=paths))


def _category_paths(categories: list[dict[str, Any]], parent: str, levels: int) -> Iterator[str]:
    """Give the path of each of these categories, and of those below them, down to so many levels."""
    if levels == 0:
        return
    for category in categories:
        category_id = text_at(category, "id")
        if whole_number(category_id):
            path = f"{parent}{category_id}/"
            yield path
            yield from _category_paths(records_at(category, "children"), path, levels - 1)


def _search_each_child(step: Step, reply: Reply, *, parent: str, below: Sequence[str]) -> tuple[Step, ...]:
    """Make a search for each category just under `parent`. Each carries those under itself, in case it is too long."""
    search = first_step(reply.url, step.currency)
    children = [path for path in below if path.count("/") == parent.count("/") + 1]
    steps = []
    for child in children:
        below_child = tuple(path for path in below if path.startswith(child) and path != child)
        url = api_url(search.url, fq=[*step.filters, f"C:{child}"])
        steps.append(replace(search, url=url, categories=below_child, filters=step.filters))
    return tuple(steps)


def _products(records: list[dict[str, Any]], step: Step, reply: Reply) -> tuple[ListedProduct, ...]:
    """Read a reply's products. An item that is neither priced nor available is no offer, unless we asked for it."""
    asked_ids = {value.removeprefix("skuId:") for value in _filters(step, "skuId:")}
    products = []
    for record in records:
        if text_at(record, "linkText"):
            product = _product(record, reply.url, step.currency)
            kept = [listing for listing in product.listings if not _is_dead(listing) or listing.variant_id in asked_ids]
            products.append(replace(product, listings=tuple(kept)))
    return tuple(products)


def _is_dead(listing: Listing) -> bool:
    return not listing.price and listing.availability is Availability.OUT_OF_STOCK


def _product(record: dict[str, Any], list_url: str, currency: str | None) -> ListedProduct:
    # We build the address, because the record's `link` may name the shop's internal host.
    slug = quote(record["linkText"], safe="", errors="replace")
    url = f"{origin_of(list_url)}/{slug}/p"
    items = [item for item in records_at(record, "items") if text_at(item, "itemId")]
    has_siblings = len(items) > 1
    listings = []
    for item in items:
        item_url = url
        if has_siblings:
            item_url = f"{url}?skuId={item['itemId']}"
        image_url = text_at(item, "images", 0, "imageUrl")
        for seller in records_at(item, "sellers")[:MAX_SELLERS]:
            offer = SellerRecords(
                product=record, item=item, seller=seller, offer=at(seller, "commertialOffer"), has_siblings=has_siblings
            )
            listings.append(offer.listing(url=item_url, currency=currency, source=PriceSource.API, image_url=image_url))
    listings = listings[:MAX_VARIANTS]
    living_ids = {listing.variant_id for listing in listings if not _is_dead(listing)}
    dead_ids = [item["itemId"] for item in items if item["itemId"] not in living_ids]  # a later step may ask for them
    return ListedProduct(url=url, product_id=record["productId"], listings=tuple(listings), variant_ids=tuple(dead_ids))
