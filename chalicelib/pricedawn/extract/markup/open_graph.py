"""Open Graph's product tags."""

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.schema_values import availability_of, condition_of
from pricedawn.model.offer import Doubt, Listing, PriceSource
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.currencies import currency_code
from pricedawn.text.prices import parse_price


def open_graph_currency(document: Document) -> str | None:
    return currency_code(_tag(document, "price:currency", "sale_price:currency"))


def open_graph_product(document: Document, currency: str | None) -> Described:
    regular, sale, former = (
        parse_price(_tag(document, *names) or "", currency, machine=True)
        for names in (
            ("price:amount", "price"),
            ("sale_price:amount",),
            ("original_price:amount", "price:standard_amount"),
        )
    )
    # A sale price with dates may be over, or yet to come.
    price = regular if regular and _tag(document, "sale_price_dates:start", "sale_price_dates:end") else sale or regular
    higher = [other.amount for other in (regular, former) if other and price and other.amount > price.amount]
    listing = Listing(
        url="",
        title=_tag(document, "title"),
        brand=_tag(document, "brand"),
        mpn=_tag(document, "mfr_part_no"),
        sku=_tag(document, "retailer_item_id", "retailer_part_no", "sku"),
        gtin=parse_gtin(_tag(document, "ean", "gtin", "upc", "isbn")),
        description=_tag(document, "description") or document.meta.get("description"),
        image_url=_tag(document, "image"),
        price=price.amount if price else None,
        was_price=min(higher, default=None),
        currency=price.currency if price else None,
        availability=availability_of(_tag(document, "availability")),
        condition=condition_of(_tag(document, "condition")),
        price_source=PriceSource.OPEN_GRAPH if price else None,
        doubts=(Doubt.AMBIGUOUS_NUMBER,) if price and price.ambiguous else (),
    )
    return Described(listing.title, _tag(document, "url"), (listing,))


def _tag(document: Document, *names: str) -> str | None:
    meta = document.meta
    for name in names if meta else ():
        if value := meta.get(f"product:{name}") or meta.get(f"og:{name}") or meta.get(f"og:product:{name}"):
            return value
    return None
