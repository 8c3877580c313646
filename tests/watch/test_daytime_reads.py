"""Daytime reads, judged from the log of a shop on loopback."""

import json
import sys
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from filelock import FileLock
from typer.testing import CliRunner

from pricedawn.aws.cost import estimate_month
from pricedawn.cli.app import app
from pricedawn.demo.jumpseller_front import JumpsellerFront
from pricedawn.demo.shopify_front import ShopifyFront
from pricedawn.demo.woocommerce_front import WooCommerceFront
from pricedawn.jobs.admin.status import set_paused
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import SystemClock
from pricedawn.jobs.crawl.leases import Leases
from pricedawn.jobs.crawl.worker import Worker
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.morning.report import make_report
from pricedawn.jobs.sites import find_site
from pricedawn.jobs.watch import page_again
from pricedawn.jobs.watch.due import latest_checks
from pricedawn.jobs.watch.shares import Need, pages_for_next_check
from pricedawn.local.liveness import runs_of
from pricedawn.local.watch import AlreadyWatching, run_watch
from pricedawn.model.host import Lease
from pricedawn.model.watch import MAX_DAYTIME_REQUESTS
from pricedawn.store import file_names
from tests.support.builders import gtin
from tests.support.platforms import VtexFront, live, repriced, run_on
from tests.support.server import Reply
from tests.support.shop import product_page, redirect
from tests.support.web import respond

TOP = '[watch.top]\ntag = "top"\nevery_hours = 3\n'


def page(number, price="10000", **more):
    return product_page(f"S{number}", price, gtin=gtin(number), **more)


def match(market, rows):
    lines = "".join(f"A{n},{title},{code},10000,{tag}\n" for n, (title, code, tag) in enumerate(rows))
    market.context.files.write("catalog.csv", f"sku,title,gtin,price,tags\n{lines}".encode())
    match_all(market.context, load_catalog(market.context).products)


def first_night(market, shop, tags=("top", "top", "other"), more=TOP, **options):
    shop.publish({f"/p/{n}": page(n) for n in range(len(tags))})
    market.configure(more=more, **options)
    market.crawl()
    match(market, [(f"Producto S{n}", gtin(n), tag) for n, tag in enumerate(tags)])
    shop.visits.clear()


def watch_after(market, hours=3, **options):
    """Give the paths that the first shop was asked for."""
    market.clock.advance(hours=hours)
    market.shops[0].visits.clear()
    run_watch(market.context, **options)
    return market.shops[0].paths()


def notes(market, name="top"):
    return " ".join(map(str, latest_checks(market.context)[name].notes))


def test_only_watched_pages_are_read_and_only_when_due(market, shop):
    first_night(market, shop, crawl="delay = 2")
    shop.replies["/p/0"] = page(0, "9500")
    assert watch_after(market, hours=1) == []
    assert sorted(watch_after(market, hours=2)) == ["/p/0", "/p/1"]
    assert min(shop.gaps()) >= 2
    assert live(market) == {"S0": 9500, "S1": 10000, "S2": 10000}
    assert (notes(market), watch_after(market, hours=2)) == ("", [])
    assert len(watch_after(market, hours=1)) == 2
    assert len(watch_after(market, hours=0.01, check_all=True)) == 2


def test_a_watchlist_without_hours_or_without_products_reads_nothing(market, shop):
    first_night(market, shop, more='[watch.mornings]\ntag = "top"\n[watch.top]\ntag = "tpo"\nevery_hours = 1')
    assert watch_after(market) == []
    assert "picks no product" in notes(market)


def test_a_watchlist_that_names_a_rival_asks_no_other(market, shop):
    faro = market.shop().publish({"/p/0": page(0)})
    sites = f'lila = "{shop.url}"\nfaro = "{faro.url}"'
    first_night(market, shop, sites=sites, more='[watch.top]\nsite = "faro"\nevery_hours = 3')
    faro.visits.clear()
    assert (watch_after(market), faro.paths()) == ([], ["/p/0"])


