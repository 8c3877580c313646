from dataclasses import replace

import pytest

from pricedawn.jobs.review.decisions import decide
from pricedawn.jobs.sites import find_site
from pricedawn.store.tables.offers import OFFERS
from tests.suppliers.conftest import Buyer
from tests.support.builders import gtin
from tests.support.market import make_product

BRUMA, HIGUERA = f"Bruma EDP 50 ml,{gtin(1)}", f"Higuera EDT 75 ml,{gtin(2)}"


def bruma(price="47600", cost="30000"):
    return make_product("A", price, cost, title="Bruma EDP 50 ml", gtin=gtin(1))


def test_a_supplier_is_never_a_rival(buyer):
    shop = buyer(bruma())
    shop.send_list(f"{BRUMA},25000")
    assert shop.opportunities("kind", "saving", "market_price") == [("cheaper_supply", "5000", None)]
    assert shop.compare().why_unknown == "no_match"


def test_a_no_hides_a_supply_only_until_the_offers_barcode_is_corrected(buyer):
    shop = buyer(bruma())
    header = "sku,title,ean,price"
    shop.send_list(f"S1,Bruma EDP 50 ml Woman,{gtin(7)},25000", header=header)
    assert shop.opportunities() == []
    andes = find_site(shop.context, "andes")
    [offer] = shop.context.store.query(OFFERS, andes.key)
    decide(shop.context, andes, offer.external_id, "A", same=False)
    shop.context.store.put(OFFERS, [replace(offer, gtin=gtin(1))])
    assert shop.opportunities("sku", "saving") == [("A", "5000")]

    decide(shop.context, andes, offer.external_id, "A", same=False)
    assert shop.opportunities() == []


def test_a_saving_that_turns_a_loss_into_a_win_comes_before_a_larger_one(buyer):
    higuera = make_product("B", "90000", "60000", title="Higuera EDT 75 ml", gtin=gtin(2))
    shop = buyer(higuera, bruma(), more="[pricing]\nmin_margin = 0.2")
    shop.send_list(f"{BRUMA},28000", f"{HIGUERA},40000")
    shop.on_sale("43000")
    assert shop.opportunities("sku", "saving", "winning_price") == [("A", "2000", "41650"), ("B", "20000", None)]


def test_a_price_rise_is_a_threat_for_two_weeks(buyer):
    shop = buyer(bruma())
    shop.send_list(f"{BRUMA},30000")
    assert shop.opportunities() == []
    shop.next_day()
    shop.send_list(f"{BRUMA},36000")
    threat = [("price_rise", "30000", "36000", "2030-03-05")]
    for days, expected in ((0, threat), (7, threat), (8, [])):
        shop.next_day(days)
        assert shop.opportunities("kind", "was_cost", "cost", "since") == expected


def test_a_rise_that_another_supplier_makes_up_for_is_no_threat(buyer):
    shop = buyer(bruma(), suppliers=("andes", "costa"))
    shop.send_list(f"{BRUMA},30000")
    shop.send_list(f"{BRUMA},30000", name="costa")
    shop.opportunities()
    shop.next_day()
    shop.send_list(f"{BRUMA},36000")
    assert shop.opportunities() == []


def test_a_stock_out_names_the_dearer_alternative(buyer):
    shop = buyer(bruma(), suppliers=("andes", "costa"))
    shop.send_list(f"{BRUMA},30000,5", header="title,ean,price,stock")
    shop.send_list(f"{BRUMA},33000", name="costa")
    shop.opportunities()
    shop.next_day()
    shop.send_list(f"{BRUMA},30000,0", header="title,ean,price,stock")
    note = "It has been out of stock since Mar 5. The best alternative is costa, at $33,000."
    assert shop.opportunities("kind", "supplier", "note") == [("stock_out", "andes", note)]


def test_a_row_that_leaves_the_list_is_sold_out_unless_rows_were_unreadable(buyer):
    for other_rows, expected in (([], [("stock_out",)]), ([f",{gtin(1)},30000"], [])):
        shop = buyer(bruma())
        shop.send_list(f"{BRUMA},30000", f"{HIGUERA},40000")
        shop.opportunities()
        shop.next_day()
        shop.send_list(f"{HIGUERA},40000", *other_rows)
        assert shop.opportunities("kind") == expected
        shop.next_day()


def test_a_slip_of_the_decimal_point_is_no_bargain(buyer):
    shop = buyer(bruma())
    shop.send_list(f"{BRUMA},300")
    assert shop.opportunities("saving", "reason_code") == [(None, "implausible")]


def test_a_renamed_list_keeps_its_history(buyer, workspace):
    shop = buyer(bruma())
    shop.send_list(f"{BRUMA},30000")
    shop.opportunities()
    shop.next_day()
    shop.context = workspace('sierra = { price_list = "andes.csv" }')
    shop.send_list(f"{BRUMA},36000")
    assert shop.opportunities("kind", "supplier") == [("price_rise", "sierra")]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("S3,Faro EDT 30 ml,12,on request", ["stock_out"]),
        ("Valid until 31/12/2030,,,", ["stock_out"]),
        ("S3,Faro EDT 30 ml,some,9000", ["stock_out"]),
        ("S1,Bruma EDP 50 ml,some,30000", []),
        ("S1,Bruma, EDP 50 ml,1,30000", []),
    ],
)
def test_only_a_bad_row_that_could_be_the_product_hides_its_stock_out(buyer, row, expected):
    shop, header, other = buyer(bruma()), "sku,title,units per case,price", "S2,Higuera EDT 75 ml,1,40000"
    shop.send_list(f"S1,Bruma EDP 50 ml,1,30000,{gtin(1)}", f"{other},", header=f"{header},ean")
    shop.opportunities()
    shop.next_day()
    shop.send_list(other, row, header=header)
    assert [found["kind"] for found in shop.opportunities()] == expected


def test_an_offer_that_vanished_is_forgotten_after_two_weeks(buyer):
    shop = buyer(bruma())
    shop.send_list(f"{BRUMA},25000", f"{HIGUERA},40000")
    shop.opportunities()
    shop.next_day()
    shop.send_list(f"{HIGUERA},40000", ",,25000")
    assert shop.opportunities("reason_code") == [("stale",)]
    shop.next_day(15)
    assert shop.opportunities() == []


def test_a_suppliers_price_and_its_margin_go_by_the_products_own_vat(workspace):
    sites = 'lila = "https://lila.example"\nandes = { price_list = "andes.csv", prices_include_vat = true }'
    rule = '[catalog]\nvat_rules = [{ sku = "A", vat = 0.04 }]'
    shop = Buyer(workspace(sites, shop="vat = 0.19", more=rule), bruma(price="52000"))
    shop.send_list(f"{BRUMA},26000")
    [(saving, arithmetic)] = shop.opportunities("saving", "arithmetic")
    assert saving == "5000"
    assert "÷ 1.04) = 50" in arithmetic
