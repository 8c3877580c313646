"""Watchlists' checks through the real handlers, each under its role."""

import pytest

from pricedawn.jobs.watch.due import latest_checks
from tests.support.builders import gtin
from tests.support.shop import product_page

TOP = '[watch.top]\nsku = ["A0", "A1"]\nevery_hours = 9\nto = "dairy@aurora.example"\n'


@pytest.fixture
def shop(town):
    """A rival that cuts a price after the morning. The check is due, and the crawl window has closed."""
    shop = town.open_shops(more=TOP)
    town.night_and_morning()
    shop.replies["/p/0"] = product_page("S0", "8500", gtin=gtin(0))
    shop.visits.clear()
    town.go_to(12)
    return shop


def test_the_dispatcher_has_watched_pages_read_once_an_interval_and_a_cut_mailed_once(town, stage, shop):
    mails_before = len(stage.mail)
    stage.settle()
    assert sorted(shop.paths()) == ["/p/0", "/p/1"]
    assert sorted(offer.price for offer in town.offers()) == [8500, 10000, 10000]
    check = latest_checks(stage.context)["top"]
    assert (check.has_ended, check.fresh_pages, check.notes) == (True, 2, ())
    [alert] = stage.mail[mails_before:]
    assert alert["To"] == "dairy@aurora.example"
    assert "8,500" in town.last_email()
    town.go_to(18)
    stage.settle()
    assert len(shop.paths()) == 2
    town.go_to(21)
    stage.settle()
    assert len(shop.paths()) == 4
    assert stage.mail[mails_before:] == [alert]


def test_a_stopped_fleet_begins_no_check_and_reads_no_queued_page(stage, shop):
    stage.set_concurrency(0)
    stage.settle()
    assert not latest_checks(stage.context)

    stage.set_concurrency(2)
    stage.settle(queues=["work"])
    [shard] = stage.take("crawl")
    stage.set_concurrency(0)
    assert stage.deliver("crawl", shard)
    stage.clock.advance(hours=1)
    stage.settle()
    assert shop.paths() == []
    assert "stopped" in str(latest_checks(stage.context)["top"].notes[0])
