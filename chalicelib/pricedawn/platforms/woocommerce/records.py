"""A WooCommerce product or variation as a listing, from REST or from the Store API."""

from dataclasses import replace
from html import unescape
from typing import Any

from pricedawn.model.offer import Availability, Doubt, Listing, PriceSource
from pricedawn.platforms.replies import believable_was_price, records_at, whole_number
from pricedawn.platforms.woocommerce.shown_price import differs_from_shown, lacks_tax
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.currencies import currency_code
from pricedawn.text.names import tags_in
from pricedawn.text.shop_json import amount_at, at, stocked, text_at
from pricedawn.text.variants import variant_title

_REST_STOCK = {
    "instock": Availability.IN_STOCK,
    "outofstock": Availability.OUT_OF_STOCK,
    "onbackorder": Availability.BACKORDER,
}
_MAX_DECIMALS = 8


def listing_of(record: dict[str, Any], currency: str | None) -> Listing:
    """Read a record of either API, and doubt its price if visitors see or pay another. `currency` is for REST."""
    listing = Listing(
        url=text_at(record, "permalink") or "",
        title=text_at(record, "name"),
        brand=text_at(record, "brands", 0, "name"),
        sku=text_at(record, "sku"),
        gtin=parse_gtin(text_at(record, "global_unique_id")),
        variant_id=text_at(record, "id"),
        description=_joined(text_at(record, "short_description"), text_at(record, "description")),
        image_url=text_at(record, "images", 0, "src") or text_at(record, "image", "src"),
        price_source=PriceSource.API,
        tags=tags_in(",".join(unescape(text_at(tag, "name") or "") for tag in records_at(record, "tags"))),
    )
    if "prices" in record:
        listing = _with_store_prices(listing, record)
    else:
        listing = _with_rest_prices(listing, record, currency)
    listing = replace(listing, was_price=believable_was_price(listing.was_price, listing.price))
    price_html = text_at(record, "price_html") or ""
    if differs_from_shown(listing, price_html):
        return replace(listing, doubts=(*listing.doubts, Doubt.SOURCES_DISAGREE))
    if lacks_tax(listing, price_html):
        return replace(listing, doubts=(*listing.doubts, Doubt.CONDITIONAL))
    return listing


def variation_listing(record: dict[str, Any], parent: Listing, currency: str | None) -> Listing:
    """Read a variation, and complete it with its parent's words. It never takes its parent's barcode."""
    variation = listing_of(record, currency)
    doubts = variation.doubts
    if not text_at(record, "price_html"):  # we can't check it against what is shown, so its parent's check stands
        doubts += tuple(doubt for doubt in parent.doubts if doubt is not Doubt.RANGE)
    return replace(
        variation,
        url=variation.url or parent.url,
        title=variant_title(parent.title, _options_text(record)),
        brand=variation.brand or parent.brand,
        description=_joined(variation.description, parent.description),
        image_url=variation.image_url or parent.image_url,
        tags=parent.tags,
        doubts=doubts,
    )


def _options_text(record: dict[str, Any]) -> str:
    """Give a variation's options as "50 ml / Red"."""
    options = [text_at(attribute, "option") for attribute in records_at(record, "attributes")]
    summary = text_at(record, "variation")  # the Store API's "Size: 50 ml, Colour: Red"
    if summary:
        options = [part.partition(": ")[2] or part for part in summary.split(", ")]
    return " / ".join(option for option in options if option)


def _with_rest_prices(listing: Listing, record: dict[str, Any], currency: str | None) -> Listing:
    return replace(
        listing,
        price=amount_at(record, "price"),
        was_price=amount_at(record, "regular_price"),
        currency=currency,
        availability=_REST_STOCK.get(text_at(record, "stock_status") or "", Availability.UNKNOWN),
    )


def _with_store_prices(listing: Listing, record: dict[str, Any]) -> Listing:
    """Add the Store API's stock and prices. Those are in minor units, and unknown unless it says how many decimals."""
    prices = record["prices"]
    availability = stocked(record.get("is_in_stock"))
    if availability is Availability.IN_STOCK and record.get("is_on_backorder") is True:
        availability = Availability.BACKORDER
    listing = replace(listing, availability=availability, currency=currency_code(text_at(prices, "currency_code")))
    decimals = whole_number(text_at(prices, "currency_minor_unit"))
    if decimals is None or decimals > _MAX_DECIMALS:
        return listing
    return replace(
        listing,
        price=amount_at(prices, "price", decimals=decimals),
        was_price=amount_at(prices, "regular_price", decimals=decimals),
        doubts=(Doubt.RANGE,) if at(prices, "price_range") else (),
    )


def _joined(*texts: str | None) -> str | None:
    """Put the texts on lines of their own, without blank or repeated ones."""
    distinct = dict.fromkeys(text for text in texts if text)
    return "\n".join(distinct) or None
