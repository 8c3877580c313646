"""An offer's history is kept as spells, and gives the points that a row for each day would."""

import random
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest

from pricedawn.jobs.admin.copy_store import copy_store
from pricedawn.jobs.history.offer_history import offer_history
from pricedawn.jobs.offers.batch import Batch
from pricedawn.jobs.offers.merging import merge_duplicates
from pricedawn.jobs.offers.writer import OfferWriter
from pricedawn.model.offer import Listing, Merge
from pricedawn.model.price_spells import from_day
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.sqlite import SqliteStore
from pricedawn.store.tables.offers import ALIASES, FILED_SPELLS, MERGES, OFFERS
from tests.support.history import points_of

SITE = "lila"


@pytest.fixture
def context(workspace):
    return workspace('lila = "https://lila.example"')


@pytest.fixture
def other(context, tmp_path, cleanup):
    store = SqliteStore(tmp_path / "other.db")
    cleanup.callback(store.close)
    return replace(context, store=store)


def see(context, price, sku="A", *, days=0, hours=0, **fields):
    """Let time pass, and read the offer as the crawl does."""
    context.clock.advance(days=days, hours=hours)
    batch = Batch(context.store, SITE)
    listing = Listing(url=f"https://lila.example/{sku}", sku=sku, price=Decimal(price), currency="CLP", **fields)
    (external_id,) = OfferWriter(context, batch, signs={}).record(sku, [listing], ())
    batch.save()
    return context.store.get(OFFERS, SITE, external_id)


def prices(context, offer):
    return [int(point.price) for point in points_of(context.store, offer)]


def changes(context, offer):
    stored = context.store.get(OFFERS, SITE, offer.external_id)
    return [int(spell.price) for spell in offer_history(context.store, stored)]


def fail_at_write(patch, store, number):
    """Make the store die at that write from now on."""
    writes = iter(range(1000))

    def dying(method):
        def write(*arguments):
            if next(writes) >= number:
                raise StoreUnavailable("killed")
            method(*arguments)

        return write

    patch.setattr(store, "put", dying(store.put))
    patch.setattr(store, "delete", dying(store.delete))


def test_a_price_that_stays_is_one_spell_and_a_night_unseen_is_a_gap(context):
    first_day = context.today
    for days in (0, 1, 1, 2, 1):
        offer = see(context, 100, days=days)
    spells = offer_history(context.store, offer)
    assert [((each.first_day - first_day).days, (each.last_day - first_day).days) for each in spells] == [
        (0, 2),
        (4, 5),
    ]
    assert list(context.store.scan(FILED_SPELLS)) == []


def test_every_change_of_a_day_is_kept_with_its_time_and_the_last_is_the_days_price(context):
    seen = [see(context, price, hours=1, was_price=Decimal(200)) for price in (100, 90, 100, 80, 70, 60)]
    spells = offer_history(context.store, seen[-1])
    assert [(each.price, each.began_at, each.was_price) for each in spells] == [(o.price, o.seen_at, 200) for o in seen]
    assert prices(context, seen[-1]) == [60]


@pytest.mark.parametrize("seed", range(12))
def test_whatever_the_clock_does_each_day_has_the_price_that_was_written_last(context, seed):
    chance = random.Random(seed)
    expected = {}
    for _ in range(80):
        days = chance.choice([0, 0, 1, 1, 1, 1, 2, 9, -1, -9])
        offer = see(context, chance.choice([100, 100, 100, 90]), days=days, hours=chance.choice([-1, 0, 1]))
        expected[context.today] = offer.price
        assert [(point.day, point.price) for point in points_of(context.store, offer)] == sorted(expected.items())
        recent = offer_history(context.store, offer, since=context.today)
        whole = from_day(offer_history(context.store, offer), context.today)
        assert [(each.last_day, each.state) for each in recent] == [(each.last_day, each.state) for each in whole]


def test_recent_days_are_read_from_the_offer_alone(context):
    for price in (1, 2, 3, 4, 5, 5, 6):
        offer = see(context, price, days=1)
    assert [spell.price for spell in offer_history(None, offer, since=context.today - timedelta(1))] == [5, 6]


@pytest.mark.parametrize("write", range(5))
def test_a_kill_while_spells_are_filed_loses_and_doubles_nothing(context, monkeypatch, write):
    for price in (1, 2, 3, 4):
        see(context, price, days=1)
    with monkeypatch.context() as patch:
        fail_at_write(patch, context.store, write)
        with pytest.raises(StoreUnavailable):
            see(context, 5, days=1)
    see(context, 5)
    offer = see(context, 6, days=1)
    assert prices(context, offer) == changes(context, offer) == [1, 2, 3, 4, 5, 6]


def test_an_offer_that_gets_its_old_id_without_an_alias_keeps_its_history(context):
    see(context, 100)
    context.store.delete(ALIASES, SITE, [alias.name for alias in context.store.query(ALIASES, SITE)])
    assert prices(context, see(context, 90, days=1)) == [100, 90]


@pytest.mark.parametrize("write", range(15))
def test_a_merge_that_is_killed_anywhere_keeps_both_histories(context, monkeypatch, write):
    for price in (1, 2, 3, 4, 5, 6):
        kept = see(context, price, days=1)
    see(context, 60, "B", hours=-1)
    see(context, 6, "B", hours=1)
    for price in (7, 8, 9, 10, 11):
        dropped = see(context, price, "B", days=1)
    context.store.put(MERGES, [Merge(site=SITE, external_id=dropped.external_id, into=kept.external_id)])
    with monkeypatch.context() as patch:
        fail_at_write(patch, context.store, write)
        with pytest.raises(StoreUnavailable):
            merge_duplicates(context, SITE)
    merge_duplicates(context, SITE)
    assert prices(context, kept) == list(range(1, 12))
    assert changes(context, kept) == [1, 2, 3, 4, 5, 60, 6, 7, 8, 9, 10, 11]
    assert {item.external_id for item in context.store.scan(FILED_SPELLS)} == {kept.external_id}


def test_copies_both_ways_keep_what_each_store_saw(context, other):
    for price in (1, 2, 3, 4, 5, 6):
        see(context, price, days=1)
    copy_store(context.store, other.store, context.clock.now())
    see(other, 7, days=1)
    see(context, 8, days=1)
    see(other, 9, days=1)
    offer = see(context, 8, hours=1)
    for source, destination in ((context, other), (other, context)):
        copy_store(source.store, destination.store, context.clock.now())
        assert changes(destination, offer) == [1, 2, 3, 4, 5, 6, 7, 8, 9, 8]
        assert prices(destination, offer) == [1, 2, 3, 4, 5, 6, 7, 8, 8]
    assert not copy_store(context.store, other.store, context.clock.now()).written


def test_a_copy_misses_no_spell_that_the_source_files_meanwhile(context, other, monkeypatch):
    for price in (1, 2, 3, 4):
        offer = see(context, price, days=1)

    def scan_beside_a_crawl(table, scan=context.store.scan):
        if table is OFFERS:
            see(context, 5, days=1)
        return scan(table)

    monkeypatch.setattr(context.store, "scan", scan_beside_a_crawl)
    copy_store(context.store, other.store, context.clock.now())
    assert prices(other, offer) == [1, 2, 3, 4, 5]
