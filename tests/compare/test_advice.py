from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pricedawn.compare.advice import advise
from pricedawn.compare.endings import ending_above, ending_below
from pricedawn.compare.verdict import judge
from pricedawn.language.errors import UserError
from pricedawn.model.comparison import Quote, Standing, Verdict
from pricedawn.model.policy import Policy
from pricedawn.model.product import ShopRow
from pricedawn.settings.parse import parse_settings
from tests.support.builders import make_offer, settings_text
from tests.support.clock import START
from tests.support.market import make_product


@pytest.mark.parametrize(
    ("pricing", "theirs", "cost", "price", "limits"),
    [
        ("", "9000", "1000", 9000, []),
        ("", "12000", "1000", 12000, []),
        ("", "9000", None, 9000, ["no_cost"]),
        ('strategy = "undercut"', "9000", "1000", 8820, []),
        ('strategy = "undercut"', "10000", "1000", 9800, []),
        ("undercut_share = 0.05", "12000", "1000", 11400, []),
        ("undercut_amount = 500", "9000", "1000", 8500, []),
        ("endings = [490, 990]", "8500", "1000", 8490, []),
        ("endings = [490, 990]", "8700", "1000", 8700, []),
        ("endings = [490, 990]", "13700", "1000", 13490, []),
        ("max_step = 0.1", "5000", "6664", 9000, ["step", "cannot_win"]),
        ('if_cannot_win = "hold"', "5000", "6664", None, ["cannot_win"]),
        ('if_cannot_win = "hold"', "5000", "9000", 10710, ["under_floor", "cannot_win"]),
        ('if_cannot_win = "hold"', "8000", "6664", 8000, []),
        ('if_cannot_win = "hold"\nceiling = 9000', "5000", "6664", 9000, ["ceiling", "cannot_win"]),
        ('if_cannot_win = "hold"\nceiling = 7000', "5000", "6664", 7931, ["cannot_win"]),
        ('if_cannot_win = "hold"\nceiling = 9000\nmax_step = 0.05', "5000", "6664", 9500, ["step", "cannot_win"]),
        ("offset_share = 0.05", "9000", "1000", 9450, []),
        ("offset_amount = -100", "9000", "1000", 8900, []),
        ("ceiling = 11000", "13000", "1000", 11000, ["ceiling"]),
        ('ceiling = "rrp"', "13000", "1000", 13000, []),
        ("endings = 0.99", "8700", "1000", 8700, []),
        ("max_step = 0.05", "8000", "1000", 9500, ["step"]),
        ("max_step = 0.05", "13000", "1000", 10500, ["step"]),
        ("max_step = 0.15\nendings = 990", "8000", "1000", 8990, ["step"]),
        ("min_margin = 0.1", "8000", "7000", 9256, ["cannot_win"]),
        ("min_margin = 0.1\nundercut_share = 0.1", "9500", "7000", 9256, ["floor"]),
        ("min_margin = 0.1\nundercut_share = 0.1\nendings = 990", "9500", "7000", 9256, ["floor"]),
        ("min_margin = 0.1\nmax_step = 0.01", "9000", "9000", 11900, ["under_floor", "cannot_win"]),
        ("", "8000", "8400", None, ["cannot_win"]),
    ],
)
def test_advice_follows_the_rule_and_the_floor_has_the_last_word(market, pricing, theirs, cost, price, limits):
    shop = market(make_product(cost=cost), shop="vat = 0.19", more=f"[pricing]\n{pricing}")
    shop.see("lila", theirs)
    advice = shop.compare().advice
    assert (advice.price, list(advice.limits)) == (price, limits)


@pytest.mark.parametrize(
    ("pricing", "theirs"),
    [("", "9950"), ('strategy = "hold"', "8000"), ("raise_prices = false", "12000"), ("endings = 990", "10500")],
)
def test_there_is_no_advice_where_nothing_should_move(market, pricing, theirs):
    shop = market(more=f"[pricing]\n{pricing}")
    shop.see("lila", theirs)
    assert shop.compare().advice is None


