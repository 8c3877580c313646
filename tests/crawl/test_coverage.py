import pytest

from pricedawn.jobs.admin.status import ask_for_reread, set_aside, set_paused
from pricedawn.jobs.crawl.pages import BLIND_SAMPLE
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.model.coverage import CoverageState
from pricedawn.model.offer import Withdrawal
from pricedawn.model.product import Product
from tests.support.builders import gtin
from tests.support.server import Reply
from tests.support.shop import product_page, redirect

SHELL = Reply('<html><body><div id="root"></div><script src="/app.js"></script></body></html>')
MAINTENANCE = Reply("<html><title>En mantenimiento</title><h1>Volvemos pronto</h1></html>")
NO_PRICE = {
    "shell": SHELL,
    "maintenance": MAINTENANCE,
    "soft_404": Reply("<html><title>Página no encontrada</title><h1>Página no encontrada</h1></html>"),
    "404": Reply(status=404),
    "home": redirect("/"),
    "login": product_page("S", price=None),
    "old_copy": product_page("S", headers={"Age": "900000"}),
}


def pages(count=20, price="10000", **options):
    return {f"/p/{n}": product_page(f"S{n}", price, gtin=gtin(n), **options) for n in range(count)}


def watch(market, count):
    match_all(market.context, [Product(sku=f"A{n}", title=f"Nuestro {n}", gtin=gtin(n)) for n in range(count)])


def state(market):
    return market.status().coverage.state


@pytest.mark.parametrize("kind", NO_PRICE)
def test_a_first_night_with_no_price_is_blind_and_all_is_read_on_recovery(market, shop, kind):
    shop.publish(dict.fromkeys(pages(), NO_PRICE[kind]))
    market.crawl()
    assert (state(market), len(shop.paths("/p/"))) == (CoverageState.BLIND, 10)
    first_day = market.context.today
    market.next_night()
    assert (state(market), market.status().coverage.since) == (CoverageState.BLIND, first_day)
    assert len(shop.paths("/p/")) <= BLIND_SAMPLE
    shop.publish(pages())
    market.next_night()
    assert (state(market), market.status().coverage.priced_pages) == (CoverageState.READ, 20)


@pytest.mark.parametrize(("kind", "watched"), [("shell", 1), ("soft_404", 2), ("home", 12)])
def test_a_site_that_stops_giving_prices_stays_blind_and_its_offers_are_not_gone(market, shop, kind, watched):
    shop.publish(pages())
    market.crawl()
    watch(market, watched)
    shop.publish(dict.fromkeys(pages(), NO_PRICE[kind]))
    for _ in range(5):
        market.next_night()
        assert state(market) is CoverageState.BLIND
    assert Withdrawal.GONE not in {offer.withdrawn for offer in market.offers()}
    shop.publish(pages())
    market.next_night()
    assert {offer.withdrawn for offer in market.offers()} == {None}


def test_the_one_compared_page_being_dead_is_no_trouble(market, shop):
    shop.publish(pages())
    market.crawl()
    watch(market, 1)
    shop.replies["/p/0"] = Reply(status=404)
    for _ in range(3):
        market.next_night()
        assert state(market) is CoverageState.READ


def test_a_run_of_dead_addresses_is_no_trouble(market, shop):
    shop.publish({f"/p/x{n}": Reply(status=404) for n in range(15)} | pages())
    market.crawl()
    assert (state(market), len(market.offers())) == (CoverageState.READ, 20)


@pytest.mark.parametrize("status", [400, 406, 451])
def test_any_run_of_failures_stops_the_night_and_drops_no_page(market, shop, status):
    shop.publish(dict.fromkeys(pages(), Reply(status=status)))
    market.crawl()
    assert (state(market), len(shop.paths("/p/"))) == (CoverageState.UNREAD, 10)
    market.next_night()
    shop.publish(pages())
    market.next_night()
    assert len(market.offers()) == 20


@pytest.mark.parametrize("closed_first", [True, False])
@pytest.mark.parametrize("status", [403, 406, 500])
def test_a_section_that_refuses_us_is_left_alone_with_a_rare_retry(market, shop, status, closed_first):
    closed = {f"/mayorista/lote-{n}": Reply(status=status) for n in range(40)}
    shop.publish(closed | pages(5) if closed_first else pages(5) | closed)
    market.crawl()
    assert len(market.offers()) == 5
    assert len(shop.paths("/mayorista")) <= 10
    watch(market, 5)
    asked = 0
    for _ in range(7):
        market.next_night()
        asked += len(shop.paths("/mayorista"))
        assert state(market) is CoverageState.READ
    assert asked == 2


