import json
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from pricedawn.cli.app import app
from tests.support.clock import FakeClock


@pytest.fixture
def clock():
    return FakeClock(datetime.now(UTC))  # the commands read the real one


@pytest.fixture
def run(desk, tmp_path):
    """Gives all that a command says, its error included."""

    def invoke(*words):
        result = CliRunner().invoke(app, ["-C", str(tmp_path), *map(str, words)])
        return " ".join(f"{result.output} {result.exception or ''}".split())

    return invoke


@pytest.fixture
def records(desk, tmp_path):
    def invoke(*words):
        result = CliRunner().invoke(app, ["-C", str(tmp_path), *words, "--json"], catch_exceptions=False)
        return [json.loads(line) for line in result.stdout.splitlines()]

    return invoke


def test_prices_are_approved_written_to_files_and_withdrawn(run, records, tmp_path):
    assert "add --confirm. Nothing was approved" in run("approve", "B", "A=7.990")
    assert "Approved: 2" in run("approve", "B", "A=7.990", "--confirm", "--by", "precios")
    (batch,) = records("ledger")
    assert (batch["approved_by"], batch["state"]) == ("precios", "approved")
    prices = [(row["sku"], row["old_price"], row["new_price"]) for row in records("ledger", batch["batch"])]
    assert prices == [("A", "10000", "7990"), ("B", "20000", "19000")]

    run("price-files", tmp_path / "out", "--batch", batch["batch"])
    new, undo = (path.read_text(encoding="utf-8-sig").split()[1:] for path in sorted((tmp_path / "out").iterdir()))
    assert (new, undo) == (["A,7990", "B,19000"], ["A,10000", "B,20000"])
    assert "exists" in run("price-files", tmp_path / "out", "--batch", batch["batch"])

    run("withdraw", batch["batch"])
    assert "3 open, 1 cannot_win" in run("todo")


def test_all_leaves_out_what_is_stale_and_what_cannot_win(desk, run, records):
    desk.see("faro", "15000", sku="B")
    said = run("approve", "--all")
    assert "B: faro has changed its price" in said
    assert {row["sku"] for row in records("todo", "--where", "view=approved")} == {"A", "007"}


def test_rows_are_put_aside_and_brought_back(run, records):
    assert "Snoozed: 2" in run("snooze", "--all", "--where", "brand=casa lila", "--days", 2)
    assert "Dismissed: 1. Already answered: 1" in run("dismiss", "007", "A")
    assert records("todo") == []
    assert "Back on the list: 2" in run("bring-back", "--all", "--where", "view=snoozed")
    assert {row["sku"] for row in records("todo")} == {"A", "B"}


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("approve", "Either name SKUs, or give --all"),
        ("approve A --where tag=top", "Either name SKUs"),
        ("approve --all --where marca=x", "write KEY=VALUE"),
        ("approve --all --where brand=", "write KEY=VALUE"),
        ("approve A=8900 A=8800", "named twice"),
        ("approve A=ocho B", "is not a price"),
        ("approve Z B", "Z: The latest list suggests no price"),
        ("snooze A Z", 'no price for "Z"'),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(run, records, words, said):
    assert said in run(*words.split())
    assert len(records("todo")) == 3


def test_the_list_says_what_held_a_suggestion_back(run):
    assert "D: We can't win above the margin floor, $2,700." in run("todo", "--where", "view=cannot_win")
