from dataclasses import replace
from decimal import Decimal

import pytest

from pricedawn.jobs.review import overrides
from pricedawn.language.errors import UserError
from pricedawn.model.match import MatchKind, MatchMethod
from pricedawn.model.offer import Availability, Condition, Doubt, Withdrawal
from pricedawn.report.comparison_records import COMPARISON_COLUMNS, comparison_record
from tests.support.builders import gtin
from tests.support.market import RIVALS, make_product

IN_DOLLARS = 'lila = { url = "https://lila.example", currency = "USD" }\nfaro = "https://faro.example"'


@pytest.mark.parametrize(("ours", "verdict"), [("9899", "win"), ("9900", "tie"), ("10100", "tie"), ("10101", "lose")])
def test_a_tie_is_within_one_percent_of_their_price_inclusive(market, ours, verdict):
    shop = market(make_product(price=ours))
    shop.see("lila", "10000")
    assert shop.compare().verdict == verdict


def test_the_record_names_the_cheapest_rival_and_counts_sites(market):
    shop = market()
    shop.see("lila", "9500")
    shop.see("faro", "8000")
    shop.see("faro", "8500", offer_id="second")
    record = comparison_record(shop.compare())
    assert tuple(record) == COMPARISON_COLUMNS
    assert list(record.values())[:9] == [
        *("A", "Product A", "10000", "8000", "faro", 2, "lose"),
        *("25% over the best rival price, $8,000 at faro.", "8000"),
    ]


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"availability": Availability.OUT_OF_STOCK}, "out_of_stock"),
        ({"condition": Condition.USED}, "second_hand"),
        ({"condition": Condition.REFURBISHED}, "second_hand"),
        ({"doubts": (Doubt.CONDITIONAL,)}, "doubted"),
        ({"currency": "USD"}, "doubted"),
        ({"seller": " AURORA "}, "ignored_seller"),
        ({"seller": "Importadora Nandu"}, "ignored_seller"),
        ({"withdrawn": Withdrawal.GONE}, "gone"),
        ({"withdrawn": Withdrawal.VANISHED}, "vanished"),
        ({"price": None}, "no_price"),
        ({"price": "0"}, "no_price"),
        ({"price": "1999"}, "doubted"),
        ({"price": "50001"}, "doubted"),
        ({"match": {"kind": MatchKind.SIMILAR}}, "similar"),
        ({"gtin": gtin(2), "match": {"offer_gtin": gtin(1)}}, "no_match"),
    ],
)
def test_an_offer_that_does_not_count_gives_no_verdict_and_says_why(market, fields, why):
    shop = market(more='[pricing]\nignore_sellers = "importadora ñandú"')
    shop.see("lila", **{"price": "9000", **fields})
    result = shop.compare()
    assert (result.verdict, result.why_unknown, result.best_price, result.advice) == ("unknown", why, None, None)


@pytest.mark.parametrize(
    "fields", [{"price": "2000"}, {"price": "50000"}, {"availability": Availability.PREORDER}, {"currency": None}]
)
def test_offers_at_the_edge_of_the_rules_count(market, fields):
    shop = market()
    offer = shop.see("lila", **{"price": "9000", **fields})
    assert shop.compare().best_price == offer.price


def test_a_price_counts_for_48_hours(market, clock):
    shop = market()
    shop.see("lila", "9000")
    clock.advance(hours=48)
    assert shop.compare().verdict == "lose"
    clock.advance(seconds=1)
    assert shop.compare().why_unknown == "stale"


def test_two_different_barcodes_decide_no_verdict_unless_a_person_says_so(market):
    shop = market(make_product(gtin=gtin(2)))
    shop.see("lila", "9000", gtin=gtin(1), match={"offer_gtin": gtin(1)})
    assert shop.compare().why_unknown == "no_match"
    shop.see("lila", "9000", gtin=gtin(1), match={"method": MatchMethod.PERSON})
    assert shop.compare().verdict == "lose"


def test_a_supplier_is_no_rival(market):
    shop = market(sites='lila = { url = "https://lila.example", role = "supplier" }')
    shop.see("lila", "9000")
    assert shop.compare().why_unknown == "no_match"


def test_a_product_without_a_price_has_no_verdict(market):
    shop = market(make_product(price=None))
    shop.see("lila", "9000")
    assert shop.compare().why_unknown == "no_own_price"


def test_a_rival_is_compared_in_our_currency_and_with_vat(market):
    sites = 'lila = { url = "https://lila.example", currency = "USD", prices_include_vat = false }'
    shop = market(sites=sites, shop="vat = 0.19", more="[rates]\nUSD = 950")
    shop.see("lila", "9.99", currency="USD")
    assert shop.compare().best_price == 11294


