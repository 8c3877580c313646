"""WooCommerce's lists: REST, which needs a key, and the public Store API. They are paged alike.

A product with variations is a "parent". Its prices come from later steps, which carry it with them.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pricedawn.language.problem import Problem
from pricedawn.model.offer import Doubt, Listing
from pricedawn.model.platform import ListedProduct, Step
from pricedawn.platforms.description import ShopToList
from pricedawn.platforms.queries import api_url, query_value
from pricedawn.platforms.replies import (
    CURRENCY_STEP,
    MAX_VARIANTS,
    PRODUCTS_STEP,
    ListPage,
    NotAList,
    Reply,
    list_currency,
    next_page_step,
    records_with_ids,
    whole_number,
)
from pricedawn.platforms.woocommerce.api_access import api_root
from pricedawn.platforms.woocommerce.records import listing_of, variation_listing
from pricedawn.text.shop_json import amount_at, text_at

REST_API = "woocommerce_rest"
STORE_API = "woocommerce_store"
PAGE_SIZE = 100
_VARIATIONS_STEP = "variations"
# A step carries its parents' descriptions, and must fit in one item of the store.
_MAX_PARENTS_A_STEP = 30
_MAX_VARIATIONS_A_STEP = 500
_FIRST_PAGE = {"per_page": PAGE_SIZE, "page": 1, "orderby": "id", "order": "asc"}  # a new product shifts no other
_CURRENCY_ROUTE = "wc/v3/data/currencies/current"
_PRODUCTS_ROUTE = "wc/v3/products"


def first_steps(shop: ShopToList) -> list[Step]:
    """Give the ways into the lists: REST if we have a key and can send it safely, and then the Store API."""
    root = api_root(shop)
    if shop.has_key and root.startswith("https://"):
        return [first_rest_step(root, shop.currency), first_store_step(root)]
    return [first_store_step(root)]


def first_store_step(root: str) -> Step:
    """Make the step that asks the Store API for its first page. Each of its products names its currency."""
    return Step(api=STORE_API, kind=PRODUCTS_STEP, url=api_url(f"{root}wc/store/v1/products", **_FIRST_PAGE))


def first_rest_step(root: str, currency: str | None) -> Step:
    """Make the step that asks REST for the shop's currency."""
    return Step(api=REST_API, kind=CURRENCY_STEP, url=root + _CURRENCY_ROUTE, currency=currency)


def read(step: Step, reply: Reply) -> ListPage:
    """Read the reply to a step of either API."""
    if step.kind == CURRENCY_STEP:
        return _read_currency(step, reply)
    records = records_with_ids(reply.json(), "id")
    next_pages = _next_pages(step, reply, records)
    if step.kind == _VARIATIONS_STEP:
        is_only_reply = _page_number(step) == 1 and not next_pages
        parents = [replace(parent, is_complete=is_only_reply) for parent in _parents_with_variations(step, records)]
        return ListPage(products=tuple(parents), steps=next_pages, paged=bool(next_pages))

    # A grouped product only gathers others, which are listed themselves.
    on_sale = [record for record in records if _is_public(record) and record.get("type") != "grouped"]
    products = [_product(record, step.currency) for record in on_sale]
    announced = None
    if _page_number(step) == 1:
        announced = whole_number(reply.headers.get("X-WP-Total"))
        if step.api == REST_API and _most_differ_from_shown(products):
            # Then we can't trust the variations either, for which REST does not say what is shown.
            raise NotAList(Problem.of("list.other_prices"))
    parents = [product for product in products if product.variant_ids]
    return ListPage(
        products=tuple(product for product in products if not product.variant_ids),
        steps=(*next_pages, *_variation_steps(step, parents)),
        counted=len(records),
        announced=announced,
        paged=bool(next_pages),
    )


def _read_currency(step: Step, reply: Reply) -> ListPage:
    currency = list_currency(text_at(reply.json_if_any(), "code"), step)
    url = api_url(step.url.replace(_CURRENCY_ROUTE, _PRODUCTS_ROUTE), status="publish", **_FIRST_PAGE)
    return ListPage(steps=(replace(step, kind=PRODUCTS_STEP, url=url, currency=currency),))


def _page_number(step: Step) -> int:
    return int(query_value(step.url, "page"))


def _next_pages(step: Step, reply: Reply, records: list[dict[str, Any]]) -> tuple[Step, ...]:
    """Give the step for the next page, if there is one. Raise NotAList if this page is empty and should not be."""
    page = _page_number(step)
    page_count = whole_number(reply.headers.get("X-WP-TotalPages"))
    total = whole_number(reply.headers.get("X-WP-Total"))
    if not records and page_count and page <= page_count and total != 0:
        raise NotAList(Problem.of("list.empty_page"))
    has_more = len(records) >= PAGE_SIZE
    if page_count is not None:
        has_more = page < page_count
    if not has_more:
        return ()
    ids = [record["id"] for record in records]
    return (next_page_step(step, reply, ids, page=page + 1),)


