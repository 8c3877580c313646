from dataclasses import replace
from decimal import Decimal

import pytest

from pricedawn.jobs.history.period_exports import changes_table
from pricedawn.model.match import MatchKind
from pricedawn.model.offer import Availability, Doubt, Withdrawal
from pricedawn.model.other_prices import OtherPrice, PriceKind
from pricedawn.model.product import ShopRow
from tests.history.nights import changes, day, night, rows
from tests.support.market import make_product

SOLD_OUT = {"availability": Availability.OUT_OF_STOCK}


def test_a_rivals_cuts_rises_and_stock_are_listed(market):
    shop = market()
    for price, fields in [("9000", {}), ("8990", {}), ("9500", {}), ("9500", SOLD_OUT), ("9400", {}), ("9400", {})]:
        night(shop, price, **fields)
    assert changes(shop) == [
        (1, "lila", "cut", "9000", "8990"),
        (2, "lila", "rise", "8990", "9500"),
        (3, "lila", "out_of_stock", "9500", None),
        (4, "lila", "back_in_stock", "9500", "9400"),
    ]
    assert changes(shop, first=day(2), last=day(3)) == changes(shop)[1:3]
    assert rows(shop, "price", "standing", first=day(3), last=day(3)) == [(3, None, "out_of_stock")]


def test_sales_and_promotions_start_and_end(market):
    shop = market()
    two_for_one = (OtherPrice(kind=PriceKind.QUANTITY, price=Decimal(4500), min_quantity=2, label="2x1"),)
    night(shop, "9000")
    night(shop, "7000", was_price=Decimal(9000))
    night(shop, "9000")
    night(shop, "9000", other_prices=two_for_one)
    night(shop, "9000")
    assert rows(shop, "kind", "was_price", table=changes_table) == [
        (1, "cut", None),
        (1, "sale_started", "9000"),
        (2, "rise", None),
        (2, "sale_ended", "9000"),
        (3, "promotion_started", None),
        (4, "promotion_ended", None),
    ]


def test_an_offer_is_new_only_if_its_shop_was_read_without_it(market):
    shop = market(make_product("A"), make_product("B"))
    night(shop, "9000")
    offer = shop.see("lila", "5000", sku="B")
    night(shop, "9000")
    shop.withdraw(offer, Withdrawal.GONE)
    night(shop, "9000")
    assert changes(shop) == [(1, "lila", "new", None, "5000"), (2, "lila", "dropped", "5000", None)]


@pytest.mark.parametrize(("read_without_report", "left_on"), [(False, 3), (True, 2)])
def test_an_offer_leaves_on_the_first_day_that_its_shop_is_read_without_it(market, read_without_report, left_on):
    shop = market(make_product("A"), make_product("B"))
    offer = shop.see("lila", "5000", sku="B")
    night(shop, "9000")
    shop.next_day()  # nothing runs on day 1
    shop.withdraw(offer, Withdrawal.GONE)
    if read_without_report:
        shop.see("lila", "9000")
    shop.next_day()
    night(shop, "9000")
    shop.next_day()
    night(shop, "9000")
    assert changes(shop) == [(left_on, "lila", "dropped", "5000", None)]
    assert [number for number, sku in rows(shop, "sku") if sku == "B"] == [0]


def test_a_new_products_history_begins_when_it_joins(market):
    shop = market()
    for price in ("5000", "4000"):
        shop.see("faro", price, sku="B")
        night(shop, None)
    shop.products["B"] = make_product("B", "4500")
    for price in ("4200", "4100"):
        shop.see("faro", price, sku="B")
        night(shop, None)
    assert rows(shop, "price") == [(2, "4200"), (3, "4100")]
    assert changes(shop) == [(2, None, "new", None, "4500"), (3, "faro", "cut", "4200", "4100")]


