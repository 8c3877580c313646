"""Opportunities read the market's graph: what we sell is never to add, and text matches don't chain."""

import pytest

from pricedawn.jobs.matching.products import offers_of_product, product_with_sku
from pricedawn.jobs.review.decisions import decide
from pricedawn.jobs.sites import find_site
from pricedawn.store.tables.offers import OFFERS
from tests.support.builders import gtin
from tests.support.market import make_product

BRUMA = "Aurora Bruma EDP 50 ml"


def answer(shop, site_name, same):
    site = find_site(shop.context, site_name)
    [offer] = shop.context.store.query(OFFERS, site.key)
    decide(shop.context, site, offer.external_id, "A", same=same)


def test_a_barcode_that_a_person_tied_to_our_product_is_a_supply_of_it(buyer):
    shop = buyer(make_product("A", "47600", "30000", title="Perfume de la casa", gtin=gtin(1)))
    shop.send_list(f"{BRUMA},{gtin(2)},20000")
    shop.on_sale("47600", BRUMA, 2)
    assert shop.opportunities("kind") == [("new_product",)]
    answer(shop, "lila", True)
    assert shop.opportunities("kind", "saving") == [("cheaper_supply", "10000")]


def test_what_a_rivals_title_shows_that_we_sell_is_not_to_add(buyer):
    shop = buyer(make_product("A", "47600", "19000", title=BRUMA))
    shop.send_list(f"Artículo 7731,{gtin(2)},20000")
    shop.on_sale("47600", BRUMA, 2)
    assert shop.opportunities() == []


def test_a_rivals_tester_with_the_barcode_is_not_its_market(buyer):
    shop = buyer()
    shop.send_list(f"{BRUMA},{gtin(2)},20000")
    shop.on_sale("47600", BRUMA, 2)
    shop.on_sale("30000", f"{BRUMA} tester", 2, site="faro")
    assert shop.opportunities("market_price", "rivals") == [("47600", 1)]


def test_a_title_that_matches_one_listing_of_a_product_meets_all_its_rivals(buyer):
    shop = buyer(suppliers=("andes", "costa"))
    shop.send_list(f"{BRUMA},,20000")
    shop.send_list(f"Artículo 12,{gtin(2)},21000", name="costa")
    shop.on_sale("49000", BRUMA, 2)
    shop.on_sale("47600", "Artículo 7731", 2, site="faro")
    assert shop.opportunities("supplier", "market_price", "rivals") == [("andes", "47600", 2)]


@pytest.mark.parametrize("barcode", ["", gtin(1)])
def test_a_case_of_our_product_is_a_supply_until_someone_says_no(buyer, barcode):
    shop = buyer(make_product("A", "47600", "30000", title=BRUMA, gtin=gtin(1)))
    shop.send_list(f"{BRUMA} caja de 12 unidades,{barcode},240000")
    assert shop.opportunities("kind", "cost") == [("cheaper_supply", "20000")]
    answer(shop, "andes", False)
    assert shop.opportunities() == []


def test_a_yes_to_a_case_is_a_yes_to_its_unit(buyer):
    shop = buyer(make_product("A", "47600", "30000", title="Perfume de la casa"))
    shop.send_list(f"{BRUMA} caja de 12 unidades,,240000")
    assert shop.opportunities() == []
    answer(shop, "andes", True)
    assert shop.opportunities("kind", "cost") == [("cheaper_supply", "20000")]
    [offer] = offers_of_product(shop.context, product_with_sku(shop.context.store, "A"))
    assert offer.price == 240000
