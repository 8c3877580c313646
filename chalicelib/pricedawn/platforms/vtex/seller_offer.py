"""What a VTEX seller asks for an item. Its search and its pages hold the same records."""

from decimal import Decimal
from typing import Any

from pricedawn.model.frozen import replace
from pricedawn.model.offer import Doubt, Listing
from pricedawn.text.shop_json import amount_at, at, stocked


def with_offer(listing: Listing, item: Any, offer: Any) -> Listing:
    """The listing with the price and stock of a seller's `commertialOffer`."""
    price, tax = amount_at(offer, "Price"), amount_at(offer, "Tax")
    was_price = amount_at(offer, "ListPrice")
    if price and tax:  # where a shop keeps the tax apart, its checkout adds it
        gross = price + tax / _multiplier(item)
        price, was_price = gross, was_price and was_price * gross / price
    return replace(
        listing,
        price=price,
        was_price=was_price,
        availability=stocked(_available(offer)),
        doubts=(Doubt.CONDITIONAL,) if is_sold_by_measure(item) else (),
    )


def is_sold_by_measure(item: Any) -> bool:
    """The price is for a kilo or a square metre, and the item is more or less than one."""
    return _multiplier(item) != 1


def _multiplier(item: Any) -> Decimal:
    return amount_at(item, "unitMultiplier") or Decimal(1)


def _available(offer: Any) -> bool | None:
    if isinstance(stated := at(offer, "IsAvailable"), bool):
        return stated
    return None if at(offer, "AvailableQuantity") is None else bool(amount_at(offer, "AvailableQuantity"))
