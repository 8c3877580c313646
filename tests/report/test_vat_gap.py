from dataclasses import replace
from decimal import Decimal

import pytest

from tests.support.market import make_product


def shop_against(market, theirs, more="", **fields):
    products = [make_product(f"P{n}", **fields) for n in range(len(theirs))]
    shop = market(*products, shop="vat = 0.19", more=more)
    for product, price in zip(products, theirs, strict=True):
        shop.see("lila", str(price), sku=product.sku)
    shop.end_night()
    return shop


@pytest.mark.parametrize(
    ("theirs", "side"), [([11900] * 10, "under"), ([8403] * 10, "over"), (range(11000, 13000, 200), "under")]
)
def test_prices_one_vat_from_the_rivals_are_said_first_and_withhold_the_price_files(market, theirs, side):
    shop = shop_against(market, theirs)
    assert shop.report().notices[0].startswith(f"Our prices are about one VAT {side}")
    assert shop.file("suggested-prices.csv") is None
    assert not [part for part in shop.email().iter_attachments() if part.get_content_type() == "text/csv"]


@pytest.mark.parametrize("theirs", [[10500] * 10, [15000] * 10, [11900] * 3, [9500] * 4 + [11900] * 6])
def test_other_gaps_withhold_nothing(market, theirs):
    shop = shop_against(market, theirs)
    assert "one VAT" not in " ".join(shop.report().notices)
    assert shop.file("suggested-prices.csv")


def test_a_merchant_can_say_that_the_gap_is_real(market):
    shop = shop_against(market, [11900] * 10, more="[catalog]\ncheck_vat_gap = false")
    shop.report()
    assert shop.file("suggested-prices.csv")


def test_a_net_catalogues_price_files_are_net(market):
    shop = shop_against(market, [9520], cost="1000", vat=Decimal("0.19"), entered_net=True)
    shop.products["P0"] = replace(shop.products["P0"], net_price=Decimal(8403))
    suggested = shop.compare("P0").suggested_price
    shop.report()
    assert round(Decimal(shop.file("suggested-prices.csv").decode().split(",")[-1]) * Decimal("1.19")) == suggested
    assert shop.file("undo-prices.csv").split()[-1] == b"P0,8403"
