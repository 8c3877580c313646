import json

import pytest

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.history.exports import EXPORTS
from pricedawn.jobs.morning.report import compare_catalog, make_report
from pricedawn.model.comparison import Standing
from pricedawn.model.health import Alarm
from tests.support.builders import gtin
from tests.support.server import Reply

COUNT = 8
OURS = 9000


def page(number, price=10000, visible="", barcode=True, was=None):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "CLP", "availability": "InStock"}
    if was:
        offer["priceSpecification"] = {"price": was, "priceType": "https://schema.org/StrikethroughPrice"}
    markup = {"@type": "Product", "name": f"Producto {number}", "sku": f"S{number}", "offers": offer}
    markup["gtin"] = gtin(number) if barcode else None
    body = f'<h1>Producto {number}</h1><p class="price">{visible}</p><button>Comprar</button>'
    return Reply(f'<html><head><script type="application/ld+json">{json.dumps(markup)}</script></head>{body}</html>')


def show(shop, **terms):
    shop.replies |= {f"/p/{n}": page(n, **terms) for n in range(COUNT)}


def verdicts(market):
    return {row["verdict"] for row in EXPORTS["comparison"].records(market.context)}


def alarm(market):
    return (hold := market.status().hold) and hold.alarm


@pytest.fixture(autouse=True)
def a_rival_that_we_beat(market, shop, tmp_path):
    rows = "".join(f"A{n},Nuestro {n},{gtin(n)},{OURS}\n" for n in range(COUNT))
    (tmp_path / "catalog.csv").write_text(f"sku,title,gtin,price\n{rows}")
    shop.publish({f"/p/{n}": page(n) for n in range(COUNT)})
    market.crawl()
    assert verdicts(market) == {"win"}


@pytest.mark.parametrize("terms", [{"price": 5000}, {"price": 8403}, {"price": 20000, "visible": "$20.000"}])
def test_prices_that_all_jump_are_held_until_they_return(market, shop, terms):
    show(shop, **terms)
    for _ in range(2):
        market.next_night()
        assert (alarm(market), verdicts(market)) == (Alarm.PRICES_JUMPED, {"unknown"})
    assert all(row["doubts"] == ["site_held"] for row in EXPORTS["offers"].records(market.context))
    show(shop)
    market.next_night()
    assert (alarm(market), verdicts(market)) == (None, {"win"})
    assert market.history(market.offers()[0]) == [10000, terms["price"], terms["price"], 10000]


def test_new_prices_that_last_three_nights_are_believed(market, shop):
    show(shop, price=5000)
    seen = []
    for _ in range(4):
        market.next_night()
        seen.append(verdicts(market))
    assert seen == [{"unknown"}, {"unknown"}, {"unknown"}, {"lose"}]


@pytest.mark.parametrize("backing", [{"was": 10000}, {"visible": "$6.000"}])
def test_a_sale_on_everything_is_reported_that_morning_and_its_end_too(market, shop, backing):
    show(shop, price=6000, **backing)
    market.next_night()
    assert (alarm(market), verdicts(market)) == (None, {"lose"})
    show(shop)
    market.next_night()
    assert (alarm(market), verdicts(market)) == (None, {"win"})


def test_a_was_price_that_fell_with_the_price_backs_nothing(market, shop):
    show(shop, price=5000, was=6000)
    market.next_night()
    assert alarm(market) is Alarm.PRICES_JUMPED


def test_a_few_large_changes_are_news_and_no_fault(market, shop):
    shop.replies |= {f"/p/{n}": page(n, price=5000) for n in range(COUNT // 2)}
    market.next_night()
    assert (alarm(market), verdicts(market)) == (None, {"win", "lose"})


def test_pages_read_because_their_lastmod_moved_do_not_stand_for_the_site(market, shop):
    pages = {f"/p/{n}": page(n) for n in range(60)}
    shop.publish(pages)
    market.next_night()
    changed = {f"/p/{n}": page(n, price=20000) for n in range(35, 60)}
    shop.publish(pages | changed, lastmods=dict.fromkeys(changed, "2030-02-01"))
    market.next_night()
    assert (len(shop.paths("/p/")), alarm(market)) == (COUNT + 25, None)


@pytest.mark.parametrize("reply", [Reply(status=404), Reply("<html><div id='app'></div></html>")])
def test_offers_that_all_vanish_are_no_news_of_the_market(market, shop, reply):
    shop.replies |= dict.fromkeys(map("/p/{}".format, range(COUNT)), reply)
    market.next_night()
    assert alarm(market) is Alarm.OFFERS_VANISHED
    compared = compare_catalog(market.context, load_catalog(market.context))
    assert {item.why_unknown for item in compared} == {Standing.VANISHED}
    show(shop)
    market.next_night()
    assert (alarm(market), verdicts(market)) == (None, {"win"})


def test_barcodes_that_all_vanish_hold_the_site_and_erase_nothing(market, shop):
    show(shop, barcode=False)
    market.next_night()
    assert (alarm(market), verdicts(market)) == (Alarm.BARCODES_VANISHED, {"unknown"})
    assert all(offer.gtin for offer in market.offers())
    show(shop)
    market.next_night()
    assert alarm(market) is None


def test_a_hold_outlasts_a_night_on_which_the_site_is_down(market, shop):
    show(shop, price=5000)
    market.next_night()
    shop.replies["/robots.txt"] = Reply(status=500)
    market.next_night()
    assert (alarm(market), verdicts(market)) == (Alarm.PRICES_JUMPED, {"unknown"})


def test_a_held_rival_that_may_beat_us_leaves_no_win_against_another(market, shop):
    faro = market.shop().publish({f"/p/{n}": page(n, price=12000) for n in range(COUNT)})
    market.configure(f'lila = "{shop.url}"\nfaro = "{faro.url}"')
    show(shop, price=5000)
    market.next_night()
    assert verdicts(market) == {"unknown"}


def test_the_report_says_why_a_site_is_held(market, shop):
    show(shop, price=5000)
    market.next_night()
    summary = make_report(market.context, load_catalog(market.context))
    assert summary.notices[0].startswith("lila (prices held in doubt): 8 of 8 known prices jumped at once")
    assert b"8 of 8 known prices jumped at once" in market.context.files.read(summary.files[0])
