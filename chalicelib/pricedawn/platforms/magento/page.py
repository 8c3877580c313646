"""Magento's pages: the children of a configurable product, or the prices of a simple one."""

from typing import Any

from pricedawn.formats.html.described import MAX_LISTINGS, Described
from pricedawn.formats.html.document import Document
from pricedawn.model.offer import Listing, PriceSource
from pricedawn.platforms.page_state import records, value_after
from pricedawn.text.shop_json import amount_at, at, text_at

_MAX_OPTIONS = 5
_BODY_TAG_WITHIN = 3000  # bytes after the head


def read_page(document: Document, currency: str | None) -> Described | None:
    """Give the product that the page's scripts are set up with. None for any but a Magento product's page."""
    start_of_body = document.html[document.head_end : document.head_end + _BODY_TAG_WITHIN]
    if b"catalog-product-view" not in start_of_body:
        return None
    return _configurable_product(document, currency) or _simple_product(document, currency)


def _configurable_product(document: Document, currency: str | None) -> Described | None:
    for script in document.scripts(holding=b'"optionPrices"'):
        config = value_after(script, '"jsonConfig"') or value_after(script, '"spConfig"')
        prices_by_child = at(config, "optionPrices")
        if not isinstance(prices_by_child, dict) or not prices_by_child:
            continue
        labels = _labels_by_child(config)
        listings = []
        for child, prices in list(prices_by_child.items())[:MAX_LISTINGS]:
            title = " / ".join(labels.get(child, []))
            listings.append(_listing(config, prices, variant_id=child, title=title, currency=currency))
        return Described(None, None, tuple(listings), titles_are_options=True)
    return None


def _simple_product(document: Document, currency: str | None) -> Described | None:
    for script in document.scripts(holding=b'"priceConfig"'):
        config = value_after(script, '"priceConfig"')
        if amount_at(config, "prices", "finalPrice", "amount"):
            product_id = text_at(config, "productId")
            listing = _listing(config, config["prices"], variant_id=product_id, title=None, currency=currency)
            return Described(None, None, (listing,))
    return None


def _labels_by_child(config: Any) -> dict[str, list[str]]:
    """Give each child's options, such as "Red" and "XL". The page has it the other way round: an option's children."""
    attributes = at(config, "attributes")
    if not isinstance(attributes, dict):
        return {}
    labels: dict[str, list[str]] = {}
    for attribute in list(attributes.values())[:_MAX_OPTIONS]:
        for option in records(at(attribute, "options")):
            children = option.get("products")
            if not isinstance(children, list):
                continue
            for child in children[:MAX_LISTINGS]:
                labels.setdefault(str(child), []).append(text_at(option, "label") or "")
    return labels


def _listing(config: Any, prices: Any, *, variant_id: str | None, title: str | None, currency: str | None) -> Listing:
    return Listing(
        url="",
        title=title,
        sku=text_at(config, "sku", variant_id or ""),
        variant_id=variant_id,
        price=amount_at(prices, "finalPrice", "amount"),
        was_price=amount_at(prices, "oldPrice", "amount"),
        currency=currency,
        price_source=PriceSource.EMBEDDED,
    )
