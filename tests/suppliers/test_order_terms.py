"""Worked examples, from a list's cells to what a unit costs in our warehouse."""

from decimal import Decimal

import pytest

from pricedawn.compare.landed import make_supply, purchase_of
from pricedawn.compare.market import Market
from pricedawn.jobs.buying.supplier_offers import load_supplier_offers
from pricedawn.jobs.offers.price_lists import read_price_lists
from tests.support.builders import gtin
from tests.support.market import make_product


def supply_of(shop, units):
    read_price_lists(shop.context)
    (supplier,) = load_supplier_offers(shop.context)
    (offer,) = supplier.offers.values()
    market = Market(currency="CLP", vat=Decimal("0.19"), now=shop.context.clock.now())
    return make_supply(supplier.supplier, offer, units=units, market=market, shelf_price=None)


def test_a_cascade_of_discounts_comes_off_before_freight_and_the_margin(buyer):
    """20,000 × 0.9 × 0.95 is 17,100, and 17,955 with 5% freight. The rival's 47,600 is 40,000 net."""
    shop = buyer(terms=", freight_share = 0.05")
    shop.send_list(f"Bruma EDP 50 ml,{gtin(1)},20000,10+5", header="title,ean,price,discount")
    shop.on_sale(47600)
    shop.report()
    assert shop.opportunities("cost", "margin") == [("17955", 0.5511)]


@pytest.mark.parametrize(
    ("wanted", "units", "cost", "amount"),
    [(1, 24, 945, 21600), (25, 36, 945, 32400), (37, 48, 756, 34560), (100, 108, 756, 77760)],
)
def test_a_volume_price_counts_once_the_whole_cases_reach_it(buyer, wanted, units, cost, amount):
    """1,000 a unit or 800 from 48, less 10%, plus 5% freight; in cases of 12, and two cases at least."""
    shop = buyer(terms=", freight_share = 0.05")
    header = "Producto,Precio unitario,Desde 48 un,Dto,Unidades por caja,Pedido mínimo"
    shop.send_list("Bruma EDP 50 ml,1000,800,10%,12,2 cajas", header=header)
    purchase = purchase_of(supply_of(shop, units=1), wanted)
    assert (purchase.units, purchase.cost.total, purchase.amount) == (units, cost, amount)


def test_bare_quantities_count_cases_where_the_price_is_a_cases(buyer):
    shop = buyer()
    shop.send_list("Bruma EDP 50 ml,12,12000,10800", header="Producto,Unidades por caja,Precio caja,5+")
    supply = supply_of(shop, units=12)
    assert [purchase_of(supply, wanted).cost.total for wanted in (48, 49)] == [1000, 900]


def test_terms_that_leave_the_list_leave_the_offer(buyer):
    shop = buyer()
    shop.send_list("Bruma,1000,48 h", header="title,price,lead time")
    assert supply_of(shop, units=1).order_terms.lead_days == 2
    shop.send_list("Bruma,1000", header="title,price")
    assert supply_of(shop, units=1).order_terms.lead_days is None


def test_a_heading_is_a_brand_if_our_catalogue_has_it_and_not_as_a_category(buyer):
    shop = buyer(make_product())
    shop.write("catalog.csv", "sku,title,brand,category,price\nA,Gel,Brisa,Hogar,9990\nB,Sal,Hogar,Baño,9990\n")
    shop.send_list("BRISA,,", "Champú,,1000", "HOGAR,,", "Esponja,,500")
    read_price_lists(shop.context)
    (supplier,) = load_supplier_offers(shop.context)
    assert {offer.title: offer.brand for offer in supplier.offers.values()} == {"Champú": "BRISA", "Esponja": None}
