"""VTEX: the query cache of its newer storefronts, and `skuJson` in the older ones."""

from typing import Any
from urllib.parse import unquote, urlsplit

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.lenient_json import parse_json
from pricedawn.model.offer import Doubt, Listing, PriceSource
from pricedawn.platforms.page_state import records, value_after, with_query
from pricedawn.platforms.vtex.seller_offer import is_sold_by_measure, with_offer
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.shop_json import amount_at, at, stocked, text_at
from pricedawn.text.variants import variant_title

_SOLD_OUT_PRICE = "999987600"  # what the older storefront writes for an item that it can't sell
_MAX_SELLERS = 10


def vtex_product(document: Document, currency: str | None) -> Described | None:
    if not document.loads(b"vtexassets.com", b"vteximg.com", b"vtex.com"):
        return None
    for script in document.scripts(holding=b"skuJson_0"):
        if listings := _older(value_after(script, "var skuJson_0"), document.url, currency):
            return Described(None, None, listings, overrules_markup=any(each.doubts for each in listings))
    for script in document.scripts(holding=b"commertialOffer"):
        cache = parse_json(script.strip()) or value_after(script, "__STATE__")
        if isinstance(cache, dict) and (described := _newer(cache, document.url, currency)).listings:
            return described
    return None


def _older(product: Any, page_url: str, currency: str | None) -> tuple[Listing, ...]:
    items = records(at(product, "skus"))
    return tuple(
        Listing(
            url=with_query(page_url, {"idsku": text_at(item, "sku") or ""}) if len(items) > 1 else "",
            title=variant_title(text_at(product, "name"), text_at(item, "skuname") if len(items) > 1 else None),
            sku=text_at(item, "sku"),
            variant_id=text_at(item, "sku"),
            image_url=text_at(item, "image"),
            seller=text_at(item, "seller"),
            price=None if item.get("bestPrice") == _SOLD_OUT_PRICE else amount_at(item, "bestPrice", decimals=2),
            was_price=amount_at(item, "listPrice", decimals=2),
            currency=currency,
            availability=stocked(item.get("available")),
            price_source=PriceSource.EMBEDDED,
            # Nothing here says whether `bestPrice` includes the tax.
            doubts=(Doubt.CONDITIONAL,) if is_sold_by_measure(item) or amount_at(item, "taxAsInt") else (),
        )
        for item in items
    )


def _newer(cache: dict[str, Any], page_url: str, currency: str | None) -> Described:
    def linked(record: Any, name: str) -> list[Any]:
        """A field's records. Its key may carry the query's arguments, and its values refer to other entries."""
        fields = record.items() if isinstance(record, dict) else ()
        value = next((value for key, value in fields if key.partition("(")[0] == name), None)
        return [
            cache.get(text_at(link, "id") or "", link)
            for link in records(value if isinstance(value, list) else [value])
        ]

    slug = unquote(urlsplit(page_url).path).casefold().rstrip("/").removesuffix("/p").rpartition("/")[2]
    ours = (record for record in cache.values() if (text_at(record, "linkText") or "").casefold() == slug)
    product = next((record for record in ours if linked(record, "items")), None)
    items = linked(product, "items")
    offers = [
        (item, seller, offer)
        for item in items
        for seller in linked(item, "sellers")[:_MAX_SELLERS]
        for offer in linked(seller, "commertialOffer")[:1]
    ]
    listings = tuple(
        with_offer(
            Listing(
                url=with_query(page_url, {"skuId": text_at(item, "itemId") or ""}) if len(items) > 1 else "",
                title=variant_title(text_at(product, "productName"), text_at(item, "name") if len(items) > 1 else None),
                brand=text_at(product, "brand"),
                gtin=parse_gtin(text_at(item, "ean")),
                sku=text_at(item, "itemId"),
                variant_id=text_at(item, "itemId"),
                description=text_at(product, "description"),
                seller=text_at(seller, "sellerName") or text_at(seller, "sellerId"),
                currency=currency,
                price_source=PriceSource.EMBEDDED,
            ),
            item,
            offer,
        )
        for item, seller, offer in offers
    )
    adjusted = any(amount_at(offer, "Tax") or is_sold_by_measure(item) for item, _, offer in offers)
    return Described(None, None, listings, overrules_markup=adjusted)
