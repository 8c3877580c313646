"""How a shelf price, its VAT and a margin relate. VAT and margins are shares, and nothing here rounds."""

from decimal import Decimal


def with_vat(net: Decimal, vat: Decimal) -> Decimal:
    return net * (1 + vat)


def without_vat(price: Decimal, vat: Decimal) -> Decimal:
    return price / (1 + vat)


def cost_that_leaves(margin: Decimal, *, price: Decimal, vat: Decimal) -> Decimal:
    """Give the cost at which a price with VAT leaves the margin."""
    return without_vat(price * (1 - margin), vat)


def price_that_leaves(margin: Decimal, *, cost: Decimal, vat: Decimal) -> Decimal:
    """Give the price with VAT at which the cost leaves the margin."""
    return with_vat(cost, vat) / (1 - margin)


def margin_of(*, cost: Decimal, net: Decimal) -> Decimal:
    """Give the share of a price without VAT that is left after the cost."""
    return 1 - cost / net
