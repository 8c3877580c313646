"""An alert is never lost and, kills apart, never sent twice."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.mail_refusals import ReadersRefused
from pricedawn.jobs.morning.report import compare_catalog
from pricedawn.jobs.review.decisions import decide
from pricedawn.jobs.review.overrides import ignore_rival, mark_wrong
from pricedawn.jobs.sites import find_site
from pricedawn.jobs.watch.alert_queue import MOST_WAITING, queue_alerts
from pricedawn.jobs.watch.sample_alert import send_test_alert
from pricedawn.jobs.watch.watchlists import find_watchlist
from pricedawn.language.errors import UserError
from pricedawn.model.alert import Channel
from pricedawn.store.file_names import ALERTS
from pricedawn.store.tables.alerts import ALERT_PARTS
from tests.alerts.conftest import MAILED, SECRET_PATH, SIGNED
from tests.support.server import Reply


class Killed(BaseException):
    pass


def ids(watched):
    return [visit.headers["webhook-id"] for visit in watched.server.visits]


def test_quiet_hours_in_the_shops_time_zone_hold_alerts_until_they_end(watched):
    watched.start(MAILED, SIGNED, 'quiet_hours = "22:00-07:00"', shop='timezone = "America/Santiago"')  # it is 22:00
    assert (watched.move("9000", hours=1).waiting, watched.move("8000", hours=3).waiting) == (2, 4)
    assert watched.deliver(hours=4, minutes=59).sent == 0
    assert watched.deliver(minutes=1).sent == 4
    assert watched.changes() == [("cut", "10000", "9000"), ("cut", "9000", "8000")]


@pytest.mark.parametrize(
    "withdraw",
    [
        lambda context: decide(context, find_site(context, "lila"), "o-A", "A", False),
        lambda context: ignore_rival(context, "lila", sku="A"),
        lambda context: ignore_rival(context, "lila", brand="nevadia"),
        lambda context: mark_wrong(context, "lila", "o-A"),
    ],
    ids=["rejected", "ignored", "brand ignored", "wrong price"],
)
@pytest.mark.parametrize("other_skus", [[], ["B"]])
def test_a_move_that_a_person_withdraws_leaves_the_alerts_that_wait(watched, withdraw, other_skus):
    watched.products["A"] = replace(watched.products["A"], brand="Nevadia")
    watched.start(MAILED, SIGNED, 'quiet_hours = "22:00-07:00"', shop='timezone = "America/Santiago"')
    watched.context.clock.advance(hours=1)
    for sku in ["A", *other_skus]:
        watched.see("lila", "9000", sku)
    assert watched.check().waiting == 2
    withdraw(watched.context)
    assert watched.deliver(hours=8).waiting == 0
    assert [[line["sku"] for line in post["data"]["changes"]] for post in watched.posts()] == [["B"]] * len(other_skus)
    assert ["(A)" in text for text in watched.texts()] == [False] * len(other_skus)


def test_a_price_marked_as_wrong_does_not_silence_the_next_one(watched):
    watched.start(SIGNED)
    mark_wrong(watched.context, "lila", "o-A")
    watched.move("9000")
    assert watched.changes() == [("cut", "10000", "9000")]


def test_the_report_warns_when_every_run_falls_in_the_quiet_hours(watched):
    watched.start(SIGNED, 'quiet_hours = "22:00-09:00"')
    watched.move("9000")
    assert not any("quiet hours" in line for line in watched.report().notices)
    watched.deliver(hours=25)
    assert any("quiet hours" in line for line in watched.report().notices)


def test_workers_that_end_the_same_check_together_send_one_message(watched):
    watched.start(MAILED, SIGNED)
    watched.see("lila", "9000")
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: watched.check(), range(4)))
    assert (sum(run.queued for run in runs), len(watched.mail), len(watched.posts())) == (2, 1, 1)
    assert len(watched.context.files.names(ALERTS)) == 2
    assert not list(watched.context.store.scan(ALERT_PARTS))


def test_a_worker_with_older_prices_does_not_undo_a_newer_ones_news(watched):
    watched.start()
    context = watched.context
    older = compare_catalog(context, watched.catalog)
    watched.move("9000")
    assert queue_alerts(context, find_watchlist(context, "top"), older, site_statuses(context)) == 0
    watched.move("8000")
    assert "from $9,000 to $8,000" in watched.texts()[1]


def test_a_run_that_starts_while_another_is_sending_sends_nothing(watched):
    watched.start(SIGNED)
    meanwhile = []
    watched.server.replies[SECRET_PATH] = lambda _: meanwhile.append(watched.deliver(minutes=1).sent) or Reply()
    assert (watched.move("9000").sent, meanwhile) == (1, [0])


@pytest.mark.parametrize("has_written", [False, True])
@pytest.mark.parametrize("fatal_update", [1, 2, 3])  # it queues, claims, and records that it has sent
def test_a_kill_loses_nothing_and_a_repeat_has_the_same_id(watched, monkeypatch, fatal_update, has_written):
    watched.start(SIGNED)
    watched.see("lila", "9000")
    update = watched.context.store.update
    calls = []

    def update_or_die(*arguments):
        calls.append(arguments)
        if len(calls) != fatal_update:
            return update(*arguments)
        if has_written:
            update(*arguments)
        raise Killed

    monkeypatch.setattr(watched.context.store, "update", update_or_die)
    with pytest.raises(Killed):
        watched.check()
    watched.move("9000")
    died_between_sending_and_recording = fatal_update == 3 and not has_written
    assert len(ids(watched)) == (2 if died_between_sending_and_recording else 1)
    assert len(set(ids(watched))) == 1


def test_a_failing_webhook_is_retried_ever_less_often_with_the_same_id_and_named_in_the_report(watched):
    watched.start(MAILED, SIGNED)
    watched.answer(500)
    assert watched.move("9000").problems == [
        'The webhook of the watchlist "top" failed: it answered with the status 500.'
    ]
    for _ in range(40):
        watched.deliver(minutes=1)
    assert len(ids(watched)) == 4
    (notice,) = [line for line in watched.report().notices if "webhook" in line]
    assert notice.endswith("status 500. It has failed since Mar 4 04:00, and is tried again. Alerts waiting: 1.")
    watched.answer(204)
    assert watched.deliver(days=9).sent == 1
    assert len(set(ids(watched))) == len({visit.body for visit in watched.server.visits}) == len(watched.mail) == 1
    assert not any("webhook" in line for line in watched.report().notices)


def test_retry_after_is_obeyed(watched):
    watched.start(SIGNED)
    watched.answer(429, **{"Retry-After": "3600"})
    watched.move("9000")
    watched.answer(200)
    assert [watched.deliver(minutes=59).sent, watched.deliver(minutes=1).sent] == [0, 1]


def test_410_stops_a_webhook_until_a_test_gets_through_and_then_nothing_is_missing(watched):
    watched.start(SIGNED)
    watched.answer(410)
    for price in ("9000", "8000", "7000"):
        watched.move(price)
    assert len(ids(watched)) == 1
    assert any('pricedawn test-alert "top"' in line for line in watched.report().notices)
    watched.answer(200)
    send_test_alert(watched.context, find_watchlist(watched.context, "top"), Channel.WEBHOOK)
    watched.server.visits.clear()
    watched.check()
    assert watched.changes() == [("cut", "10000", "9000"), ("cut", "9000", "7000")]


def test_a_message_that_is_refused_holds_no_later_one_back(watched):
    watched.start(SIGNED)
    watched.server.replies[SECRET_PATH] = lambda post: Reply(status=400 if b"Product A" in post.visit.body else 200)
    watched.move("9000", "A")
    watched.move("9000", "B")
    run = watched.deliver(hours=1)
    assert (run.sent, run.waiting) == (1, 1)


def test_a_full_outbox_stops_growing_and_then_tells_the_sum_of_what_it_missed(watched):
    watched.start(SIGNED)
    watched.answer(503)
    prices = [str(10000 + 500 * step) for step in range(1, MOST_WAITING + 4)]
    assert [watched.move(price).waiting for price in prices][-1] == MOST_WAITING
    watched.answer(200)
    watched.deliver(hours=5)
    watched.check()
    assert watched.changes()[-1] == ("rise", prices[MOST_WAITING - 1], prices[-1])


def test_an_email_is_retried_for_the_readers_who_lack_it_alone(watched):
    watched.start('to = ["Ana <a@aurora.example>", "b@aurora.example"]')
    deferral = ReadersRefused("Try later.", accepted=["b@aurora.example"], deferred=["a@aurora.example"])
    errors = [UserError("The server is down."), deferral]

    def send(message):
        watched.mail.append(message)
        if errors:
            raise errors.pop(0)

    watched.context = replace(watched.context, send_mail=send)
    watched.move("9000")
    assert any("could not be mailed: The server is down." in line for line in watched.report().notices)
    assert [watched.deliver(hours=1).waiting for _ in range(3)] == [1, 0, 0]
    assert [len(message["To"].addresses) for message in watched.mail] == [2, 2, 1]
    assert watched.mail[-1]["To"] == "Ana <a@aurora.example>"
    assert len({message["Message-ID"] for message in watched.mail}) == 1


def test_a_held_alert_obeys_the_watchlist_as_it_is_when_sent(watched):
    readers = 'to = ["stays@aurora.example", "{}@aurora.example"]'
    watched.start(readers.format("leaves"), "show_costs = true", 'quiet_hours = "00:00-07:00"')
    watched.move("9000")
    watched.configure(readers.format("joins"))
    watched.deliver()
    assert [message["To"] for message in watched.mail] == ["stays@aurora.example"]
    assert "6,543" not in watched.texts()[0]


def test_a_clock_that_ran_ahead_holds_no_alert_back(watched, clock):
    watched.start(SIGNED)
    watched.answer(500)
    watched.move("9000")
    watched.deliver(days=300)
    watched.answer(200)
    assert watched.deliver(days=-300).sent == 1
