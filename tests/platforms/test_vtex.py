import json
from base64 import b64encode
from decimal import Decimal

import pytest

from pricedawn.model.platform import Recognition
from pricedawn.platforms.replies import Reply
from pricedawn.platforms.vtex import product_list as vtex
from tests.support.platforms import VtexFront, run_on


def test_each_item_of_each_seller_is_an_offer_with_its_barcode(market, shop):
    run_on(shop, VtexFront, 60).front.sellers = ("Lila", "Tercero")
    market.crawl()
    offers = market.offers()
    assert (len(offers), {offer.currency for offer in offers}, len(shop.paths("/api"))) == (144, {"ARS"}, 2)
    variant = shop.wares[0].variants[0]
    own = {offer.seller: offer.price - variant.tag.price for offer in offers if offer.gtin == f"0{variant.gtin}"}
    assert own == {"Lila": Decimal("0.5"), "Tercero": Decimal("3.5")}


def test_a_seller_keeps_its_history_as_others_come_and_go(market, shop):
    run_on(shop, VtexFront, 1)
    for shop.front.sellers in (("Lila",), ("Lila", "Tercero"), ("Tercero",), ("Tercero", "Lila")):
        market.next_night()
    price = shop.wares[0].variants[0].tag.price
    assert {o.seller: market.history(o) for o in market.offers()} == {"Lila": [price] * 3, "Tercero": [price + 3] * 3}


def test_a_catalogue_beyond_one_search_is_read_by_category_and_from_both_ends(market, shop, monkeypatch):
    monkeypatch.setattr(vtex, "REACH", 100)
    run_on(shop, VtexFront, 320).front.reach = 100
    market.crawl()
    assert (len(market.offers()), market.status().list_problem, shop.paths("/sitemap")) == (384, None, [])
    assert 400 not in {visit.status for visit in shop.visits}


def test_where_robots_forbids_the_search_the_pages_are_read(market, shop):
    run_on(shop, VtexFront, 3).front.robots += "Disallow: /api/\n"
    market.crawl()
    assert (shop.paths("/api"), len(market.offers())) == ([], 3)


@pytest.mark.parametrize(
    ("multiplier", "tax", "price", "doubts"),
    [(1.0, 0.0, 1000, ()), (1.0, 190.0, 1190, ()), (2.5, 475.0, 1190, ("conditional_price",))],
)
def test_a_tax_kept_apart_is_added_and_a_price_by_measure_is_doubted(multiplier, tax, price, doubts):
    offer = {"Price": 1000, "ListPrice": 2000, "Tax": tax}
    item = {"itemId": "1", "unitMultiplier": multiplier, "sellers": [{"commertialOffer": offer}]}
    step, body = vtex.first_step("https://x.example", "COP"), [{"productId": "1", "linkText": "a", "items": [item]}]
    (listing,) = vtex.read(step, Reply(step.url, {}, json.dumps(body).encode())).products[0].listings
    assert (listing.price, listing.was_price, listing.doubts) == (price, 2 * price, doubts)


def test_an_absurd_list_price_is_dropped_and_a_dead_item_is_no_offer():
    offers = [{"Price": 1500, "ListPrice": 123000, "IsAvailable": True}, {"Price": 0, "IsAvailable": False}]
    items = [{"itemId": str(n), "sellers": [{"commertialOffer": offer}]} for n, offer in enumerate(offers)]
    step, body = vtex.first_step("https://x.example", "COP"), [{"productId": "1", "linkText": "a", "items": items}]
    (listing,) = vtex.read(step, Reply(step.url, {}, json.dumps(body).encode())).products[0].listings
    assert (listing.price, listing.was_price) == (1500, None)


def test_only_what_is_for_sale_or_matched_is_asked_for(market, shop, monkeypatch):
    run_on(shop, VtexFront, 200).front.sold_out = set(range(5, 201))
    market.crawl()
    assert (len(market.offers()), len(shop.paths("/api"))) == (4, 1)
    matched = [("OURS", offer) for offer in market.offers()[:1]]
    monkeypatch.setattr("pricedawn.jobs.crawl.lists.identical_offers", lambda *_: matched)
    shop.front.sold_out |= {1, 2}
    market.next_night()
    standing = [offer.withdrawn or offer.availability for offer in market.offers()]
    assert (standing, len(shop.paths("/api"))) == (["out_of_stock", "gone", "in_stock", "in_stock"], 2)


def test_a_shop_that_sells_through_another_channel_is_read_whole(market, shop):
    run_on(shop, VtexFront, 4).front.channel = 7
    market.crawl()
    assert (len(market.offers()), market.status().list_problem) == (4, None)


@pytest.mark.parametrize(
    "home", [b"<script>jssalesChannel = '7';</script>", b'"segmentToken":"%b"' % b64encode(b'{"channel":"7"}')]
)
def test_the_home_page_names_the_sales_channel(home):
    assert vtex.with_home_page_facts(Recognition(home="https://x.example"), {}, home).sales_channel == "7"
