from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest

from pricedawn.language.errors import UserError
from pricedawn.model.offer import Alias, Description, Doubt, PricePoint
from pricedawn.model.site import SiteRecord
from pricedawn.store.migrations import migrate
from pricedawn.store.table import CONTROL, ItemTooLarge, Table
from pricedawn.store.tables.control import FORMAT, SITES, StoreFormat
from pricedawn.store.tables.offers import ALIASES, DESCRIPTIONS, OFFERS, PRICES, history_of
from pricedawn.store.versions import version_of
from tests.support.builders import gtin, make_offer
from tests.support.clock import START


@dataclass(frozen=True)
class Note:
    name: str
    count: int = 0
    until: datetime | None = None


NOTES = Table("note", Note, lambda note: ("notes", note.name), expires=lambda note: note.until)


def test_an_item_comes_back_as_it_was_put(store):
    offer = make_offer(price="1299.90", title="Ñandú '); DROP TABLE items; -- 香水", doubts=(Doubt.RANGE,))
    store.put(OFFERS, [offer])
    found = store.get(OFFERS, "lila", "o1")
    assert found == offer
    assert str(found.price) == "1299.90"


def test_tables_and_partitions_are_apart(store):
    store.put(OFFERS, [make_offer("lila", "o1")])
    assert store.get(OFFERS, "faro", "o1") is None
    assert store.get(DESCRIPTIONS, "lila", "o1") is None
    assert list(store.query(OFFERS, "lil")) == []


def test_the_later_of_two_items_with_one_key_wins(store):
    store.put(NOTES, [Note("a", 1), Note("a", 2)])
    assert list(store.query(NOTES, "notes")) == [Note("a", 2)]


def test_get_many_takes_any_number_of_keys_doubled_or_missing(store):
    store.put(NOTES, [Note(f"n{n}") for n in range(150)])
    found = store.get_many(NOTES, "notes", ["n0", *(f"n{n}" for n in range(160))])
    assert set(found) == {f"n{n}" for n in range(150)}
    assert store.get_many(NOTES, "notes", []) == {}


def test_a_long_partition_comes_whole_and_in_order_while_it_is_written_to(store):
    names = [f"{n:04}" for n in range(1100)]
    store.put(NOTES, map(Note, reversed(names)))
    seen = []
    for note in store.query(NOTES, "notes"):
        seen.append(note.name)
        if note.name.endswith("00"):
            store.put(NOTES, [replace(note, count=1)])
    assert seen == names


def test_a_query_narrows_by_prefix_and_start(store):
    store.put(NOTES, map(Note, ["a#1", "a#2", "a#ñ", "a%", "ab#1", "b#1"]))

    def names(**narrowing):
        return [note.name for note in store.query(NOTES, "notes", **narrowing)]

    assert names(prefix="a#") == ["a#1", "a#2", "a#ñ"]
    assert names(start="ab#1") == ["ab#1", "b#1"]
    assert names(prefix="a#", start="a#2") == ["a#2", "a#ñ"]
    assert names(prefix="a#", start="b") == []


def test_an_offer_has_one_price_point_a_day(store):
    def point(day, price):
        return PricePoint(site="lila", external_id="o1", day=date(2030, 3, day), price=Decimal(price))

    store.put(PRICES, [point(10, 7), point(9, 5)])
    store.put(PRICES, [point(10, 6)])
    assert list(store.query(PRICES, history_of("lila", "o1"))) == [point(9, 5), point(10, 6)]


def test_the_barcode_index_spans_sites_and_follows_changes(store):
    store.put(OFFERS, [make_offer("lila", gtin=gtin(1)), make_offer("faro", gtin=gtin(1)), make_offer("sol")])
    assert sorted(store.offers_with_gtin(gtin(1))) == [("faro", "o1"), ("lila", "o1")]
    store.put(OFFERS, [make_offer("lila", gtin=gtin(2))])
    store.delete(OFFERS, "faro", ["o1", "never there"])
    assert store.offers_with_gtin(gtin(1)) == []
    assert store.offers_with_gtin(gtin(2)) == [("lila", "o1")]


def test_scan_gives_every_partition_of_one_table(store):
    aliases = {Alias("lila", "sku:1", "o1"), Alias("faro", "sku:1", "o2"), Alias("faro", "sku:2")}
    store.put(ALIASES, aliases)
    store.put(OFFERS, [make_offer()])
    assert set(store.scan(ALIASES)) == aliases


def test_racing_updates_lose_nothing(store):
    def count(_):
        store.update(NOTES, "notes", "n", lambda note: Note("n", note.count + 1 if note else 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(40)))
    assert store.get(NOTES, "notes", "n").count == 40


def test_an_update_that_raises_writes_nothing(store):
    def refuse(_):
        raise LookupError

    record = SiteRecord(key="k", name="lila", url="https://lila.example/")
    store.put(SITES, [record])
    with pytest.raises(LookupError):
        store.update(SITES, CONTROL, "k", refuse)
    assert store.update(SITES, CONTROL, "k", lambda old: replace(old, paused=True)) == replace(record, paused=True)


def test_expiry_spares_what_is_still_in_time(store):
    store.put(NOTES, [Note("old", until=START), Note("new", until=START + timedelta(days=2)), Note("forever")])
    store.expire(START + timedelta(days=1))
    assert {"new", "forever"} <= {note.name for note in store.query(NOTES, "notes")}


def test_an_item_too_large_for_dynamodb_is_refused_everywhere(store):
    with pytest.raises(ItemTooLarge):
        store.put(DESCRIPTIONS, [Description("lila", "o1", "x" * 400_000)])


def test_an_older_format_takes_each_step_once_even_when_cut_short(store):
    steps = []
    store.put(FORMAT, [StoreFormat(1)])

    def fail(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        migrate(store, "here", [lambda _: steps.append(2), fail])
    for _ in range(2):
        migrate(store, "here", [lambda _: steps.append(2), lambda _: steps.append(3)])
    assert steps == [2, 3]
    assert store.get(FORMAT, CONTROL, "format") == StoreFormat(3)


def test_a_newer_format_is_refused_and_left_alone(store):
    store.put(FORMAT, [StoreFormat(99)])
    with pytest.raises(UserError, match=r"here: the store has format 99.*Upgrade"):
        migrate(store, "here")
    assert store.get(FORMAT, CONTROL, "format") == StoreFormat(99)


def test_format_1_becomes_2_with_its_items_as_they_were(store):
    assert store.get(FORMAT, CONTROL, "format") == StoreFormat(2)
    store.put(FORMAT, [StoreFormat(1)])
    store.put(OFFERS, [make_offer()])
    migrate(store, "here")
    assert list(store.scan(OFFERS)) == [make_offer()]
    with pytest.raises(UserError, match="has format 2, and this pricedawn reads up to 1"):
        migrate(store, "here", migrations=())


def test_a_tables_version_changes_with_each_write_to_it_and_with_nothing_else(store):
    writes = [
        lambda: store.put(OFFERS, [make_offer()]),
        lambda: store.update(OFFERS, "lila", "o1", lambda offer: replace(offer, title="New")),
        lambda: store.delete(OFFERS, "lila", ["o1"]),
    ]
    for write in writes:
        before = version_of(store, [OFFERS])
        store.put(NOTES, [Note("other")])
        store.put(OFFERS, [])
        assert version_of(store, [OFFERS]) == before
        write()
        assert version_of(store, [OFFERS]) != before
