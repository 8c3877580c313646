"""A price as the merchant's shop takes it, which is without VAT if the catalogue is net."""

from decimal import ROUND_HALF_UP, Decimal

from pricedawn.model.margin import with_vat, without_vat
from pricedawn.model.money import Money, decimals_of
from pricedawn.model.product import Product

_EXTRA_DECIMALS = 2


def entered_price(product: Product, shelf_price: Decimal, currency: str | None) -> Decimal:
    """Give the figure to write in the shop so that shoppers pay `shelf_price`. Don't round it again.

    Today's price gives back the catalogue's own figure. Any other net one has two more decimals than its currency
    where it needs them: at 21%, 8.26 shows as 9.99 and 8.27 as 10.01, so 10.00 takes 8.2645.
    """
    shelf_price = Money(shelf_price, currency).rounded()
    if not product.entered_net:
        return shelf_price
    net = without_vat(shelf_price, product.vat or Decimal(0))
    if product.net_price and shelf_price == product.price:
        rounded = Money(product.net_price, currency).rounded()
        return rounded if rounded == product.net_price else product.net_price
    rounded = Money(net, currency).rounded()
    if shelf_price_of(product, rounded, currency) == shelf_price:
        return rounded
    return net.quantize(Decimal(1).scaleb(-decimals_of(currency) - _EXTRA_DECIMALS), ROUND_HALF_UP)


def shelf_price_of(product: Product, entered: Decimal, currency: str | None) -> Decimal:
    """Give what shoppers pay when the shop holds this figure for the product."""
    if product.entered_net:
        entered = with_vat(entered, product.vat or Decimal(0))
    return Money(entered, currency).rounded()
