import pytest

from pricedawn.demo.jumpseller_front import JumpsellerFront
from pricedawn.demo.shopify_front import ShopifyFront
from pricedawn.demo.woocommerce_front import WooCommerceFront
from tests.support.platforms import VtexFront, run_on


@pytest.mark.parametrize(
    ("front", "first", "second"),
    [(ShopifyFront, 308, 5), (WooCommerceFront, 308, 7), (VtexFront, 11, 7), (JumpsellerFront, 303, 2)],
)
def test_what_three_hundred_products_cost_a_shop(market, shop, front, first, second):
    run_on(shop, front, 300)
    for requests in (first, second):
        market.next_night()
        assert (len(shop.visits), len(set(shop.paths())), shop.paths()[0]) == (requests, requests, "/robots.txt")
        assert len(market.offers()) == 360
