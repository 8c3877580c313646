"""A product as one source on the page describes it, and how two descriptions join."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pricedawn.model.frozen import replace
from pricedawn.model.offer import Availability, Condition, Listing

MAX_LISTINGS = 250
_SHARED = ("title", "brand", "model", "description", "image_url", "currency", "condition")
_OWN = ("url", "mpn", "sku", "gtin", "variant_id", "seller", "availability")
_PRICING = ("price", "was_price", "currency", "price_source", "doubts")
_UNKNOWN = (None, "", Availability.UNKNOWN, Condition.UNKNOWN)


@dataclass(frozen=True, slots=True)
class Described:
    """Until they are tidied, its listings hold the page's own text, and an empty `url` where it gives none."""

    title: str | None
    url: str | None
    listings: tuple[Listing, ...]
    titles_are_options: bool = False  # such as "50 ml", to be put after the name of the product
    overrules_markup: bool = False  # it knows of a tax or a measure, which markup may leave out

    @property
    def priced(self) -> bool:
        return any(listing.price for listing in self.listings)


def filled(listing: Listing, other: Listing, *, same_variant: bool = True) -> Listing:
    """The listing with its gaps filled. From another variant it takes only what all variants share."""
    names = _SHARED + _OWN if same_variant else _SHARED
    changes: dict[str, Any] = {
        name: value
        for name in names
        if getattr(listing, name) in _UNKNOWN and (value := getattr(other, name)) not in _UNKNOWN
    }
    if same_variant and listing.price is None and other.price is not None:
        changes |= {name: getattr(other, name) for name in _PRICING}
        changes["currency"] = other.currency or listing.currency
    elif same_variant and listing.price == other.price and other.was_price and not listing.was_price:
        changes["was_price"] = other.was_price
    return replace(listing, **changes) if changes else listing


def agree(one: Decimal | None, other: Decimal | None) -> bool:
    """Equal but for rounding: to the cent, or to the unit where a large price is shown without cents."""
    if one is None or other is None:
        return False
    gap = abs(one - other)
    return gap <= Decimal("0.011") or (gap < 1 and one > 200 and not (one % 1 and other % 1))
