"""What changed since the last report, the price index, and the files that remember them."""

from datetime import timedelta
from email.message import EmailMessage

import pytest

from pricedawn.jobs.morning import report as morning_job
from pricedawn.jobs.morning import rivals
from pricedawn.jobs.morning.report import make_report
from pricedawn.jobs.review import overrides
from pricedawn.model.offer import Availability, Doubt
from pricedawn.model.product import Catalog
from tests.support.market import make_product

OUT = {"availability": Availability.OUT_OF_STOCK}


@pytest.fixture
def dawn(monkeypatch):
    """Makes the report, and gives what it was rendered from."""
    seen = []

    def write(context, morning, *rest):
        seen.append(morning)
        return (), EmailMessage()

    def run(shop):
        shop.report()
        return seen[-1]

    monkeypatch.setattr(morning_job, "write_report", write)
    return run


def moves(morning):
    return {(kind, change.quote.site_name, change.was) for kind, found in morning.changes.items() for change in found}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"price": "11000"}, {"price": "9000"}, {("new_loss", "lila", 11000), ("rival_cut", "lila", 11000)}),
        ({"price": "9000"}, {"price": "11000"}, {("new_win", "lila", 9000)}),
        ({"price": "9000"}, {"price": "9000", **OUT}, {("new_win", "lila", 9000), ("rival_out", "lila", 9000)}),
        ({"price": "9000", **OUT}, {"price": "9000"}, {("new_loss", "lila", None)}),
        ({"price": "9000"}, {"price": "8000"}, {("rival_cut", "lila", 9000)}),
        (None, {"price": "9000"}, {("new_loss", "lila", None)}),
        ({"price": "9000"}, {"price": "9000"}, set()),
        ({"price": "9000"}, {"price": "8990"}, set()),
        ({"price": "9000"}, {"price": "7000", "doubts": (Doubt.RANGE,)}, set()),
    ],
)
def test_what_changed_overnight(market, dawn, before, after, expected):
    shop = market()
    for fields in (before, after):
        shop.next_day()
        if fields:
            shop.see("lila", **fields)
        shop.see("faro", "12000")
        shop.end_night()
        morning = dawn(shop)
    assert moves(morning) == moves(dawn(shop)) == expected


def test_a_long_outage_and_its_end_are_no_change_and_no_trend(market, dawn):
    shop, verdicts = market(), []
    for night in range(12):
        if night in (0, 11):
            shop.see("lila", "9000")
        shop.see("faro", "12000")
        shop.end_night("faro")
        morning = dawn(shop)
        verdicts.append(morning.comparisons[0].verdict)
        assert moves(morning) == set()
        assert not morning.overall or not morning.overall.trend
        shop.next_day()
    assert verdicts == ["lose"] * 3 + ["unknown"] * 8 + ["lose"]


def test_a_cut_made_during_an_outage_shows_when_it_ends(market, dawn):
    shop = market()
    shop.see("lila", "11000")
    for _ in range(4):
        dawn(shop)
        shop.next_day()
    shop.see("lila", "9000")
    assert ("new_loss", "lila", 11000) in moves(dawn(shop))


def test_a_new_site_and_an_ignored_one_are_no_change_in_the_market(market, dawn):
    shop = market(make_product(), make_product("B"))
    shop.see("faro", "12000")
    shop.see("faro", "9000", "B")
    shop.end_night("faro")
    dawn(shop)
    shop.next_day()
    shop.see("lila", "9000")
    shop.see("lila", "12000", "B")
    overrides.ignore_rival(shop.context, "faro", sku="B")
    assert moves(dawn(shop)) == set()


def test_our_own_cut_is_a_new_win_even_after_an_empty_catalogue(market, dawn):
    shop = market()
    shop.see("lila", "9000")
    dawn(shop)
    shop.next_day()
    make_report(shop.context, Catalog(products=()))
    shop.next_day()
    shop.reprice("A", "8000")
    [win] = dawn(shop).changes["new_win"]
    assert win.ours_was == 10000


def test_a_move_of_the_exchange_rate_is_no_cut(market, dawn):
    sites = 'lila = { url = "https://lila.example", currency = "USD" }'
    for rate in (900, 800):
        shop = market(sites=sites, more=f"[rates]\nUSD = {rate}")
        shop.next_day()
        shop.see("lila", "10", currency="USD")
        morning = dawn(shop)
    assert moves(morning) == set()


def test_the_index_is_a_geometric_mean_with_a_trend(market, dawn):
    shop = market(make_product(brand="Bruma", category="Perfumes"), make_product("B", brand="BRUMA"))
    shop.see("lila", "10000")
    shop.see("lila", "20000", "B")
    shop.next_day(7)
    shop.see("lila", "5000")
    shop.see("lila", "20000", "B")
    shop.see("faro", "8000")
    rows = {row.name: row for rows in dawn(shop).indices.values() for row in rows}
    assert {name: round(row.value) for name, row in rows.items()} == {
        "lila": 100,
        "faro": 125,
        "Bruma": 100,
        "Perfumes": 200,
    }
    assert rows["lila"].trend == pytest.approx(100 - 100 * 0.5**0.5)
    assert rows["faro"].trend is None


@pytest.mark.parametrize(("units", "order"), [({}, "BA"), ({"stock": 50}, "AB"), ({"units_sold": 50}, "AB")])
def test_work_is_ordered_by_money_at_stake_or_else_by_gap(market, dawn, units, order):
    shop = market(make_product(**units), make_product("B", **dict.fromkeys(units, 1)))
    shop.see("lila", "9500")
    shop.see("lila", "7000", "B")
    assert "".join(item.product.sku for item in dawn(shop).todo) == order


def spells(morning):
    found = morning.comparisons[0].quotes[0].spells
    return [((spell.first - morning.day).days, (spell.last - morning.day).days, spell.price) for spell in found]


def test_a_morning_asks_for_no_history_that_the_offer_itself_holds(market, dawn, monkeypatch):
    shop, tables = market(), []
    query = shop.context.store.query
    monkeypatch.setattr(shop.context.store, "query", lambda t, *a, **k: tables.append(t.name) or query(t, *a, **k))
    monkeypatch.setattr(shop.context.store, "scan", pytest.fail)
    for price, reported in (("9000", True), ("9000", True), ("8000", False), ("8500", True), ("8500", True)):
        shop.next_day()
        shop.see("lila", price)
        morning = reported and dawn(shop)
    assert spells(morning) == [(-4, -3, 9000), (-2, -2, 8000), (-1, 0, 8500)]
    assert tables.count("price") == 0


def test_history_that_there_was_no_time_for_comes_later_unless_a_verdict_needs_it(market, dawn, monkeypatch):
    shop = market(make_product(), make_product("B"))
    for price in ("9000", None):
        shop.next_day()
        shop.see("lila", "9000")
        shop.see("lila", price, "B")
        shop.see("faro", "12000", "B")
    with monkeypatch.context() as hurry:
        hurry.setattr(rivals, "BACKFILL_FOR", timedelta(0))
        morning = dawn(shop)
    assert (spells(morning), morning.comparisons[1].why_unknown) == ([(0, 0, 9000)], "rival_silent")
    assert spells(dawn(shop)) == [(-1, 0, 9000)]


def test_history_files_stop_growing_and_are_rebuilt_when_damaged(market, dawn):
    shop = market()
    for night in range(46):
        shop.next_day()
        shop.see("lila", str(9000 + night))
        kept = spells(dawn(shop))
    for name in shop.context.files.names("history"):
        shop.context.files.write(name, b"torn")
    assert len(kept) == 43
    assert spells(dawn(shop)) == kept
