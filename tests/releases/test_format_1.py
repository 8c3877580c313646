"""`format_1/` is three nights of an invented shop, as release 0.1 stored them. Never write it anew.

`sqlite.sql` and `dynamodb.jsonl` are dumps of the two stores, and the other `.jsonl` files are that release's exports.
"""

import base64
import json
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest

from pricedawn.aws.clients import client
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.history.exports import EXPORTS
from pricedawn.jobs.history.market_history import open_history
from pricedawn.jobs.history.offer_history import offer_history
from pricedawn.jobs.history.period_exports import ExportScope, changes_table, history_table
from pricedawn.jobs.morning.report import make_report
from pricedawn.jobs.pipeline import step_named
from pricedawn.jobs.steps import DayProgress, Job
from pricedawn.local.workspace import open_workspace
from pricedawn.store.dynamodb import DynamoStore
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.tables import all_tables
from pricedawn.store.tables.offers import OFFERS, PRICES
from tests.support.clock import FakeClock
from tests.support.cloud.emulator import empty_account, make_table
from tests.support.history import points_of, store_sighting

STORED = Path(__file__).with_name("format_1")
LAST_MORNING = datetime(2026, 3, 4, 7, 30, tzinfo=UTC)


def records(name):
    return [json.loads(line) for line in (STORED / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def sqlite_from_dump(path):
    database = sqlite3.connect(path)
    database.executescript((STORED / "sqlite.sql").read_text(encoding="utf-8"))
    return database


def dynamodb_from_dump():
    name = make_table()
    items = records("dynamodb")
    for item in items:
        if "packed" in item:
            item["packed"]["B"] = base64.b64decode(item["packed"]["B"])
    for start in range(0, len(items), 25):
        puts = [{"PutRequest": {"Item": item}} for item in items[start : start + 25]]
        client("dynamodb").batch_write_item(RequestItems={name: puts})
    return DynamoStore(name)


@pytest.fixture(params=["sqlite", "dynamodb"])
def context(request, tmp_path, cleanup):
    folder = shutil.copytree(STORED / "folder", tmp_path / "folder")
    for path in folder.rglob("*"):
        os.utime(path, (LAST_MORNING.timestamp(), LAST_MORNING.timestamp()))
    if request.param == "sqlite":
        sqlite_from_dump(folder / "pricedawn.db").close()
    opened = open_workspace(folder, FakeClock(LAST_MORNING))
    cleanup.callback(opened.store.close)
    if request.param == "sqlite":
        return opened
    cleanup.enter_context(empty_account())
    return replace(opened, store=dynamodb_from_dump())


def as_far_as(now, then):
    """What is there now, less the fields that were added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: as_far_as(now.get(name), value) for name, value in then.items()}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return [as_far_as(*pair) for pair in zip(now, then, strict=True)]
    return now


def test_every_item_opens_with_every_field(context):
    tables = {table.name: table for table in all_tables()}
    with closing(sqlite_from_dump(":memory:")) as database:
        rows = database.execute("SELECT kind, partition, sort, body FROM items WHERE kind != 'format'").fetchall()
    opened = {(name, *table.key(item)): item for name, table in tables.items() for item in context.store.scan(table)}
    assert len(rows) > 250
    for kind, partition, sort, body in rows:
        then = json.loads(body)
        now = json.loads(tables[kind].encode(opened[kind, partition, sort]))
        assert as_far_as(now, then) == then, (kind, partition, sort)


def test_it_gives_the_same_exports_and_a_report(context):
    for name in ("offers", "prices", "comparison"):
        then = records(name)
        now = json.loads(json.dumps(list(EXPORTS[name].records(context)), default=str))
        assert as_far_as(now, then) == then, name
    summary = make_report(context, load_catalog(context))
    assert sum(summary.counts.values()) == 7
    assert b"Aurora" in context.files.read(summary.files[0])


def exported_prices(context):
    return json.loads(json.dumps(list(EXPORTS["prices"].records(context)), default=str))


def run_upgrade(context, deadline=None):
    return step_named("upgrade").run(Job(context=context, catalog=None, deadline=deadline))


def test_the_upgrade_can_be_killed_or_run_out_of_time_and_the_prices_stay_the_same(context, monkeypatch):
    before = exported_prices(context)
    store = context.store
    progress = DayProgress(context=context, day=context.today, sites=[], outcomes={})
    assert step_named("upgrade").plan(progress)

    def delete_one_and_die(table, partition, sorts, delete=store.delete):
        delete(table, partition, sorts[1:2])
        raise StoreUnavailable("killed")

    with monkeypatch.context() as patch:
        patch.setattr(store, "delete", delete_one_and_die)
        with pytest.raises(StoreUnavailable):
            run_upgrade(context)
    assert exported_prices(context) == before

    def delete_slowly(*arguments, delete=store.delete):
        context.clock.advance(seconds=10)
        delete(*arguments)

    monkeypatch.setattr(store, "delete", delete_slowly)
    turns = 1
    while not run_upgrade(context, deadline=context.clock.now() + timedelta(minutes=13)).finished:
        turns += 1
    assert turns > 1
    assert exported_prices(context) == before
    assert (list(store.scan(PRICES)), step_named("upgrade").plan(progress)) == ([], [])


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_an_old_offers_history_goes_on(context, is_upgraded):
    offer = min(context.store.scan(OFFERS), key=lambda offer: (offer.first_seen, offer.external_id))
    before = points_of(context.store, offer)
    if is_upgraded:
        run_upgrade(context)
    context.clock.advance(days=1)
    offer = store_sighting(context, replace(offer, price=Decimal(7), seen_at=context.clock.now()))
    assert points_of(context.store, offer) == [*before, offer.point(context.today)]
    assert offer_history(context.store, offer, since=before[-1].day)[0].price == before[-1].price


def test_the_first_morning_carries_the_past_into_the_markets_history(context):
    make_report(context, load_catalog(context))
    rows = list(history_table(open_history(context), ExportScope()))
    stored = {(point["site"], point["external_id"], point["date"]): point["price"] for point in records("prices")}
    priced = [row for row in rows if row["price"] and (row["site"], row["offer_id"], row["date"]) in stored]
    assert len({row["date"] for row in priced}) == 3
    assert all(row["stated_price"] == stored[row["site"], row["offer_id"], row["date"]] for row in priced)
    assert all(row["our_price"] for row in rows)
    assert all(change["site"] for change in changes_table(open_history(context), ExportScope()))