@pytest.mark.parametrize("reported", [True, False], ids=["from our own file", "from the store"])
@pytest.mark.parametrize(
    "fields", [None, {"price": None}, {"price": "900"}, {"doubts": (Doubt.RANGE,)}, {"withdrawn": Withdrawal.VANISHED}]
)
def test_the_silence_of_a_rival_that_beat_us_is_no_win_for_thirty_days(market, fields, reported):
    shop = market()
    offer = shop.see("lila", "9000")
    if reported:
        shop.report()
    for days, verdict in ((31, "unknown"), (1, "win")):
        shop.next_day(days)
        shop.see("faro", "12000")
        if fields and "withdrawn" in fields:
            shop.withdraw(offer, Withdrawal.VANISHED)
        elif fields:
            shop.see("lila", **{"price": "9000", **fields})
        record = comparison_record(shop.compare())
        assert record["verdict"] == verdict
        assert ("lila" in record["reason"]) == (verdict == "unknown")


def test_a_lost_exchange_rate_is_a_silence(market):
    shop = market(sites=IN_DOLLARS, more="[rates]\nUSD = 900")
    shop.see("lila", "10", currency="USD")
    shop.see("faro", "12000")
    shop.report()
    assert market(sites=IN_DOLLARS).compare().why_unknown == "rival_silent"


@pytest.mark.parametrize(
    "then",
    [{"price": "9950"}, {"doubts": (Doubt.RANGE,)}, {"price": "100"}, {"availability": Availability.OUT_OF_STOCK}],
)
def test_the_silence_of_a_rival_that_never_beat_us_changes_nothing(market, then):
    shop = market()
    shop.see("lila", **{"price": "9000", **then})
    shop.next_day(3)
    shop.see("faro", "12000")
    assert shop.compare().verdict == "win"


@pytest.mark.parametrize("now", [{"withdrawn": Withdrawal.GONE}, {"availability": Availability.OUT_OF_STOCK}])
def test_a_rival_that_says_it_has_none_is_not_silent(market, now):
    shop = market()
    shop.see("lila", "9000")
    shop.next_day()
    shop.see("lila", "9000", **now)
    shop.see("faro", "12000")
    assert shop.compare().verdict == "win"


def test_a_loss_stands_while_another_rival_is_silent(market):
    shop = market()
    shop.see("lila", "8000")
    shop.next_day(3)
    shop.see("faro", "9000")
    assert (shop.compare().verdict, shop.compare().best_price) == ("lose", 9000)


@pytest.mark.parametrize("choice", [{"sku": "A"}, {"brand": "NACAR"}])
def test_a_rival_can_be_ignored_and_restored_even_after_a_rename(market, choice):
    products = make_product(brand="Nácar"), make_product("B")
    shop = market(*products)
    shop.see("lila", "9000")
    shop.see("lila", "9000", "B")
    overrides.ignore_rival(shop.context, "lila", **choice)
    shop = market(*products, sites=RIVALS.replace("lila =", "malva ="))
    assert (shop.compare().why_unknown, shop.compare("B").verdict) == ("ignored_rival", "lose")
    assert [site for site, _ in overrides.ignored_rivals(shop.context)] == ["malva"]
    overrides.restore_rival(shop.context, "malva", **choice)
    assert shop.compare().verdict == "lose"


def test_a_cleared_doubt_holds_while_the_price_does_and_can_be_undone(market):
    shop = market()
    shop.see("lila", "1500", doubts=(Doubt.WEAK_VISIBLE,))
    overrides.clear_doubt(shop.context, "lila", "o-A")
    assert shop.compare().best_price == 1500
    overrides.restore_doubt(shop.context, "lila", "o-A")
    assert shop.compare().why_unknown == "doubted"
    overrides.clear_doubt(shop.context, "lila", "o-A")
    shop.see("lila", "1400")
    assert shop.compare().why_unknown == "doubted"


def test_nobody_vouches_for_a_price_that_they_did_not_see(market):
    shop = market()
    shop.see("lila", "1400")
    with pytest.raises(UserError, match="now asks 1400"):
        overrides.clear_doubt(shop.context, "lila", "o-A", price=Decimal(1500))


def test_comparing_writes_nothing(market):
    shop = market()
    shop.see("lila", "9000")
    shop.context = replace(shop.context, send_mail=pytest.fail)
    assert shop.compare().verdict == "lose"
    assert shop.context.files.names("history") == shop.context.files.names("reports") == []
