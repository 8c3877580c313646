from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest

from pricedawn.jobs.pricing.apply_tasks import do_open_tasks
from pricedawn.jobs.pricing.apply_turn import WritingTurn
from pricedawn.jobs.pricing.applying import ask_to_apply, ask_to_undo
from pricedawn.jobs.pricing.ledger import batch_state, find_batch, prices_of
from pricedawn.language.errors import UserError
from pricedawn.local.applying import finish_open_tasks
from pricedawn.model.product import ShopRow
from tests.support.own_shops import Shopify, WooCommerce, json_reply, store_batch
from tests.support.server import Reply


class Killed(BaseException):
    pass


@pytest.fixture(params=["woocommerce", "shopify"])
def own(request, server, clock):
    return WooCommerce(server) if request.param == "woocommerce" else Shopify(server, clock)


only_woocommerce = pytest.mark.parametrize("own", ["woocommerce"], indirect=True)
only_shopify = pytest.mark.parametrize("own", ["shopify"], indirect=True)


@pytest.fixture
def context(own, workspace, monkeypatch):
    monkeypatch.setenv("SHOP_WRITE_KEY", own.key)
    return workspace(more=own.settings)


def approve(context, own, count=1):
    skus = [f"A-{number:03d}" for number in range(count)]
    for sku in skus:
        own.add(sku, 10000)
    store_batch(context, dict.fromkeys(skus, (10000, 9000)))


def outcomes(context, task="applied"):
    """Each row's result, with the code of its problem."""
    found = {row.sku: getattr(row, task) for row in prices_of(context, find_batch(context, "b1"))}
    return {
        sku: outcome and " ".join(filter(None, [outcome.result, outcome.problem and outcome.problem.code]))
        for sku, outcome in found.items()
    }


def apply(context):
    ask_to_apply(context, "b1", by="ana@aurora.example")
    finish_open_tasks(context)
    return outcomes(context)


def undo(context):
    ask_to_undo(context, "b1", by=None)
    finish_open_tasks(context)
    return outcomes(context, "undone")


def stopped_by(context):
    return find_batch(context, "b1").apply.problem


def kill_at_step(context, monkeypatch, step):
    """Run the open tasks, and die at the nth write to the store, with no chance to tidy up. Tell whether it died."""
    steps = 0

    def counted(method):
        def call(*args):
            nonlocal steps
            steps += 1
            if steps >= step:
                raise Killed
            return method(*args)

        return call

    with monkeypatch.context() as patch:
        patch.setattr(context.store, "put", counted(context.store.put))
        patch.setattr(context.store, "update", counted(context.store.update))
        try:
            finish_open_tasks(context)
        except Killed:
            return True
    return False


def test_only_the_approved_price_is_written_and_one_action_undoes_it(context, own):
    own.add("A", 10000)
    own.add("V-1", 5000, parent=77)
    own.add("V-2", 6000, parent=77)
    store_batch(context, {"A": (10000, 9490), "V-2": (6000, 6500)})

    assert apply(context) == {"A": "written", "V-2": "written"}
    field = "regular_price" if own.platform == "woocommerce" else "price"
    assert own.writes == [("A", {field: "9490"}), ("V-2", {field: "6500"})]
    assert find_batch(context, "b1").apply.asked_by == "ana@aurora.example"

    assert undo(context) == {"A": "written", "V-2": "written"}
    assert [own.price_of(sku) for sku in ("A", "V-1", "V-2")] == [10000, 5000, 6000]
    with pytest.raises(UserError, match="taken back"):
        apply(context)


def test_an_approved_batch_is_not_written_until_someone_asks(context, own):
    approve(context, own)
    finish_open_tasks(context)
    assert own.server.visits == []


def test_nothing_can_be_asked_without_the_setting_or_an_approval(context, workspace, own):
    with pytest.raises(UserError, match="b1"):
        apply(context)
    approve(context, own)
    with pytest.raises(UserError, match="never written"):
        undo(context)
    ask_to_apply(context, "b1", by=None)
    switched_off = workspace()
    finish_open_tasks(switched_off)
    with pytest.raises(UserError, match="is off"):
        apply(switched_off)
    assert own.server.visits == []


