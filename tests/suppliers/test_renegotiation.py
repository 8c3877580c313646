"""The cost that would win a loss, and the sheet that asks a supplier for it."""

import io
import zipfile
from dataclasses import replace
from decimal import Decimal
from random import Random

import pytest

from pricedawn.compare.landed import landed_cost, price_that_lands_at
from pricedawn.compare.market import Market
from pricedawn.jobs.buying.buying_list import load_buying_list
from pricedawn.jobs.buying.stored_products import StoredProducts
from pricedawn.model.access import Role
from pricedawn.model.comparison import Verdict
from pricedawn.model.other_prices import Shipping
from pricedawn.model.supply import LandingTerms
from tests.support.builders import gtin
from tests.support.buying import BRUMA, SAL, numbers_in, open_shop, rows_of
from tests.support.market import make_product
from tests.support.web import screen


def losses(shop):
    shop.report()
    stored = StoredProducts(load_buying_list(shop.context))
    return {product.sku: product.needed for product in stored.at(stored.losses())}


def sheet_for(shop, supplier):
    return screen(shop.context, Role.EDITOR, f"price-request?supplier={supplier}").response


def all_text_in(response):
    """Give the file's name, and every name and byte inside it."""
    with zipfile.ZipFile(io.BytesIO(response.data)) as archive:
        parts = [f"{name} {archive.read(name).decode()}" for name in archive.namelist()]
    return " ".join([response.headers["Content-Disposition"], *parts]).lower()


def test_a_worked_example_of_a_needed_cost(buyer):
    """11,781 would tie with 11,900, so 11,780 wins. 11,780 ÷ 1.19 × 0.8 is 7,919.33.

    Goods of 7,115 land there: 356 of freight and 448 of duty. Twelve of them, at 1,000 to the dollar, are USD 85.38.
    """
    needed = losses(open_shop(buyer))["A"]
    assert (needed.floor, needed.price_to_win, needed.cost) == (13388, 11780, 7919)
    assert needed.stake == (9000 - 7919) * 10
    (request,) = needed.requests
    assert (request.supplier, request.currency, request.units_priced) == ("andes", "USD", 12)
    assert (request.price, request.wanted_price, request.cut) == (96, Decimal("85.38"), Decimal("0.111"))
    low_enough = [(found.supplier, found.purchase.units, found.purchase.cost.total) for found in needed.low_enough]
    assert low_enough == [("costa", 24, 7806), ("andes", 48, 7791)]


@pytest.mark.parametrize(
    ("fields", "shop", "more", "cost"),
    [
        ({}, "", "", 7919),
        ({"vat": Decimal("0.1")}, "", "", 8567),  # 11,780 ÷ 1.1 × 0.8
        ({"brand": "Lila"}, "", '[[pricing.rules]]\nbrand = "Lila"\nmin_margin = 0.3', 6929),
        ({}, "shipping = 1000", "with_shipping = true", 7247),  # 10,780 and our shipping
    ],
)
def test_the_needed_cost_is_the_highest_whose_floor_wins(buyer, fields, shop, more, cost):
    product = make_product("A", "15000", "9500", title=BRUMA, gtin=gtin(1), **fields)
    market = buyer(product, shop=shop, more=f"[pricing]\nmin_margin = 0.2\n{more}")
    market.send_list(f"{BRUMA},{gtin(1)},9500")
    market.on_sale(11900)
    needed = losses(market)["A"]
    assert needed.cost == cost

    market.products["A"] = replace(product, cost=Decimal(cost + 1))
    assert losses(market)["A"].cost == cost
    market.products["A"] = replace(product, cost=Decimal(cost))
    assert losses(market) == {}
    market.reprice("A", needed.price_to_win)
    assert market.compare().verdict is Verdict.WIN


def test_no_cost_is_named_when_our_shipping_alone_loses(buyer):
    product = make_product("A", "1500", "900", title=BRUMA, gtin=gtin(1))
    shop = buyer(product, shop="shipping = 3000", more="[pricing]\nwith_shipping = true")
    shop.send_list(f"{BRUMA},{gtin(1)},900")
    shop.on_sale(1200)
    needed = losses(shop)["A"]
    assert (needed.cost, needed.requests) == (None, ())


@pytest.mark.parametrize(
    ("theirs", "cost", "asked"), [(Shipping(cost=Decimal(500)), 7579, ["andes"]), (None, 7247, [])]
)
def test_nobody_is_asked_to_beat_a_shipping_cost_that_we_dont_know(buyer, theirs, cost, asked):
    """12,275 wins against 11,900 with 500 of shipping. Less our 1,000, ÷ 1.19 × 0.8, it is 7,579.83."""
    product = make_product("A", "15000", "9500", title=BRUMA, gtin=gtin(1), units_sold=5)
    shop = buyer(product, shop="shipping = 1000", more="[pricing]\nmin_margin = 0.2\nwith_shipping = true")
    shop.send_list(f"{BRUMA},{gtin(1)},9500")
    shop.on_sale(11900, shipping=theirs)
    needed = losses(shop)["A"]
    assert (needed.cost, [request.supplier for request in needed.requests]) == (cost, asked)
    assert bool(needed.stake) == bool(asked)
    assert ("ships for free" in screen(shop.context, Role.READER, "renegotiate").text) == (not asked)