@pytest.mark.parametrize(
    "reply",
    [Reply(status=404), Reply(status=500), Reply("<h1>Back soon</h1>"), redirect("/p/2"), page(7, "500")],
    ids=["gone", "error", "no price", "redirect", "another product"],
)
def test_a_page_that_fails_by_day_is_left_to_the_night(market, shop, reply):
    first_night(market, shop)
    before = (market.offers()[0], find_site(market.context, "lila").record, market.status().coverage)
    shop.replies["/p/0"] = reply
    watch_after(market)
    assert (market.offers()[0], find_site(market.context, "lila").record, market.status().coverage) == before
    assert len(market.offers()) == 3
    assert "1 of 2. They are left to the night" in notes(market)
    assert watch_after(market) == ["/p/1"]
    shop.replies["/p/0"] = page(0)
    market.next_night()
    assert sorted(shop.paths("/p/")) == ["/p/0", "/p/1", "/p/2"]
    assert market.status().coverage.priced_offers == 3


def test_a_cached_copy_from_before_the_night_is_not_believed(market, shop):
    first_night(market, shop)
    shop.replies["/p/0"] = page(0, "9000", headers={"Age": str(5 * 3600)})
    watch_after(market)
    assert live(market)["S0"] == 10000
    assert "A cache sent" in notes(market)
    shop.replies["/p/0"] = page(0, "9000", headers={"Age": "60"})
    watch_after(market)
    assert live(market)["S0"] == 9000


def test_a_cut_by_day_is_alerted_once_and_a_site_that_breaks_alerts_nobody(market, shop):
    first_night(market, shop, tags=["top"] * 6, more=f'{TOP}to = "dairy@aurora.example"')
    make_report(market.context, load_catalog(market.context))

    def alerts_after_a_check():
        watch_after(market)
        return sum("/alerts/" in name for name in market.context.files.names("reports"))

    shop.replies["/p/0"] = page(0, "9500")
    assert [alerts_after_a_check(), alerts_after_a_check()] == [1, 1]
    shop.replies |= {f"/p/{n}": page(n, "7000") for n in range(6)}
    assert alerts_after_a_check() == 1
    assert market.status().hold


def test_a_price_that_went_back_is_not_confirmed_by_the_nights_etag(market, shop):
    def serve(price):
        def answer(request):
            is_unchanged = request.headers.get("If-None-Match") == f'"{price}"'
            return Reply(status=304) if is_unchanged else page(0, price, headers={"ETag": f'"{price}"'})

        shop.replies["/p/0"] = answer

    first_night(market, shop, tags=["top"])
    serve("10000")
    market.next_night()
    market.next_night()
    serve("9500")
    watch_after(market)
    assert live(market) == {"S0": 9500}
    serve("10000")
    market.next_night()
    assert live(market) == {"S0": 10000}
    assert find_site(market.context, "lila").record.validators_lied_on is None


@pytest.mark.parametrize("front", [ShopifyFront, WooCommerceFront, JumpsellerFront])
def test_offers_from_a_platforms_list_keep_their_ids_and_get_their_own_variants_price(market, shop, front):
    run_on(shop, front, 5)
    market.configure(more=TOP)
    market.crawl()
    match(market, [(offer.title, offer.gtin or "", "top") for offer in market.offers()])
    before = {offer.external_id: (offer.title, offer.gtin) for offer in market.offers()}
    sizes = shop.wares[4]
    large = repriced(sizes, 777).variants[1]
    shop.wares = [repriced(shop.wares[0], 1234), *shop.wares[1:4], replace(sizes, variants=(sizes.variants[0], large))]

    assert 0 < len(watch_after(market)) <= 5
    by_day = live(market)
    assert {1234, 777} < set(by_day.values())
    assert {offer.external_id: (offer.title, offer.gtin) for offer in market.offers()} == before
    market.next_night()
    assert live(market) == by_day
    assert (market.status().coverage.priced_offers, market.status().hold, len(market.offers())) == (6, None, 6)


def test_a_listed_variant_that_its_page_does_not_show_keeps_its_price_and_is_named(market, shop):
    run_on(shop, VtexFront, 5)  # its pages show only a range for a product's variants
    market.configure(more=TOP)
    market.crawl()
    match(market, [(offer.title, offer.gtin, "top") for offer in market.offers()])
    before = live(market)
    shop.wares = [*shop.wares[:4], repriced(shop.wares[4], 777)]
    watch_after(market)
    assert live(market) == before
    assert "1 of 5. They are left to the night: the page's price can't be compared" in notes(market)


