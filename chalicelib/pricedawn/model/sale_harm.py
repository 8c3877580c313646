"""Whether a new price would harm a sale in the merchant's own shop, be it written there or imported from a file."""

from decimal import Decimal

from pricedawn.language.problem import Problem


def harm_to_sale(price: Decimal, *, regular_price: Decimal | None, sale_price: Decimal | None) -> Problem | None:
    """Say why the price must not be set, if it would leave a sale price that is not under the regular one.

    Pass `regular_price` if the new price is a sale price, and `sale_price` if the product has a sale to come.
    """
    if regular_price and price >= regular_price:
        return Problem.of("apply.ends_sale")
    if sale_price and price <= sale_price:
        return Problem.of("apply.erases_sale")
    return None