def test_the_narrower_rule_wins_and_inherits_the_rest(market):
    rules = """[pricing]\nendings = 90
    [[pricing.rules]]\nbrand = "nacar"\nundercut_amount = 1000
    [[pricing.rules]]\ncategory = "Perfumes"\nundercut_share = 0.05\nagainst = "Faro"
    """
    perfume = {"category": "Belleza > Perfumes"}
    products = make_product(), make_product("B", **perfume), make_product("C", brand="Nácar", **perfume)
    shop = market(*products, more=rules)
    for sku in "ABC":
        shop.see("lila", "8000", sku)
        shop.see("faro", "9000", sku)
    assert [shop.compare(sku).suggested_price for sku in "ABC"] == [7990, 8490, 7990]
    assert shop.compare("B").advice.outcome == "lose"


def test_a_rule_that_can_never_apply_is_reported(market):
    shop = market(more='[[pricing.rules]]\nbrand = "Brumma"\nagainst = "lilla"\nendings = 0.99')
    notices = " ".join(shop.report().notices)
    assert "ending 0.99" in notices
    assert '"lilla"' in notices
    assert '"Brumma"' in notices


def test_a_raise_stops_at_the_last_price_of_a_silent_rival(market):
    shop = market()
    shop.see("lila", "11000")
    shop.next_day(3)
    shop.see("faro", "14000")
    assert (shop.compare().suggested_price, shop.compare().advice.limits) == (11000, ("silent_rival",))


def test_a_sale_price_stays_under_the_regular_one(market):
    row = ShopRow(platform="woocommerce", identity=(), price_column="Sale price", regular_price=Decimal(11990))
    shop = market(make_product(shop_row=row), more="[pricing]\nendings = 990")
    shop.see("lila", "14000")
    assert shop.compare().suggested_price == 10990


@pytest.mark.parametrize(
    ("price", "ending", "below", "above"),
    [("12.40", "0.99", "11.99", "12.99"), ("12990", "990", "12990", "12990"), ("500", "990", None, "990")],
)
def test_endings(price, ending, below, above):
    given_price, endings = Decimal(price), [Decimal(ending)]
    assert ending_below(given_price, endings) == (below and Decimal(below))
    assert ending_above(given_price, endings) == Decimal(above)


@pytest.mark.parametrize(
    ("pricing", "message"),
    [
        ("undercut_share = 5", "0.05 for 5%"),
        ("undercut_share = 0.1\nundercut_amount = 5", "not both"),
        ('strategy = "match"\nundercut_amount = 5', "nothing is undercut"),
        ("[[pricing.rules]]\nmax_step = 0.1", "name a brand or a category"),
        ('[[pricing.rules]]\nbrands = "X"', 'Did you mean "brand"'),
    ],
)
def test_a_rule_that_makes_no_sense_is_explained(pricing, message):
    with pytest.raises(UserError, match=message):
        parse_settings(settings_text(more=f"[pricing]\n{pricing}").encode())


prices = st.decimals("0.5", "500", places=2)
shares = st.decimals("0.01", "0.6", places=2)


@given(
    prices,
    prices,
    st.none() | prices,
    st.builds(
        Policy,
        strategy=st.sampled_from(["match", "undercut"]),
        undercut_share=shares,
        endings=st.sampled_from([(), (Decimal("0.99"),), (Decimal("9.90"), Decimal("0.5"))]),
        max_step=st.none() | shares,
        min_margin=shares,
    ),
)
def test_advice_never_breaks_the_margin_and_only_the_floor_breaks_the_step(ours, theirs, cost, policy):
    quote = Quote(
        site_name="lila", offer=make_offer(), match=None, standing=Standing.COUNTS, price=theirs, currency="EUR"
    )
    comparison = judge(make_product(price=ours, cost=cost), [quote], "EUR", START.date())
    advice = advise(comparison, policy, Decimal("0.21"), START.date())
    price = (advice and advice.price) or ours
    assert price == round(price, 2) > 0
    assert not cost or price * (1 - policy.min_margin) >= cost * Decimal("1.21")
    if not advice or "under_floor" not in advice.limits:
        assert price <= max(ours, theirs)
        assert abs(price - ours) <= ours * (policy.max_step or 10_000)


def test_the_usual_undercut_is_clear_of_a_tie():
    assert Verdict.of(100 * (1 - Policy().undercut_share), Decimal(100)) is Verdict.WIN