def _most_differ_from_shown(products: list[ListedProduct]) -> bool:
    priced = [listing for product in products for listing in product.listings if listing.price]
    differing = [listing for listing in priced if Doubt.SOURCES_DISAGREE in listing.doubts]
    return len(differing) > len(priced) / 2


def _is_public(record: dict[str, Any]) -> bool:
    """Say whether visitors see the product. A key also opens drafts and private ones, whose prices nobody pays."""
    has_password = record.get("post_password") or record.get("is_password_protected")
    return record.get("status", "publish") == "publish" and not has_password


def _is_disabled(variation: dict[str, Any]) -> bool:
    """Say whether the shop has switched a variation off. Its parent names it all the same."""
    cannot_be_bought = variation.get("is_purchasable") is False or variation.get("purchasable") is False
    # A shop that takes no orders online marks every variation so, and still shows their prices.
    has_price = amount_at(variation, "prices", "price") or amount_at(variation, "price")
    return not _is_public(variation) or (cannot_be_bought and not has_price)


def _product(record: dict[str, Any], currency: str | None) -> ListedProduct:
    """Read a product. A parent's one listing is no offer: it holds what its variations will share."""
    listing = listing_of(record, currency)
    variation_ids = _variation_ids(record)
    listings: tuple[Listing, ...] = (listing,)
    is_variable = "variable" in (text_at(record, "type") or "")
    if is_variable and not variation_ids:  # its own price is only the lowest of variations that we can't ask for
        listings = ()
    return ListedProduct(url=listing.url, product_id=record["id"], listings=listings, variant_ids=variation_ids)


def _variation_ids(record: dict[str, Any]) -> tuple[str, ...]:
    """Give the ids of a product's variations. REST lists bare ids, and the Store API lists records."""
    variations = record.get("variations")
    if not isinstance(variations, list):
        return ()
    ids = [text_at(variation, "id") or text_at(variation) or "" for variation in variations[:MAX_VARIANTS]]
    return tuple(variation_id for variation_id in ids if whole_number(variation_id))


def _variation_steps(step: Step, parents: list[ListedProduct]) -> Iterator[Step]:
    """Make the steps that ask for these parents' variations: one for each in REST, and for many in the Store API."""
    template = replace(step, kind=_VARIATIONS_STEP, previous=None)
    parents = [parent for parent in parents if whole_number(parent.product_id)]
    if step.api == REST_API:
        for parent in parents:
            url = step.url.replace(_PRODUCTS_ROUTE, f"{_PRODUCTS_ROUTE}/{parent.product_id}/variations")
            yield replace(template, url=api_url(url, page=1), parents=(parent,))
        return
    for group in _in_groups(parents):
        parent_ids = ",".join(parent.product_id for parent in group)
        url = api_url(step.url, page=1, type="variation", parent=parent_ids)
        yield replace(template, url=url, parents=tuple(group))


def _in_groups(parents: list[ListedProduct]) -> Iterator[list[ListedProduct]]:
    """Split the parents into groups that one step can carry."""
    group: list[ListedProduct] = []
    for parent in parents:
        group.append(parent)
        variation_count = sum(len(member.variant_ids) for member in group)
        if len(group) >= _MAX_PARENTS_A_STEP or variation_count >= _MAX_VARIATIONS_A_STEP:
            yield group
            group = []
    if group:
        yield group


def _parents_with_variations(step: Step, records: list[dict[str, Any]]) -> tuple[ListedProduct, ...]:
    """Give those of the step's parents that have variations among these records, with a listing for each."""
    parent_of = {variation_id: parent for parent in step.parents for variation_id in parent.variant_ids}
    listings: dict[str, list[Listing]] = defaultdict(list)
    for record in records:
        parent = parent_of.get(record["id"])
        if parent and not _is_disabled(record):
            listings[parent.product_id].append(variation_listing(record, parent.listings[0], step.currency))
    # The Store API names only public variations, so some must come. An old one answers with other things, or nothing.
    has_any = any(record["id"] in parent_of for record in records)
    if not has_any and step.api == STORE_API and _page_number(step) == 1:
        raise NotAList(Problem.of("list.no_variations"))
    return tuple(
        replace(parent, listings=tuple(listings[parent.product_id]))
        for parent in step.parents
        if parent.product_id in listings
    )