def test_each_row_has_its_own_outcome(context, own):
    own.add("changed", 9999)
    own.add("done", 9000)
    own.add("twice", 10000)
    own.add("twice", 10000)
    own.add("CASE", 10000)
    own.add("fine-2", 10000)
    own.add("fine", 10000)
    own.add('a,"b" \\', 10000)
    own.add("locked", 10000, refusal="Product is suspended.")
    skus = ["changed", "done", "twice", "case", "fine", 'a,"b" \\', "locked"]
    store_batch(context, dict.fromkeys(skus, (10000, 9000)))

    assert apply(context) == {
        "changed": "skipped apply.changed",
        "done": "skipped apply.already",
        "twice": "failed apply.several",
        "case": "failed apply.not_found",
        "fine": "written",
        'a,"b" \\': "written",
        "locked": "failed apply.item_refused",
    }
    undo(context)
    assert {sku for sku, _ in own.writes} == {"fine", 'a,"b" \\'}
    assert own.price_of("done") == 9000


def test_an_undo_leaves_a_price_that_a_person_changed_since(context, own):
    approve(context, own, 2)
    apply(context)
    own.items[0].edit(price="8500")
    own.items[1].edit(sku="renamed")
    assert undo(context) == {"A-000": "skipped apply.changed", "A-001": "written"}
    assert [own.price_of("A-000"), own.price_of("renamed")] == [8500, 10000]


def test_asking_again_retries_only_what_failed(context, own):
    approve(context, own, 2)
    own.items[1].refusal = "Locked."
    apply(context)
    own.items[0].edit(price="10000")
    own.items[1].refusal = None
    apply(context)
    visits = len(own.server.visits)
    assert apply(context) == {"A-000": "written", "A-001": "written"}
    assert [sku for sku, _ in own.writes] == ["A-000", "A-001"]
    assert len(own.server.visits) == visits


@pytest.mark.parametrize("step", range(1, 11))
def test_a_kill_at_any_step_writes_each_price_once(context, own, monkeypatch, step):
    approve(context, own, 21)
    for ask, task in ((ask_to_apply, "applied"), (ask_to_undo, "undone")):
        own.writes.clear()
        ask(context, "b1", by=None)
        assert kill_at_step(context, monkeypatch, step)
        finish_open_tasks(context)
        assert sorted(sku for sku, _ in own.writes) == [item.sku for item in own.items]
        assert set(outcomes(context, task).values()) == {"written"}


@only_woocommerce
def test_a_price_that_a_person_put_back_after_a_kill_is_not_written_again(context, own, monkeypatch):
    approve(context, own)
    ask_to_apply(context, "b1", by=None)
    kill_at_step(context, monkeypatch, 6)
    assert (outcomes(context), own.price_of("A-000")) == ({"A-000": "started"}, 9000)
    own.items[0].edit(price="10000")
    finish_open_tasks(context)
    assert (outcomes(context), len(own.writes)) == ({"A-000": "failed apply.edited_meanwhile"}, 1)


@only_woocommerce
def test_an_undo_finds_a_write_that_was_never_recorded(context, own, monkeypatch):
    approve(context, own)
    ask_to_apply(context, "b1", by=None)
    kill_at_step(context, monkeypatch, 6)
    assert (undo(context), own.price_of("A-000")) == ({"A-000": "written"}, 10000)


def test_a_write_whose_answer_is_lost_is_read_back_and_not_repeated(context, own):
    approve(context, own)
    own.after_write.append(lambda: Reply("Gateway Timeout", 504))
    assert (apply(context), len(own.writes), stopped_by(context)) == ({"A-000": "written"}, 1, None)


def test_a_write_that_may_yet_arrive_stays_unconfirmed_until_a_person_asks_again(context, own):
    approve(context, own)
    own.before_write.append(lambda: Reply("Bad Gateway", 502))
    assert apply(context) == {"A-000": "started apply.unconfirmed"}
    assert "HTTP 502" in str(stopped_by(context))
    assert (apply(context), len(own.writes), stopped_by(context)) == ({"A-000": "written"}, 1, None)


def test_a_product_that_is_missing_for_a_while_after_the_write_can_still_be_undone(context, own):
    approve(context, own)
    (item,) = own.items
    own.after_write.append(own.items.clear)
    assert apply(context) == apply(context) == {"A-000": "failed apply.not_found"}
    own.items.append(item)
    assert own.price_of("A-000") == 9000
    assert (undo(context), own.price_of("A-000")) == ({"A-000": "written"}, 10000)


def test_a_batch_whose_write_never_arrived_counts_as_undone(context, own):
    approve(context, own)
    own.before_write.append(lambda: Reply("Bad Gateway", 502))
    apply(context)
    assert (undo(context), own.writes) == ({"A-000": "skipped apply.already"}, [])
    batch = find_batch(context, "b1")
    assert batch_state(batch, prices_of(context, batch)) == "undone"


def test_a_shop_that_keeps_another_figure_is_found_out_and_can_be_undone(context, own):
    approve(context, own)
    own.stores = lambda _: "8990"
    assert apply(context) == apply(context) == {"A-000": "failed apply.kept_another"}
    own.stores = str
    assert (undo(context), own.price_of("A-000")) == ({"A-000": "written"}, 10000)


