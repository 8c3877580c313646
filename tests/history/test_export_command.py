import csv
import io

from tests.history.nights import day, night
from tests.support.command import pricedawn_command, records
from tests.support.market import make_product


def test_history_and_changes_are_printed_for_the_days_asked(market, tmp_path):
    shop = market(make_product(title="=SUM(A1)", brand="Bruma"))
    for price in ("9000", "8000", "8500"):
        night(shop, price)
    period = ("--from", day(1), "--to", day(1), "--brand", "bruma")
    (row,) = csv.DictReader(io.StringIO(pricedawn_command("-C", tmp_path, "export", "history", *period).stdout))
    assert list(row.values())[:5] == [str(day(1)), "A", "lila", "8000", "10000"]
    assert row["title"] == "'=SUM(A1)"
    (change,) = records("-C", tmp_path, "export", "changes", *period, "--format", "jsonl")
    assert list(change.values())[:6] == [str(day(1)), "A", "lila", "cut", "9000", "8000"]


def test_a_mistake_is_named_before_anything_is_printed(market, tmp_path):
    night(market(), "9000")
    for arguments, message in [
        (("history", "--from", day(2), "--to", day(1)), "before it begins"),
        (("changes", "--site", "lola"), "It has: faro, lila"),
        (("prices", "--from", day(0)), "Only history and changes"),
    ]:
        result = pricedawn_command("-C", tmp_path, "export", *arguments)
        assert (result.returncode, result.stdout) == (1, "")
        assert message in result.stderr


def test_a_filter_that_fits_no_product_is_named(market, tmp_path):
    night(market(make_product(brand="Bruma")), "9000")
    result = pricedawn_command("-C", tmp_path, "export", "history", "--brand", "bruma", "--brand", "Brumma")
    assert len(result.stdout.splitlines()) == 2
    assert result.stderr.splitlines() == ['Warning: The history has no product with the brand "Brumma".']
