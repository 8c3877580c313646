"""What happens between approving a price and changing it in the shop."""

import pytest

from pricedawn.jobs.pricing.applying import ask_to_apply
from pricedawn.jobs.pricing.approving import Choice, approve, check_choices
from pricedawn.jobs.pricing.chosen_files import files_of_batch
from pricedawn.jobs.pricing.ledger import prices_of
from pricedawn.jobs.pricing.todo_list import load_todo
from pricedawn.local.applying import finish_open_tasks
from tests.support.own_shops import WooCommerce


@pytest.fixture
def shop(server, monkeypatch):
    own = WooCommerce(server)
    own.add("A", 10000)
    own.add("B", 20000)
    monkeypatch.setenv("SHOP_WRITE_KEY", own.key)
    return own


@pytest.fixture
def desk(open_desk, shop):
    return open_desk(shop.settings)


def approved(desk, **typed):
    todo = load_todo(desk.context)
    choices = [Choice(sku=sku, typed=typed.get(sku)) for sku in ("A", "B")]
    return approve(desk.context, todo, check_choices(desk.context, todo, choices), by="Ana")


def apply(desk, batch):
    """Apply the batch, and give the reasons of the rows that were not written."""
    ask_to_apply(desk.context, batch.id, by="Ana")
    finish_open_tasks(desk.context)
    return {row.sku: row.applied.problem.code for row in prices_of(desk.context, batch) if row.applied.problem}


def skus_in(file):
    return {line.split(",")[0] for line in file.decode("utf-8-sig").split()[1:]}


@pytest.mark.parametrize(
    ("theirs", "reason"), [("10000", "todo.no_longer_suggested"), ("12000", "todo.newer_suggestion")]
)
def test_a_cut_is_not_written_once_the_rival_has_gone_back_up(desk, shop, theirs, reason):
    batch = approved(desk)
    desk.next_day()
    desk.morning(A=theirs)
    assert apply(desk, batch) == {"A": reason}
    assert (shop.price_of("A"), shop.price_of("B")) == (10000, 19000)


def test_a_price_that_a_new_cost_puts_under_the_floor_returns_to_the_list(desk, shop):
    batch = approved(desk)
    desk.edit_catalog("10000,8000", "10000,9500")
    desk.edit_catalog("20000,9000", "20000,9500")
    assert apply(desk, batch) == {"A": "todo.now_under_floor"}
    assert (shop.price_of("A"), shop.price_of("B")) == (10000, 19000)
    assert set(load_todo(desk.context).answers) == {"B"}


def test_a_price_approved_under_the_floor_is_written_after_a_quiet_night(desk, shop):
    batch = approved(desk, A="7500")
    desk.next_day()
    desk.morning()
    assert apply(desk, batch) == {}
    assert shop.price_of("A") == 7500


def test_a_forgotten_batch_does_not_get_ahead_of_a_later_one(desk, shop):
    forgotten = approved(desk, A="8100")
    desk.next_day(8)
    desk.morning()
    later = approved(desk)
    assert apply(desk, forgotten) == dict.fromkeys("AB", "todo.old_approval")
    assert set(load_todo(desk.context).answers) == {"A", "B"}
    assert apply(desk, later) == {}
    assert shop.price_of("A") == 9000


def test_an_outdated_price_leaves_the_file_but_not_its_undo(desk):
    batch = approved(desk)
    desk.next_day()
    desk.morning(A="12000")
    files = files_of_batch(desk.context, batch)
    assert (skus_in(files.contents["suggested"]), skus_in(files.contents["undo"])) == ({"B"}, {"A", "B"})
    assert [(row.sku, row.reason.code) for row in files.left_out_rows] == [("A", "todo.newer_suggestion")]
