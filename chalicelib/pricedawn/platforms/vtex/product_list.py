"""VTEX's list: its public catalogue search, split by category where one search can't reach every product.

A category is named by its path of ids, such as "/3/12/". The whole catalogue is "/".
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from pricedawn.language.problem import Problem
from pricedawn.model.address import Scope, origin_of
from pricedawn.model.offer import PriceSource
from pricedawn.model.platform import ListedProduct, Recognition, Step
from pricedawn.platforms.description import ShopToList
from pricedawn.platforms.queries import api_url, query_value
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
_CATEGORY_LEVELS = 5
# We name an order, because the default one changes from minute to minute.
_FORWARDS = "OrderByNameASC"
_BACKWARDS = "OrderByNameDESC"
_CURRENCY = re.compile(rb"\"culture\":\{.{0,400}?\"currency\":\"([A-Z]{3})\"|name=\"currency\" content=\"([A-Z]{3})")


def with_stated_currency(shop: Recognition, headers: Mapping[str, str], body: bytes) -> Recognition:
    """Add the currency that the home page states, since the search never names one."""
    stated = _CURRENCY.search(body)
    if not stated:
        return shop
    code = stated[1] or stated[2]
    return replace(shop, currency=currency_code(code.decode()))


def first_steps(shop: ShopToList) -> list[Step]:
    """Give the way into the search, unless the site is a market under a path: it has only the main one's prices."""
    if Scope.of(shop.site_url).prefix:
        return []
    # Where nothing names a currency we assume our own, as we do on pages.
    return [first_step(shop.recognition.home, shop.currency or shop.our_currency)]


def first_step(home: str, currency: str | None) -> Step:
    """Make the step that asks for the first page of the whole catalogue."""
    url = f"{origin_of(home)}/api/catalog_system/pub/products/search?_from=0&_to={PAGE_SIZE - 1}&O={_FORWARDS}"
    return Step(api=API, kind=PRODUCTS_STEP, url=url, currency=currency)


def read(step: Step, reply: Reply) -> ListPage:
    """Read the reply to a step. A search that finds more than it can reach gives way to narrower ones."""
    if step.kind == _CATEGORIES_STEP:
        return _read_category_tree(step, reply)
    records = records_with_ids(reply.json(), "productId")
    start = int(query_value(step.url, "_from"))
    category = query_value(step.url, "fq").removeprefix("C:")
    total = whole_number(reply.headers.get("resources", "").rpartition("/")[2])  # as in "0-49/1234"
    if start == 0 and total and total > REACH:
        if not category:
            tree_url = f"{origin_of(reply.url)}/api/catalog_system/pub/category/tree/{_CATEGORY_LEVELS}"
            return ListPage(steps=(replace(step, kind=_CATEGORIES_STEP, url=tree_url),), announced=total, paged=True)
        if step.categories:
            return ListPage(steps=_search_each_child(step, reply, parent=category, below=step.categories))
    if not records and total and start < total:
        raise NotAList(Problem.of("list.empty_page"))
    ids = [record["productId"] for record in records]
    steps = _next_steps(step, reply, ids=ids, start=start + PAGE_SIZE, total=total)
    is_first_of_all = start == 0 and not category
    return ListPage(
        products=tuple(_product(record, reply.url, step.currency) for record in records if text_at(record, "linkText")),
        steps=steps,
        counted=len(records),
        announced=total if is_first_of_all else None,
        paged=bool(steps),
    )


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
        steps.append(replace(search, url=api_url(search.url, fq=f"C:{child}"), categories=below_child))
    return tuple(steps)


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
    return ListedProduct(url=url, product_id=record["productId"], listings=tuple(listings[:MAX_VARIANTS]))
