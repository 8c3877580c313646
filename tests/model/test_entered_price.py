from decimal import Decimal

import pytest

from pricedawn.model.entered_price import entered_price, shelf_price_of
from pricedawn.model.product import Product


def net_product(vat, **fields):
    return Product(sku="A", title="Bruma", vat=Decimal(vat), entered_net=True, **fields)


@pytest.mark.parametrize(("shelf", "entered"), [("12.10", "10.00"), ("9.99", "8.26"), ("10.00", "8.2645")])
def test_a_net_figure_has_more_decimals_only_where_it_needs_them(shelf, entered):
    assert str(entered_price(net_product("0.21"), Decimal(shelf), "EUR")) == entered


@pytest.mark.parametrize(("currency", "vat", "unit"), [("EUR", "0.21", "0.01"), ("CLP", "0.19", "1")])
def test_shoppers_pay_exactly_the_price_that_was_meant(currency, vat, unit):
    product = net_product(vat)
    for units in range(1, 2000):
        shelf = units * Decimal(unit)
        assert shelf_price_of(product, entered_price(product, shelf, currency), currency) == shelf


def test_todays_price_gives_back_the_catalogues_own_figure():
    product = net_product("0.21", price=Decimal("9.99"), net_price=Decimal("8.256198"))
    assert str(entered_price(product, product.price, "EUR")) == "8.256198"


def test_a_gross_catalogue_takes_the_shelf_price():
    assert str(entered_price(Product(sku="A", title="Bruma", vat=Decimal("0.21")), Decimal("9.9"), "EUR")) == "9.90"
