"""Shelf prices by the kilo, the litre or the unit."""

from decimal import Decimal
from typing import NamedTuple

from pricedawn.model.comparison import Quote, Standing
from pricedawn.model.product import Product
from pricedawn.report.wording import Wording
from pricedawn.text.contents import contents_of, size_ratio


class UnitPrice(NamedTuple):
    price: Decimal
    unit: str  # "kilo", "litre" or "unit"


def our_unit_price(product: Product) -> UnitPrice | None:
    return _per_unit(product.price, product)


def their_unit_price(product: Product, quote: Quote) -> UnitPrice | None:
    """Give a rival's shelf price by the kilo, litre or unit, where both sizes are known."""
    price = quote.shelf_price
    if not price or not contents_of(product.title):
        return None
    if quote.standing is Standing.SIMILAR:
        ratio = size_ratio(ours=product.title, theirs=quote.offer.title)
        if not ratio:
            return None
        price /= ratio
    return _per_unit(price, product)


def _per_unit(price_at_our_size: Decimal | None, product: Product) -> UnitPrice | None:
    contents = contents_of(product.title)
    if not price_at_our_size or not contents:
        return None
    return UnitPrice(price_at_our_size / contents.amount, contents.unit)


def unit_price_phrase(unit_price: UnitPrice | None, words: Wording) -> str:
    if not unit_price:
        return ""
    return words(f"per.{unit_price.unit}", price=words.money(unit_price.price))
