"""What a card may confirm, and what becomes of a shop whose cards lie."""

from dataclasses import replace

import pytest

from pricedawn.cli.sites_view import print_sites
from pricedawn.jobs.admin.status import ask_for_reread
from pricedawn.model.coverage import CoverageState
from pricedawn.model.offer import Availability
from tests.support.aisles import Aisles
from tests.support.server import Reply

CHECKS = 3
RANGE = (
    '<li class="product"><a href="/p/good7"><h2>Hervidor modelo 7</h2></a><span class="price">Desde $10.700</span></li>'
)


@pytest.fixture
def aisles(market, shop):
    """Thirty goods, all compared, after their first night."""
    aisles = Aisles(shop)
    market.crawl()
    aisles.compare(market)
    return aisles


def test_cards_confirm_todays_prices_for_a_few_requests(market, shop, aisles, capsys):
    market.next_night()
    assert shop.paths("/cocina") == ["/cocina", "/cocina?page=2", "/cocina?page=3"]
    assert len(aisles.goods_asked_for()) == CHECKS
    assert [market.history(offer) for offer in market.offers()] == [[good.price] * 2 for good in aisles.goods.values()]
    status = market.status()
    assert (status.coverage.state, status.coverage.priced_offers) == (CoverageState.READ, 30)
    print_sites([status], "UTC")
    assert "category pages read: 3, whose cards confirmed 27 prices" in " ".join(capsys.readouterr().out.split())


def test_a_card_with_another_price_sends_us_to_the_page_and_sets_nothing(market, aisles):
    aisles.cards[7] = replace(aisles.goods[7], price=1_000)
    aisles.change(8, price=9_990)
    market.next_night()
    assert len(aisles.goods_asked_for()) == CHECKS + 2
    assert [offer.price for offer in market.offers()[7:9]] == [10_700, 9_990]


@pytest.mark.parametrize(
    "card", [RANGE, "", {"in_stock": False}, {"title": "Hervidor chico"}], ids=["range", "missing", "stock", "title"]
)
def test_any_other_card_sends_us_to_the_page(market, aisles, card):
    market.next_night()
    aisles.cards[7] = replace(aisles.goods[7], **card) if isinstance(card, dict) else card
    aisles.publish()
    market.next_night()
    assert 7 in aisles.goods_asked_for()
    assert len(aisles.goods_asked_for()) <= CHECKS + 1


def test_a_sold_out_offer_is_read_when_its_card_stops_saying_so(market, aisles):
    aisles.change(7, in_stock=False)
    market.next_night()
    market.next_night()
    assert 7 not in aisles.goods_asked_for()
    aisles.change(7, in_stock=True)
    market.next_night()
    assert market.offers()[7].availability is Availability.IN_STOCK


def test_a_promotion_that_comes_or_goes_on_a_card_sends_us_to_the_page(market, aisles):
    aisles.change(7, badge="Lleva 3 paga 2")
    market.next_night()
    assert [other.min_quantity for other in market.offers()[7].other_prices] == [3]
    market.next_night()
    assert 7 not in aisles.goods_asked_for()
    aisles.change(7, badge="")
    market.next_night()
    assert market.offers()[7].other_prices == ()


def test_cards_that_hide_a_promotion_that_decides_verdicts_are_caught(market, aisles):
    market.configure(more='[pricing]\ncount = ["quantity"]')
    aisles.freeze_cards()
    for number in aisles.goods:
        aisles.change(number, badge="Lleva 3 paga 2")
    market.next_night()
    assert all(offer.other_prices for offer in market.offers())


def test_a_moved_lastmod_outweighs_the_card(market, aisles):
    market.next_night()
    number = aisles.goods_asked_for()[-1]  # so it is last in turn for a check
    aisles.lastmods = {f"/p/good{number}": "2030-03-05"}
    aisles.publish()
    market.next_night()
    assert number in aisles.goods_asked_for()


def test_every_page_is_read_in_full_within_a_month(market, shop):
    aisles = Aisles(shop, count=60)
    market.crawl()
    aisles.compare(market)
    in_full = set()
    for _ in range(6):
        market.next_night(days=5)
        in_full.update(visit.path for visit in shop.visits if visit.path.startswith("/p/") and visit.status == 200)
        assert market.status().confirmed_by_cards or len(in_full) == 60
    assert len(in_full) == 60


def test_frozen_cards_are_caught_and_lose_their_say_for_a_month(market, shop, aisles):
    aisles.freeze_cards()
    for number in aisles.goods:
        aisles.change(number, price=aisles.goods[number].price - 50)
    market.next_night()
    assert [offer.price for offer in market.offers()] == [good.price for good in aisles.goods.values()]
    assert "a card says" in str(market.status().cards_problem)
    aisles.cards = {}
    aisles.publish()
    market.next_night(days=29)
    assert (shop.paths("/cocina"), len(aisles.goods_asked_for())) == ([], 30)
    market.next_night()
    assert market.status().confirmed_by_cards == 30 - CHECKS


def test_cards_that_hide_a_discount_are_caught_before_they_confirm_anything(market, shop):
    aisles = Aisles(shop)
    aisles.freeze_cards()
    aisles.change(7, price=8_000, was_price=10_700)
    market.crawl()
    aisles.compare(market)
    market.next_night()
    assert len(aisles.goods_asked_for()) == 30


def test_cards_that_hide_a_sell_out_are_caught(market, aisles):
    aisles.freeze_cards()
    for number in aisles.goods:
        aisles.change(number, in_stock=False)
    market.next_night()
    assert {offer.availability for offer in market.offers()} == {Availability.OUT_OF_STOCK}
    assert "stock" in str(market.status().cards_problem)


def test_cards_that_often_differ_from_their_pages_are_not_believed(market, aisles):
    aisles.cards = {number: replace(aisles.goods[number], price=5_000) for number in range(4)}
    aisles.publish()
    market.next_night()
    assert len(aisles.goods_asked_for()) == 30


def test_cards_confirm_nothing_while_the_products_pages_give_no_price(market, shop, aisles):
    shop.replies |= {f"/p/good{number}": Reply("", 500) for number in aisles.goods}
    market.next_night()
    assert len(aisles.goods_asked_for()) == 10
    assert market.status().confirmed_by_cards == 0


def test_a_card_that_was_not_read_tonight_confirms_nothing(market, shop, aisles):
    market.next_night()
    shop.replies["/cocina?page=2"] = Reply("", 500)
    market.next_night()
    assert set(aisles.goods_asked_for()) >= set(range(10, 20))


def test_a_reread_takes_no_cards_word(market, aisles):
    ask_for_reread(market.context, "lila")
    market.next_night()
    assert len(aisles.goods_asked_for()) == 30


def test_another_way_to_read_the_pages_takes_no_cards_word(market, shop, aisles):
    market.configure(f'lila = {{ url = "{shop.url}", price_selector = ".price" }}')
    market.next_night()
    assert len(aisles.goods_asked_for()) == 30
