from pricedawn.model.offer import Doubt
from pricedawn.model.page import GivenPage
from pricedawn.store.tables.pages import GIVEN_PAGES, PAGES
from tests.support.shop import product_page, redirect


def pages_with_offers(market):
    return [page.url for page in market.context.store.query(PAGES, market.key()) if page.offer_ids]


def test_a_shop_that_insists_on_a_session_id_is_read_and_the_id_is_forgotten(market, shop):
    shop.publish({"/p": redirect("/p?osCsid=abc", 302)})
    shop.replies["/p?osCsid=abc"] = product_page("S1")
    market.crawl()
    assert pages_with_offers(market) == [offer.url for offer in market.offers()] == [f"{shop.url}/p"]


def test_marks_in_a_redirect_or_in_a_stored_address_are_not_sent_back(market, shop):
    shop.publish({"/old": redirect("/a?utm_source=old")})
    shop.replies |= {"/a": product_page("A"), "/b": product_page("B")}
    market.configure().store.put(GIVEN_PAGES, [GivenPage(market.key(), f"{shop.url}/b?gclid=1")])
    market.crawl()
    assert sorted(pages_with_offers(market)) == [f"{shop.url}/a", f"{shop.url}/b"]
    assert not [path for path in shop.paths("/") if "utm_" in path or "gclid" in path]


def test_a_price_is_doubted_when_we_are_sent_to_another_countrys_version(market, shop):
    shop.publish({"/es-es/p": redirect("/en-us/p", 302)})
    shop.replies["/en-us/p"] = product_page("S1")
    market.configure(shop='country = "ES"')
    market.next_night()
    assert [offer.doubts for offer in market.offers()] == [(Doubt.OTHER_COUNTRY,)]
