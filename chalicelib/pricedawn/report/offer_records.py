"""Offers and price points as output records."""

from datetime import date

from pricedawn.model.comparison import Quote, Standing
from pricedawn.model.money import money_field
from pricedawn.model.offer import Listing, Offer, PricePoint
from pricedawn.model.other_prices import OtherPrice


def offer_record(listing: Listing, site_name: str | None = None) -> dict[str, object]:
    """Give an offer's output fields. A listing that was never stored has the same ones, with no id and no time."""
    offer = listing if isinstance(listing, Offer) else None
    shipping = listing.shipping
    return {
        "site": site_name,
        "external_id": offer and offer.external_id,
        "url": listing.url,
        "title": listing.title,
        "brand": listing.brand,
        "model": listing.model,
        "mpn": listing.mpn,
        "sku": listing.sku,
        "gtin": listing.gtin,
        "description": listing.description,
        "image_url": listing.image_url,
        "seller": listing.seller,
        "price": money_field(listing.price, listing.currency),
        "was_price": money_field(listing.was_price, listing.currency),
        "currency": listing.currency,
        "availability": listing.availability,
        "condition": listing.condition,
        "seen_at": offer and offer.seen_at.isoformat(timespec="seconds"),
        "price_source": listing.price_source,
        "doubts": list(listing.doubts),
        "withdrawn": offer and offer.withdrawn,
        "other_prices": [other_price_record(other, listing.currency) for other in listing.other_prices],
        "promotion_notes": list(listing.promotion_notes),
        "shipping": money_field(shipping.cost if shipping else None, listing.currency),
        "free_shipping_from": money_field(shipping.free_from if shipping else None, listing.currency),
    }


def quote_record(quote: Quote, currency: str) -> dict[str, object]:
    """Give a rival's offer with how it bears on our product. `currency` is ours."""
    counts = quote.standing is Standing.COUNTS
    return offer_record(quote.offer, quote.site_name) | {
        "currency": quote.currency,
        "doubts": list(quote.doubts),
        "standing": quote.standing,
        "compared_price": money_field(quote.price if counts else None, currency),
        "match_kind": quote.match.kind,
        "match_method": quote.match.method,
    }


def other_price_record(other: OtherPrice, currency: str | None) -> dict[str, object]:
    return {
        "kind": other.kind,
        "price": money_field(other.price, currency),
        "min_quantity": other.min_quantity,
        "label": other.label,
    }


def price_record(point: PricePoint, site_name: str) -> dict[str, object]:
    return {
        "site": site_name,
        "external_id": point.external_id,
        "date": point.day.isoformat(),
        "price": money_field(point.price, point.currency),
        "currency": point.currency,
        "availability": point.availability,
        "other_prices": [other_price_record(other, point.currency) for other in point.other_prices],
    }


OFFER_COLUMNS = tuple(offer_record(Listing(url="")))
QUOTE_COLUMNS = (*OFFER_COLUMNS, "standing", "compared_price", "match_kind", "match_method")
PRICE_COLUMNS = tuple(price_record(PricePoint(site="", external_id="", day=date.min), ""))
