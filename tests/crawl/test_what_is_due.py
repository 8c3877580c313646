import gzip

import pytest

from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.model.offer import Withdrawal
from pricedawn.model.page import GivenPage, page_key
from pricedawn.model.product import Product
from pricedawn.model.status import SiteState
from pricedawn.store.tables.pages import GIVEN_PAGES, PAGES
from tests.support.builders import gtin
from tests.support.server import Reply
from tests.support.shop import product_page, products, redirect


def watch(market, *numbers):
    match_all(market.context, [Product(sku=f"A{n}", title=f"Nuestro {n}", gtin=gtin(n)) for n in numbers])


def nights_asked(market, shop, path, nights):
    asked = []
    for night in range(1, nights + 1):
        market.next_night()
        asked += [night] * shop.paths().count(path)
    return asked


def test_no_page_is_read_twice_in_a_day_even_through_a_redirect(market, shop):
    shop.publish({"/old": redirect("/p/1")} | products(3) | {"/older": redirect("/p/0")})
    market.crawl()
    market.configure(f'lila = {{ url = "{shop.url}", exclude = "/blog" }}')
    market.crawl()
    assert sorted(shop.paths("/p/")) == ["/p/0", "/p/1", "/p/2"]


def test_a_matched_page_gets_a_conditional_request_every_night_and_a_304_is_a_price_point(market, shop):
    shop.publish(products(3) | {"/p/0": product_page("S0", "5000", gtin=gtin(7))})
    market.crawl()
    watch(market, 7)
    market.next_night()
    assert [(visit.path, visit.status) for visit in shop.visits if "/p/" in visit.path] == [("/p/0", 304)]
    shop.replies["/p/0"] = product_page("S0", "4000", gtin=gtin(7))
    market.next_night()
    assert market.history(market.offers()[0]) == [5000, 5000, 4000]


def test_last_modified_is_sent_back_too(market, shop):
    stamp = "Mon, 04 Mar 2030 00:00:00 GMT"
    shop.publish({"/p/0": product_page("S0", gtin=gtin(7), headers={"ETag": None, "Last-Modified": stamp})})
    market.crawl()
    watch(market, 7)
    market.next_night()
    assert shop.visits[-1].headers["If-Modified-Since"] == stamp


def test_a_page_is_read_whole_again_when_the_way_to_read_it_changed(market, shop):
    shop.publish({"/p/0": product_page("S0", gtin=gtin(7))})
    market.crawl()
    watch(market, 7)
    market.configure(f'lila = {{ url = "{shop.url}", price_selector = ".precio" }}')
    market.next_night()
    assert shop.visits[-1].status == 200


def test_another_page_is_read_when_its_lastmod_moves(market, shop):
    shop.publish(products(8))
    market.crawl()
    shop.publish(products(8), lastmods={"/p/2": "2030-03-04T12:00:00-03:00"})
    assert nights_asked(market, shop, "/p/2", 2) == [1]


def test_a_lastmod_that_moves_on_most_pages_says_nothing_then_or_later(market, shop):
    pages = products(8)
    shop.publish(pages)
    market.crawl()
    moved = dict.fromkeys(pages, "2030-03-04")
    shop.publish(pages, lastmods=moved)
    assert nights_asked(market, shop, "/p/2", 2) == []
    shop.publish(pages, lastmods=moved | {"/p/5": "2030-03-07"})
    market.next_night()
    assert shop.paths("/p/") == ["/p/5"]


def test_every_page_comes_round_in_about_a_month_staggered(market, shop):
    shop.publish(products(45))
    market.crawl()
    market.next_night(days=22)
    assert shop.paths("/p/") == []
    nightly = []
    for _ in range(15):
        market.next_night()
        nightly.append(shop.paths("/p/"))
    assert sorted(path for paths in nightly for path in paths) == sorted(products(45))
    assert max(map(len, nightly)) < 20


def test_new_pages_come_first_but_matched_pages_have_their_share_of_a_short_night(market, shop):
    matched = {f"/p/m{n}": product_page(f"M{n}", gtin=gtin(n)) for n in (1, 2, 3)}
    stale = {"/p/stale": product_page("OLD")}
    shop.publish(matched | stale)
    market.crawl()
    watch(market, 1, 2, 3)
    shop.publish(stale | matched | products(50))
    market.configure(crawl="delay = 10\nmax_minutes = 2")
    market.next_night(days=40)
    assert shop.paths("/p/")[0] == "/p/0"
    assert set(matched) < set(shop.paths("/p/"))
    assert "/p/stale" not in shop.paths()


def test_a_failing_page_with_offers_is_postponed_by_a_night_then_by_days(market, shop):
    shop.publish(products(2) | {"/p/0": product_page("S0", gtin=gtin(7)), "/p/1": product_page("S1", gtin=gtin(8))})
    market.crawl()
    watch(market, 7, 8)
    shop.replies["/p/0"] = Reply(status=500)
    assert nights_asked(market, shop, "/p/0", 9) == [1, 2, 4, 8]
    assert market.offers()[0].withdrawn is None


@pytest.mark.parametrize("status", [404, 500])
def test_a_page_with_no_offers_that_fails_twice_is_seldom_tried_until_its_lastmod_moves(market, shop, status):
    shop.publish(products(3) | {"/p/0": Reply(status=status)})
    market.crawl()
    assert nights_asked(market, shop, "/p/0", 3) == [1]
    market.next_night(days=60)
    assert "/p/0" in shop.paths()
    assert nights_asked(market, shop, "/p/0", 8) == []
    shop.publish(products(3), lastmods={"/p/0": "2030-05-01"})
    market.next_night()
    assert len(market.offers()) == 3