def test_a_move_from_before_a_product_joined_is_not_dated_to_the_night_that_found_it(market):
    shop = market()
    shop.see("faro", "5000", sku="B")
    night(shop, None)
    shop.next_day(4)
    shop.products["B"] = make_product("B", "4500")
    night(shop, None)
    for price in ("4200", "4100"):
        shop.see("faro", price, sku="B")
        night(shop, None)
    assert changes(shop) == [(5, None, "new", None, "4500"), (7, "faro", "cut", "4200", "4100")]


def test_our_own_changes_have_no_site(market):
    shop = market(make_product("A", stock=3), make_product("B"))
    night(shop, "9000")
    on_sale = ShopRow(platform="", identity=(), price_column="price", regular_price=Decimal(10000))
    shop.products = {"A": make_product("A", "8000", stock=3, shop_row=on_sale), "C": make_product("C", "500")}
    night(shop, "9000")
    shop.products["A"] = make_product("A", stock=0)
    night(shop, "9000")
    assert rows(shop, "sku", "site", "kind", table=changes_table) == [
        (1, "A", None, "cut"),
        (1, "A", None, "sale_started"),
        (2, "A", None, "rise"),
        (2, "A", None, "sale_ended"),
        (2, "A", None, "out_of_stock"),
        (1, "B", None, "dropped"),
        (1, "C", None, "new"),
    ]


@pytest.mark.parametrize("odd", [{"price": "8000", "doubts": (Doubt.RANGE,)}, {"price": "90"}])
def test_a_doubted_price_is_no_price_and_no_change(market, odd):
    shop = market()
    night(shop, "9000")
    night(shop, **odd)
    night(shop, "9000")
    assert changes(shop) == []
    assert rows(shop, "price", "standing") == [(0, "9000", "counts"), (1, None, "doubted"), (2, "9000", "counts")]


def test_a_similar_offer_has_no_history(market):
    shop = market()
    for price in ("9000", "8000"):
        night(shop, price, match={"kind": MatchKind.SIMILAR})
    assert (rows(shop), changes(shop)) == ([], [])


def test_a_silence_has_no_rows_and_is_no_change(market):
    shop = market()
    for price in ("9000", None, None, None, "9000", None, None, "8000"):
        night(shop, price)
    assert rows(shop) == [(0,), (1,), (4,), (5,), (7,)]
    assert changes(shop) == [(7, "lila", "cut", "9000", "8000")]


def test_a_move_of_the_exchange_rate_is_no_change(market, workspace):
    shop = market()
    for rate, price in (("900", "10.00"), ("950", "10.00"), ("1000", "9.00")):
        shop.context = workspace(
            'lila = { url = "https://lila.example", currency = "USD" }', more=f"[rates]\nUSD = {rate}"
        )
        night(shop, price, currency="USD")
    assert rows(shop, "price", "stated_price") == [(0, "9000", "10.00"), (1, "9500", "10.00"), (2, "9000", "9.00")]
    assert changes(shop) == [(2, "lila", "cut", "10000", "9000")]


def test_each_change_of_a_day_is_kept_with_its_time(market, clock):
    shop = market()
    night(shop, "9000")
    times = []
    for price in ("8000", "7000", "9000"):
        clock.advance(hours=2)
        times.append(shop.see("lila", price).seen_at.isoformat())
    clock.advance(hours=1)
    shop.report()
    assert rows(shop, "after", "seen_at", table=changes_table) == [
        (1, "8000", times[0]),
        (1, "7000", times[1]),
        (1, "9000", times[2]),
    ]


def test_a_second_report_of_a_day_replaces_its_verdict(market, clock):
    shop = market()
    shop.see("lila", "9000")
    shop.report()
    clock.advance(hours=1)
    shop.products["A"] = replace(shop.products["A"], price=Decimal(8000))
    shop.report()
    shop.report()
    assert rows(shop, "our_price", "verdict", "index") == [(0, "8000", "win", 88.89)]
    assert changes(shop) == [(0, None, "cut", "10000", "8000")]
