"""Other prices and shipping: in verdicts, advice, changes and what the report says."""

from decimal import Decimal
from io import BytesIO

import pytest
from openpyxl import load_workbook

from pricedawn.jobs.history.exports import EXPORTS
from pricedawn.language.errors import UserError
from pricedawn.model.comparison import Gap, Verdict
from pricedawn.model.offer import Availability
from pricedawn.model.other_prices import OtherPrice, PriceKind, Shipping
from pricedawn.report.comparison_records import comparison_record
from tests.support.market import make_product

SHIPPING_SITES = """
lila = { url = "https://lila.example", shipping = 3000, free_shipping_from = 30000 }
faro = "https://faro.example"
"""
COUNTED = '[pricing]\ncount = ["quantity"]'


def three_for_two(price):
    return (OtherPrice(kind=PriceKind.QUANTITY, price=Decimal(price), min_quantity=3, label="3x2"),)


def card(price, label=""):
    return (OtherPrice(kind=PriceKind.CARD, price=Decimal(price), label=label),)


def reason(shop, language="en"):
    return comparison_record(shop.compare(), language)["reason"]


@pytest.fixture
def delivering(market):
    def open_with(*products, pricing=""):
        return market(
            *products,
            sites=SHIPPING_SITES,
            shop="shipping = 2000\nfree_shipping_from = 20000",
            more=f"[pricing]\nwith_shipping = true\n{pricing}",
        )

    return open_with


def test_a_promotion_decides_no_verdict_but_the_verdict_says_that_it_would_turn(market):
    shop = market()
    shop.see("faro", "11000")
    shop.see("lila", "12000", other_prices=three_for_two(8000))
    record = comparison_record(shop.compare())
    assert (record["verdict"], record["best_price"], record["lowest_price"]) == ("win", "11000", "8000")
    assert record["turned_by"] == "lila"
    assert record["reason"].endswith("But with “3x2”, a unit at lila costs $8,000, and we would lose.")
    assert "Pero con «3x2»" in reason(shop, "es")
    shop.report()
    assert "A rival's promotion would turn 1 win or tie." in shop.email_part()


@pytest.mark.parametrize(
    "fields",
    [
        {"other_prices": card(11000)},
        {"other_prices": card(13000)},
        {"other_prices": card(12)},
        {"other_prices": card(8000), "availability": Availability.OUT_OF_STOCK},
        {"promotion_notes": ("Hasta 2do al 50%",)},
    ],
)
def test_a_promotion_that_is_dearer_implausible_off_sale_or_not_worked_out_turns_nothing(market, fields):
    shop = market(more='[pricing]\ncount = "card"')
    shop.see("faro", "10900")
    shop.see("lila", "12000", **fields)
    comparison = shop.compare()
    assert (comparison.verdict, comparison.best_price, comparison.turned_by) == (Verdict.WIN, 10900, None)


def test_only_the_kinds_that_are_counted_decide(market):
    shop = market(more=COUNTED)
    shop.see("lila", "12000", other_prices=three_for_two(8000) + card(7000))
    assert (shop.compare().verdict, shop.compare().best_price) == (Verdict.LOSE, 8000)
    assert reason(shop).endswith("That is with “3x2”; its shelf price is $12,000.")


def test_a_silent_rival_that_beat_us_with_a_counted_promotion_gives_no_win(market):
    shop = market(more=COUNTED)
    shop.see("lila", "12000", other_prices=three_for_two(8000))
    shop.next_day(3)
    shop.see("faro", "11000")
    assert shop.compare().why_unknown is Gap.RIVAL_SILENT


def test_a_net_rival_gets_the_products_own_vat_on_every_price(market):
    sites = 'lila = { url = "https://lila.example", prices_include_vat = false }'
    shop = market(make_product(vat=Decimal("0.04")), sites=sites, shop="vat = 0.21")
    shop.see("lila", "10000", other_prices=card(9000))
    best = shop.compare().best
    assert (best.price, best.lowest_price, best.spells[-1].price) == (10400, 9360, 10400)


def test_shipping_is_compared_only_when_asked_for(market):
    shop = market(sites=SHIPPING_SITES, shop="shipping = 0")
    shop.see("lila", "9000")
    assert (shop.compare().verdict, shop.compare().best_price) == (Verdict.LOSE, 9000)


def test_one_unit_delivered_is_compared_and_the_sum_is_shown(delivering):
    shop = delivering()
    shop.see("lila", "9500")
    assert shop.compare().verdict is Verdict.WIN
    assert reason(shop) == (
        "4% under the best rival price, $12,500 at lila. "
        "Delivered: ours $10,000 + $2,000 shipping = $12,000; lila $9,500 + $3,000 shipping = $12,500."
    )


def test_shipping_is_free_from_the_threshold_which_a_promotions_least_order_may_reach(delivering):
    shop = delivering(make_product(price="20000"))
    shop.see("lila", "18000", other_prices=three_for_two(12000))
    comparison = shop.compare()
    assert (comparison.our_figure, comparison.best_price, comparison.best.lowest_price) == (20000, 21000, 12000)


def test_shipping_comes_from_the_markup_unless_the_settings_give_it(delivering):
    shop = delivering()
    for site in ("lila", "faro"):
        shop.see(site, "10000", shipping=Shipping(cost=Decimal(500)))
    assert {quote.site_name: quote.price for quote in shop.compare().quotes} == {"faro": 10500, "lila": 13000}