def test_a_shop_that_ignores_the_write_is_found_out(context, own):
    approve(context, own)
    own.stores = lambda _: "10000"
    assert apply(context) == {"A-000": "failed apply.not_kept"}
    own.items[0].edit(price="9000")  # it had kept it after all, behind a cache
    own.stores = str
    assert (undo(context), own.price_of("A-000")) == ({"A-000": "written"}, 10000)


def test_a_key_that_may_only_read_stops_the_batch(context, own):
    approve(context, own, 21)
    own.may_write = False
    results = apply(context)
    assert (results["A-000"], results["A-020"]) == ("failed apply.key_refused", None)
    assert stopped_by(context).code == "apply.key_refused"


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply("", 301, {"Location": "/elsewhere?key=1"}), "redirects to /elsewhere,"),
        (Reply("<html>Welcome</html>"), "not what the platform's API sends"),
        (Reply("", 404), "not what the platform's API sends"),
        (Reply("", 500), "HTTP 500"),
        (Reply("", 429), "slow down"),
    ],
)
def test_a_wrong_address_or_a_broken_shop_is_named(context, own, reply, words):
    approve(context, own)
    own.server.fallback = reply
    assert apply(context) == {"A-000": None}
    assert words in str(stopped_by(context))
    assert not own.server.paths("/elsewhere")


def test_a_missing_key_is_named_and_a_refused_one_is_never_stored(context, own, monkeypatch):
    approve(context, own)
    own.server.fallback = json_reply({"message": f"{own.key} is revoked"}, 401)
    apply(context)
    assert "[secret]:[secret] is revoked" in str(stopped_by(context))
    monkeypatch.delenv("SHOP_WRITE_KEY")
    apply(context)
    assert "SHOP_WRITE_KEY is not set" in str(stopped_by(context))


def test_a_shop_in_another_currency_is_not_written_to(context, own):
    approve(context, own)
    own.currency = "ARS"
    assert (apply(context), stopped_by(context).code) == ({"A-000": None}, "apply.other_currency")


def test_a_private_address_needs_the_setting(context, own):
    approve(context, own)
    crawl = context.settings.crawl.model_copy(update={"allow_private_addresses": False})
    apply(replace(context, settings=context.settings.model_copy(update={"crawl": crawl})))
    assert "private" in str(stopped_by(context))
    assert own.server.visits == []


def test_a_short_retry_after_is_waited_out(context, own, clock):
    approve(context, own)
    own.before_write.append(lambda: Reply("", 429, {"Retry-After": "30"}))
    assert apply(context) == {"A-000": "written"}
    refused, again = own.server.visits[-3:-1]
    assert (refused.status, again.at - refused.at) == (429, timedelta(seconds=30))


def test_a_long_retry_after_is_remembered_by_the_next_run(context, own, clock):
    approve(context, own)
    own.before_write.append(lambda: Reply("", 429, {"Retry-After": "3600"}))
    apply(context)
    apply(context)
    assert (own.server.visits[-1].status, stopped_by(context).code) == (429, "apply.asked_to_wait")
    clock.advance(hours=1)
    assert apply(context) == {"A-000": "written"}


def test_two_runs_never_write_at_once(context, own, clock):
    approve(context, own)
    ask_to_apply(context, "b1", by=None)
    WritingTurn(context, "first").take(lambda _: True)
    assert not do_open_tasks(context, owner="second")
    assert own.server.visits == []
    clock.advance(minutes=6)
    assert do_open_tasks(context, owner="second")
    assert own.price_of("A-000") == 9000


def test_the_work_stops_at_its_deadline_and_goes_on_later(context, own, clock):
    approve(context, own, 45)
    ask_to_apply(context, "b1", by=None)
    own.after_write.append(lambda: clock.advance(minutes=2))
    assert not do_open_tasks(context, owner="first", deadline=clock.now() + timedelta(minutes=1))
    assert len(own.writes) == 20
    assert do_open_tasks(context, owner="second")
    assert len(own.writes) == 45


def test_an_undo_in_the_middle_ends_the_applying(context, own):
    approve(context, own, 45)
    own.after_write.append(lambda: ask_to_undo(context, "b1", by=None) and None)
    apply(context)
    assert len(own.writes) == 40
    assert {item.price.removesuffix(".00") for item in own.items} == {"10000"}
    assert find_batch(context, "b1").apply.finished_at


