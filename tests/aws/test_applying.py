"""Approved prices reach the shop through the real handlers, each under its role."""

import pytest

from pricedawn.jobs.pricing.applying import ask_to_apply, ask_to_undo
from pricedawn.jobs.pricing.ledger import find_batch, prices_of
from tests.aws.test_faults import kill_after
from tests.support.own_shops import WooCommerce, store_batch


@pytest.fixture
def own(town, stage, server):
    shop = WooCommerce(server)
    stage.set_secret("SHOP_WRITE_KEY", shop.key)
    town.open_shops(more=shop.settings)
    stage.settle()
    skus = [shop.add(f"A-{number:02d}", 10000).sku for number in range(25)]
    store_batch(stage.context, dict.fromkeys(skus, (10000, 9000)))
    return shop


def test_the_web_side_asks_and_the_worker_applies_and_undoes(stage, own):
    stage.settle()
    assert own.server.visits == []
    for ask, price in ((ask_to_apply, "9000"), (ask_to_undo, "10000")):
        with stage.running("web"):
            ask(stage.context, "b1", by="ana@aurora.example")
        stage.settle()
        assert {item.price for item in own.items} == {price}
    assert len(own.writes) == 50


def test_a_batch_outlasts_one_function_and_a_doubled_message_writes_nothing_twice(stage, own):
    ask_to_apply(stage.context, "b1", by=None)
    own.after_write.append(lambda: stage.clock.advance(minutes=2))
    stage.dispatch()
    (message,) = stage.take("work")
    stage.deliver("work", message, seconds=180)
    stage.deliver("work", message)
    assert (len(own.writes), find_batch(stage.context, "b1").open_task) == (20, "apply")
    stage.settle()
    assert (len(own.writes), find_batch(stage.context, "b1").open_task) == (25, None)


def test_a_worker_killed_between_a_write_and_its_record_is_followed_by_one_that_repeats_nothing(stage, own):
    ask_to_apply(stage.context, "b1", by=None)
    own.after_write.append(lambda: kill_after(stage, 0))
    stage.dispatch()
    (message,) = stage.take("work")
    assert not stage.deliver("work", message)
    assert len(own.writes) == 20
    stage.before_call = lambda _: None
    stage.clock.advance(minutes=31)
    stage.settle()
    assert len(own.writes) == 25
    assert {row.applied.result for row in prices_of(stage.context, find_batch(stage.context, "b1"))} == {"written"}
