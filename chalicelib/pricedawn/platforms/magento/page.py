"""Magento: the children of a configurable product."""

from typing import Any

from pricedawn.formats.html.described import MAX_LISTINGS, Described
from pricedawn.formats.html.document import Document
from pricedawn.model.offer import Listing, PriceSource
from pricedawn.platforms.page_state import records, value_after
from pricedawn.text.shop_json import amount_at, at, text_at

_MAX_OPTIONS = 5


def magento_product(document: Document, currency: str | None) -> Described | None:
    if b"catalog-product-view" not in document.html[document.head_end : document.head_end + 3000]:
        return None
    for script in document.scripts(holding=b'"optionPrices"'):
        config = value_after(script, '"jsonConfig"') or value_after(script, '"spConfig"')
        prices = at(config, "optionPrices")
        if isinstance(prices, dict) and prices:
            labels = _labels(config)
            children = [
                _listing(config, prices[child], child, " / ".join(labels.get(child, [])), currency)
                for child in list(prices)[:MAX_LISTINGS]
            ]
            return Described(None, None, tuple(children), titles_are_options=True)
    for script in document.scripts(holding=b'"priceConfig"'):
        config = value_after(script, '"priceConfig"')
        if amount_at(config, "prices", "finalPrice", "amount"):
            simple = _listing(config, config["prices"], text_at(config, "productId"), None, currency)
            return Described(None, None, (simple,))
    return None


def _labels(config: Any) -> dict[str, list[str]]:
    attributes = at(config, "attributes")
    labels: dict[str, list[str]] = {}
    for attribute in list(attributes.values())[:_MAX_OPTIONS] if isinstance(attributes, dict) else ():
        for option in records(at(attribute, "options")):
            children = option.get("products")
            for child in children[:MAX_LISTINGS] if isinstance(children, list) else ():
                labels.setdefault(str(child), []).append(text_at(option, "label") or "")
    return labels


def _listing(config: Any, prices: Any, number: str | None, title: str | None, currency: str | None) -> Listing:
    return Listing(
        url="",
        title=title,
        sku=text_at(config, "sku", number or ""),
        variant_id=number,
        price=amount_at(prices, "finalPrice", "amount"),
        was_price=amount_at(prices, "oldPrice", "amount"),
        currency=currency,
        price_source=PriceSource.EMBEDDED,
    )