def test_a_variant_that_leaves_its_page_by_day_is_named_and_not_withdrawn(market, shop):
    offers = [{"sku": f"S{n}", "gtin": gtin(n), "price": "10000", "priceCurrency": "CLP"} for n in range(2)]
    markup = json.dumps({"@type": "Product", "name": "Producto S0", "offers": offers})
    shop.publish({"/p": Reply(f'<script type="application/ld+json">{markup}</script>')})
    market.configure(more=TOP)
    market.crawl()
    match(market, [(f"Producto S{n}", gtin(n), "top") for n in range(2)])
    shop.replies["/p"] = page(0, "9500")
    watch_after(market)
    assert live(market) == {"S0": 9500, "S1": 10000}
    assert "only some of their variants" in notes(market)


@pytest.mark.parametrize(
    ("reply", "requests"),
    [
        (Reply(status=429), 1),
        (Reply(status=403), 5),
        (Reply(status=500), 10),
        (Reply(status=403, headers={"cf-mitigated": "challenge"}), 1),
    ],
    ids=["429", "403", "500", "bot check"],
)
def test_a_site_that_turns_us_away_is_left_alone_for_the_day(market, shop, reply, requests):
    first_night(market, shop, tags=["top"] * 12)
    shop.replies |= {f"/p/{n}": reply for n in range(12)}
    assert len(watch_after(market)) == requests
    assert bool(market.status().paused_until) == (reply.status == 429)
    assert watch_after(market, check_all=True) == []
    assert "12 of 12. The site is left alone until the night" in notes(market)


def test_a_site_whose_night_was_refused_or_is_yet_to_come_gets_no_request(market, shop):
    first_night(market, shop, tags=["top"] * 6)
    assert watch_after(market, hours=24, check_all=True) == []
    assert "no visit today" in notes(market)
    shop.replies |= {f"/p/{n}": Reply(status=403) for n in range(6)}
    market.crawl()
    assert watch_after(market, check_all=True) == []
    assert "night ended early" in notes(market)


@pytest.mark.parametrize("name", [None, "lila"])
def test_a_pause_holds_by_day(market, shop, name):
    first_night(market, shop)
    set_paused(market.context, True, name)
    assert watch_after(market) == watch_after(market, check_all=True) == []


def test_robots_txt_holds_by_day(market, shop):
    first_night(market, shop, tags=["top"] * 3)
    shop.robots("Disallow: /p/0\nCrawl-delay: 20")
    market.next_night()
    assert sorted(watch_after(market)) == ["/p/1", "/p/2"]
    assert shop.gaps()[0] >= 20


def test_a_host_that_a_run_holds_is_not_asked_and_neither_is_one_by_a_second_watch(market, shop):
    first_night(market, shop)
    context = market.context
    with runs_of(context).announce() as run:
        until = market.clock.now() + timedelta(hours=5)
        worker = Worker(lease=Lease(f"{run}/0", until), deadline=until, poll_seconds=1)
        with Leases(context, worker).hold(find_site(context, "lila").scope.host):
            assert watch_after(market) == []
    assert "busy" in notes(market)
    with FileLock(context.files.locate(file_names.WATCH_LOCK)), pytest.raises(AlreadyWatching):
        watch_after(market)
    assert len(watch_after(market, hours=0)) == 2


