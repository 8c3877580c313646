import json
from dataclasses import replace
from decimal import Decimal

import pytest

from pricedawn.demo.shopify_front import ShopifyFront
from pricedawn.demo.woocommerce_front import WooCommerceFront
from pricedawn.jobs.crawl.list_samples import compared
from pricedawn.jobs.crawl.nightly_pages import watch_for_opportunities
from pricedawn.jobs.crawl.probe import probe
from pricedawn.model.offer import Doubt, Listing
from pricedawn.model.platform import ListedPrice, ListSample
from tests.support.history import points_of
from tests.support.platforms import intercept, live, repriced, run_on, shelf
from tests.support.server import Reply

PASSWORD_FORM = '<form action="/wp-login.php?action=postpass" class="post-password-form" method="post"></form>'


def sure(market):
    return {offer.sku: offer.price for offer in market.offers() if not offer.withdrawn and not offer.doubts}


def pages_read(shop):
    return [path for path in shop.paths("/product") if ".json" not in path]


def scale_list(shop, factor, skus=None):
    """Let Shopify's list, and not its pages, give other prices."""

    def change(reply):
        body = json.loads(reply.body)
        for variant in (variant for product in body["products"] for variant in product["variants"]):
            if skus is None or variant["sku"] in skus:
                variant["price"] = str(round(int(variant["price"]) * factor))
        return replace(reply, body=json.dumps(body))

    return intercept(shop, "/products.json", change)


def simple_shop(shop, front, count):
    run_on(shop, front, count)
    shop.wares = [ware for ware in shop.wares if len(ware.variants) == 1]
    return shop


def test_an_honest_list_costs_three_pages_on_its_first_night_and_each_week(market, shop, no_barcodes):
    simple_shop(shop, ShopifyFront, 20)
    counts = []
    for _ in range(9):
        market.next_night()
        counts.append(len(pages_read(shop)))
    assert (counts, sure(market)) == ([3, 0, 0, 0, 0, 0, 0, 3, 0], shelf(shop))


