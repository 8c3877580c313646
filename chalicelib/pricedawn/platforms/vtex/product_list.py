"""VTEX: its public catalogue search, split by category where one search can't reach every product."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from pricedawn.model.address import origin_of
from pricedawn.model.offer import Listing, PriceSource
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
    records_at,
    with_query,
)
from pricedawn.platforms.vtex.seller_offer import with_offer
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.shop_json import at, text_at
from pricedawn.text.variants import variant_title

PAGE_SIZE = 50
REACH = 2500  # no search goes further
_LEVELS = 5
_MAX_SELLERS = 10
_FORWARDS, _BACKWARDS = "OrderByNameASC", "OrderByNameDESC"  # the default order changes from minute to minute


def first_step(home: str, currency: str | None) -> Step:
    url = f"{origin_of(home)}/api/catalog_system/pub/products/search?_from=0&_to={PAGE_SIZE - 1}&O={_FORWARDS}"
    return Step(api=Api.VTEX, kind="products", url=url, currency=currency)


def read(step: Step, reply: Reply) -> ListPage:
    if step.kind == "categories":
        return ListPage(steps=_split(step, reply, "/", list(_paths(entries(reply.json(), "id"), "/", _LEVELS))))
    found = entries(reply.json(), "productId")
    start, category = int(query_value(step.url, "_from")), query_value(step.url, "fq").removeprefix("C:")
    total = count_of(reply.headers.get("resources", "").rpartition("/")[2])
    announced = total if not start and not category else None
    if not start and total and total > REACH and not category:
        tree = f"{origin_of(reply.url)}/api/catalog_system/pub/category/tree/{_LEVELS}"
        return ListPage(steps=(replace(step, kind="categories", url=tree),), announced=announced, paged=True)
    if not start and total and total > REACH and step.categories:
        return ListPage(steps=_split(step, reply, category, list(step.categories)))
    if not found and total and start < total:
        raise NotAList("a page of it is empty")
    steps = _onwards(step, reply, [each["productId"] for each in found], start + PAGE_SIZE, total)
    return ListPage(
        products=tuple(_product(each, reply.url, step.currency) for each in found if text_at(each, "linkText")),
        steps=steps,
        counted=len(found),
        announced=announced,
        paged=bool(steps),
    )


def _onwards(step: Step, reply: Reply, ids: list[str], start: int, total: int | None) -> tuple[Step, ...]:
    """A category that is too long and has none below it is read from both ends."""
    backwards = query_value(step.url, "O") == _BACKWARDS
    more = len(ids) >= PAGE_SIZE if total is None else start < total - REACH * backwards
    if not more or (backwards and start >= REACH):
        return ()
    if start >= REACH:
        return (following(step, reply, ids, _from=0, _to=PAGE_SIZE - 1, O=_BACKWARDS),)
    return (replace(following(step, reply, ids, _from=start, _to=start + PAGE_SIZE - 1), categories=()),)


def _paths(categories: list[dict[str, Any]], above: str, levels: int) -> Iterator[str]:
    for category in categories if levels else ():
        if count_of(number := text_at(category, "id")):
            yield f"{above}{number}/"
            yield from _paths(records_at(category, "children"), f"{above}{number}/", levels - 1)


def _split(step: Step, reply: Reply, category: str, below: list[str]) -> tuple[Step, ...]:
    search = first_step(reply.url, step.currency)
    return tuple(
        replace(
            search,
            url=with_query(search.url, fq=f"C:{child}"),
            categories=tuple(path for path in below if path.startswith(child) and path != child),
        )
        for child in below
        if child.count("/") == category.count("/") + 1
    )


def _product(product: dict[str, Any], list_url: str, currency: str | None) -> ListedProduct:
    # Its `link` may name the shop's internal host.
    url = f"{origin_of(list_url)}/{quote(product['linkText'], safe='', errors='replace')}/p"
    items = [each for each in records_at(product, "items") if text_at(each, "itemId")]
    listings = tuple(
        with_offer(
            Listing(
                url=f"{url}?skuId={item['itemId']}" if len(items) > 1 else url,
                title=variant_title(text_at(product, "productName"), text_at(item, "name") if len(items) > 1 else None),
                brand=text_at(product, "brand"),
                sku=text_at(item, "itemId"),  # as its pages' markup has it
                gtin=parse_gtin(text_at(item, "ean")),
                variant_id=text_at(item, "itemId"),
                description=text_at(product, "description"),
                image_url=text_at(item, "images", 0, "imageUrl"),
                seller=text_at(seller, "sellerName") or text_at(seller, "sellerId"),
                currency=currency,
                price_source=PriceSource.API,
            ),
            item,
            at(seller, "commertialOffer"),
        )
        for item in items
        for seller in records_at(item, "sellers")[:_MAX_SELLERS]
    )
    return ListedProduct(url=url, product_id=product["productId"], listings=listings[:MAX_VARIANTS])
