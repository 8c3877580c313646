import time
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest
from botocore.exceptions import EndpointConnectionError

from pricedawn.aws import memory
from pricedawn.aws.clients import client
from pricedawn.aws.queues import read_message
from pricedawn.aws.secrets import StageSecrets
from pricedawn.model.host import Lease
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HOSTS
from pricedawn.store.tables.fleet import TICKETS
from tests.support.cloud.stage import refusal
from tests.support.hostile import turn_hostile
from tests.support.server import Reply


def first_shard(stage):
    stage.dispatch()
    (body,) = stage.take("crawl")
    return body


def kill_after(stage, calls):
    """To AWS, a killed function is one whose calls never arrive."""
    left = iter(range(calls))

    def cut(call):
        if call.function and next(left, None) is None:
            raise EndpointConnectionError(endpoint_url="killed")

    stage.before_call = cut


@pytest.mark.parametrize("seed", range(3))
def test_kills_at_random_moments_lose_nothing_and_repeat_few_pages(town, stage, seed):
    shop, luck, kills = town.open_shops(pages=45), Random(seed), 0
    for _ in range(4):
        stage.dispatch()
        for body in stage.take("crawl"):
            stored, asked = len(town.offers()), len(shop.paths("/p/"))
            kill_after(stage, luck.randrange(5, 130))
            kills += not stage.deliver("crawl", body)
            stage.before_call = lambda _: None
            assert len(shop.paths("/p/")) - asked - (len(town.offers()) - stored) <= 25
        stage.clock.advance(minutes=16)  # the leases run out
    stage.settle(["crawl"])
    assert kills
    assert sorted(offer.sku for offer in town.offers()) == sorted(f"S{n}" for n in range(45))
    assert Counter(point.external_id for point in town.price_points()) == Counter(o.external_id for o in town.offers())
    assert len(shop.paths("/p/")) <= 45 + 25 * kills


def test_kills_of_the_other_functions_still_end_in_a_whole_report(town, stage):
    town.open_shops(2)
    stage.settle(["crawl"])
    luck, kills = Random(1), 0
    town.go_to(7, 30)
    for _ in range(6):
        stage.dispatch()
        for queue, body in [(name, body) for name in ("work", "morning") for body in stage.take(name)]:
            kill_after(stage, luck.randrange(1, 30))
            kills += not stage.deliver(queue, body)
            stage.before_call = lambda _: None
        stage.clock.advance(minutes=31)
    stage.settle()
    assert kills > 3
    assert stage.overview().problems == {}
    assert len(stage.mail) == 1


def test_a_killed_fetchers_host_is_left_alone_until_its_lease_runs_out(town, stage):
    town.open_shops(pages=20)
    town.on_page(5, lambda: kill_after(stage, 0))
    assert not stage.deliver("crawl", first_shard(stage))
    stage.before_call = lambda _: None
    stage.clock.advance(minutes=14)
    stage.dispatch()
    assert stage.take("crawl") == []
    stage.clock.advance(minutes=2)
    stage.settle(["crawl"])
    assert len(town.offers()) == 20


def test_a_doubled_message_fetches_nothing_during_or_after_the_first(town, stage):
    shop, taken = town.open_shops(), []
    body = first_shard(stage)
    town.on_page(1, lambda: taken.append(stage.deliver("crawl", body)))
    taken += [stage.deliver("crawl", body), stage.deliver("crawl", body)]
    assert taken == [True, True, True]
    assert max(Counter(shop.paths()).values()) == 1


def test_a_lost_message_is_replaced_and_does_nothing_when_it_turns_up(town, stage):
    shop = town.open_shops()
    lost = first_shard(stage)
    stage.clock.advance(minutes=6)
    new = first_shard(stage)
    assert stage.deliver("crawl", lost)
    assert not shop.visits
    assert stage.deliver("crawl", new)
    assert len(town.offers()) == 3


def test_a_message_that_comes_after_the_window_has_closed_fetches_nothing(town, stage):
    shop = town.open_shops()
    body = first_shard(stage)
    town.go_to(9)
    assert stage.deliver("crawl", body)
    assert not shop.visits


def test_yesterdays_morning_message_sends_no_email_in_the_night(town, stage):
    town.open_shops()
    stage.settle()
    town.go_to(7, 30)
    stage.settle(["work"])
    (body,) = stage.take("morning")
    town.go_to(0, 5, days=1)
    assert stage.deliver("morning", body)
    assert stage.mail == []