@pytest.mark.parametrize(("price", "verdict"), [("13000", "win"), ("11000", "unknown"), ("9000", "lose")])
def test_unknown_shipping_is_said_and_leaves_no_verdict_where_it_would_decide(delivering, price, verdict):
    shop = delivering()
    shop.see("lila", "15000")
    shop.see("faro", price)
    assert shop.compare().verdict == verdict
    assert "unknown" in reason(shop)
    shop.report()
    assert "Shipping is unknown at faro" in shop.email_part()


def test_a_sure_loss_stands_beside_a_rival_of_unknown_shipping(delivering):
    shop = delivering()
    shop.see("lila", "8500")
    shop.see("faro", "10500")
    assert (shop.compare().verdict, shop.compare().best.site_name) == (Verdict.LOSE, "lila")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"more": "[pricing]\nwith_shipping = true"}, "add shipping under"),
        ({"shop": "free_shipping_from = 50"}, "free_shipping_from needs shipping"),
        ({"shop": "shipping = -1"}, "shop.shipping"),
        ({"more": '[pricing]\ncount = ["2x1"]'}, "quantity"),
    ],
)
def test_settings_that_would_need_a_guess_are_refused(market, settings, message):
    with pytest.raises(UserError, match=message):
        market(**settings)


def mornings(shop, *offers):
    """Make a report on each day of lila's offer, and give the last email."""
    for price, other_prices in offers:
        shop.next_day()
        shop.see("lila", price, other_prices=other_prices)
        shop.report()
    return shop.email_part()


def test_a_promotion_is_a_change_when_it_starts_deepens_and_ends(market):
    shop = market()
    assert "lila started “3x2”: $8,000 a unit" in mornings(shop, ("12000", ()), ("12000", three_for_two(8000)))
    assert "lila started" not in mornings(shop, ("12000", three_for_two(8000)))
    assert "lila started" not in mornings(shop, ("10500", three_for_two(7000)))
    assert "lila ended “3x2”" in mornings(shop, ("10500", card(9000)))
    assert "lila started a card price: $8,000" in mornings(shop, ("10500", card(8000)))


def test_a_counted_promotion_is_a_new_loss_and_no_cut(market):
    email = mornings(market(more=COUNTED), ("12000", ()), ("12000", three_for_two(8000)))
    assert "New losses: 1" in email
    assert "cut from" not in email


def test_a_cut_is_told_in_shelf_prices_though_shipping_is_compared(delivering):
    assert "lila cut from $12,000 to $11,000" in mornings(delivering(), ("12000", ()), ("11000", ()))


def test_counting_a_kind_from_today_is_no_new_loss(market):
    mornings(market(), ("12000", three_for_two(8000)))
    email = mornings(market(more=COUNTED), ("12000", three_for_two(8000)))
    assert "A rival beats us on 1 product" in email
    assert "New losses" not in email
    assert "No verdict turned" not in email
    assert "The settings for promotions or shipping have changed" in email


def test_a_win_names_a_promotion_that_we_cannot_work_out(market):
    shop = market()
    shop.see("faro", "11000")
    shop.see("lila", "12000", promotion_notes=("20% con tarjeta los martes",))
    assert reason(shop).endswith("At lila there is a promotion that we can't work out: “20% con tarjeta los martes”.")
    assert "En lila hay una promoción" in reason(shop, "es")


def test_promotions_are_in_the_history_the_workbook_and_the_page(market):
    shop = market(make_product(title="Café 250 g"))
    shop.see("lila", "12000", other_prices=card(9000, "<b>Tarjeta</b>"), promotion_notes=("Hasta 2do al 50%",))
    shop.report()
    (point,) = EXPORTS["prices"].records(shop.context)
    assert point["other_prices"] == [{"kind": "card", "price": "9000", "min_quantity": 1, "label": "<b>Tarjeta</b>"}]
    header, row = load_workbook(BytesIO(shop.file("report.xlsx")))["Rival offers"].values
    cells = dict(zip(header, row, strict=True))
    assert (cells["Lowest with a promotion"], cells["Rival's unit price"], cells["Per"]) == (9000, 48000, "kilo")
    assert "can't work out: “Hasta 2do al 50%”" in cells["Promotions"]
    page = shop.file("report.html").decode()
    assert "Hasta 2do al 50%" in page
    assert "$48,000 a kilo" in page
    assert "<b>Tarjeta" not in page


@pytest.mark.parametrize("days_silent", [0, 5])
@pytest.mark.parametrize(("promoted", "suggested"), [(8000, None), (11000, 11000)])
def test_no_raise_passes_a_promotion_even_of_a_rival_that_has_fallen_silent(market, days_silent, promoted, suggested):
    shop = market()
    shop.see("lila", "14000", other_prices=card(promoted))
    shop.next_day(days_silent)
    shop.see("faro", "13000")
    assert (shop.compare().verdict, shop.compare().suggested_price) == (Verdict.WIN, suggested)


@pytest.mark.parametrize(
    ("site", "price", "suggested"),
    [("lila", "8000", 9000), ("lila", "11000", 12000), ("lila", "18000", 21000), ("faro", "9000", 9000)],
)
def test_advice_is_a_shelf_price_that_draws_level_delivered(delivering, site, price, suggested):
    shop = delivering()
    shop.see(site, price)
    assert shop.compare().suggested_price == suggested


def test_a_loss_to_a_rival_of_unknown_shipping_is_measured_from_shelf_to_shelf(delivering):
    shop = delivering()
    shop.see("faro", "8000")
    shop.see("lila", "9000")
    assert reason(shop).startswith("25% over the best rival price, $8,000 at faro. That is before shipping")
    shop.see("lila", "6000")
    assert shop.compare().best.site_name == "lila"
