"""PrestaShop shows one combination a page. Which others are asked for, judged from the shop's log."""

import json
from html import escape

import pytest

from pricedawn.jobs.crawl.probe import probe
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.model.product import Product
from tests.support.builders import gtin
from tests.support.pages import page
from tests.support.server import Reply

SIZES = {1: "1 l", 2: "2 l", 3: "3 l"}
PRICES = {1: 10_000, 2: 15_000, 3: 20_000}


def combination(size, price):
    state = {"id_product": 7, "id_product_attribute": 10 + size, "name": "Hervidor Faro", "price_amount": price}
    state |= {"attributes": {"1": {"name": SIZES[size], "ean13": gtin(size)}}, "availability": "available"}
    options = "".join(f'<option value="{n}" {"selected" * (n == size)}>{name}</option>' for n, name in SIZES.items())
    form = f'<form><select name="group[1]">{options}</select></form>'
    body = f'<h1>Hervidor Faro</h1>{form}<div data-product="{escape(json.dumps(state))}"></div>'
    return Reply(page(body=body, title="Hervidor Faro", body_tag='<body id="product">'))


def address(size):
    return f"/7-hervidor.html?group%5B1%5D={size}"


def open_shop(shop, prices=PRICES, rules="", default=1):
    """As the real one does, it answers for a combination that it lacks with its default."""
    shop.replies["/"] = Reply("<html><script>var prestashop = {};</script></html>")
    shop.replies["/1_index_sitemap.xml"] = shop.urlset(["/7-hervidor.html"])
    shop.replies["/7-hervidor.html"] = combination(default, prices[default])
    for size in SIZES:
        shown = size if size in prices else default
        shop.replies[address(size)] = combination(shown, prices[shown])
    shop.robots(rules, sitemap=None)


@pytest.fixture
def sell(market, shop, tmp_path):
    """Makes this the one product of our catalogue."""

    def make_ours(title, **fields):
        (tmp_path / "catalog.csv").write_text(f"sku,title,price\nA,{title},12000\n", encoding="utf-8")
        match_all(market.configure(), [Product(sku="A", title=title, **fields)])

    return make_ours


def live_prices(market):
    return sorted((offer.title, offer.price) for offer in market.offers() if not offer.withdrawn)


ALL_THREE = [(f"Hervidor Faro - {SIZES[size]}", price) for size, price in PRICES.items()]


def test_every_combination_of_a_product_like_ours_is_read(market, shop, sell):
    open_shop(shop)
    sell("Hervidor Faro 2 l")
    market.crawl()
    assert live_prices(market) == ALL_THREE
    assert (market.status().platform, market.status().unseen_variants) == ("prestashop", 0)
    assert shop.paths("/sitemap.xml") == []


def test_the_combinations_of_another_product_are_only_counted(market, shop, sell):
    open_shop(shop)
    sell("Perfume Bruma")
    market.crawl()
    assert (shop.paths("/7-"), market.status().unseen_variants) == (["/7-hervidor.html"], 2)


def test_combinations_that_robots_forbids_are_only_counted(market, shop, sell):
    open_shop(shop, rules="Disallow: /*?")
    sell("Hervidor Faro 2 l")
    market.crawl()
    assert (shop.paths("/7-"), market.status().unseen_variants) == (["/7-hervidor.html"], 2)


def test_a_later_night_asks_only_for_the_compared_combination(market, shop, sell):
    open_shop(shop)
    sell("Hervidor Faro 2 l")
    market.crawl()
    sell("Hervidor Faro 2 l", gtin=gtin(2))
    open_shop(shop, PRICES | {2: 14_000})
    market.next_night()
    assert shop.paths("/7-") == [address(2)]
    assert sorted(map(market.history, market.offers())) == [[10_000], [15_000, 14_000], [20_000]]


def test_a_combination_that_is_not_sold_takes_no_others_price(market, shop, sell):
    open_shop(shop, {1: 10_000, 3: 20_000})
    sell("Hervidor Faro 2 l")
    market.crawl()
    assert (live_prices(market), market.status().unseen_variants) == ([ALL_THREE[0], ALL_THREE[2]], 0)


def test_a_new_default_combination_loses_no_offer(market, shop, sell):
    open_shop(shop)
    sell("Hervidor Faro 2 l")
    market.crawl()
    sell("Hervidor Faro 1 l", gtin=gtin(1))
    for default in (2, 1):
        open_shop(shop, default=default)
        market.next_night(days=40)
        assert (live_prices(market), len(market.offers())) == (ALL_THREE, 3)


def test_a_combination_under_a_second_address_adds_nothing_unseen(market, shop, sell):
    open_shop(shop, rules="Disallow: /7-12-hervidor.html?")
    shop.replies["/7-12-hervidor.html"] = combination(2, PRICES[2])
    shop.replies["/1_index_sitemap.xml"] = shop.urlset(["/7-hervidor.html", "/7-12-hervidor.html"])
    sell("Hervidor Faro 2 l")
    market.crawl()
    assert (live_prices(market), market.status().unseen_variants) == (ALL_THREE, 0)


def test_a_probe_says_how_many_combinations_it_may_ask_for(workspace, shop):
    open_shop(shop, rules="Disallow: /*=3")
    result = probe(workspace(""), shop.url)
    assert (result["platform"], result["source"]) == ("prestashop", "sitemap")
    assert (result["unseen_variants"], result["variant_requests"]) == (2, 1)
