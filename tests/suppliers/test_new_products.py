import pytest

from pricedawn.model.offer import Availability, Doubt
from tests.support.builders import gtin
from tests.support.market import make_product

BRUMA = f"Bruma EDP 50 ml,{gtin(1)}"
DOLLARS = ', currency = "USD"'


def test_twenty_dollars_net_against_47600_pesos_with_vat_is_a_margin_of_a_half(buyer):
    shop = buyer(terms=DOLLARS, more="[rates]\nUSD = 1000")
    shop.send_list(f"{BRUMA},20")
    shop.on_sale("47600")
    fields = ("gtin", "title", "supplier", "cost", "market_price", "margin", "demand")
    assert shop.opportunities(*fields) == [(gtin(1), "Bruma EDP 50 ml", "andes", "20000", "47600", 0.5, None)]
    assert shop.opportunities("arithmetic") == [
        ("Cost: USD\xa020.00 × 1,000 = $20,000. Margin at the rival's price: 1 − $20,000 ÷ ($47,600 ÷ 1.19) = 50%",)
    ]


def test_freight_and_duty_are_in_the_cost_and_fees_come_after_the_margin(buyer):
    terms = ", freight_share = 0.1, freight_amount = 1000, duty_share = 0.05"
    shop = buyer(terms=terms, more="[opportunities]\nfee_share = 0.05\nfee_amount = 1620")
    shop.send_list(f"{BRUMA},10000")
    shop.on_sale("47600")
    assert shop.opportunities("cost", "margin", "margin_after_fees") == [("12600", 0.685, 0.585)]


def test_a_missing_rate_is_unknown_and_never_one(buyer):
    shop = buyer(terms=DOLLARS)
    shop.send_list(f"{BRUMA},20000")
    shop.on_sale("47600")
    assert shop.opportunities("cost", "margin", "reason_code") == [(None, None, "no_rate")]


@pytest.mark.parametrize(
    "flaw", [{"doubts": (Doubt.RANGE,)}, {"availability": Availability.OUT_OF_STOCK}, {"currency": "USD"}]
)
def test_a_rival_price_that_does_not_count_makes_no_margin(buyer, flaw):
    shop = buyer()
    shop.send_list(f"{BRUMA},20000")
    shop.on_sale("47600", **flaw)
    assert shop.opportunities("market_price", "margin", "reason_code") == [(None, None, "no_rival_price")]


@pytest.mark.parametrize(("title", "number"), [("Bruma EDP 50 ml", 2), ("Bruma EDP 100 ml", None)])
def test_another_barcode_or_size_is_not_its_market(buyer, title, number):
    shop = buyer()
    shop.send_list(f"{BRUMA},20000")
    shop.on_sale("47600", title, number)
    assert shop.opportunities() == []


def test_the_cheapest_supplier_meets_the_best_rival_in_stock(buyer):
    shop = buyer(suppliers=("andes", "costa"))
    shop.send_list(f"{BRUMA},21000")
    shop.send_list(f"{BRUMA},20000", name="costa")
    shop.on_sale("47600")
    shop.on_sale("30000", site="faro", availability=Availability.OUT_OF_STOCK)
    assert shop.opportunities("supplier", "margin", "rivals", "rivals_in_stock") == [("costa", 0.5, 2, 1)]


def test_a_product_under_the_least_margin_is_not_worth_adding(buyer):
    shop = buyer(more="[pricing]\nmin_margin = 0.2")
    shop.send_list(f"{BRUMA},33000")
    shop.on_sale("47600")
    assert shop.opportunities() == []


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("title,ean,price", f"Bruma EDP 50 ml caja de 12 unidades,{gtin(1)},240000"),
        ("title,ean,price", f"Bruma EDP 50 ml (case of 12),{gtin(1)},240000"),
        ("title,ean,price", f"Bruma EDP 12 x 50 ml,{gtin(1)},240000"),
        ("title,ean,units per case,case price", f"{BRUMA},12,240000"),
        ("title,ean,units per case,price", f"{BRUMA},12,240000"),
    ],
)
def test_a_case_of_twelve_is_priced_by_the_unit_and_says_so(buyer, header, row):
    shop = buyer()
    shop.send_list(row, header=header)
    shop.on_sale("47600")
    [found] = shop.opportunities()
    assert (found["cost"], found["margin"], found["units_per_case"]) == ("20000", 0.5, 12)
    assert "$240,000 ÷ 12 (units in the case) = $20,000" in found["arithmetic"]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("title,ean,units per case,price", f"{BRUMA},4,20000"),
        ("title,ean,price", f"Bruma EDP 50 ml caja de 4 unidades,{gtin(1)},20000"),
    ],
)
def test_a_case_that_costs_less_than_one_unit_in_a_shop_makes_no_margin(buyer, header, row):
    shop = buyer()
    shop.send_list(row, header=header)
    shop.on_sale("47600")
    assert shop.opportunities("margin", "reason_code") == [(None, "unclear_case")]