def test_a_sale_that_the_pages_confirm_puts_the_site_on_no_hold(market, shop, no_barcodes):
    simple_shop(shop, ShopifyFront, 20)
    market.crawl()
    shop.wares = [repriced(ware, ware.variants[0].tag.price // 2) for ware in shop.wares]
    market.next_night()
    assert (market.status().hold, sure(market), len(pages_read(shop))) == (None, shelf(shop), 3)


def test_a_jump_that_no_page_can_confirm_is_held(market, shop, no_barcodes):
    simple_shop(shop, ShopifyFront, 20)
    market.crawl()
    scale_list(shop, 2)
    intercept(shop, "/products/", lambda _: Reply("<h1>Hola</h1>"))
    market.next_night()
    assert (market.status().hold.alarm, len(pages_read(shop))) == ("prices_jumped", 8)


@pytest.mark.parametrize("factor", [1 / 1.19, 1 / 1.04, 1.25, 100, 0])
@pytest.mark.parametrize("good_nights", [0, 2])
def test_a_list_that_lies_gives_way_to_the_pages_that_same_night(market, shop, no_barcodes, factor, good_nights):
    simple_shop(shop, ShopifyFront, 10)
    for _ in range(good_nights):
        market.next_night()
    scale_list(shop, factor)
    market.next_night()
    assert (sure(market), market.status().hold) == (shelf(shop), None)
    assert str(market.status().list_problem).startswith("the list")
    assert len(pages_read(shop)) == len(set(pages_read(shop))) == 8
    assert {market.history(offer)[-1] for offer in market.offers()} == set(shelf(shop).values())


def test_a_lie_decides_nothing_where_its_page_cannot_be_read(market, shop, no_barcodes):
    simple_shop(shop, ShopifyFront, 10)
    scale_list(shop, 2)
    intercept(shop, f"/products/{shop.wares[0].slug}", lambda _: Reply(status=500))
    market.crawl()
    unread = next(offer for offer in market.offers() if offer.sku == "S1-0")
    (point,) = points_of(market.context.store, unread)
    assert (unread.doubts, point.doubted) == (("sources_disagree",), True)


def test_a_caught_list_is_tried_without_being_stored_and_is_back_within_a_week(market, shop, no_barcodes):
    simple_shop(shop, ShopifyFront, 10)
    mend = scale_list(shop, 2)
    asked = []
    for night in range(14):
        if night == 7:
            mend()
        market.next_night()
        asked.append(bool(shop.paths("/products.json")))
        assert sure(market) == shelf(shop)
        assert bool(market.status().list_problem) == (night < 12)
        if night == 12:  # the trial that it passes
            assert {(offer.price_source, offer.seen_at.date()) for offer in market.offers()} == {
                ("api", market.context.today)
            }
    assert [night for night, was_asked in enumerate(asked) if was_asked] == [0, 6, 12, 13]
    assert {offer.price_source for offer in market.offers()} == {"api"}


def test_one_page_that_disagrees_is_doubted_and_twice_catches_the_list(market, shop, no_barcodes):
    simple_shop(shop, ShopifyFront, 3)
    scale_list(shop, 1.25, skus={"S2-0"})
    market.crawl()
    assert (set(sure(market)), market.status().list_problem) == ({"S1-0", "S3-0"}, None)
    market.next_night()
    assert (sure(market), shop.wares[1].slug in str(market.status().list_problem)) == (shelf(shop), True)


def test_a_check_goes_on_from_any_request(market, shop, no_barcodes):
    simple_shop(shop, ShopifyFront, 4).front.robots += "Crawl-delay: 100\n"
    market.configure(crawl="delay = 0\nmax_minutes = 2")
    for _ in range(8):
        market.crawl()
    assert (len(pages_read(shop)), len(set(pages_read(shop))), market.status().state) == (3, 3, "done")


@pytest.mark.parametrize(
    ("price", "doubts", "net_expected", "agreement"),
    [
        (1000, (), False, "agrees"),
        (1000, (Doubt.WEAK_VISIBLE,), False, "agrees"),
        (1000, (Doubt.CONDITIONAL,), False, "disagrees"),
        (1190, (), False, "disagrees"),
        (1190, (), True, "agrees"),
        (800, (Doubt.SOURCES_DISAGREE,), False, "disagrees"),
        (800, (Doubt.WEAK_VISIBLE,), False, "unclear"),
        (800, (Doubt.OTHER_COUNTRY,), False, "unclear"),
    ],
)
def test_what_a_pages_price_says_of_the_lists(price, doubts, net_expected, agreement):
    sample = ListSample(url="https://x.example/a", currency="CLP", prices=(ListedPrice(amount=Decimal(1000)),))
    shown = Listing(url=sample.url, price=Decimal(price), currency="CLP", doubts=doubts)
    assert compared(sample, [shown], net_expected=net_expected).agreement == agreement


def test_a_list_that_lacks_most_of_the_shop_withdraws_nothing(market, shop, no_barcodes):
    simple_shop(shop, ShopifyFront, 10)
    market.crawl()
    shop.replies["/meta.json"] = Reply('{"currency": "CLP"}')
    intercept(shop, "page=1", lambda reply: Reply(json.dumps({"products": json.loads(reply.body)["products"][:1]})))
    for _ in range(3):
        market.next_night()
        assert (live(market), "suddenly lacks 7" in str(market.status().list_problem)) == (shelf(shop), True)


def test_a_product_behind_a_password_is_no_offer_until_it_opens(market, shop):
    simple_shop(shop, WooCommerceFront, 10)
    unlock = intercept(shop, f"/producto/{shop.wares[0].slug}/", lambda _: Reply(PASSWORD_FORM))
    for _ in range(2):
        market.next_night()
        assert set(live(market)) == set(shelf(shop)) - {"S1-0"}
    unlock()
    for _ in range(6):
        market.next_night()
    assert live(market) == shelf(shop)


def test_a_variation_that_its_parent_still_names_is_withdrawn_at_once(market, shop, no_barcodes):
    run_on(shop, WooCommerceFront, 105)
    market.crawl()
    intercept(shop, "type=variation", lambda reply: replace(reply, body=json.dumps(json.loads(reply.body)[1:])))
    market.next_night()
    assert set(shelf(shop)) - set(live(market)) == {"S5-0", "S105-0"}


@pytest.mark.parametrize(("answered_for", "doubts"), [("ES", ()), ("US", ("other_country",))])
def test_shopify_is_asked_for_our_country_and_a_reply_for_another_is_doubted(market, shop, answered_for, doubts):
    cookie = {"Set-Cookie": f"localization={answered_for}; path=/"}
    intercept(simple_shop(shop, ShopifyFront, 3), "/products.json", lambda reply: replace(reply, headers=cookie))
    market.configure(f'lila = {{ url = "{shop.url}", country = "ES" }}')
    market.crawl()
    assert {offer.doubts for offer in market.offers()} == {doubts}
    assert all("country=ES" in path for path in shop.paths("/products.json"))
    assert {visit.headers["Cookie"] for visit in shop.visits if "/products" in visit.path} == {"localization=ES"}


@pytest.mark.parametrize(("factor", "agrees", "source"), [(1, True, "shopify"), (1 / 1.19, False, "sitemap")])
def test_a_probe_says_whether_the_list_agrees_with_its_pages(workspace, shop, factor, agrees, source):
    scale_list(simple_shop(shop, ShopifyFront, 4), factor)
    result = probe(workspace(""), shop.url)
    assert (result["list_agrees"], result["source"], result["priced_pages"]) == (agrees, source, 4)
    assert (result["coverage"], result["site"], bool(result["list_problem"])) == ("read", None, not agrees)


def test_a_move_of_one_matched_price_is_checked_at_its_own_page(market, shop, no_barcodes, monkeypatch):
    simple_shop(shop, ShopifyFront, 20)
    market.crawl()
    monkeypatch.setattr("pricedawn.jobs.crawl.list_check.watched_pages", lambda *_: {market.offers()[0].page})
    scale_list(shop, 1.5, skus={"S1-0"})
    market.next_night()
    assert set(shelf(shop)) - set(sure(market)) == {"S1-0"}


def test_guarded_pages_end_one_night_a_week_and_the_list_goes_on(market, shop, no_barcodes):
    simple_shop(shop, ShopifyFront, 10)
    intercept(shop, "/products/", lambda _: Reply("<title>Just a moment...</title>", 403))
    market.crawl()
    assert (market.status().state, len(pages_read(shop))) == ("bot_check", 1)
    shop.wares = [repriced(ware, ware.variants[0].tag.price * 11 // 10) for ware in shop.wares]
    market.next_night()
    assert (market.status().state, pages_read(shop), sure(market)) == ("done", [], shelf(shop))


def test_a_site_that_no_longer_has_a_list_is_not_said_to_have_a_bad_one(market, shop, no_barcodes):
    scale_list(simple_shop(shop, ShopifyFront, 4), 2)
    market.crawl()
    market.configure(f'lila = {{ url = "{shop.url}", platform = "sitemap" }}')
    market.next_night()
    assert market.status().list_problem is None


@pytest.mark.parametrize("factor", [1, 2])
def test_a_night_with_the_clock_a_year_ahead_stops_no_later_one(market, shop, no_barcodes, factor):
    simple_shop(shop, ShopifyFront, 10)
    market.crawl()
    mend = scale_list(shop, factor)
    market.next_night(days=365)
    mend()
    shop.wares = [repriced(ware, ware.variants[0].tag.price + 10) for ware in shop.wares[1:]]
    market.next_night(days=-364)
    market.next_night()
    assert (sure(market), market.status().list_problem, market.status().hold) == (shelf(shop), None, None)


def test_an_old_cached_copy_of_a_list_is_no_reading(market, shop, no_barcodes):
    intercept(simple_shop(shop, ShopifyFront, 4), "/products.json", lambda old: replace(old, headers={"Age": "900000"}))
    market.crawl()
    assert (sure(market), len(pages_read(shop)), bool(market.status().list_problem)) == (shelf(shop), 4, True)


def test_a_sale_that_the_list_hides_is_caught_on_its_first_night(market, shop, no_barcodes):
    simple_shop(shop, ShopifyFront, 20)
    market.crawl()
    watch_for_opportunities(market.context.store, market.offers()[0].site, {offer.page for offer in market.offers()})
    market.next_night()
    assert len(pages_read(shop)) == 1
    shop.wares = [repriced(ware, ware.variants[0].tag.price // 2) for ware in shop.wares]
    scale_list(shop, 2)
    market.next_night()
    assert sure(market) == shelf(shop)
    assert len(pages_read(shop)) == len(set(pages_read(shop)))
