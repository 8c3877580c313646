"""Magento's pages: the children of a configurable product, or the prices of a simple one."""

from itertools import islice
from typing import Any

from pricedawn.formats.html.described import MAX_LISTINGS, Described
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.lenient_json import parse_json
from pricedawn.model.frozen import replace
from pricedawn.model.offer import Availability, Listing, PriceSource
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
        config = value_after(script, '"jsonConfig"') or value_after(script, '"spConfig"') or _bare_config(script)
        prices_by_child = at(config, "optionPrices")
        if not isinstance(prices_by_child, dict) or not prices_by_child:
            continue
        labels = _labels_by_child(config)
        for_sale = _children_for_sale(config)
        listings = []
        for child, prices in list(prices_by_child.items())[:MAX_LISTINGS]:
            title = " / ".join(labels.get(child, []))
            listing = _listing(config, prices, variant_id=child, title=title, currency=currency)
            if for_sale and child not in for_sale:
                listing = replace(listing, availability=Availability.OUT_OF_STOCK)
            listings.append(listing)
        return Described(None, None, tuple(listings), titles_are_options=True)
    return None


def _bare_config(script: str) -> Any:
    """Give the same settings where a theme passes them straight to a function."""
    return parse_json(script, max(0, script.find('{"attributes":')))


def _children_for_sale(config: Any) -> set[str]:
    """Give the children in stock. Some versions list them under `salable`, and the others under their options."""
    lists = [children for by_option in _values(at(config, "salable")) for children in _values(by_option)]
    if not lists:
        attributes = _values(at(config, "attributes"))
        lists = [option.get("products") for attribute in attributes for option in records(at(attribute, "options"))]
    return {str(child) for children in lists if isinstance(children, list) for child in children}


def _values(mapping: Any) -> list[Any]:
    return list(mapping.values())[:MAX_LISTINGS] if isinstance(mapping, dict) else []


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
    index = at(config, "index")  # it has the sold-out children too
    for attribute_id, attribute in list(attributes.items())[:_MAX_OPTIONS]:
        for option in records(at(attribute, "options")):
            children = option.get("products")
            if not isinstance(children, list):
                continue
            if isinstance(index, dict) and option.get("id"):
                indexed = islice(index, MAX_LISTINGS)
                children = [child for child in indexed if at(index, child, attribute_id) == option["id"]] or children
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