@pytest.mark.parametrize("title", ["Cerveza Austral pack 6 latas 350 ml", "Té Verde Austral caja de 20 bolsitas"])
def test_a_pack_that_shops_sell_whole_is_not_divided(buyer, title):
    shop = buyer()
    shop.send_list(f"{title},{gtin(1)},2000")
    shop.on_sale("4760", title)
    assert shop.opportunities("cost", "margin") == [("2000", 0.5)]


def test_a_list_with_no_barcodes_is_matched_by_its_titles(buyer):
    titles = ["Ventisca Plancha Cerámica VP-310", "Ventisca Cortadora de Barba VB-75", "Nevadia Sérum Retinol 30 ml"]
    shop = buyer()
    shop.send_list(*(f"{title.upper()},,20000" for title in titles[:2]), f"{titles[2]} caja de 6 unidades,,120000")
    for title in titles:
        shop.on_sale("47600", title, None)
    assert shop.opportunities("cost", "margin") == [("20000", 0.5)] * 3


def test_what_we_sell_is_never_offered_as_new(buyer):
    shop = buyer(make_product(title="Perfume de la casa", gtin=gtin(1), price="47600", cost="19000"))
    shop.send_list(f"{BRUMA},20000")
    shop.on_sale("47600")
    assert shop.opportunities() == []


def test_demand_lifts_the_product_that_it_names_and_lists_what_nobody_has(buyer):
    shop = buyer()
    shop.send_list(f"Perfume {BRUMA},20000", f"Perfume Higuera EDT 75 ml,{gtin(2)},24000")
    shop.on_sale("47600")
    shop.on_sale("47600", "Higuera EDT 75 ml", 2)
    assert shop.opportunities("margin", "demand") == [(0.5, None), (0.4, None)]
    shop.write(
        "trends/relatedQueries.csv", "Category: All categories\n\nTOP\nperfume,100\nhiguera,80\nvetiver andino,9"
    )
    assert shop.opportunities("kind", "margin", "demand", "keywords") == [
        ("new_product", 0.4, round(1 / 62, 6), "higuera"),
        ("new_product", 0.5, 0, None),
        ("uncovered_keyword", None, round(1 / 63, 6), "vetiver andino"),
    ]


def test_a_list_may_give_each_row_its_own_currency(buyer):
    shop = buyer(more="[rates]\nUSD = 1000")
    shop.send_list(f"{BRUMA},20,USD", "Faro,,9000,CLP", "Duna,,9000,CLP", header="title,ean,price,currency")
    shop.on_sale("47600")
    assert shop.opportunities("cost", "margin") == [("20000", 0.5)]


def test_a_price_with_vat_is_never_taken_for_a_net_one(buyer, caplog):
    shop = buyer()
    shop.send_list(f"{BRUMA},23800", header="title,ean,price incl VAT")
    shop.on_sale("47600")
    assert shop.opportunities() == []
    assert "prices_include_vat = true" in caplog.text


@pytest.mark.parametrize(("header", "price"), [("unit price", 600), ("case price", 7200)])
def test_a_case_named_in_the_title_meets_the_best_rival_whichever_price_is_given(buyer, header, price):
    shop, title = buyer(), "Bebida Cola Zeta Lata 350 ml"
    shop.send_list(f"{title} caja de 12,{price}", header=f"title,{header}")
    shop.on_sale("1190", title, brand="Zeta")
    shop.on_sale("1690", title, None, site="faro", brand="Zeta")
    assert shop.opportunities("title", "cost", "market_price") == [(title, "600", "1190")]


@pytest.mark.parametrize(("price", "expected"), [(600, (None, "unclear_case")), (3600, (0.4, None))])
def test_the_unit_price_of_one_can_is_not_held_against_a_six_pack(buyer, price, expected):
    shop, title = buyer(), "Cerveza Austral pack 6 latas 350 ml"
    shop.send_list(f"{title},{gtin(1)},{price}", header="title,ean,unit price")
    shop.on_sale("7140", title)
    assert shop.opportunities("margin", "reason_code") == [expected]


def test_a_second_supplier_does_not_halve_the_demand_for_a_brand(buyer):
    shop = buyer(suppliers=("andes", "costa"))
    for name in ("andes", "costa"):
        shop.send_list(f"{BRUMA},20000,Casa Lila", name=name, header="title,ean,price,brand")
    shop.on_sale("47600")
    shop.write("trends/relatedQueries.csv", "TOP\ncasa lila,100\n")
    assert shop.opportunities("demand") == [(round(1 / 61, 6),)]
