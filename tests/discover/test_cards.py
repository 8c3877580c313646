from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pytest

from pricedawn.discover import cards
from pricedawn.discover.card_addresses import cards_by_page, product_slug
from pricedawn.discover.categories import cheapest_cover, requests_a_night
from pricedawn.model.cards import CardClaim, CardTrust
from pricedawn.model.category import Card
from pricedawn.model.offer import Doubt
from pricedawn.model.other_prices import OtherPrice, PriceKind
from pricedawn.model.page import Page, PageState
from tests.support.builders import make_offer

DAY = date(2030, 3, 1)
PAGE = Page(site="s", key="a1", url="", state=PageState.READ, tried_on=DAY, read_in_full_on=DAY, offer_ids=("o",))
OFFER = make_offer("s", "o", "1000", page="a1")
CLAIM = CardClaim(price=Decimal(1000))
TWO_FOR_LESS = (OtherPrice(kind=PriceKind.QUANTITY, price=Decimal(800), min_quantity=2),)


@pytest.mark.parametrize("promotion", [{"other_prices": TWO_FOR_LESS}, {"promotion_notes": ("Regalo",)}])
def test_a_card_keeps_a_promotion_alive_for_less_than_a_week(promotion):
    offer = replace(OFFER, **promotion)
    assert cards.may_stand_in(CLAIM, PAGE, offer, DAY + timedelta(days=6))
    assert not cards.may_stand_in(CLAIM, PAGE, offer, DAY + timedelta(days=7))


def test_no_card_speaks_for_a_price_that_decides_verdicts_a_doubt_or_several_variants():
    promoted = replace(OFFER, other_prices=TWO_FOR_LESS)
    assert cards.confirmable_offer(PAGE, [promoted], counted=[PriceKind.CARD])
    assert not cards.confirmable_offer(PAGE, [promoted], counted=[PriceKind.QUANTITY])
    assert not cards.confirmable_offer(PAGE, [replace(OFFER, doubts=(Doubt.RANGE,))], counted=[])
    assert not cards.confirmable_offer(replace(PAGE, offer_ids=("o", "p")), [OFFER, OFFER], counted=[])


def test_a_card_without_the_cents_confirms_nothing_and_is_no_lie():
    offer = replace(OFFER, price=Decimal("1000.40"))
    assert not cards.agrees_exactly(CLAIM, offer)
    assert not cards.contradicts(CLAIM, offer)


def test_the_same_figure_in_another_currency_is_another_price():
    assert not cards.agrees_exactly(replace(CLAIM, currency="USD"), replace(OFFER, currency="CLP"))


def test_dates_from_a_clock_that_ran_ahead_neither_confirm_nor_condemn():
    earlier = DAY - timedelta(days=400)
    assert not cards.may_stand_in(CLAIM, PAGE, OFFER, earlier)
    assert cards.are_believed(CardTrust(lost_on=DAY), earlier)


def test_the_cover_leaves_out_pages_that_save_no_request():
    pages = {"wide": set("abcde"), "inside": set("abcd"), "pair": set("efg"), "lone": set("ah")}
    assert cheapest_cover(pages, covered=set()) == ["wide", "pair"]


def test_a_night_is_reckoned_at_no_more_than_a_request_for_each_compared_product():
    assert requests_a_night(products=4800, compared=2300, cards_a_page=48) == 200
    assert requests_a_night(products=48_000, compared=50, cards_a_page=48) == 50


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("/collections/tea/products/kettle", "/products/kettle?variant=1", True),
        (
            "/index.php?route=product/product&path=20&product_id=4",
            "/index.php?product_id=4&route=product/product",
            True,
        ),
        ("/index.php?product_id=4", "/index.php?product_id=5", False),
        ("/kettle/p", "/toaster/p", False),
    ],
)
def test_a_product_has_one_name_in_all_its_addresses(one, other, is_same):
    assert (product_slug(f"https://a.example{one}") == product_slug(f"https://a.example{other}")) is is_same


def test_cards_in_no_sitemap_share_a_page_only_if_their_titles_agree_too():
    titles = {"men": "Shirt for men", "sale": "Shirt for men", "women": "Shirt for women"}
    found = [Card(url=f"https://a.example/{folder}/shirt", title=title) for folder, title in titles.items()]
    assert list(cards_by_page(found, {}, set()).values()) == [found[:2], found[2:]]
