import json
from dataclasses import replace

import pytest

from pricedawn.demo.shopify_front import ShopifyFront
from pricedawn.demo.woocommerce_front import WooCommerceFront
from pricedawn.model.status import SiteState
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.tables.offers import ALIASES, OFFERS
from pricedawn.store.tables.pages import LIST_STEPS, PAGES
from tests.support.platforms import intercept, live, run_on, shelf
from tests.support.server import Reply

pytestmark = pytest.mark.usefixtures("no_barcodes")
EMPTY = Reply(json.dumps({"products": []}), headers={"Content-Type": "application/json"})


@pytest.mark.parametrize("front", [ShopifyFront, WooCommerceFront])
def test_absence_from_a_whole_list_withdraws_a_product_or_a_variant_and_it_can_come_back(market, shop, front):
    everything = run_on(shop, front, 5).wares
    market.crawl()
    shop.wares = [*everything[1:4], replace(everything[4], variants=everything[4].variants[:1])]
    market.next_night()
    assert (live(market), len(market.offers()), shop.paths("/products/")) == (shelf(shop), 6, [])
    shop.wares = everything
    market.next_night()
    assert (live(market), len(market.offers())) == (shelf(shop), 6)


@pytest.mark.parametrize("answer", [Reply(status=500), Reply('{"products": [{"id": 1, "ha'), EMPTY])
def test_a_list_that_breaks_off_marks_nothing_as_gone_and_the_pages_give_the_rest(market, shop, answer):
    run_on(shop, ShopifyFront, 262)
    market.crawl()
    intercept(shop, "page=2", lambda _: answer)
    market.next_night()
    assert (live(market), len(shop.paths("/products/"))) == (shelf(shop), 12)
    assert market.status().list_problem
    assert {len(market.history(offer)) for offer in market.offers()} == {2}


def test_a_list_that_is_suddenly_empty_marks_nothing_as_gone(market, shop):
    everything = shelf(run_on(shop, ShopifyFront, 3))
    market.crawl()
    shop.wares = []
    shop.replies |= {f"/products/{offer.url.rpartition('/')[2]}": Reply(status=503) for offer in market.offers()}
    market.next_night()
    market.next_night()
    assert live(market) == everything


def test_a_product_that_slips_between_two_pages_is_asked_for_and_one_that_went_is_withdrawn(market, shop):
    run_on(shop, ShopifyFront, 260)
    market.crawl()
    slipped, gone = shop.wares[251], shop.wares[0]
    shop.wares = shop.wares[1:]
    intercept(shop, "page=1", lambda _: setattr(shop, "wares", shop.wares[1:]))
    market.next_night()
    assert set(shop.paths("/products/")) == {f"/products/{slipped.slug}", f"/products/{gone.slug}"}
    assert set(live(market)) == {*shelf(shop), "S2-0"}


def test_what_a_long_list_leaves_out_twice_is_withdrawn_though_its_page_lives(market, shop):
    run_on(shop, WooCommerceFront, 103)
    market.crawl()
    path = f"/producto/{shop.wares[0].slug}/"
    shop.replies[path] = Reply(shop.front.answer(shop.url, path).body)
    shop.wares = shop.wares[1:]
    market.next_night()
    assert "S1-0" in live(market)
    market.next_night()
    assert (live(market), shop.paths("/producto")) == (shelf(shop), [])


def test_one_failed_request_is_simply_made_again(market, shop):
    answers = [Reply(status=502)]
    intercept(run_on(shop, ShopifyFront, 3), "page=1", lambda _: answers and answers.pop())
    market.crawl()
    assert (live(market), market.status().list_problem, shop.paths("/sitemap")) == (shelf(shop), None, [])


def test_a_list_that_ignores_its_paging_ends(market, shop):
    first = run_on(shop, ShopifyFront, 3).front.answer(shop.url, "/products.json").body
    intercept(shop, "/products.json", lambda _: Reply(first))
    market.crawl()
    assert (len(shop.paths("/products.json")), live(market)) == (2, shelf(shop))


def test_a_bot_check_before_the_list_ends_one_night_and_the_pages_are_read_on_the_next(market, shop):
    intercept(run_on(shop, WooCommerceFront, 2), "/wp-json", lambda _: Reply("<title>Just a moment...</title>", 403))
    market.crawl()
    assert (market.status().state, shop.paths("/sitemap")) == (SiteState.BOT_CHECK, [])
    market.next_night()
    assert (live(market), shop.paths("/wp-json")) == (shelf(shop), [])


def test_a_list_goes_on_from_any_request_at_the_shops_pace(market, shop):
    run_on(shop, WooCommerceFront, 230).front.robots += "Crawl-delay: 100\n"
    market.configure(crawl="delay = 0\nmax_minutes = 2")
    for _ in range(12):
        market.crawl()
    assert (live(market), market.status().state) == (shelf(shop), SiteState.DONE)
    assert (len(shop.paths()), min(shop.gaps()) >= 100) == (len(set(shop.paths())), True)


@pytest.mark.parametrize("table", [ALIASES, OFFERS, PAGES, LIST_STEPS], ids=lambda table: table.name)
def test_a_save_that_breaks_off_loses_nothing_and_refetches_one_reply(market, shop, monkeypatch, table):
    run_on(shop, WooCommerceFront, 110)
    store = market.configure().store

    def half_put(target, items, put=store.put):
        items = list(items)
        put(target, items[: len(items) // 2] if target is table and len(items) > 1 else items)
        if target is table and len(items) > 1:
            raise StoreUnavailable("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(store, "put", half_put)
        with pytest.raises(StoreUnavailable):
            market.crawl()
    market.crawl()
    assert (live(market), len(market.offers())) == (shelf(shop), 132)
    assert len(shop.paths()) == len(set(shop.paths())) + 1


@pytest.mark.parametrize("meta", ['{"currency": "CLP"}', '{"currency": "CLP", "published_products_count": 252}'])
def test_a_list_that_is_cut_near_its_end_night_after_night_marks_nothing_as_gone(market, shop, meta):
    run_on(shop, ShopifyFront, 252).replies["/meta.json"] = Reply(meta)
    market.crawl()
    intercept(shop, "page=2", lambda _: EMPTY)
    for _ in range(3):
        market.next_night()
        assert (live(market), len(shop.paths("/products/"))) == (shelf(shop), 2)


def test_variants_that_only_the_list_shows_are_not_gone_while_it_is_closed(market, shop):
    run_on(shop, WooCommerceFront, 5).front.state = lambda _: None
    market.crawl()
    reopen = intercept(shop, "/wp-json", lambda _: Reply(status=404))
    market.next_night()
    assert {offer.sku: offer.withdrawn for offer in market.offers() if offer.withdrawn} == {
        "S5-0": "vanished",
        "S5-1": "vanished",
    }
    reopen()
    market.next_night()
    assert (live(market), [len(market.history(o)) for o in market.offers() if o.sku == "S5-1"]) == (shelf(shop), [2])
