"""A WooCommerce product or variation as a listing, from REST or from the Store API."""

import re
from dataclasses import replace
from decimal import Decimal
from html import unescape
from typing import Any

from pricedawn.model.offer import Availability, Doubt, Listing, PriceSource
from pricedawn.platforms.replies import count_of, records_at
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.currencies import currency_code
from pricedawn.text.prices import MOST_TAX, parse_price
from pricedawn.text.shop_json import amount_at, at, stocked, text_at
from pricedawn.text.variants import variant_title

_STOCK = {
    "instock": Availability.IN_STOCK,
    "outofstock": Availability.OUT_OF_STOCK,
    "onbackorder": Availability.BACKORDER,
}
_MAX_DECIMALS = 8
_SHOWN_AMOUNT = re.compile(r"woocommerce-Price-amount[^<>]{0,100}>(.{1,400})", re.S)
_TAG = re.compile(r"<[^<>]*>?")
_SUFFIX = re.compile(r"woocommerce-price-suffix[^<>]{0,100}>(.{1,600})", re.S)
_PLUS_TAX = re.compile(
    r"[\s(]*(?:(?:\+|ex[ck]?l?|excluding|plus|sin|sem|m[aá]s|zzgl|hors)[\s.\d%]*(?:iva|igv|vat|gst|btw|mwst|ust|tax)"
    r"|(?:nett?o|ht|iva no incluido|iva esclusa)\b)",
    re.IGNORECASE,
)
_ROUNDING = Decimal("0.01")


def listing_of(record: dict[str, Any], currency: str | None) -> Listing:
    texts = (text_at(record, "short_description"), text_at(record, "description"))
    listing = Listing(
        url=text_at(record, "permalink") or "",
        title=text_at(record, "name"),
        brand=text_at(record, "brands", 0, "name"),
        sku=text_at(record, "sku"),
        gtin=parse_gtin(text_at(record, "global_unique_id")),
        variant_id=text_at(record, "id"),
        description=_joined(*texts),
        image_url=text_at(record, "images", 0, "src") or text_at(record, "image", "src"),
        price_source=PriceSource.API,
    )
    if "prices" in record:
        listing = _with_store_prices(listing, record)
    else:
        listing = _with_rest_prices(listing, record, currency)
    price_html = text_at(record, "price_html") or ""
    if _is_shown_otherwise(listing, price_html):
        return replace(listing, doubts=(*listing.doubts, Doubt.SOURCES_DISAGREE))
    if _lacks_tax(listing, price_html):
        return replace(listing, doubts=(*listing.doubts, Doubt.CONDITIONAL))
    return listing


def as_variation(record: dict[str, Any], parent: Listing, currency: str | None) -> Listing:
    """It takes its parent's words, but never its barcode."""
    own, shown = listing_of(record, currency), text_at(record, "price_html")
    options = [text_at(each, "option") for each in records_at(record, "attributes")]
    if named := text_at(record, "variation"):  # "Size: 50 ml, Colour: Red"
        options = [part.partition(": ")[2] or part for part in named.split(", ")]
    return replace(
        own,
        url=own.url or parent.url,
        title=variant_title(parent.title, " / ".join(filter(None, options))),
        brand=own.brand or parent.brand,
        description=_joined(own.description, parent.description),
        image_url=own.image_url or parent.image_url,
        doubts=(*own.doubts, *(each for each in parent.doubts if each is not Doubt.RANGE and not shown)),
    )


def _with_rest_prices(listing: Listing, record: dict[str, Any], currency: str | None) -> Listing:
    return replace(
        listing,
        price=amount_at(record, "price"),
        was_price=amount_at(record, "regular_price"),
        currency=currency,
        availability=_STOCK.get(text_at(record, "stock_status") or "", Availability.UNKNOWN),
    )


def _with_store_prices(listing: Listing, record: dict[str, Any]) -> Listing:
    prices, availability = record["prices"], stocked(record.get("is_in_stock"))
    if availability is Availability.IN_STOCK and record.get("is_on_backorder") is True:
        availability = Availability.BACKORDER
    listing = replace(listing, availability=availability, currency=currency_code(text_at(prices, "currency_code")))
    decimals = count_of(text_at(prices, "currency_minor_unit"))
    if decimals is None or decimals > _MAX_DECIMALS:
        return listing
    return replace(
        listing,
        price=amount_at(prices, "price", decimals=decimals),
        was_price=amount_at(prices, "regular_price", decimals=decimals),
        doubts=(Doubt.RANGE,) if at(prices, "price_range") else (),
    )


def _is_shown_otherwise(listing: Listing, price_html: str) -> bool:
    """A tax that is added for display, or a discount plugin, changes only what visitors see."""
    amount = _SHOWN_AMOUNT.search(price_html.partition("<ins")[2] or price_html.rpartition("</del>")[2])
    if not amount or not listing.price:
        return False
    text = unescape(_TAG.sub("", amount[1].partition("woocommerce-Price-amount")[0].partition("</bdi>")[0]))
    if not (shown := parse_price(text, listing.currency)) or shown.ambiguous:
        return False
    return abs(shown.amount - listing.price) > listing.price * _ROUNDING and shown.amount != round(listing.price)


def _lacks_tax(listing: Listing, price_html: str) -> bool:
    """The shop's note after each price is "+ VAT", or gives a higher amount with it."""
    if not (suffix := _SUFFIX.search(price_html)):
        return False
    note = suffix[1].partition("</small")[0]
    text = unescape(_TAG.sub("", note))
    if "woocommerce-Price-amount" not in note:
        return bool(_PLUS_TAX.match(text))
    other = parse_price(text, listing.currency)
    return bool(other and listing.price and listing.price < other.amount < listing.price * MOST_TAX)


def _joined(*texts: str | None) -> str | None:
    return "\n".join(dict.fromkeys(filter(None, texts))) or None
