"""PrestaShop: the combination that the page shows."""

import re
from itertools import islice

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.lenient_json import parse_json
from pricedawn.formats.html.schema_values import availability_of
from pricedawn.model.offer import Availability, Listing, PriceSource
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.shop_json import amount_at, at, text_at
from pricedawn.text.variants import variant_title

_CURRENCY = re.compile(r'"currency":\{[^{}]{0,200}"iso_code":"([A-Z]{3})"')


def prestashop_product(document: Document, currency: str | None) -> Described | None:
    if b'id="product"' not in document.html[document.head_end : document.head_end + 500]:
        return None
    states = map(parse_json, islice(document.attribute_values(b"data-product"), 20))
    product = next((state for state in states if at(state, "price_amount")), None)
    if product is None:
        return None
    stated = _CURRENCY.search(next(document.scripts(holding=b"var prestashop"), ""))
    chosen = list(product["attributes"].values())[:5] if isinstance(product.get("attributes"), dict) else []
    combination = chosen[0] if chosen else None
    number = text_at(product, "id_product")
    if (variant := text_at(product, "id_product_attribute") or "0") != "0":
        number = f"{number}-{variant}"
    stock = text_at(product, "availability")
    listing = Listing(
        url="",
        title=variant_title(text_at(product, "name"), *(text_at(option, "name") for option in chosen)),
        sku=text_at(combination, "reference") or text_at(product, "reference"),
        gtin=parse_gtin(text_at(combination or product, "ean13")),
        variant_id=number,
        description=text_at(product, "description_short"),
        price=amount_at(product, "price_amount"),
        was_price=amount_at(product, "price_without_reduction") if amount_at(product, "reduction") else None,
        currency=stated[1] if stated else currency,
        availability=Availability.IN_STOCK if stock == "last_remaining_items" else availability_of(stock),
        price_source=PriceSource.EMBEDDED,
    )
    return Described(None, None, (listing,))