@pytest.mark.parametrize(
    "body",
    ["", "[" * 100_000, '{"queue": "crawl", "ticket": 7}', '{"queue": "work", "ticket": "catalog", "token": "t"}'],
    ids=["empty", "deep", "misshapen", "misdirected"],
)
def test_a_poisonous_message_is_left_for_the_dead_letter_queue_and_harms_nothing(town, stage, body):
    town.open_shops()
    assert not stage.deliver("crawl", body)
    assert "PutItem" not in {call.operation for call in stage.calls}
    stage.settle(["crawl"])
    assert len(town.offers()) == 3


def test_a_fetcher_that_lost_its_lease_neither_fetches_nor_writes(town, stage):
    shop = town.open_shops(pages=10)
    theirs = Lease("another", stage.clock.now() + timedelta(minutes=20))

    def take_over():
        (record,) = stage.store.query(HOSTS, CONTROL)
        stage.store.put(HOSTS, [replace(record, lease=theirs)])
        stage.clock.advance(seconds=31)

    town.on_page(3, take_over)
    assert stage.deliver("crawl", first_shard(stage))
    assert len(shop.paths("/p/")) == 3
    assert town.offers() == []
    assert [record.lease for record in stage.store.query(HOSTS, CONTROL)] == [theirs]


def test_a_fetcher_leaves_before_its_timeout_and_the_next_goes_on_at_the_same_pace(town, stage):
    shop = town.open_shops(pages=12, crawl="delay = 10")
    began = stage.clock.now()
    assert stage.deliver("crawl", first_shard(stage), seconds=200)
    assert stage.clock.now() - began <= timedelta(seconds=80)
    assert 0 < len(town.offers()) < 12
    stage.settle(["crawl"])
    assert sorted(Counter(shop.paths("/p/")).values()) == [1] * 12
    assert min(shop.gaps()) >= 10


def test_a_429_keeps_the_next_fetcher_away(town, stage):
    shop = town.open_shops()
    usual, shop.replies["/p/1"] = shop.replies["/p/1"], Reply(status=429, headers={"Retry-After": "1800"})
    assert stage.settle(["crawl"])["RefusalsToday"] == 1
    shop.replies["/p/1"], asked = usual, len(shop.visits)
    stage.clock.advance(minutes=25)
    stage.settle(["crawl"])
    assert len(shop.visits) == asked
    stage.clock.advance(minutes=10)
    stage.settle(["crawl"])
    assert len(town.offers()) == 3


def test_a_throttled_table_is_no_failure_and_has_the_dispatcher_send_less(town, stage):
    def throttle(call):
        if call.operation == "BatchWriteItem":
            raise refusal("ProvisionedThroughputExceededException")

    town.open_shops(14, pages=1)
    stage.before_call = throttle
    assert stage.deliver("crawl", first_shard(stage))
    stage.before_call = lambda _: None
    stage.dispatch()
    bodies = stage.take("crawl")
    sizes = [len(stage.store.get(TICKETS, CONTROL, read_message(body).ticket).hosts) for body in bodies]
    assert max(sizes) <= 12
    assert len(sizes) <= 2
    assert all(stage.deliver("crawl", body) for body in bodies)
    assert len(town.price_points()) == 14
    stage.clock.advance(minutes=31)
    assert stage.overview().strain == 0


def test_a_fetcher_short_of_memory_sheds_half_of_its_hosts(town, stage, monkeypatch):
    def fill_memory():
        monkeypatch.setattr(memory, "resident_bytes", lambda: int(0.8 * 65536 * 2**20))
        while not stage.throttle.stored().strain:
            time.sleep(0.02)

    town.open_shops(2, pages=40)
    town.on_page(1, fill_memory)
    assert stage.deliver("crawl", first_shard(stage))
    assert sorted(town.states()) == ["done", "unfinished"]
    stage.settle(["crawl"])
    assert len(town.price_points()) == 80


def test_a_secret_that_awaits_deletion_is_not_set(stage):
    stage.set_secret("GEMINI_API_KEY", "a-key-of-yesterday")
    client("secretsmanager").delete_secret(SecretId=f"{stage.stack.secret_prefix}GEMINI_API_KEY")
    assert StageSecrets(stage.stack.secret_prefix).get("GEMINI_API_KEY") is None


def test_hostile_shops_cost_no_other_page_and_no_dead_letter(town, stage):
    town.open_shops(3)
    turn_hostile(*town.shops)
    assert stage.deliver("crawl", first_shard(stage))
    stage.settle()
    assert [len(town.offers(f"shop{number}")) for number in range(3)] == [3, 3, 3]
