"""WooCommerce: the way through its two APIs, which are paged alike."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pricedawn.model.offer import Doubt, Listing
from pricedawn.model.platform import Api, ListedProduct, Step
from pricedawn.platforms.replies import (
    MAX_VARIANTS,
    ListPage,
    NotAList,
    Reply,
    count_of,
    entries,
    following,
    query_value,
    with_query,
)
from pricedawn.platforms.woocommerce.records import as_variation, listing_of
from pricedawn.text.currencies import currency_code
from pricedawn.text.shop_json import text_at

PAGE_SIZE = 100
_PARENTS_A_STEP, _VARIATIONS_A_STEP = 30, 500  # a step carries its parents' descriptions, and must fit in an item
_PAGING = {"per_page": PAGE_SIZE, "page": 1, "orderby": "id", "order": "asc"}  # a new product shifts no other
_CURRENCY_ROUTE = "wc/v3/data/currencies/current"


def first_store_step(root: str) -> Step:
    return Step(api=Api.WOOCOMMERCE_STORE, kind="products", url=with_query(f"{root}wc/store/v1/products", **_PAGING))


def first_rest_step(root: str, currency: str | None) -> Step:
    return Step(api=Api.WOOCOMMERCE_REST, kind="currency", url=root + _CURRENCY_ROUTE, currency=currency)


def read(step: Step, reply: Reply) -> ListPage:
    if step.kind == "currency":
        return _currency(step, reply)
    found = entries(reply.json(), "id")
    page, pages = int(query_value(step.url, "page")), count_of(reply.headers.get("X-WP-TotalPages"))
    if not found and pages and page <= pages and count_of(reply.headers.get("X-WP-Total")) != 0:
        raise NotAList("a page of it is empty")
    more = len(found) >= PAGE_SIZE if pages is None else page < pages
    steps = [following(step, reply, [each["id"] for each in found], page=page + 1)] if more else []
    if step.kind == "variations":
        varied = _variations(step, found)
        # Only a key can name variations that are not on show. An old Store API answers with other things, or nothing.
        if not varied and page == 1 and step.api is Api.WOOCOMMERCE_STORE:
            raise NotAList("it does not list the variations")
        return ListPage(products=varied, steps=tuple(steps), paged=more)
    # A grouped product is a shelf of others, which are listed themselves.
    products = [_product(each, step) for each in found if _on_show(each) and each.get("type") != "grouped"]
    if step.api is Api.WOOCOMMERCE_REST and page == 1 and _mostly_shown_otherwise(products):
        raise NotAList("its prices are not those that visitors see, perhaps for lack of tax")
    return ListPage(
        products=tuple(product for product in products if not product.variant_ids),
        steps=(*steps, *_variation_steps(step, [product for product in products if product.variant_ids])),
        counted=len(found),
        announced=count_of(reply.headers.get("X-WP-Total")) if page == 1 else None,
        paged=more,
    )


def _currency(step: Step, reply: Reply) -> ListPage:
    currency = None
    with suppress(NotAList):
        currency = currency_code(text_at(reply.json(), "code")) if reply.ok else None
    if not (currency := currency or step.currency):
        raise NotAList("it names no currency")
    url = with_query(step.url.replace(_CURRENCY_ROUTE, "wc/v3/products"), status="publish", **_PAGING)
    return ListPage(steps=(replace(step, kind="products", url=url, currency=currency),))


def _mostly_shown_otherwise(products: list[ListedProduct]) -> bool:
    """Then we can't trust the variations either, for which REST does not say what is shown."""
    priced = [each for product in products for each in product.listings if each.price]
    return 2 * sum(Doubt.SOURCES_DISAGREE in each.doubts for each in priced) > len(priced)


def _on_show(record: dict[str, Any]) -> bool:
    """A key also opens drafts and private products, whose prices nobody pays."""
    return record.get("status", "publish") == "publish" and not record.get("is_password_protected")


def _product(record: dict[str, Any], step: Step) -> ListedProduct:
    listing, variations = listing_of(record, step.currency), record.get("variations")
    named = variations[:MAX_VARIANTS] if isinstance(variations, list) else []
    ids = tuple(each for one in named if count_of(each := text_at(one, "id") or text_at(one) or ""))
    # A variable product's own price is only the lowest of its variations'.
    listings = (listing,) if ids or "variable" not in (text_at(record, "type") or "") else ()
    return ListedProduct(url=listing.url, product_id=record["id"], listings=listings, variant_ids=ids)


def _variation_steps(step: Step, parents: list[ListedProduct]) -> Iterator[Step]:
    blank = replace(step, kind="variations", previous=None)
    parents = [parent for parent in parents if count_of(parent.product_id)]
    if step.api is Api.WOOCOMMERCE_REST:
        for parent in parents:
            url = step.url.replace("wc/v3/products", f"wc/v3/products/{parent.product_id}/variations")
            yield replace(blank, url=with_query(url, page=1), parents=(parent,))
        return
    for group in _groups(parents):
        url = with_query(step.url, page=1, type="variation", parent=",".join(each.product_id for each in group))
        yield replace(blank, url=url, parents=tuple(group))


def _groups(parents: list[ListedProduct]) -> Iterator[list[ListedProduct]]:
    group: list[ListedProduct] = []
    for parent in parents:
        group.append(parent)
        if len(group) >= _PARENTS_A_STEP or sum(len(each.variant_ids) for each in group) >= _VARIATIONS_A_STEP:
            yield group
            group = []
    if group:
        yield group


def _variations(step: Step, found: list[dict[str, Any]]) -> tuple[ListedProduct, ...]:
    parents = {variant: parent for parent in step.parents for variant in parent.variant_ids}
    listings: dict[str, list[Listing]] = defaultdict(list)
    for record in filter(_on_show, found):
        if parent := parents.get(record["id"]):
            listings[parent.product_id].append(as_variation(record, parent.listings[0], step.currency))
    return tuple(
        replace(parent, listings=tuple(own)) for parent in step.parents if (own := listings[parent.product_id])
    )
