"""PrestaShop's pages: the one combination of a product that the page shows, and how to ask for the others."""

import itertools
import re
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.lenient_json import parse_json
from pricedawn.formats.html.schema_values import availability_of
from pricedawn.model.offer import Availability, Listing, PriceSource
from pricedawn.model.variants import FormVariants
from pricedawn.platforms.product_form import choice_groups, count_combinations
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.shop_json import amount_at, at, text_at
from pricedawn.text.variants import variant_title

MAX_COMBINATIONS = 30  # that we ask for, of one product
_CURRENCY = re.compile(r'"currency":\{[^{}]{0,200}"iso_code":"([A-Z]{3})"')
_BODY_TAG_WITHIN = 500  # bytes after the head
_MAX_STATES = 20
_MAX_OPTIONS = 5


def read_page(document: Document, currency: str | None) -> Described | None:
    """Give the combination in the page's `data-product`. None for any but a PrestaShop product's page."""
    if not _is_a_products_page(document):
        return None
    product = _first_priced_state(document)
    if product is None:
        return None
    stated = _CURRENCY.search(next(document.scripts(holding=b"var prestashop"), ""))
    if stated:
        currency = stated[1]
    parent_gtin = None
    if product.get("attributes"):
        parent_gtin = parse_gtin(text_at(product, "ean13"))
    return Described(None, None, (_listing(product, currency),), parent_gtin=parent_gtin)


def read_variants(document: Document, currency: str | None) -> FormVariants | None:
    """Give the queries that show the product's other combinations: the fields of its own form, sent by GET."""
    if not _is_a_products_page(document):
        return None
    groups = choice_groups(document, "group")
    shown = {group.name: choice.value for group in groups for choice in group.choices if choice.is_chosen}
    asked = {name: value for name, value in parse_qsl(urlsplit(document.url).query) if name.startswith("group[")}
    if asked:
        return FormVariants(is_no_such_variant=asked != shown)  # the shop answers with the nearest one that it has
    if not groups:
        return None
    names = [group.name for group in groups]
    ways = itertools.product(*([choice.value for choice in group.choices] for group in groups))
    forms = (dict(zip(names, values, strict=True)) for values in ways)
    others = itertools.islice((form for form in forms if form != shown), MAX_COMBINATIONS)
    return FormVariants(unseen=count_combinations(groups) - 1, queries=tuple(map(urlencode, others)))


def _is_a_products_page(document: Document) -> bool:
    return b'id="product"' in document.html[document.head_end : document.head_end + _BODY_TAG_WITHIN]


def _first_priced_state(document: Document) -> Any:
    for text in itertools.islice(document.attribute_values(b"data-product"), _MAX_STATES):
        state = parse_json(text)
        if at(state, "price_amount"):
            return state
    return None


def _listing(product: dict[str, Any], currency: str | None) -> Listing:
    options = []
    if isinstance(product.get("attributes"), dict):
        options = list(product["attributes"].values())[:_MAX_OPTIONS]
    combination = at(options, 0)  # each option repeats the combination's codes
    was_price = None
    if amount_at(product, "reduction"):
        was_price = amount_at(product, "price_without_reduction")
    return Listing(
        url="",
        title=variant_title(text_at(product, "name"), *(text_at(option, "name") for option in options)),
        sku=text_at(combination, "reference") or text_at(product, "reference"),
        gtin=parse_gtin(text_at(combination or product, "ean13")),
        variant_id=_variant_id(product),
        description=text_at(product, "description_short"),
        price=amount_at(product, "price_amount"),
        was_price=was_price,
        currency=currency,
        availability=_availability(product),
        price_source=PriceSource.EMBEDDED,
    )


def _variant_id(product: dict[str, Any]) -> str | None:
    """Give the product's id, followed by its combination's if it has one."""
    product_id = text_at(product, "id_product")
    combination_id = text_at(product, "id_product_attribute")
    if combination_id in (None, "0"):
        return product_id
    return f"{product_id}-{combination_id}"


def _availability(product: dict[str, Any]) -> Availability:
    stock = text_at(product, "availability")
    if stock == "last_remaining_items":
        return Availability.IN_STOCK
    return availability_of(stock)
