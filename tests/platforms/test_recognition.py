import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pricedawn.demo.jumpseller_front import JumpsellerFront
from pricedawn.demo.woocommerce_front import WooCommerceFront
from pricedawn.extract.tidy import tidied
from pricedawn.platforms import replies
from pricedawn.platforms.recognition import recognise
from pricedawn.platforms.registry import list_api
from pricedawn.platforms.shopify import product_list as shopify
from pricedawn.platforms.vtex import product_list as vtex
from pricedawn.platforms.woocommerce import product_list as woocommerce
from tests.support.platforms import live, run_on, shelf
from tests.support.server import Reply
from tests.support.shop import product_page, products, redirect

HOME = "https://x.example/"


@pytest.mark.parametrize(
    ("headers", "body", "platform"),
    [
        ({"Powered-By": "Shopify"}, "", "shopify"),
        ({"X-VTEX-Cache-Status": "HIT"}, "", "vtex"),
        ({}, '<img src="//x.example/cdn/shop/files/a.png">', "shopify"),
        ({}, '<img src="https://x.vteximg.com.br/a.png">', "vtex"),
        ({}, '<img src="https://cdnx.jumpseller.com/x/a.png">', "jumpseller"),
        ({}, "/plugins/woocommerce/a.js /plugins/woocommerce/b.js //cdn.shopify.com/a.png", "woocommerce"),
        ({}, '<img src="//cdn.shopify.com/a.png">' * 2, "sitemap"),
        ({}, '<img src="//cdn.shopify.com/a.png">' * 20, "shopify"),
        ({}, "/plugins/woocommerce/a.js" + '<img src="//cdn.shopify.com/a.png">' * 20, "woocommerce"),
        ({}, "<script>LS.store = {id: 1};</script>", "tiendanube"),
        ({}, "<script>var prestashop = {};</script>", "prestashop"),
        ({}, '<script type="text/x-magento-init">{}</script>', "magento"),
        ({"Set-Cookie": "OCSESSID=1; path=/"}, "", "opencart"),
        ({}, '<script src="catalog/view/javascript/common.js"></script>', "opencart"),
        ({}, "<script>var BCData = {};</script>", "bigcommerce"),
        ({}, "<p>Tiendanube, PrestaShop, Magento, OpenCart or BigCommerce?</p>", "sitemap"),
        ({}, "<p>Shopify, VTEX, Jumpseller or WooCommerce?</p>", "sitemap"),
    ],
)
def test_a_platform_is_known_by_what_it_loads_and_sends(headers, body, platform):
    assert recognise(HOME, headers, body.encode()).platform == platform


def test_jumpseller_is_read_from_its_sitemap_with_variants_and_discounts(market, shop):
    run_on(shop, JumpsellerFront, 7)
    market.crawl()
    assert (live(market), market.status().platform) == (shelf(shop), "jumpseller")
    assert [offer.sku for offer in market.offers() if offer.was_price] == ["S7-0"]


def test_a_listed_home_page_is_asked_for_once_and_its_product_counts(market, shop):
    shop.publish({"/": redirect("/es/"), "/es/": product_page("H")})
    market.crawl()
    assert (shop.paths().count("/"), shop.paths().count("/es/"), len(market.offers())) == (1, 1, 1)


def test_the_platform_is_remembered_and_a_new_one_is_found_within_a_month(market, shop):
    shop.publish(products(1))
    market.crawl()
    run_on(shop, WooCommerceFront, 1).replies["/sitemap.xml"] = shop.urlset([])
    market.next_night()
    assert ("/" in shop.paths(), shop.paths("/wp-json")) == (False, [])
    market.next_night(days=30)
    assert (live(market), market.status().platform) == (shelf(shop), "woocommerce")


def test_a_list_that_closes_makes_us_look_again(market, shop):
    run_on(shop, WooCommerceFront, 1)
    market.crawl()
    run_on(shop, JumpsellerFront, 1)
    market.next_night()
    market.next_night()
    assert (market.status().platform, shop.paths("/wp-json"), len(market.offers())) == ("jumpseller", [], 1)


def test_a_guarded_home_page_does_not_end_every_night(market, shop):
    shop.publish(products(2)).replies["/"] = Reply("<title>Just a moment...</title>")
    market.crawl()
    market.next_night()
    assert len(market.offers()) == 2


FIELDS = ["id", "productId", "products", "handle", "linkText", "variants", "variations", "items", "itemId", "sellers"]
FIELDS += ["price", "prices", "currency_minor_unit", "title", "name", "images", "type", "permalink", "commertialOffer"]
LEAVES = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["NaN", "1e999999", "\ud800", "[", ""])
)
VALUES = st.recursive(LEAVES, lambda v: st.lists(v, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), v))


@given(st.dictionaries(st.sampled_from(FIELDS), VALUES))
def test_an_odd_record_gives_unknowns_and_never_a_crash(odd):
    record = odd | {"id": 1, "productId": 1}
    shopify_list = shopify.read(shopify.first_step(HOME, "CLP"), replies.Reply(HOME, {}, b"{}")).steps[0]
    for step in (shopify_list, woocommerce.first_store_step(HOME), vtex.first_step(HOME, "CLP")):
        body = json.dumps({"products": [record]} if step is shopify_list else [record]).encode()
        for product in list_api(step.api).read(step, replies.Reply(step.url, {}, body)).products:
            assert all(each.price is None or each.price > 0 for each in tidied(list(product.listings), HOME))
