import pytest

from pricedawn import __version__
from pricedawn.model.page import GivenPage
from pricedawn.model.status import SiteState
from pricedawn.store.tables.pages import GIVEN_PAGES
from tests.support.server import Reply
from tests.support.shop import TEXT, product_page, products, redirect


def test_robots_comes_first_and_every_request_has_one_identity(market, shop):
    shop.publish(products(2) | {"/p/closed": Reply(status=403, headers={"Set-Cookie": "a=b"}), "/p/last": Reply()})
    market.crawl()
    assert shop.paths()[0] == "/robots.txt"
    assert {visit.headers["User-Agent"] for visit in shop.visits} == {
        f"AuroraBot/{__version__} (+https://aurora.example/bot)"
    }
    assert not any(visit.headers["Cookie"] for visit in shop.visits)


def test_only_named_and_listed_addresses_of_the_site_are_asked_for(market, shop):
    other = market.shop()
    shop.publish(products(2), rules="Disallow: /cart")
    listed = shop.urlset(["/p/0", "/p/1", "/cart/saved", "/p/../cart/x", "/p/%2e%2e/cart/y", "/photo.jpg"])
    shop.replies["/map.xml"] = Reply(
        listed.body.replace("</urlset>", f"<url><loc>{other.url}/p/9</loc></url></urlset>")
    )
    market.crawl()
    assert set(shop.paths()) - {"/"} == {"/robots.txt", "/map.xml", "/p/0", "/p/1"}
    assert other.visits == []
    assert (market.status().state, market.status().forbidden) == (SiteState.DONE, 3)


def test_no_address_that_fills_a_cart_is_asked_for(market, shop):
    actions = ["/p/0?add-to-cart=7", "/cart/add?id=7", "/cart/7:1", "/checkout/cart/add/product/7", "/account/logout"]
    pages = products(1) | {"/p/cart/address-book": product_page("B"), "/p/quick": redirect("/?add-to-cart=8", 302)}
    shop.publish(pages | dict.fromkeys(actions, Reply()))
    market.configure().store.put(GIVEN_PAGES, [GivenPage(market.key(), f"{shop.url}/p/1?add-to-cart=9")])
    market.crawl()
    assert set(shop.paths()) - {"/"} == {"/robots.txt", "/map.xml", *pages}


def test_no_sitemap_leads_to_a_cart_address(market, shop):
    shop.publish(products(1))
    named = ("/map.xml", "/moved.xml", "/cart/clear")
    shop.replies["/robots.txt"] = Reply("\n".join(f"Sitemap: {shop.url}{path}" for path in named), headers=TEXT)
    shop.replies["/moved.xml"] = redirect("/account/logout")
    market.crawl()
    assert set(shop.paths()) - {"/"} == {"/robots.txt", "/map.xml", "/moved.xml", "/p/0"}
    assert [problem.values["cause"].code for problem in market.status().failed_sitemaps] == ["fetch.cart_address"] * 2


def test_robots_txt_does_not_lead_to_a_cart_address(market, shop):
    shop.publish(products(1))
    shop.replies["/robots.txt"] = redirect("/account/logout")
    market.crawl()
    assert (shop.paths(), market.status().state) == (["/robots.txt"], SiteState.UNREACHABLE)


def test_the_home_page_does_not_lead_to_a_cart_address(market, shop):
    shop.publish(products(1))
    shop.replies["/"] = redirect("/cart/add?id=7", 302)
    market.crawl()
    assert set(shop.paths()) == {"/robots.txt", "/", "/map.xml", "/p/0"}


@pytest.mark.parametrize("answer", [Reply(status=500), Reply(status=503), Reply(status=429), lambda _: None])
def test_nothing_else_is_fetched_when_robots_cannot_be_read(market, shop, answer):
    shop.publish(products(2))
    shop.replies["/robots.txt"] = answer
    market.crawl()
    assert set(shop.paths()) == {"/robots.txt"}
    assert market.status().state in (SiteState.UNREACHABLE, SiteState.RATE_LIMITED)


def test_a_later_run_tries_an_unreachable_site_again(market, shop):
    shop.replies["/robots.txt"] = Reply(status=500)
    market.crawl()
    shop.publish(products(2))
    market.crawl()
    assert market.status().state is SiteState.DONE
    assert len(market.offers()) == 2


def test_yesterdays_robots_file_is_no_permission_for_today(market, shop):
    shop.publish(products(1))
    market.crawl()
    shop.replies["/robots.txt"] = Reply(status=500)
    market.next_night()
    assert shop.paths() == ["/robots.txt"]


