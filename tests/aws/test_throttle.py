import json
import time
from contextlib import suppress

import pytest

from pricedawn.aws import fetcher, shards
from pricedawn.aws.clients import client
from pricedawn.aws.queues import depth
from pricedawn.language.errors import UserError
from tests.support.cloud.stage import refusal
from tests.support.server import Reply


def reservation(stage):
    return (
        client("lambda").get_function_concurrency(FunctionName=stage.stack.fetcher).get("ReservedConcurrentExecutions")
    )


@pytest.mark.parametrize("size", [1, 10])
def test_the_reserved_concurrency_bounds_the_shards_in_flight(town, stage, monkeypatch, size):
    monkeypatch.setattr(shards, "MAX_HOSTS_A_SHARD", 1)
    town.configure(sites="\n".join(f'shop{n} = "https://shop{n}.example"' for n in range(12)))
    stage.set_concurrency(size)
    assert [stage.dispatch()["ShardsInFlight"] for _ in range(2)] == [size, size]
    assert len(stage.take("crawl")) == size


def test_a_concurrency_of_0_stops_a_running_fetcher_and_raising_it_goes_on(town, stage, monkeypatch):
    def stop():
        stage.set_concurrency(0)
        while not stage.throttle.stored().stopped:  # the fetcher sees it by itself
            time.sleep(0.02)
        time.sleep(0.3)

    monkeypatch.setattr(fetcher, "LOOK_SECONDS", 0.05)
    shop = town.open_shops(pages=20)
    town.on_page(4, stop)
    assert stage.settle()["ShardsInFlight"] == 0
    assert 4 <= len(town.offers()) == len(shop.paths("/p/")) < 20
    stage.set_concurrency(1)
    town.night_and_morning()
    assert len(town.offers()) == len(shop.paths("/p/")) == 20
    assert "stopped for part of the night" in town.last_email()


def test_a_stopped_fleet_raises_no_alarm_and_the_email_says_so(town, stage):
    shop = town.open_shops()
    stage.dispatch()
    (waiting,) = stage.take("crawl")
    stage.set_concurrency(0)
    town.go_to(0, 5, days=1)
    figures = town.night_and_morning()
    assert stage.deliver("crawl", waiting)
    assert not shop.visits
    assert not any(figures.values())
    assert "Crawling has been stopped" in town.last_email()


def test_a_deploy_that_drops_the_reservation_does_not_start_the_fleet(town, stage):
    town.open_shops()
    stage.set_concurrency(0)
    with stage.throttle.kept_through_deploy():
        client("lambda").delete_function_concurrency(FunctionName=stage.stack.fetcher)
        assert stage.dispatch()["ShardsInFlight"] == 0
    assert (reservation(stage), stage.dispatch()["ShardsInFlight"]) == (0, 0)


@pytest.mark.parametrize("fails", [False, True])
def test_a_new_stack_on_a_retained_table_stays_stopped(town, stage, fails):
    town.open_shops()
    stage.throttle.stop()
    client("lambda").delete_function_concurrency(FunctionName=stage.stack.fetcher)  # as a new function has none
    with suppress(UserError), stage.throttle.kept_for_new_stack():
        assert stage.dispatch()["ShardsInFlight"] == 0
        if fails:
            raise UserError("The deploy failed.")
    assert (reservation(stage), stage.dispatch()["ShardsInFlight"]) == (None if fails else 0, 0)


def test_the_commands_move_the_concurrency_and_start_goes_back_to_the_size_before(town, stage, command):
    town.open_shops()
    command("fleet", "scale", "7")
    assert reservation(stage) == 7
    command("fleet", "stop")
    assert reservation(stage) == 0
    assert "Fleet: stopped" in command("fleet", "status")
    command("fleet", "start")
    assert reservation(stage) == 7


def test_the_commands_work_on_an_account_that_refuses_reservations(town, stage, command):
    def refuse(call):
        if call.operation == "PutFunctionConcurrency":
            raise refusal("InvalidParameterValueException")

    town.open_shops()
    stage.before_call = refuse
    command("fleet", "stop")
    assert stage.dispatch()["ShardsInFlight"] == 0
    assert "refuses to reserve" in command("fleet", "scale", "2")
    assert stage.dispatch()["ShardsInFlight"] == 1


def test_crawl_now_and_resend_recover_a_lost_night(town, stage, command):
    shop = town.open_shops()
    robots, shop.replies["/robots.txt"] = shop.replies["/robots.txt"], Reply(status=500)
    town.night_and_morning()
    shop.replies["/robots.txt"] = robots
    town.go_to(10)
    command("fleet", "crawl-now")
    stage.settle()
    assert "1 lose, 1 tie, 1 win" in command("report", "--resend")
    assert len(stage.mail) == 2


def test_a_report_asked_for_by_hand_says_that_the_fleet_is_stopped(town, stage, command):
    town.open_shops()
    command("fleet", "stop")
    command("report")
    assert "Crawling has been stopped" in town.last_email()


def test_redrive_sends_our_dead_letters_back_and_shows_the_rest(town, stage, command):
    town.open_shops()
    stage.dispatch()
    for body in (*stage.take("crawl"), "junk"):
        client("sqs").send_message(QueueUrl=stage.stack.dead_letter_queue, MessageBody=body)
    said = command("fleet", "redrive")
    assert "sent back: 1" in said
    assert "junk" in said
    assert depth(stage.stack.dead_letter_queue) == 0
    assert stage.deliver("crawl", *stage.take("crawl"))
    assert len(town.offers()) == 3


def test_pause_resume_status_and_export_work_on_the_stack(town, stage, command):
    shop = town.open_shops()
    command("pause", "shop0")
    stage.settle()
    assert not shop.visits
    command("resume", "shop0")
    stage.settle()
    assert json.loads(command("status", "--json"))["read"] == 3
    assert "shop0" in command("status")
    assert len(command("export", "prices", "--format", "jsonl").splitlines()) == 3


def test_a_probe_runs_in_the_fetcher_unless_the_fleet_is_stopped(town, stage, command):
    shop = town.open_shops()
    assert json.loads(command("probe", shop.url, "--json"))["outcome"] == "ok"
    assert {call.function for call in stage.calls} == {"fetcher"}
    with pytest.raises(UserError, match="no web address"):
        command("probe", "nowhere")
    command("fleet", "stop")
    with pytest.raises(UserError, match="stopped"):
        command("probe", shop.url)


def test_times_from_a_clock_set_ahead_hold_back_no_report(town, stage):
    town.open_shops(count=1)
    stage.clock.sleep(400 * 24 * 3600)
    stage.throttle.crawl_now()
    stage.clock.sleep(-400 * 24 * 3600)
    town.night_and_morning()
    assert len(stage.mail) == 1
    assert stage.throttle.stored().asked_at is None
