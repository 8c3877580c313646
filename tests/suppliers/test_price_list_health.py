from dataclasses import replace
from datetime import timedelta

import msgspec
import pytest

from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.offers.price_lists import read_price_lists
from pricedawn.jobs.sites import find_site
from pricedawn.language.problem import in_words
from pricedawn.model.address import digest
from pricedawn.model.health import Alarm, Hold
from pricedawn.store.tables.offers import OFFERS, PRICES
from tests.support.builders import gtin, make_offer
from tests.support.history import points_of

TITLES = [f"Bruma {name} EDP 50 ml" for name in ("Azul", "Roja", "Verde", "Gris", "Lila", "Rosa")]


def send(shop, price, count=6, deadline=None):
    shop.send_list(*(f"{title},{gtin(number)},{price}" for number, title in enumerate(TITLES[:count], start=1)))
    return read_price_lists(shop.context, deadline)


def status(shop):
    return next(site for site in site_statuses(shop.context) if site.name == "andes")


@pytest.fixture
def shop(buyer):
    shop = buyer()
    send(shop, 20000)
    return shop


@pytest.mark.parametrize("hours", [1, 24])
def test_a_list_whose_prices_all_halve_is_held_until_they_come_back(shop, clock, hours):
    clock.advance(hours=hours)
    shop.on_sale("47600", TITLES[0])
    send(shop, 10000)
    hold = status(shop).hold
    assert (hold.alarm, hold.suspicious_offers, hold.checked) == (Alarm.PRICES_JUMPED, 6, 6)
    assert shop.opportunities("margin", "reason_code") == [(None, "doubted")]
    send(shop, 20100)
    assert shop.opportunities("cost", "reason_code") == [("20100", None)]


def test_a_hold_outlasts_a_broken_list_and_ends_after_three_days(shop, clock):
    send(shop, 10000)
    shop.write("andes.csv", "")
    read_price_lists(shop.context)
    held = []
    for _ in range(3):
        clock.advance(days=1)
        send(shop, 10000)
        held.append(bool(status(shop).hold))
    assert held == [True, True, False]


def test_a_list_that_loses_most_of_its_rows_is_held(shop):
    send(shop, 20000, count=1)
    assert status(shop).hold.alarm is Alarm.OFFERS_VANISHED


def test_a_list_that_is_stored_in_several_turns_is_held_from_the_first(shop, clock, monkeypatch):
    monkeypatch.setattr("pricedawn.jobs.offers.batch._MOST_UNSAVED_OFFERS", 4)
    assert not send(shop, 10000, deadline=clock.now())
    assert status(shop).hold.suspicious_offers == 6
    assert send(shop, 10000, deadline=clock.now())
    assert (status(shop).state, status(shop).hold.suspicious_offers) == ("done", 6)


def test_an_offer_stored_by_the_first_release_keeps_its_id_and_history(buyer, clock):
    shop = buyer()
    store, site, yesterday = shop.context.store, find_site(shop.context, "andes").key, clock.now() - timedelta(1)
    old = make_offer(site, digest("old"), "20000", title=TITLES[0], gtin=gtin(1), seen_at=yesterday)
    old = replace(old, url="", variant_id=gtin(1), page="price-list", barcode_shown=False)
    store.put(OFFERS, [old])
    store.put(PRICES, [old.point(yesterday.date())])
    send(shop, 21000, count=1)
    assert [offer.external_id for offer in store.query(OFFERS, site)] == [old.external_id]
    assert [point.price for point in points_of(store, old)] == [20000, 21000]


def test_a_hold_is_stored_under_the_keys_of_the_first_release():
    stored = b'{"alarm":"prices_jumped","struck":6,"checked":7,"until":"2030-03-07"}'
    hold = msgspec.json.decode(stored, type=Hold)
    assert (hold.suspicious_offers, hold.struck, msgspec.json.encode(hold)) == (6, 6, stored)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (("Bruma,,20000", "Faro,,consultar", "Luna,,consultar"), 'andes.csv, fila 3, columna "price": '),
        (("Bruma,,20000", "Faro,,consultar", "Luna,,consultar"), "Otros problemas en la lista: 1."),
        (("Bruma,,consultar",), "andes.csv: ninguna fila tiene precio. andes.csv, fila 2"),
        (None, "andes.csv: no existe"),
    ],
)
def test_a_lists_problem_can_be_said_in_spanish(buyer, rows, said):
    shop = buyer()
    if rows:
        shop.send_list(*rows)
    read_price_lists(shop.context)
    assert said in in_words(find_site(shop.context, "andes").record.night.detail, "es")


def test_the_report_and_the_buyers_email_say_that_a_list_is_held(buyer):
    shop = buyer(shop='language = "es"', more='[opportunities]\nto = "compras@aurora.example"')
    send(shop, 20000)
    send(shop, 10000)
    sent = shop.catch_mail()
    shop.report()
    for text in (shop.file("report.html").decode(), sent[-1].get_body(["plain"]).get_content()):
        assert "6 de 6 precios conocidos saltaron a la vez" in text
