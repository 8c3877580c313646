"""A product as one source on the page describes it, and how two descriptions join."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pricedawn.model.frozen import replace
from pricedawn.model.gtin import Gtin
from pricedawn.model.offer import Availability, Condition, Listing

MAX_LISTINGS = 250
_SHARED_FIELDS = ("title", "brand", "model", "description", "image_url", "currency", "condition")
_VARIANT_FIELDS = ("url", "mpn", "sku", "gtin", "variant_id", "seller", "availability")
PRICE_FIELDS = ("price", "was_price", "price_source", "doubts", "other_prices", "promotion_notes")
_UNKNOWN = (None, "", Availability.UNKNOWN, Condition.UNKNOWN)
_A_CENT_OF_ROUNDING = Decimal("0.011")
_LARGE_PRICE = 200  # above this, shops may leave out the cents


@dataclass(frozen=True, slots=True)
class Described:
    """A product as one source describes it.

    Until they are tidied, its listings hold the page's own text, and an empty `url` where it gives none.
    """

    title: str | None
    url: str | None
    listings: tuple[Listing, ...]
    titles_are_options: bool = False  # such as "50 ml", to be put after the name of the product
    overrules_markup: bool = False  # it knows of a tax or a measure, which markup may leave out
    net_prices: frozenset[Decimal] = frozenset()  # the amounts that it says are without tax
    gross_prices: frozenset[Decimal] = frozenset()  # and those that it says are with tax
    charges_no_tax: bool = False  # the shop adds none to this product, so "without tax" is the whole price
    parent_gtin: Gtin | None = None  # the product's barcode, where its listing is one variant of several
    country: str | None = None  # the one that its prices are for

    @property
    def priced(self) -> bool:
        return any(listing.price for listing in self.listings)


def filled(listing: Listing, other: Listing, *, same_variant: bool = True) -> Listing:
    """Fill a listing's gaps from another. From a different variant it takes only what all variants share."""
    changes: dict[str, Any] = {}
    names = _SHARED_FIELDS + _VARIANT_FIELDS if same_variant else _SHARED_FIELDS
    for name in names:
        if getattr(listing, name) in _UNKNOWN and getattr(other, name) not in _UNKNOWN:
            changes[name] = getattr(other, name)
    if same_variant and listing.price is None and other.price is not None:
        changes |= {name: getattr(other, name) for name in PRICE_FIELDS}
        changes["currency"] = other.currency or listing.currency
    elif same_variant and listing.price == other.price and other.was_price and not listing.was_price:
        changes["was_price"] = other.was_price
    if same_variant and (other.other_prices or other.promotion_notes) and agree(listing.price, other.price):
        changes["other_prices"] = tuple(dict.fromkeys(listing.other_prices + other.other_prices))
        changes["promotion_notes"] = tuple(dict.fromkeys(listing.promotion_notes + other.promotion_notes))
    if same_variant and other.shipping and not listing.shipping and listing.currency in (None, other.currency):
        changes["shipping"] = other.shipping
    if not changes:
        return listing
    return replace(listing, **changes)


def agree(one: Decimal | None, other: Decimal | None) -> bool:
    """Whether two prices are equal but for rounding: to the cent, or to the unit where a large one has no cents."""
    if one is None or other is None:
        return False
    gap = abs(one - other)
    if gap <= _A_CENT_OF_ROUNDING:
        return True
    return gap < 1 and one > _LARGE_PRICE and (one % 1 == 0 or other % 1 == 0)
