from dataclasses import replace
from decimal import Decimal

import pytest

from pricedawn.compare.advice import advise
from pricedawn.compare.verdict import judge
from pricedawn.jobs.pricing.trial import try_rules
from pricedawn.language.errors import UserError
from pricedawn.model.comparison import Deal, Quote, Standing
from pricedawn.model.other_prices import OtherPrice, PriceKind, Shipping
from pricedawn.model.policy import Policy
from pricedawn.settings.parse import parse_pricing, parse_settings
from tests.support.builders import make_offer, settings_text
from tests.support.clock import START
from tests.support.market import RIVALS, make_product


@pytest.mark.parametrize(
    ("follow", "price"), [("lowest", 6000), ("average", 9000), ("median", 7000), ("highest", 14000)]
)
def test_each_rival_counts_once_in_what_is_followed(market, follow, price):
    shop = market(sites=f'{RIVALS}\nsol = "https://sol.example"', more=f'[pricing]\nfollow = "{follow}"')
    shop.see("lila", "6000")
    shop.see("lila", "20000", offer_id="dearer")
    shop.see("faro", "7000")
    shop.see("sol", "14000")
    assert shop.compare().suggested_price == price


def test_rules_go_by_tag_stock_and_sku_and_are_named(market):
    rules = """[pricing]\noffset_amount = 100
    [[pricing.rules]]\nsku = "D"\nname = "Star"\nstrategy = "match"
    [[pricing.rules]]\nmax_stock = 3\noffset_share = 0.1
    [[pricing.rules]]\ntag = "TOP"\nundercut_amount = 500
    """
    top = {"tags": ("top",)}
    products = [make_product(), make_product("B", **top), *(make_product(sku, stock=2, **top) for sku in "CD")]
    shop = market(*products, more=rules)
    for sku in "ABCD":
        shop.see("lila", "8000", sku)
    advice = [shop.compare(sku).advice for sku in "ABCD"]
    assert [(one.price, one.rule) for one in advice] == [
        (8100, None),
        (7500, "TOP"),
        (8800, "stock ≤ 3"),
        (8000, "Star"),
    ]
    shop.report()
    assert "Rule: Star" in shop.email_part()


def test_the_recommended_price_can_be_the_ceiling(market):
    shop = market(make_product(rrp=Decimal(11500)), more='[pricing]\nceiling = "rrp"')
    shop.see("lila", "13000")
    assert shop.compare().suggested_price == 11500


def test_what_cannot_be_won_or_sold_comes_after_the_work_and_the_margin_is_totalled(market):
    products = [
        make_product("STUCK", cost="7000", units_sold=900),
        make_product("EMPTY", cost="1000", units_sold=900, stock=0),
        make_product("CUT", cost="5000", units_sold=10),
        make_product("RAISE", cost="5000", units_sold=10),
    ]
    shop = market(*products, shop="vat = 0.25", more='[pricing]\nif_cannot_win = "hold"')
    for sku, price in {"STUCK": "5000", "EMPTY": "5000", "CUT": "9000", "RAISE": "12500"}.items():
        shop.see("lila", price, sku)
    shop.report()
    text = shop.email_part()
    order = ["(CUT)", "(RAISE)", "No margin to win", "(STUCK)", "Losses with nothing to do: 1"]
    assert sorted(order, key=text.index) == order
    assert "no stock" in shop.file("report.html").decode()
    assert "margin by +$12,000. That is +20% of those products' margin. Cuts: −$8,000. Raises: +$20,000." in text


def advice_against(ours, theirs, *, shipping=None, policy=None, **quote_fields):
    fields = {"offer": make_offer(), "match": None, "standing": Standing.COUNTS, "currency": "EUR"}
    quote = Quote(site_name="lila", price=Decimal(theirs), **fields, **quote_fields)
    comparison = replace(judge(make_product(price=ours), [quote], "EUR", START.date()), our_shipping=shipping)
    return advise(comparison, policy or Policy(), Decimal(0), START.date())


@pytest.mark.parametrize(("promoted", "price"), [("12", 12), ("7", None)])
def test_a_raise_never_passes_a_conditional_price(promoted, price):
    card = OtherPrice(kind=PriceKind.CARD, price=Decimal(promoted))
    deals = (Deal(price=Decimal(14)), Deal(price=card.price, promotion=card))
    advice = advice_against("10", "14", deals=deals, policy=Policy(offset_share=Decimal("0.1")))
    assert (advice and advice.price) == price


@pytest.mark.parametrize(
    ("ours", "theirs", "options", "price"),
    [
        ("30", "28", {}, 24),
        ("30", "28", {"shipping_unknown": True}, 28),
        ("52", "45", {"policy": Policy(max_step=Decimal("0.05"))}, 50),
        ("45", "51", {"policy": Policy(max_step=Decimal("0.05"))}, 46),
        ("60", "58", {"policy": Policy(ceiling=Decimal(48))}, 48),
        ("5", "3", {}, None),
    ],
)
def test_advice_is_a_shelf_price_when_shipping_is_compared(ours, theirs, options, price):
    shipping = Shipping(cost=Decimal(4), free_from=Decimal(50))
    assert advice_against(ours, theirs, shipping=shipping, **options).price == price


def test_other_rules_are_tried_without_a_report(market):
    shop = market()
    shop.context.files.write(shop.context.settings.shop.catalog, b"sku,title,price\nA,Product A,10000\n")
    shop.see("lila", "9000")
    pricing = parse_pricing(b'[pricing]\nundercut_amount = 500\nagainst = ["lila", "lola"]', "t", shop.context.settings)
    trial = try_rules(shop.context, pricing)
    assert [(now.suggested_price, tried.suggested_price) for now, tried in trial.differences] == [(9000, 8500)]
    assert (trial.current.margin.total, trial.tried.margin.total) == (-1000, -1500)
    assert '"lola"' in trial.notices[0]
    assert shop.context.files.names("reports") == shop.context.files.names("history") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("follow = 'average'", r"other.toml: there is no \[pricing\]"),
        ("[pricing]\noffset_share = -5", "other.toml: pricing.offset_share: .* -0.05 for -5%"),
        ("[pricing]\noffset_share = 0.1\nundercut_share = 0.1", "stands in for"),
        ("[pricing]\nceiling = 'pvp'", 'write "rrp"'),
        ("[[pricing.rules]]\nmin_stock = 5\nmax_stock = 2", "no product fits"),
    ],
)
def test_rules_that_make_no_sense_are_explained(text, message):
    with pytest.raises(UserError, match=message):
        parse_pricing(text.encode(), "other.toml", parse_settings(settings_text().encode()))


def test_a_trial_names_the_keys_that_it_drops_and_a_ceiling_that_holds_nothing(market):
    shop = market(more="[pricing]\nmin_margin = 0.2\nmax_step = 0.1")
    shop.context.files.write(shop.context.settings.shop.catalog, b"sku,title,price\nA,Product A,10000\n")
    pricing = parse_pricing(b'[pricing]\nmax_step = 0.2\nceiling = "rrp"', "t", shop.context.settings)
    trial = try_rules(shop.context, pricing)
    assert trial.dropped_keys == ["min_margin"]
    assert "the catalogue gives none" in trial.notices[0]

    shop.context.files.write(shop.context.settings.shop.catalog, b"sku,title,price,rrp\nA,Product A,10000,11000\n")
    assert try_rules(shop.context, pricing).notices == []
