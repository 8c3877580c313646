"""Offers and price points as output records."""

from datetime import date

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
PRICE_COLUMNS = tuple(price_record(PricePoint(site="", external_id="", day=date.min), ""))