def test_a_wanted_price_lands_at_the_cost_and_asks_for_no_more_than_it_must(clock):
    luck = Random(1)
    for _ in range(300):
        rates = {"USD": Decimal(luck.randrange(50, 99_999)) / 100}
        market = Market(now=clock.now(), currency=luck.choice(("CLP", "EUR")), vat=Decimal("0.19"), rates=rates)
        freight, each, duty = (Decimal(luck.randrange(30)) / 100 for _ in range(3))
        terms = LandingTerms(
            prices_include_vat=luck.random() < 0.5, freight_share=freight, freight_amount=each, duty_share=duty
        )
        asked = {"units": luck.choice((1, 6, 24)), "terms": terms, "market": market}
        now = landed_cost(Decimal(luck.randrange(5000, 90_000)), "USD", **asked)
        total = market.rounded(now.total * Decimal("0.8"))
        price = price_that_lands_at(total, like=now, terms=terms, market=market)
        assert (
            landed_cost(price, "USD", **asked).total
            <= total
            < landed_cost(price * Decimal("1.02"), "USD", **asked).total
        )


def test_a_sheet_is_in_the_suppliers_terms_with_the_most_at_stake_first(buyer):
    shop = open_shop(buyer)
    shop.report()
    sal, bruma = rows_of(sheet_for(shop, "andes").data)
    assert (sal["Product"], sal["Units in an order"]) == (SAL, None)
    assert {
        name: bruma[name] for name in ("Your code", "The price is", "Currency", "Your price", "Price we ask for")
    } == {
        "Your code": "X-1",
        "The price is": "for 12 units, without VAT",
        "Currency": "USD",
        "Your price": 96,
        "Price we ask for": 85.38,
    }
    evidence = (bruma["Shop"], bruma["Its price a unit (CLP, with VAT)"], bruma["Its page"])
    assert evidence == ("lila", 11900, "https://lila.example/bruma")


@pytest.mark.parametrize("language", ["en", "es"])
def test_nothing_in_a_file_for_a_supplier_gives_away_another_or_our_figures(buyer, language):
    shop = open_shop(buyer, suppliers=("andes", "zzother"), shop=f'language = "{language}"')
    shop.products = {f"ZZSKU{sku}": replace(product, sku=f"ZZSKU{sku}") for sku, product in shop.products.items()}
    needed = losses(shop)
    ticks = screen(shop.context, Role.EDITOR, "suppliers").tree.xpath("//input[@name='option']/@value")
    draft = screen(
        shop.context, Role.EDITOR, "draft-order", method="POST", body="&".join(f"option={key}" for key in ticks)
    )
    order = draft.press("Download order" if language == "en" else "Descargar pedido").response

    stored = StoredProducts(load_buying_list(shop.context))
    options = [option for product in stored.at(stored.with_suppliers()) for option in product.options]
    # The other supplier's price, and then our cost, price, sales and margins.
    secrets = {7013, 9000, 15037, 731, Decimal("0.2"), Decimal("0.288")}
    secrets |= {option.purchase.cost.total for option in options} | {option.purchase.landed_total for option in options}
    secrets |= {figure for loss in needed.values() for figure in (loss.cost, loss.floor, loss.price_to_win, loss.stake)}
    for response in (sheet_for(shop, "andes"), order):
        text = all_text_in(response)
        assert "andes" in response.headers["Content-Disposition"]
        assert {96, Decimal("48.6")} <= numbers_in(text)
        assert not secrets & numbers_in(text)
        assert [word for word in ("zzother", "zzsku", "c-1", "hidden", "margen") if word in text] == []


def test_a_rival_that_is_another_supplier_is_no_evidence(buyer):
    shop = open_shop(buyer, suppliers=("andes", "zzother"))
    shop.on_sale(11900, BRUMA, 1, seller="ZZ Other Ltda.")
    shop.on_sale(13000, SAL, 2, url="https://lila.example/zz-other/sal")
    shop.report()
    response = sheet_for(shop, "andes")
    assert [(row["Shop"], row["Its page"]) for row in rows_of(response.data)] == [("lila", None), (None, None)]
    assert 11900 not in numbers_in(all_text_in(response))


@pytest.mark.parametrize(("named", "asked"), [("Química del Sur", ["Química del Sur"]), ("andes / costa", [])])
def test_a_supplier_with_no_list_is_asked_for_a_share(buyer, named, asked):
    shop = open_shop(buyer, supplier=named)
    requests = [request for request in losses(shop)["A"].requests if not request.price]
    assert [request.supplier for request in requests] == asked
    for supplier in asked:
        response = sheet_for(shop, supplier)
        (row,) = rows_of(response.data)
        assert (row["Reduction"], row["Your price"], row["Price we ask for"]) == (0.121, None, None)
        assert 'filename="price-request-quimica-del-sur-' in response.headers["Content-Disposition"]


def test_a_rejected_match_leaves_the_sheets_and_the_comparison_at_once(buyer):
    shop = open_shop(buyer)
    shop.report()
    assert "costa already lands at $7,806" in screen(shop.context, Role.EDITOR, "renegotiate").text
    screen(shop.context, Role.EDITOR, "buying?view=save&supplier=costa").press("Not the same")
    assert "costa" not in screen(shop.context, Role.EDITOR, "renegotiate").text
    assert "costa" not in screen(shop.context, Role.EDITOR, "suppliers").text