def test_a_missing_robots_file_allows_all_and_only_then_is_sitemap_xml_tried(market, shop):
    shop.replies |= products(1) | {"/sitemap.xml": shop.urlset(["/p/0"])}
    market.crawl()
    assert len(market.offers()) == 1


def test_a_sitemap_in_the_settings_stops_the_guess_too(market, shop):
    shop.replies |= products(1) | {"/mine.xml": shop.urlset(["/p/0"])}
    market.configure(f'lila = {{ url = "{shop.url}", sitemap = "{shop.url}/mine.xml" }}')
    market.crawl()
    assert "/sitemap.xml" not in shop.paths()
    assert len(market.offers()) == 1


@pytest.mark.parametrize("agent", ["AuroraBot", "aurorabot", "AuroraBot/0.1.0 (+https://aurora.example/bot)"])
def test_a_shop_can_forbid_us_by_name(market, shop, agent):
    shop.publish(products(2), rules=f"Allow: /\n\nUser-agent: {agent}\nDisallow: /")
    market.crawl()
    assert shop.paths() == ["/robots.txt"]
    assert market.status().state is SiteState.FORBIDDEN


def test_a_robots_redirect_may_leave_the_site(market, shop):
    other = market.shop()
    shop.publish(products(2))
    other.replies["/robots.txt"] = Reply(f"User-agent: *\nDisallow: /p/1\nSitemap: {shop.url}/map.xml", headers=TEXT)
    shop.replies["/robots.txt"] = redirect(f"{other.url}/robots.txt")
    market.crawl()
    assert shop.paths("/p/") == ["/p/0"]


def test_a_sitemap_on_another_host_is_read_under_that_hosts_manners(market, shop):
    cdn = market.shop()
    shop.publish(products(2))
    shop.replies["/robots.txt"] = Reply(f"Sitemap: {cdn.url}/open.xml\nSitemap: {cdn.url}/closed.xml", headers=TEXT)
    cdn.robots("Disallow: /closed\nCrawl-delay: 9", sitemap=None)
    cdn.replies |= {"/open.xml": shop.urlset(["/p/0"]), "/closed.xml": shop.urlset(["/p/1"])}
    market.crawl()
    assert cdn.paths() == ["/robots.txt", "/open.xml"]
    assert min(cdn.gaps()) >= 9
    assert shop.paths("/p/") == ["/p/0"]


def test_a_page_redirect_never_leads_into_a_forbidden_path_or_off_the_site(market, shop):
    other = market.shop()
    pages = {"/cl/a": redirect("/cl/cart"), "/cl/b": redirect(f"{other.url}/x"), "/cl/c": redirect("/ar/c")}
    shop.publish(pages | {"/cl/d": product_page("D"), "/clothes": product_page("E")}, rules="Disallow: /cl/cart")
    market.configure(f'lila = "{shop.url}/cl"')
    market.crawl()
    assert not {"/cl/cart", "/ar/c", "/clothes"} & set(shop.paths())
    assert other.visits == []
    assert market.status().failures == {"forbidden": 1, "off_site": 2}


def test_redirects_end_at_five_and_a_loop_at_once(market, shop):
    shop.replies |= {f"/hop/{n}": redirect(f"/hop/{n + 1}") for n in range(20)} | {"/pong": redirect("/ping")}
    shop.publish({"/hop/0": redirect("/hop/1"), "/ping": redirect("/pong")})
    market.crawl()
    assert (len(shop.paths("/hop")), shop.paths("/p")) == (6, ["/ping", "/pong"])
    assert market.status().failures == {"too_many_redirects": 2}


def test_a_shop_whose_sitemap_lists_another_host_is_reported_as_moved(market, shop):
    new = market.shop().publish(products(3))
    shop.fallback = lambda request: redirect(new.url + request.path)
    market.crawl()
    assert (market.status().state, str(market.status().detail)) == (SiteState.MOVED, new.url)
    assert new.paths("/p/") == []


def test_a_shop_whose_pages_all_redirect_away_is_reported_as_moved(market, shop):
    shop.publish({f"/p/{n}": redirect(f"https://new.example/p/{n}") for n in range(30)})
    market.crawl()
    assert (market.status().state, str(market.status().detail)) == (SiteState.MOVED, "https://new.example")
    assert len(shop.paths("/p/")) == 10