def test_a_killed_check_goes_on_without_the_page_that_it_died_at(market, shop, monkeypatch):
    first_night(market, shop)
    with monkeypatch.context() as patch:
        patch.setattr(page_again, "listings_on", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            watch_after(market)
    [fatal] = shop.paths()
    assert watch_after(market, hours=0.1) == sorted({"/p/0", "/p/1"} - {fatal})


def test_prices_that_jump_together_by_day_put_the_site_on_hold_until_they_come_back(market, shop):
    first_night(market, shop, tags=["top"] * 6 + ["other"] * 20)
    coverage = market.status().coverage
    shop.replies |= {f"/p/{n}": page(n, "100") for n in range(6)}
    watch_after(market)
    assert market.status().hold.suspicious_offers == 6
    assert market.status().coverage == coverage
    assert watch_after(market) == []
    market.next_night()
    assert market.status().hold
    shop.replies |= {f"/p/{n}": page(n) for n in range(6)}
    market.next_night()
    assert not market.status().hold


def test_a_day_of_checks_keeps_to_the_limit_and_a_long_watchlist_crowds_out_no_short_one(market, shop):
    more = '[watch.all]\ntag = "other"\nevery_hours = 1\n' + TOP
    first_night(market, shop, tags=["top"] * 3 + ["other"] * 30, more=more)
    checks = [watch_after(market, hours=1) for _ in range(22)]
    asked = [path for paths in checks for path in paths]
    assert MAX_DAYTIME_REQUESTS * 0.9 < len(asked) <= MAX_DAYTIME_REQUESTS
    assert all(checks), "the requests last until the evening"
    assert [asked.count(f"/p/{n}") for n in range(3)] == [7, 7, 7]
    turns = [asked.count(f"/p/{n}") for n in range(3, 33)]
    assert max(turns) - min(turns) <= 1
    assert ("don't fit in the 200" in notes(market, "all"), notes(market)) == (True, "")
    notices = make_report(market.context, load_catalog(market.context)).notices
    assert any('Watchlist "all": lila: pages not read again' in line for line in notices)


def test_redirects_and_checks_by_hand_count_against_the_limit(market, shop):
    first_night(market, shop, tags=["top"] * 9, more=TOP.replace("= 3", "= 24"))
    for n in range(9):
        hop = redirect(f"/p/{n}?PHPSESSID=0123456789abcdef0123456789abcdef", 302)
        shop.replies[f"/p/{n}"] = hop
        shop.replies[hop.headers["Location"]] = page(n)
    asked = [path for _ in range(16) for path in watch_after(market, hours=0.1, check_all=True)]
    assert len(asked) == MAX_DAYTIME_REQUESTS


def test_what_one_watchlist_does_not_need_goes_to_the_others():
    claims = {
        "small": Need(pages=5, checks_left=4, granted=0),
        "large": Need(pages=500, checks_left=1, granted=0),
        "begun": Need(pages=500, checks_left=2, granted=50),
    }
    assert pages_for_next_check(claims, 200) == {"small": 5, "large": 90, "begun": 20}


def test_the_bill_counts_the_daytime_reads(market, shop):
    first_night(market, shop)
    with_checks = estimate_month(market.context, 1000, 512)
    without = estimate_month(market.configure(), 1000, 512)
    assert with_checks.requests - without.requests == with_checks.daytime_requests == 2 * 8 * 30
    assert with_checks.total - without.total == pytest.approx(with_checks.parts["Daytime reads"])
    assert with_checks.parts["Daytime reads"] > 0


def test_the_command_says_what_it_read_and_when_the_next_check_is_due(market, shop, tmp_path, monkeypatch):
    def pricedawn(*arguments):
        done = CliRunner().invoke(app, ["-C", str(tmp_path), *arguments], catch_exceptions=False)
        assert done.exit_code == 0
        return done.output

    monkeypatch.setattr(SystemClock, "now", lambda _: market.clock.now())
    monkeypatch.setattr(SystemClock, "sleep", lambda _, seconds: market.clock.sleep(seconds))
    market.configure(more=TOP)
    assert "not due until today's crawl" in pricedawn("watch")
    first_night(market, shop)
    assert "top: not due until 2030-03-04 03:59" in pricedawn("watch")
    market.clock.advance(hours=3)
    assert "top: 2 of 2 pages are fresh" in pricedawn("watch")
    assert "2 of 2 pages are fresh" in pricedawn("watchlists")
    market.configure(more='[watch.hook]\ntag = "top"\nwebhook = "TOP_HOOK"')
    assert "mornings only, to the webhook in TOP_HOOK." in pricedawn("watchlists")


@pytest.mark.parametrize("language", ["en", "es"])
def test_the_bots_page_and_the_manual_state_the_limit(workspace, language):
    response = respond(workspace(), "GET", "/bot", f"lang={language}")
    assert f" {MAX_DAYTIME_REQUESTS} " in response.get_data(as_text=True)
    manual = Path(__file__).parents[2] / "docs" / "manners.md"
    assert f"at most {MAX_DAYTIME_REQUESTS} such requests" in manual.read_text(encoding="utf-8")