def test_a_task_that_was_left_for_days_is_not_taken_up(context, own, clock):
    approve(context, own)
    ask_to_apply(context, "b1", by=None)
    clock.advance(days=2)
    finish_open_tasks(context)
    assert (own.server.visits, stopped_by(context).code) == ([], "apply.asked_long_ago")


def test_a_net_shop_gets_the_figure_without_vat_or_a_reason(context, own):
    own.add("A", "8403.36")
    own.add("B", "8403.36")
    store_batch(context, {"A": (10000, 9520), "B": (10000, 9001)}, vat=Decimal("0.19"), entered_net=True)
    assert apply(context) == {"A": "written", "B": "written"}
    assert [own.price_of("A"), own.price_of("B")] == [8000, 7564]
    undo(context)
    assert own.price_of("A") == Decimal("8403.36")


@only_shopify
def test_shopify_is_not_sent_a_net_figure_that_it_would_round(context, own):
    own.currency = "EUR"
    own.add("A", "10.00")
    shop = context.settings.shop.model_copy(update={"currency": "EUR"})
    context = replace(context, settings=context.settings.model_copy(update={"shop": shop}))
    store_batch(context, {"A": ("12.10", "10.00")}, vat=Decimal("0.21"), entered_net=True)
    assert apply(context) == {"A": "skipped apply.too_many_decimals"}


@only_woocommerce
def test_woocommerce_never_loses_a_sale(context, own):
    own.add("on", 12000, sale_price="10000", on_sale=True)
    own.add("raised", 10500, sale_price="10000", on_sale=True)
    own.add("later", 10000, sale_price="9500")
    own.add("later-deep", 10000, sale_price="5000")
    cut = (10000, 9000)
    store_batch(context, {"on": cut, "raised": (10000, 10500), "later": cut, "later-deep": cut})
    results = apply(context)
    assert (results["raised"], results["later"]) == ("skipped apply.ends_sale", "skipped apply.erases_sale")
    assert own.writes == [("later-deep", {"regular_price": "9000"}), ("on", {"sale_price": "9000"})]


@only_woocommerce
def test_a_sale_that_is_over_holds_no_price_back(context, own):
    own.add("over", 10000, sale_price="9500", sale_ends="2020-01-31T23:59:59")
    own.add("to-come", 10000, sale_price="9500", sale_ends="2040-01-31T23:59:59")
    store_batch(context, dict.fromkeys(("over", "to-come"), (10000, 9000)))
    assert apply(context) == {"over": "written", "to-come": "skipped apply.erases_sale"}


@only_woocommerce
def test_woocommerce_finds_an_exported_product_with_no_sku_by_its_id(context, own):
    own.add("", 10000, parent=9)
    row = ShopRow(platform="woocommerce", identity=(("ID", "1"),), price_column="Regular price")
    store_batch(context, {"id:1": (10000, 9000), "id:2": (10000, 9000)}, shop_row=row)
    assert apply(context) == {"id:1": "written", "id:2": "failed apply.not_found"}


@only_shopify
def test_shopify_finds_an_exported_variant_with_no_sku_by_handle_and_options(context, own):
    own.add("", 10000, parent=9, handle="bruma", options=("30 ml",))
    own.add("", 10000, parent=9, handle="bruma", options=("50 ml",))
    identity = (("Handle", "bruma"), ("Option1 Name", "Size"), ("Option1 Value", "50 ml"), ("Option2 Value", ""))
    row = ShopRow(platform="shopify", identity=identity, price_column="Variant Price")
    store_batch(context, {"bruma/50 ml": (10000, 9000)}, shop_row=row)
    apply(context)
    assert [item.price for item in own.items] == ["10000", "9000"]


@only_shopify
def test_shopify_sees_a_second_match_on_a_later_page(context, own):
    for sku in ["A", *(f"A-{number}" for number in range(120)), "A"]:
        own.add(sku, 10000)
    store_batch(context, {"A": (10000, 9000)})
    assert apply(context) == {"A": "failed apply.several"}


@only_shopify
def test_shopify_keeps_a_price_under_its_compare_at_price(context, own):
    own.add("A", 10000, compare_at="10500.00")
    store_batch(context, {"A": (10000, 10500)})
    assert apply(context) == {"A": "skipped apply.ends_sale"}


@only_shopify
def test_shopify_is_waited_for_when_it_throttles_and_takes_an_older_token(context, own, monkeypatch):
    monkeypatch.setenv("SHOP_WRITE_KEY", own.token)
    approve(context, own, 25)
    own.bucket = 0
    own.restore_rate = 5
    assert set(apply(context).values()) == {"written"}
    assert own.throttled
    assert len(own.writes) == 25
    assert not own.server.paths("/admin/oauth")
