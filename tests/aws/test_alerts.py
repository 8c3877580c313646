"""Alerts on AWS. The stage fails any test in which a function makes a call that its role forbids."""

import json

from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.morning.report import compare_catalog
from pricedawn.jobs.watch.alert_queue import queue_alerts
from pricedawn.jobs.watch.watchlists import find_watchlist
from tests.support.builders import gtin
from tests.support.server import Reply
from tests.support.shop import product_page


def cut_overnight(town):
    town.shops[0].replies["/p/1"] = product_page("S1", gtin=gtin(1), price="8500")
    town.go_to(0, 5, days=1)


def test_the_nights_news_reaches_a_webhook_after_quiet_hours_and_failures(town, stage, server):
    stage.set_secret("TOP_HOOK", f"{server.url}/hook")
    town.open_shops(more='[watch.top]\nsku = "A1"\nwebhook = "TOP_HOOK"\nquiet_hours = "22:00-09:00"')
    town.night_and_morning()
    cut_overnight(town)
    town.night_and_morning()
    assert not server.visits
    town.go_to(9)
    stage.settle()
    assert [visit.status for visit in server.visits] == [404, 404]
    town.go_to(0, 5, days=1)
    town.night_and_morning()
    assert 'The webhook of the watchlist "top" failed' in town.last_email()
    server.replies["/hook"] = Reply()
    for hour in (9, 15):
        town.go_to(hour)
        stage.settle()
    assert [visit.status for visit in server.visits] == [404, 404, 200]
    assert "shop0 cut from $10,000 to $8,500" in json.loads(server.visits[-1].body)["text"]


def test_the_worker_mails_an_alert_once_though_its_message_is_doubled(town, stage):
    town.open_shops(more='[watch.top]\nsku = "A1"\nto = "dairy@aurora.example"')
    context = stage.context

    def queue():
        comparisons = compare_catalog(context, load_catalog(context))
        return queue_alerts(context, find_watchlist(context, "top"), comparisons, site_statuses(context))

    stage.settle()
    queue()
    cut_overnight(town)
    stage.settle()
    assert queue() == 1
    stage.dispatch()
    for body in stage.take("work") * 2:
        assert stage.deliver("work", body)
    stage.settle()
    assert [message["To"] for message in stage.mail] == ["dairy@aurora.example"]
