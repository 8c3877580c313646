"""Open Graph's product tags."""

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.schema_values import availability_of, condition_of
from pricedawn.model.frozen import replace
from pricedawn.model.offer import Doubt, Listing, PriceSource
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.currencies import currency_code
from pricedawn.text.prices import Price, parse_price


def open_graph_currency(document: Document) -> str | None:
    return currency_code(_tag(document, "price:currency", "sale_price:currency"))


def open_graph_product(document: Document, currency: str | None) -> Described:
    """Describe the product by the page's tags. It always has one listing, which may be empty."""
    listing = Listing(
        url="",
        title=_tag(document, "title"),
        brand=_tag(document, "brand"),
        mpn=_tag(document, "mfr_part_no"),
        sku=_tag(document, "retailer_item_id", "retailer_part_no", "sku"),
        gtin=parse_gtin(_tag(document, "ean", "gtin", "upc", "isbn")),
        description=_tag(document, "description") or document.meta.get("description"),
        image_url=_tag(document, "image"),
        availability=availability_of(_tag(document, "availability")),
        condition=condition_of(_tag(document, "condition")),
    )
    return Described(listing.title, _tag(document, "url"), (_with_price(listing, document, currency),))


def _with_price(listing: Listing, document: Document, currency: str | None) -> Listing:
    def price_in(*names: str) -> Price | None:
        return parse_price(_tag(document, *names) or "", currency, machine=True)

    regular = price_in("price:amount", "price")
    sale = price_in("sale_price:amount")
    former = price_in("original_price:amount", "price:standard_amount")
    price = sale or regular
    if regular and _tag(document, "sale_price_dates:start", "sale_price_dates:end"):
        price = regular  # a sale with dates may be over, or yet to come
    if not price:
        return listing
    higher = [other.amount for other in (regular, former) if other and other.amount > price.amount]
    return replace(
        listing,
        price=price.amount,
        was_price=min(higher, default=None),
        currency=price.currency,
        price_source=PriceSource.OPEN_GRAPH,
        doubts=(Doubt.AMBIGUOUS_NUMBER,) if price.ambiguous else (),
    )


def _tag(document: Document, *names: str) -> str | None:
    """Return the content of the first of these tags that the page has, under any of the usual prefixes."""
    meta = document.meta
    for name in names:
        content = meta.get(f"product:{name}") or meta.get(f"og:{name}") or meta.get(f"og:product:{name}")
        if content:
            return content
    return None
