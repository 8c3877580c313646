"""The market's history in the bucket. The stage fails a test in which a function does what its role forbids."""

from pricedawn.jobs.history import pieces
from pricedawn.jobs.history.market_history import open_history
from pricedawn.jobs.history.period_exports import ExportScope, changes_table, history_table
from pricedawn.settings.product_filter import ProductFilter
from tests.support.builders import gtin
from tests.support.shop import product_page


def test_each_morning_joins_the_history_and_one_product_can_be_read(town, stage, monkeypatch):
    monkeypatch.setattr(pieces, "SKUS_IN_A_PIECE", 1)
    shop = town.open_shops()
    town.night_and_morning()
    shop.replies["/p/2"] = product_page("S2", gtin=gtin(2), price="9000")
    town.go_to(0, 5, days=1)
    town.night_and_morning()

    history = open_history(stage.context)
    [change] = changes_table(history, ExportScope())
    assert (change["date"], change["kind"], change["before"], change["after"]) == ("2030-03-05", "cut", "10000", "9000")
    one = ExportScope(only=ProductFilter(sku=change["sku"]))
    rows = history_table(open_history(stage.context), one)
    assert [(row["price"], row["verdict"]) for row in rows] == [("10000", "lose"), ("9000", "lose")]


def test_a_range_of_a_file_ends_with_the_file(stage):
    stage.bucket.write("history/digits", b"0123456789")
    found = [stage.bucket.read_range("history/digits", start, 4) for start in (2, 8, 20)]
    assert found == [b"2345", b"89", b""]
    assert stage.bucket.read_range("history/missing", 0, 4) is None