def test_a_rival_that_has_always_refused_us_is_news_on_two_mornings(market, shop):
    shop.publish(dict.fromkeys(pages(), Reply(status=403)))
    for _ in range(2):
        market.next_night()
        assert state(market) is CoverageState.UNREAD
    for _ in range(4):
        market.next_night()
        assert state(market) is CoverageState.NEVER_OPEN


def test_validators_that_lie_are_found_out_in_a_week_and_no_longer_sent(market, shop):
    shop.publish(pages(1, headers={"ETag": '"v1"'}))
    market.crawl()
    watch(market, 1)
    for price in ["9500"] * 7 + ["9000"]:
        shop.publish(pages(1, price, headers={"ETag": '"v1"'}))
        market.next_night()
    assert market.history(market.offers()[0])[-3:] == [10000, 9500, 9000]


def test_an_absurd_retry_after_is_obeyed_for_a_week(market, shop):
    shop.replies["/robots.txt"] = Reply(status=429, headers={"Retry-After": "1799200000"})
    market.crawl()
    shop.publish(pages(1))
    market.next_night(days=6)
    assert shop.visits == []
    assert market.status().coverage.cause.code == "coverage.asked_to_wait"
    market.next_night(days=2)
    assert len(market.offers()) == 1


@pytest.mark.parametrize("answer", [None, Reply(status=429, headers={"Retry-After": "90000"}), Reply(status=430)])
def test_one_run_with_the_clock_a_year_ahead_stops_no_later_night(market, shop, answer):
    shop.publish(pages(2))
    market.crawl()
    watch(market, 2)
    if answer:
        shop.publish(dict.fromkeys(pages(2), answer))
    market.next_night(days=365)
    shop.publish(pages(2, "9500"))
    market.next_night(days=-364)
    assert shop.paths()[0] == "/robots.txt"
    assert (state(market), market.status().coverage.priced_pages) == (CoverageState.READ, 2)


def test_a_reread_takes_every_page_in_full_that_same_day_and_only_once(market, shop):
    shop.publish(pages(3))
    market.crawl()
    ask_for_reread(market.context, "lila")
    market.next_night(days=0)
    assert [visit.status for visit in shop.visits if visit.path.startswith(("/p/", "/map"))] == [200] * 4
    market.next_night()
    assert shop.paths("/p/") == []


def test_a_site_that_is_set_aside_is_no_trouble_until_it_is_taken_back(market, shop):
    shop.publish(dict.fromkeys(pages(3), SHELL))
    market.crawl()
    set_aside(market.context, "lila")
    market.next_night()
    assert (state(market), shop.visits) == (CoverageState.SET_ASIDE, [])
    set_paused(market.context, False, "lila")
    assert state(market) is CoverageState.BLIND


def test_a_sale_behind_a_frozen_etag_is_caught_on_its_first_night(market, shop):
    shop.publish(pages(4, headers={"ETag": '"v1"'}))
    market.crawl()
    watch(market, 4)
    read_in_full = []
    for _ in range(4):
        market.next_night()
        read_in_full += [visit.path for visit in shop.visits if "/p/" in visit.path and visit.status == 200]
    assert sorted(read_in_full) == ["/p/0", "/p/1", "/p/2", "/p/3"]  # one a night, each in its turn
    shop.publish(pages(4, "9000", headers={"ETag": '"v1"'}))
    market.next_night()
    assert [offer.price for offer in market.offers()] == [9000] * 4


def test_a_site_whose_only_two_offers_get_no_price_is_not_read(market, shop):
    shop.publish(pages(2))
    market.crawl()
    watch(market, 2)
    shop.publish(dict.fromkeys(pages(2), Reply(status=500)))
    market.next_night()
    coverage = market.status().coverage
    assert (coverage.priced_offers, coverage.expected_offers, coverage.is_trouble) == (0, 2, True)


def test_a_page_whose_price_is_dropped_is_not_counted_as_priced(market, shop):
    nameless = '{"@type": "Product", "offers": {"price": "9000", "priceCurrency": "CLP"}}'
    shop.publish({**pages(3), "/p/x": Reply(f'<script type="application/ld+json">{nameless}</script>')})
    market.crawl()
    coverage = market.status().coverage
    assert (coverage.priced_pages, coverage.unidentified_pages) == (3, 1)
