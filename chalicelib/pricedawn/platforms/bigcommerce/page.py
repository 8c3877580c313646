"""BigCommerce's pages: the product in `BCData`. Its variants' own prices are given only to a POST."""

from decimal import Decimal
from typing import Any

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.model.offer import Doubt, Listing, PriceSource
from pricedawn.model.variants import FormVariants
from pricedawn.platforms.page_state import value_after
from pricedawn.platforms.product_form import choice_groups, count_combinations
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.currencies import currency_code
from pricedawn.text.shop_json import amount_at, at, stocked, text_at

_MARK = "var BCData"


def read_page(document: Document, currency: str | None) -> Described | None:
    """Give the page's product. None for any but a BigCommerce product's page."""
    product = _product(document)
    prices = at(product, "price")
    tax = "with_tax" if at(prices, "with_tax") else "without_tax"
    price = amount_at(prices, tax, "value")
    if not price:
        return None
    lowest = amount_at(prices, "price_range", "min", tax, "value")
    is_range = lowest != amount_at(prices, "price_range", "max", tax, "value")
    listing = Listing(
        url="",
        sku=text_at(product, "sku"),
        mpn=text_at(product, "mpn"),
        gtin=parse_gtin(text_at(product, "gtin")) or parse_gtin(text_at(product, "upc")),
        price=price,
        was_price=amount_at(prices, f"non_sale_price_{tax}", "value"),
        currency=currency_code(text_at(prices, tax, "currency")) or currency,
        availability=stocked(at(product, "instock")),
        price_source=PriceSource.EMBEDDED,
        doubts=(Doubt.RANGE,) if is_range else (),
    )
    # A shop that adds tax only in the cart gives "without_tax" alone, and that is its whole price.
    gross_prices: frozenset[Decimal] = frozenset([price] if tax == "with_tax" else [])
    shows_both = bool(gross_prices and at(prices, "without_tax"))
    return Described(None, None, (listing,), overrules_markup=is_range or shows_both, gross_prices=gross_prices)


def read_variants(document: Document, currency: str | None) -> FormVariants | None:
    """Count the variants that the form offers beside the one that we read. Extras such as gift wrap are none."""
    values = at(_product(document), "available_variant_values")
    if not values or not isinstance(values, list):
        return None
    of_variants = {value for value in values if isinstance(value, str)}
    groups = choice_groups(document, "attribute")
    groups = [group for group in groups if any(choice.value in of_variants for choice in group.choices)]
    return FormVariants(unseen=count_combinations(groups) - 1)


def _product(document: Document) -> Any:
    script = next(document.scripts(starting=(_MARK.encode(),)), "")
    return at(value_after(script, _MARK), "product_attributes")