@pytest.mark.parametrize(
    ("answer", "how"),
    [
        (Reply(status=404), Withdrawal.GONE),
        (Reply(status=410), Withdrawal.GONE),
        (redirect("/p/1"), Withdrawal.GONE),
        (product_page("OTHER", title="Otra cosa"), Withdrawal.GONE),
        (Reply("<html><h1>Tienda</h1></html>"), Withdrawal.VANISHED),
        (redirect("/", 302), Withdrawal.VANISHED),
    ],
)
def test_an_offer_is_withdrawn_at_once_keeps_its_history_and_can_come_back(market, shop, answer, how):
    pages = products(2) | {"/p/0": product_page("A0", gtin=gtin(7))}
    shop.publish(pages)
    market.crawl()
    watch(market, 7)
    shop.replies["/p/0"] = answer
    market.next_night()
    gone = market.offers()[0]
    assert (gone.sku, gone.withdrawn, market.history(gone)) == ("A0", how, [10000])
    shop.publish(pages)
    market.next_night()
    back = market.offers()[0]
    assert (back.external_id, back.withdrawn, market.history(back)) == (gone.external_id, None, [10000, 10000])


def test_only_a_complete_pass_marks_a_page_as_no_longer_listed(market, shop):
    def page():
        return market.context.store.get(PAGES, market.key(), page_key(f"{shop.url}/p/1"))

    shop.publish(products(2))
    market.crawl()
    first_day = market.context.today
    shop.replies["/map.xml"] = Reply(shop.urlset(["/p/0"]).body.removesuffix("</urlset>") + "<url><loc>http")
    market.next_night()
    assert page().listed
    shop.publish(products(1))
    market.next_night()
    assert (page().listed, page().last_listed_on, page().read_on) == (False, first_day, first_day)
    assert market.offers()[1].withdrawn is None


def test_matched_pages_are_read_when_the_sitemap_fails(market, shop):
    shop.publish({"/p/0": product_page("S0", gtin=gtin(7))})
    market.crawl()
    watch(market, 7)
    shop.replies["/map.xml"] = Reply(status=500)
    market.next_night()
    assert shop.paths("/p/") == ["/p/0"]
    assert list(map(str, market.status().failed_sitemaps)) == [f"{shop.url}/map.xml: HTTP 500"]


def test_an_unchanged_sitemap_costs_a_304_and_still_lists_its_pages(market, shop):
    shop.publish(products(30))
    market.configure(crawl="delay = 10\nmax_minutes = 3")
    market.crawl()
    market.next_night()
    assert [visit.status for visit in shop.visits if visit.path == "/map.xml"] == [304]
    assert len(market.offers()) == 30


def test_product_sitemaps_come_first_and_loops_and_broken_ones_stop_nothing(market, shop):
    shop.publish(products(2) | {"/blog/a": Reply()})
    children = ["/blog.xml", "/map.xml", "/broken.xml", "/more.xml?page=2", "/products.xml.gz"]
    shop.replies |= {
        "/map.xml": shop.index(children),
        "/blog.xml": shop.urlset(["/blog/a"]),
        "/broken.xml": Reply("<html>Oops</html>"),
        "/more.xml?page=2": Reply(f"{shop.url}/p/1\n"),
        "/products.xml.gz": Reply(gzip.compress(shop.urlset(["/p/0"]).body.encode())),
    }
    market.crawl()
    asked = [path for path in shop.paths() if path not in ("/", "/robots.txt")]
    sitemaps = ["/map.xml", "/products.xml.gz", "/broken.xml", "/more.xml?page=2", "/blog.xml"]
    assert asked == [*sitemaps, "/p/0", "/p/1", "/blog/a"]


def test_an_endless_chain_of_indexes_ends(market, shop):
    shop.robots()
    shop.fallback = lambda request: shop.index([f"/x{request.path}"])
    market.crawl()
    assert len([path for path in shop.paths() if path.endswith("map.xml")]) == 5
    assert market.status().state is SiteState.NO_SITEMAP


def test_include_and_exclude_narrow_a_site(market, shop):
    shop.publish(products(3) | {"/p/1?color=red": Reply(), "/about": Reply()})
    market.configure(f'lila = {{ url = "{shop.url}", include = "/p/", exclude = ["?color=", "/p*2"] }}')
    market.crawl()
    assert (shop.paths("/p/"), shop.paths("/about")) == (["/p/0", "/p/1"], [])


def test_a_page_that_a_user_gave_is_read_every_night_listed_or_not(market, shop):
    shop.publish(products(1)).replies["/hidden"] = product_page("H")
    market.configure().store.put(GIVEN_PAGES, [GivenPage(market.key(), f"{shop.url}/hidden")])
    assert nights_asked(market, shop, "/hidden", 3) == [1, 2, 3]


def test_our_own_shops_products_are_read_every_night(market, shop):
    shop.publish(products(3) | {"/about": Reply("<html>About us</html>")})
    market.configure(f'lila = {{ url = "{shop.url}", role = "own" }}')
    market.crawl()
    shop.replies["/p/1"] = product_page("S1", price="9000")
    market.next_night()
    assert (len(shop.paths("/p/")), shop.paths("/about")) == (3, [])
    assert market.offers()[1].price == 9000
