from dataclasses import replace
from decimal import Decimal

import pytest

from pricedawn.jobs.access.api_keys import create_key
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.model.match import MatchKind
from pricedawn.model.offer import Availability
from pricedawn.model.other_prices import OtherPrice, PriceKind
from tests.suppliers.conftest import Buyer
from tests.support.api import ApiClient
from tests.support.builders import gtin
from tests.support.market import RIVALS, Market, make_product

ODD_SKU = "/a//b c?#%2F+ñ.csv"
SITES = RIVALS + '\nandes = { price_list = "andes.csv", prices_include_vat = false }'
SETTINGS = """
[pricing]
min_margin = 0.1
[watch.dairy]
category = "Dairy"
language = "es"
[watch.buyers]
category = "Dairy"
show_costs = true
[watch.faro]
site = "faro"
show_costs = true
"""
COSTS = {"MILK": "7013", "CHEESE": "9017", "SOAP": "2011", ODD_SKU: "1019"}
TWO_FOR_ONE = OtherPrice(kind=PriceKind.QUANTITY, price=Decimal(2000), min_quantity=2, label="2x1")


def three_mornings(context, costs=COSTS):
    """Two dairy products and two others. Lila cuts its milk each day, to under our floor. There is one supplier."""
    shop = Buyer(
        context,
        make_product("MILK", "10000", title="Leche 1 l", category="Dairy", brand="Vaca", gtin=gtin(1), tags=("top",)),
        make_product("SOAP", "5000", title="=Jabón secreto", category="Home", brand="Nuvé", gtin=gtin(2)),
        make_product("CHEESE", "20000", title="Queso", category="Dairy > Hard", brand="Vaca", gtin=gtin(5)),
        make_product(ODD_SKU, "3000", title="Vela", category="Home", gtin=gtin(6)),
    )
    for number, milk in enumerate(["9900", "9500", "8000"]):
        shop.next_day(min(number, 1))
        for sku, cost in costs.items():
            shop.products[sku] = replace(shop.products[sku], cost=cost and Decimal(cost) + number)
        shop.send_list(f"Leche,{gtin(1)},5003", f"Jabón,{gtin(2)},1003", f"Bruma,{gtin(3)},3001", f"Sal,{gtin(4)},907")
        stock = Availability.OUT_OF_STOCK if number == 2 else Availability.IN_STOCK
        for site, price, sku, more in [
            ("lila", milk, "MILK", {}),
            ("faro", "11000", "MILK", {}),
            ("lila", "25000", "CHEESE", {}),
            ("lila", "4000", "SOAP", {"other_prices": (TWO_FOR_ONE,) * (number == 2)}),
            ("faro", "3500", ODD_SKU, {"offer_id": "candle", "availability": stock}),
        ]:
            product = shop.products[sku]
            shop.see(site, price, sku=sku, title=product.title, gtin=product.gtin, **more)
        shop.on_sale("9990", number=3)
        match_all(context, shop.catalog.products)
        shop.see("faro", "900", sku="CHEESE", title="Rallador", match={"kind": MatchKind.SIMILAR})
        shop.end_night("lila", "faro")
        shop.context.clock.advance(seconds=1)
        Market.report(shop)
    return shop


@pytest.fixture
def shop(workspace):
    return three_mornings(workspace(SITES, shop="vat = 0.19", more=SETTINGS))


def client(shop, name="test", **limits):
    return ApiClient(shop.context, create_key(shop.context, name, **limits))


@pytest.fixture
def api(shop):
    return client(shop)
