import threading
from dataclasses import replace
from datetime import timedelta

import pytest

from pricedawn.jobs.admin.status import set_paused
from pricedawn.jobs.crawl import page_reader
from pricedawn.jobs.crawl.dispatch import Round, Shard
from pricedawn.jobs.crawl.shard import crawl_shard
from pricedawn.jobs.crawl.worker import Worker
from pricedawn.model.address import host_of
from pricedawn.model.host import HostRecord, Lease
from pricedawn.model.status import SiteState
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HOSTS
from pricedawn.store.tables.offers import ALIASES, OFFERS
from pricedawn.store.tables.pages import PAGES
from tests.support.shop import product_page, products


def work(market, shop, name="worker", day=None):
    context, now = market.context, market.clock.now()
    worker = Worker(lease=Lease(name, now + timedelta(hours=2)), deadline=now + timedelta(hours=1), poll_seconds=1)
    crawl_shard(context, Shard(Round(day or context.today, now), (host_of(shop.url),)), worker)


def lease_to_another(market, shop, minutes=10):
    host, lease = host_of(shop.url), Lease("another", market.clock.now() + timedelta(minutes=minutes))
    market.context.store.update(HOSTS, CONTROL, host, lambda old: replace(old or HostRecord(host=host), lease=lease))


def test_hosts_are_crawled_side_by_side(market, shop):
    both_asked = threading.Barrier(2, timeout=20)

    def page(_):
        both_asked.wait()
        return product_page("S")

    faro = market.shop().publish({"/p": page})
    shop.publish({"/p": page})
    market.configure(f'lila = "{shop.url}"\nfaro = "{faro.url}"')
    market.crawl()
    assert len(market.offers("lila")) == len(market.offers("faro")) == 1


def test_a_held_host_is_left_alone_and_its_next_holder_waits_one_delay(market, shop):
    shop.publish(products(1))
    market.configure(crawl="delay = 30")
    lease_to_another(market, shop)
    work(market, shop)
    assert shop.visits == []
    market.clock.advance(minutes=11)
    taken = market.clock.now()
    work(market, shop)
    assert shop.visits[0].at >= taken + timedelta(seconds=30)


def test_a_worker_that_lost_its_lease_neither_fetches_nor_writes(market, shop):
    shop.publish(products(9) | {"/p/3": lambda _: lease_to_another(market, shop) or product_page("S3")})
    market.configure(crawl="delay = 2")
    work(market, shop)
    assert shop.paths()[-1] == "/p/3"
    assert [offer.sku for offer in market.offers()] == ["S0", "S1", "S2"]
    assert market.context.store.get(HOSTS, CONTROL, host_of(shop.url)).lease.owner == "another"


def test_a_doubled_or_late_shard_asks_for_nothing(market, shop):
    shop.publish(products(2))
    market.crawl()
    asked = len(shop.visits)
    work(market, shop)
    work(market, shop, day=market.context.today - timedelta(days=1))
    assert (len(shop.visits), market.status().state) == (asked, SiteState.DONE)


@pytest.mark.parametrize("name", [None, "lila"])
def test_a_running_worker_obeys_a_pause_and_a_resume_goes_on_from_there(market, shop, name):
    shop.publish(products(20) | {"/p/3": lambda _: set_paused(market.context, True, name) or product_page("S3")})
    market.configure(crawl="delay = 2")
    market.crawl()
    assert (shop.paths()[-1], market.status().state) == ("/p/3", SiteState.PAUSED)
    set_paused(market.context, False, name)
    market.crawl()
    assert shop.paths("/p/") == list(products(20))


def test_a_page_that_crashes_the_parser_is_recorded_and_skipped(market, shop, monkeypatch):
    def fragile(body, url, *rest, sound=page_reader.read_page, **more):
        if url.endswith("/p/1"):
            raise RecursionError
        return sound(body, url, *rest, **more)

    monkeypatch.setattr(page_reader, "read_page", fragile)
    shop.publish(products(3))
    market.crawl()
    assert (len(market.offers()), market.status().failures) == (2, {"parser": 1})


@pytest.mark.parametrize("table", [ALIASES, OFFERS, PAGES], ids=lambda table: table.name)
def test_a_save_that_breaks_off_anywhere_loses_and_doubles_nothing(market, shop, monkeypatch, table):
    shop.publish(products(40))
    store = market.configure().store

    def half_put(target, items, put=store.put):
        items = list(items)
        put(target, items[: len(items) // 2] if target is table else items)
        if target is table and items:
            raise StoreUnavailable("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(store, "put", half_put)
        with pytest.raises(StoreUnavailable):
            market.crawl()
    market.crawl()
    assert [market.history(offer) for offer in market.offers()] == [[10000]] * 40
    assert len(shop.paths("/p/")) <= 40 + 25
