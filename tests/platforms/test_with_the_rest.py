"""Pasted URLs and our own shop, where a site is read through its list."""

from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from pricedawn.demo.shopify_front import ShopifyFront
from pricedawn.demo.woocommerce_front import WooCommerceFront
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.review.pasted_matches import link_given_pages
from pricedawn.jobs.review.pasted_states import pasted_statuses
from pricedawn.jobs.review.pasted_urls import Paste, paste_urls
from pricedawn.jobs.sites import find_site
from pricedawn.model.product import Product
from tests.support.platforms import VtexFront, intercept, repriced, run_on, shelf
from tests.support.server import Reply
from tests.support.shop import product_page, redirect

OURS = [Product(sku="A", title="Perfume")]


def paste(market, url):
    assert paste_urls(market.context or market.configure(), OURS, [Paste("A", url)]).taken == 1


def outcome(market):
    link_given_pages(market.context, find_site(market.context, "lila"), OURS)
    (status,) = pasted_statuses(market.context, OURS)
    return status.state, sorted(offer.variant_id or offer.sku for offer in status.offers)


@pytest.mark.parametrize(
    ("front", "path", "state", "variants"),
    [
        (ShopifyFront, "/products/{slug}?variant=1000051", "linked", ["1000051"]),
        (ShopifyFront, "/collections/ofertas/products/{slug}?variant=1000050", "linked", ["1000050"]),
        (ShopifyFront, "/products/{slug}", "to_review", ["1000050", "1000051"]),
        (WooCommerceFront, "/producto/{slug}", "to_review", ["1000050", "1000051"]),
        (VtexFront, "/{slug}/p?skuId=1000051", "linked", ["1000051"]),
    ],
)
def test_a_pasted_url_finds_its_listed_product_with_no_request_of_its_own(market, shop, front, path, state, variants):
    paste(market, shop.url + path.format(slug=run_on(shop, front, 5).wares[4].slug))
    market.crawl()
    assert outcome(market) == (state, variants)
    market.next_night()
    checks_of_the_list = [urlsplit(market.offers()[-1].url).path] if state == "linked" else []
    assert ([each for each in shop.paths() if "serie" in each], len(market.offers())) == (checks_of_the_list, 6)


def test_a_pasted_variant_outlives_a_closed_list_and_is_gone_with_its_product(market, shop):
    paste(market, f"{shop.url}/products/{run_on(shop, ShopifyFront, 5).wares[4].slug}?variant=1000051")
    market.crawl()
    reopen = intercept(shop, "/products.json", lambda _: Reply(status=404))
    market.next_night()
    assert (outcome(market), len(market.offers())) == (("linked", ["1000051"]), 6)
    reopen()
    shop.wares = shop.wares[:4]
    market.next_night()
    assert (outcome(market)[0], sum(not offer.withdrawn for offer in market.offers())) == ("gone", 4)


def test_a_pasted_url_that_redirects_is_linked_where_it_lands(market, shop):
    run_on(shop, ShopifyFront, 1).replies |= {"/viejo/h": redirect("/nuevo/h"), "/nuevo/h": product_page("H")}
    paste(market, f"{shop.url}/viejo/h")
    market.crawl()
    assert outcome(market) == ("linked", ["H"])


@pytest.mark.parametrize("front", [ShopifyFront, WooCommerceFront])
def test_our_own_shops_list_is_the_catalogue(market, shop, front):
    run_on(shop, front, 5)
    context = market.configure(f'lila = {{ url = "{shop.url}", role = "own" }}')
    settings = context.settings.model_copy(
        update={"shop": context.settings.shop.model_copy(update={"catalog": "site:lila"})}
    )
    market.context = replace(context, settings=settings)
    for _ in range(2):
        market.next_night()
        products = load_catalog(market.context).products
        assert {product.sku: product.price for product in products} == shelf(shop)
        assert all(product.gtin and "sellado" in product.description for product in products)
        assert {product.tags for product in products} == {("perfume", "regalo")}
        shop.wares = [repriced(ware, 990) for ware in shop.wares[1:]]
