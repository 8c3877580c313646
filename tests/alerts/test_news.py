"""What alerts people, and what doesn't."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest

from pricedawn.jobs.morning.report import make_report
from pricedawn.jobs.review.decisions import decide
from pricedawn.jobs.sites import change_site, find_site
from pricedawn.language.problem import Problem
from pricedawn.model.health import Alarm, Hold
from pricedawn.model.match import MatchKind
from pricedawn.model.offer import Availability, Doubt
from pricedawn.model.other_prices import OtherPrice, PriceKind
from pricedawn.model.override import IgnoredRival
from pricedawn.store.tables.overrides import IGNORED_RIVALS
from tests.alerts.conftest import MAILED, SIGNED

SOLD_OUT = {"availability": Availability.OUT_OF_STOCK}


def test_one_message_holds_the_checks_news_with_its_evidence_and_only_the_watchlists_products(watched):
    watched.start(MAILED, SIGNED)
    watched.see("lila", "11000", "A")
    watched.see("lila", "5000", "Z")
    run = watched.move("9000", "B")
    assert (run.queued, run.sent, run.waiting) == (2, 2, 0)
    (post,) = watched.posts()
    assert [line["sku"] for line in post["data"]["changes"]] == ["B", "A"]
    assert post["data"]["changes"][0] == {
        "sku": "B",
        "title": "Product B",
        "site": "lila",
        "kind": "cut",
        "before": "10000",
        "after": "9000",
        "currency": "CLP",
        "promotion": None,
        "seen_at": "2030-03-04T04:00:00+00:00",
        "url": "https://lila.example/p/o-B",
        "our_price": "10000",
        "verdict": "lose",
    }
    (text,) = watched.texts()
    for evidence in ("lila cut from $10,000 to $9,000 (−10%)", "Lose · our price $10,000", "Mar 4 04:00", "/p/o-B"):
        assert evidence in text
    assert "Product Z" not in text
    assert watched.check().queued == watched.move("9000", "B").queued == 0


def test_the_first_check_of_a_watchlist_and_a_newly_matched_offer_tell_nothing(watched):
    watched.configure()
    watched.see("lila", "10000")
    watched.next_day()
    assert watched.move("7000").queued == 0
    assert watched.move("6000", site="faro").queued == 0


def test_a_watchlist_made_after_the_report_hears_what_moved_since_that_report(watched):
    watched.configure("")
    watched.see("lila", "10000", "A")
    watched.see("lila", "7000", "B")
    watched.report()
    watched.configure(SIGNED)
    watched.move("9000")
    assert watched.changes() == [("cut", "10000", "9000")]


@pytest.mark.parametrize("threshold", ["min_change_share = 0.05", "min_change_amount = 500"])
def test_moves_under_the_threshold_wait_until_they_add_up(watched, threshold):
    watched.start(SIGNED, threshold)
    assert [watched.move(price).queued for price in ("9800", "9600", "9500")] == [0, 0, 1]
    assert watched.changes() == [("cut", "10000", "9500")]


def test_running_out_and_coming_back_are_news(watched):
    watched.start(SIGNED)
    watched.move("10000", **SOLD_OUT)
    watched.move("9000")
    assert watched.changes() == [("out_of_stock", "10000", None), ("back_in_stock", None, "9000")]


def hold(watched):
    until = watched.context.today + timedelta(days=2)
    held = Hold(alarm=Alarm.PRICES_JUMPED, suspicious_offers=9, checked=9, until=until)
    watched.end_night("lila", offers=3)
    site = find_site(watched.context, "lila")
    change_site(watched.context.store, site, lambda record: replace(record, earlier_hold=held))


def blind(watched):
    watched.end_night("lila", no_price_because=Problem("coverage.no_prices"))


def ignore(watched):
    watched.context.store.put(IGNORED_RIVALS, [IgnoredRival(site=find_site(watched.context, "lila").key, sku="A")])


@pytest.mark.parametrize("trouble", [hold, blind, ignore])
@pytest.mark.parametrize("fields", [{}, SOLD_OUT])
def test_a_held_blind_or_ignored_rival_alerts_nobody(watched, trouble, fields):
    watched.start()
    trouble(watched)
    assert watched.move("9000", **fields).queued == 0


@pytest.mark.parametrize(
    ("price", "fields"),
    [
        ("9000", {"doubts": (Doubt.SITE_HELD,)}),
        ("90", {}),
        ("9", {"currency": "USD"}),
        (None, {}),
        ("9000", {"match": {"kind": MatchKind.SIMILAR}}),
    ],
)
def test_a_price_that_does_not_count_alerts_nobody_and_neither_does_the_return_from_it(watched, price, fields):
    watched.start(SIGNED)
    assert [watched.move(price, **fields).queued, watched.move("10000").queued] == [0, 0]
    watched.move("9000")
    assert watched.changes() == [("cut", "10000", "9000")]


def test_a_rejected_match_alerts_nobody(watched):
    watched.start()
    watched.context.clock.advance(hours=3)
    watched.see("lila", "9000")
    decide(watched.context, find_site(watched.context, "lila"), "o-A", "A", same=False)
    assert watched.check().queued == 0


def test_only_the_named_rivals_raise_an_alert_or_show_in_one(watched):
    watched.start(MAILED, 'site = "faro"')
    watched.move("10000", site="faro")
    assert [watched.move("9000").queued, watched.move("9500", site="faro").queued] == [0, 1]
    assert "lila" not in watched.texts()[0]
    assert "9,000" not in watched.texts()[0]


@pytest.mark.parametrize(("only", "verdict"), [("", "lose"), ('site = "faro"', "win")])
def test_the_verdict_is_against_the_watchlists_rivals_as_in_its_report(watched, only, verdict):
    watched.start(SIGNED, only)
    watched.move("12000", site="faro")
    watched.move("9000")
    watched.move("11000", site="faro")
    assert [line["verdict"] for line in watched.posts()[-1]["data"]["changes"]] == [verdict]


def test_an_alert_names_the_cheapest_rival_if_that_is_another(watched):
    watched.start()
    watched.move("10000", site="faro")
    watched.move("9000")
    watched.move("9500", site="faro")
    assert "the cheapest rival is lila, at $9,000" in watched.texts()[-1]


@pytest.mark.parametrize("hours", [1, 3, 24])
@pytest.mark.parametrize("other", [{"price": "9000"}, {"price": "10000", **SOLD_OUT}])
def test_a_price_that_flaps_is_told_only_until_it_shows_that_it_does(watched, hours, other):
    watched.start()
    queued = []
    for _ in range(4):
        queued += [watched.move(hours=hours, **other).queued, watched.move("10000", hours=hours).queued]
    assert queued == [1, 0, 0, 0, 0, 0, 0, 0]


def test_a_price_that_wanders_is_told_again_only_at_a_new_low(watched):
    watched.start(SIGNED)
    queued = [watched.move(price).queued for price in ("9000", "10000", "9000", "9400", "9700", "8000")]
    assert queued == [1, 0, 0, 0, 0, 1]
    assert watched.changes()[-1] == ("cut", "9700", "8000")


def test_a_price_that_came_back_is_told_once_it_has_stood_still(watched):
    watched.start(SIGNED)
    watched.move("9000")
    assert [watched.move("10000", hours=18).queued for _ in range(4)] == [0, 0, 1, 0]
    assert watched.changes() == [("cut", "10000", "9000"), ("rise", "9000", "10000")]


def test_each_step_of_a_price_war_is_told(watched):
    watched.start()
    assert [watched.move(str(price)).queued for price in range(9500, 7000, -500)] == [1] * 5


def test_our_own_price_and_an_exchange_rate_are_no_news(watched):
    sites = 'lila = { url = "https://lila.example", currency = "USD" }'
    watched.configure(sites=sites, more="[rates]\nUSD = 1000")
    watched.move("10", currency="USD")
    watched.configure(sites=sites, more="[rates]\nUSD = 900")
    watched.reprice("A", "12000")
    assert watched.move("10", currency="USD").queued == 0
    watched.move("9", currency="USD")
    assert "cut from $9,000 to $8,100" in watched.texts()[0]
    assert "USD\N{NO-BREAK SPACE}9.00" in watched.texts()[0]


def test_a_promotion_is_news_only_if_it_counts_and_a_change_of_that_setting_is_none(watched):
    promoted = {"other_prices": (OtherPrice(kind=PriceKind.CARD, price=Decimal(8000), label="Con tarjeta"),)}
    watched.start()
    assert watched.move("10000", **promoted).queued == 0
    watched.configure(more='[pricing]\ncount = ["card"]')
    assert watched.check().queued == 0
    watched.move("10000", "B", **promoted)
    assert "cut from $10,000 to $8,000" in watched.texts()[0]
    assert "Con tarjeta" in watched.texts()[0]


def test_the_nights_news_goes_to_the_webhook_alone_and_is_not_told_again_by_day(watched):
    watched.start(MAILED, SIGNED)
    watched.next_day()
    watched.see("lila", "9000")
    make_report(watched.context, watched.catalog)
    (morning_email,) = watched.mail
    watched.check()
    assert (watched.changes(), watched.mail) == ([("cut", "10000", "9000")], [morning_email])
    assert [file.get_filename()[-5:] for file in morning_email.iter_attachments()][:1] == [".xlsx"]


def test_a_report_made_again_by_day_takes_no_news_from_the_readers(watched):
    watched.start()
    watched.report()
    watched.see("lila", "9000")
    watched.report()
    assert watched.check().sent == 1
