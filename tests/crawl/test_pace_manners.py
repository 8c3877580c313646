import time
from dataclasses import replace
from datetime import timedelta
from email.utils import format_datetime

import pytest

from pricedawn.model.status import SiteState
from tests.support.clock import START
from tests.support.server import Reply
from tests.support.shop import product_page, products, redirect

BOT_CHECK = "<html><head><title>Just a moment...</title></head><body>Checking your browser</body></html>"


def once(first, then):
    answers = [first]
    return lambda _: answers.pop() if answers else then


@pytest.mark.parametrize(("setting", "rules", "gap"), [(3, "", 3), (3, "Crawl-delay: 7", 7), (8, "Crawl-delay: 2", 8)])
def test_requests_of_every_kind_are_spaced_by_the_largest_delay(market, shop, setting, rules, gap):
    shop.replies["/p/new"] = product_page("N")
    shop.publish(products(3) | {"/p/old": redirect("/p/new")}, rules)
    market.configure(crawl=f"delay = {setting}")
    market.crawl()
    assert len(market.offers()) == 4
    assert gap <= min(shop.gaps()) < gap + 1


def test_a_slow_host_is_given_a_multiple_of_its_response_time(market, shop):
    shop.publish({"/p/slow": lambda _: time.sleep(0.2) or product_page("S"), "/p/next": product_page("N")})
    market.crawl()
    assert shop.paths()[-2:] == ["/p/slow", "/p/next"]
    assert shop.gaps()[-1] >= 0.4


def test_the_delay_holds_across_shards_and_runs(market, shop):
    shop.publish(products(12), "Crawl-delay: 100")
    market.configure(crawl="delay = 0\nmax_minutes = 13")
    market.crawl()
    assert market.status().state is SiteState.UNFINISHED
    market.crawl()
    assert min(shop.gaps()) >= 100
    assert sorted(shop.paths()) == sorted({*shop.paths(), *products(12)})


def test_sites_that_share_a_host_share_its_pace_and_take_one_turn_at_a_time(market, shop):
    in_flight, overlaps = set(), []

    def page(request):
        overlaps.extend(in_flight)
        in_flight.add(request.path)
        time.sleep(0.01)
        in_flight.remove(request.path)
        return product_page(request.path)

    shop.publish({f"/{country}/{n}": page for country in ("cl", "ar") for n in range(5)})
    market.configure(f'lila = "{shop.url}/cl"\nsur = {{ url = "{shop.url}/ar", delay = 5 }}')
    market.crawl()
    assert (len(market.offers("lila")), len(market.offers("sur")), overlaps) == (5, 5, [])
    assert min(shop.gaps()) >= 5


@pytest.mark.parametrize(
    ("status", "retry_after", "pause"),
    [
        (429, None, 300),
        (429, "10", 300),
        (429, "nan", 300),
        (429, "1200", 1200),
        (503, "900", 900),
        (429, format_datetime(START + timedelta(hours=1), usegmt=True), 3590),
    ],
)
def test_a_refusal_pauses_the_host_and_slows_what_follows(market, shop, status, retry_after, pause):
    refusal = Reply(status=status, headers={"Retry-After": retry_after})
    shop.publish(products(4) | {"/p/1": once(refusal, product_page("S1"))})
    market.configure(crawl="delay = 2")
    market.crawl()
    after = shop.gaps()[shop.paths().index("/p/1") :]
    assert after[0] >= pause
    assert min(after[1:]) >= 4
    assert len(market.offers()) == 4


def test_a_429_is_remembered_by_the_next_run_which_does_not_wait_past_its_end(market, shop):
    shop.publish(products(3) | {"/p/1": once(Reply(status=429), product_page("S1"))})
    market.configure(crawl="delay = 2\nmax_minutes = 2")
    market.crawl()
    asked = len(shop.visits)
    market.crawl()
    assert len(shop.visits) == asked
    assert market.clock.now() < START + timedelta(seconds=30)
    assert market.status().state is SiteState.RATE_LIMITED
    market.next_night()
    assert min(shop.gaps()) >= 4
    assert len(market.offers()) == 3


def test_a_shop_that_keeps_answering_429_is_left_for_the_night(market, shop):
    shop.publish({f"/p/{n}": Reply(status=429) for n in range(9)})
    market.crawl()
    market.clock.advance(hours=2)
    market.crawl()
    assert len(shop.paths("/p/")) == 3
    assert market.status().state is SiteState.RATE_LIMITED


def test_a_503_with_no_retry_after_is_only_a_failed_page(market, shop):
    shop.publish(products(3) | {"/p/0": Reply(status=503)})
    market.crawl()
    assert (market.status().state, market.status().failures) == (SiteState.DONE, {"http_503": 1})
    assert max(shop.gaps()) < 60


@pytest.mark.parametrize(
    ("answer", "requests", "state"),
    [
        (Reply(status=403), 5, SiteState.BLOCKED),
        (Reply(status=430), 1, SiteState.BLOCKED),
        (Reply(BOT_CHECK), 1, SiteState.BOT_CHECK),
        (Reply(BOT_CHECK, 503), 1, SiteState.BOT_CHECK),
        (Reply(status=403, headers={"cf-mitigated": "challenge"}), 1, SiteState.BOT_CHECK),
    ],
)
def test_a_shop_that_turns_us_away_is_left_for_the_night_and_the_others_go_on(market, shop, answer, requests, state):
    shop.publish({f"/p/{n}": answer for n in range(20)})
    faro = market.shop().publish(products(2))
    market.configure(f'lila = "{shop.url}"\nfaro = "{faro.url}"')
    market.crawl()
    market.configure(f'lila = {{ url = "{shop.url}", delay = 3 }}\nfaro = "{faro.url}"')
    market.crawl()
    assert (len(shop.paths("/p/")), market.status().state) == (requests, state)
    assert len(market.offers("faro")) == 2
    shop.publish(products(20))
    market.next_night()
    assert len(market.offers()) == 20


def test_scattered_403s_stop_nothing(market, shop):
    shop.publish(products(20) | {f"/p/{n}": Reply(status=403) for n in range(0, 20, 2)})
    market.crawl()
    assert (market.status().state, len(market.offers())) == (SiteState.DONE, 10)


def test_one_guarded_page_does_not_end_every_night(market, shop):
    shop.publish({"/account": Reply(BOT_CHECK)} | products(3))
    market.crawl()
    market.next_night()
    assert len(market.offers()) == 3


def test_a_shop_that_is_down_is_not_pressed_and_loses_no_page(market, shop):
    shop.publish({f"/p/{n}": Reply(status=500) for n in range(12)})
    market.crawl()
    assert (len(shop.paths("/p/")), market.status().state) == (10, SiteState.UNREACHABLE)
    for _ in range(3):
        market.next_night()
    shop.publish(products(12))
    market.next_night()
    assert len(market.offers()) == 12


def test_a_private_address_is_refused_unless_allowed(market, shop):
    shop.publish(products(1))
    context = market.configure(crawl="delay = 1")
    crawl = context.settings.crawl.model_copy(update={"allow_private_addresses": False})
    market.context = replace(context, settings=context.settings.model_copy(update={"crawl": crawl}))
    market.crawl()
    assert (shop.visits, market.status().state) == ([], SiteState.PRIVATE_ADDRESS)
