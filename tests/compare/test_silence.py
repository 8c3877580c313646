"""A rival that beat us and then falls silent, in the ways that leave no mark on its offer."""

from datetime import timedelta

import pytest

from pricedawn.jobs.review.decisions import decide
from pricedawn.jobs.sites import find_site
from pricedawn.model.match import MatchMethod
from pricedawn.model.offer import Withdrawal
from pricedawn.store.tables.matches import MATCHES, pair_key


def unmatch(shop, site="lila"):
    shop.context.store.delete(MATCHES, find_site(shop.context, site).key, [pair_key("o-A", "A")])


def verdict_after(shop, days):
    shop.next_day(days)
    shop.see("faro", "12000")
    shop.end_night()
    shop.report()
    return shop.compare().verdict


@pytest.fixture
def beaten(market):
    shop = market()
    shop.see("lila", "9000")
    shop.see("faro", "12000")
    shop.report()
    return shop


def test_a_match_that_lapses_is_a_silence_for_thirty_days(beaten):
    unmatch(beaten)
    assert [verdict_after(beaten, days) for days in (1, 15, 15, 1)] == ["unknown", "unknown", "unknown", "win"]


def test_a_lapsed_match_is_named_and_stops_a_raise(beaten):
    unmatch(beaten)
    verdict_after(beaten, 1)
    assert beaten.compare().suggested_price is None
    assert "lila, 1 product (its listing is no longer matched" in beaten.email_part().partition("\n==")[0]


def test_a_match_that_a_person_rejects_is_no_silence(beaten):
    decide(beaten.context, find_site(beaten.context, "lila"), "o-A", "A", same=False)
    assert verdict_after(beaten, 1) == "win"


def test_a_lapsed_match_of_an_offer_that_is_gone_is_no_silence(beaten):
    beaten.withdraw(beaten.see("lila", "9000"), Withdrawal.GONE)
    unmatch(beaten)
    assert verdict_after(beaten, 1) == "win"


def test_a_text_match_that_a_better_one_replaces_is_no_silence(market):
    shop = market()
    shop.see("lila", "9000", match={"method": MatchMethod.TEXT})
    shop.report()
    unmatch(shop)
    shop.see("lila", "13000", offer_id="better")
    assert verdict_after(shop, 1) == "win"


def test_a_sale_that_ended_long_before_the_silence_holds_nothing_back(beaten):
    for _ in range(8):
        beaten.next_day()
        beaten.see("lila", "13000")
    assert verdict_after(beaten, 3) == "win"


def test_no_raise_follows_another_rival_while_one_that_beat_us_is_silent(market):
    sites = "\n".join(f'{name} = "https://{name}.example"' for name in ("lila", "faro", "olmo"))
    shop = market(sites=sites, more='[pricing]\nagainst = "faro"')
    shop.see("lila", "8000")
    shop.next_day(3)
    shop.see("faro", "12000")
    shop.see("olmo", "9000")
    assert (shop.compare().verdict, shop.compare().suggested_price) == ("lose", None)


def run_a_year_ahead(shop, *sites):
    clock = shop.context.clock
    clock.sleep(timedelta(days=365).total_seconds())
    for site in sites:
        shop.see(site, "15000")
    shop.report()
    clock.sleep(-timedelta(days=365).total_seconds())


def test_a_price_dated_in_the_future_is_stale_and_the_real_one_is_remembered(beaten):
    run_a_year_ahead(beaten, "lila", "faro")
    assert verdict_after(beaten, 1) == "unknown"
    assert beaten.compare().explaining_quote.standing == "stale"


def test_a_run_with_the_clock_ahead_forgets_no_lapsed_match(beaten):
    unmatch(beaten)
    run_a_year_ahead(beaten, "faro")
    assert verdict_after(beaten, 1) == "unknown"


def test_after_a_run_with_the_clock_ahead_changes_are_told_against_the_last_real_report(beaten):
    beaten.next_day()
    beaten.see("lila", "8000")
    beaten.report()
    run_a_year_ahead(beaten, "lila")
    beaten.see("lila", "8000")
    beaten.report()
    assert "lila cut from $9,000 to $8,000" in beaten.email_part()
