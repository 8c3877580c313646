"""`pricedawn match` and `pricedawn review`."""

import csv
import json

import pytest

from pricedawn.jobs.review.decisions import decisions
from pricedawn.jobs.review.spreadsheet import take_answers
from tests.support.builders import gtin
from tests.support.command import pricedawn_command
from tests.support.market import make_product

BRUMA = "Aurora Bruma EDP 50 ml"


@pytest.fixture
def tester(counter, tmp_path):
    """The rival puts our product's barcode on its tester."""
    (tmp_path / "catalog.csv").write_text(f"sku,title,price,gtin\n007,{BRUMA},10000,{gtin(1)}\n", encoding="utf-8")
    market = counter(make_product("007", title=BRUMA, gtin=gtin(1)))
    market.stock("o", f"={BRUMA} Tester", gtin=gtin(1))
    return market


def answers(market):
    return [(made.sku, made.offer_id, made.same) for _, made in decisions(market.context)]


def test_two_tables_are_matched_with_no_settings(tmp_path):
    (tmp_path / "ours.csv").write_text(f"sku,title\nA,{BRUMA}\n", encoding="utf-8")
    (tmp_path / "theirs.csv").write_text("id;title;price\n1;BRUMA Aurora Eau de Parfum 50ML;\n2;;5\n", encoding="utf-8")
    done = pricedawn_command("match", "ours.csv", "theirs.csv", "--json", cwd=tmp_path)
    record = json.loads(done.stdout)
    assert [record[field] for field in ("sku", "offer_id", "kind", "method")] == ["A", "1", "identical", "text"]
    assert "theirs.csv, row 3" in done.stderr


def test_another_size_is_priced_at_ours(tmp_path):
    (tmp_path / "ours.csv").write_text("sku,title\nA,Bruma 50 ml\n", encoding="utf-8")
    (tmp_path / "theirs.csv").write_text("id,title,price\n1,Bruma 100 ml,30\n", encoding="utf-8")
    done = pricedawn_command("match", "ours.csv", "theirs.csv", cwd=tmp_path)
    assert "another size: 15.00 at our size" in done.stdout


def test_a_match_is_explained_in_words(tmp_path):
    (tmp_path / "ours.csv").write_text(f"sku,title,gtin\nA,Bruma 50 ml,\nB,Faro,{gtin(1)}\n", encoding="utf-8")
    (tmp_path / "theirs.csv").write_text(f"id,title,gtin\n1,Bruma 50ML,\n2,Faro,{gtin(1)}\n", encoding="utf-8")
    shown = " ".join(pricedawn_command("match", "ours.csv", "theirs.csv", cwd=tmp_path).stdout.split())
    for phrase in ("name and details agree", "same size", "same barcode"):
        assert phrase in shown


def test_a_review_shows_both_sides_and_takes_an_answer(tester, tmp_path):
    done = pricedawn_command("-C", tmp_path, "review", input="perhaps\nu\nn\n")
    assert "That is no answer" in done.stdout
    assert "There is no answer to undo" in done.stdout
    assert "They differ in: tester" in done.stdout
    assert answers(tester) == [("007", "o", False)]
    assert pricedawn_command("-C", tmp_path, "review", "--undo", "lila", "o", "007").returncode == 0
    assert answers(tester) == []


def test_answers_come_back_in_the_exported_file(tester, tmp_path):
    path = tmp_path / "review.csv"
    assert pricedawn_command("-C", tmp_path, "review", "--export", path).returncode == 0
    (row,) = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert row["their_title"].startswith("'=")
    path.write_text("\r\n".join(map(";".join, (row, (row | {"answer": "Sí"}).values()))), encoding="cp1252")
    assert "Yes: 1." in pricedawn_command("-C", tmp_path, "review", "--from", path).stdout
    assert tester.identical() == {("007", "o"): "person"}


def test_a_sku_that_lost_its_zeros_to_a_spreadsheet_still_counts(tester):
    take_answers(tester.context, tester.catalog.products, b"site,offer_id,sku,answer\nLila,o,7,no\n", "review.csv")
    assert answers(tester) == [("007", "o", False)]


@pytest.mark.parametrize(
    ("row", "column"),
    [
        ("lila,p,007,maybe", "answer"),
        ("lola,p,007,no", "site"),
        ("lila,gone,007,no", "offer_id"),
        ("lila,p,8,no", "sku"),
        ("lila,p,007,yes\nlila,p,007,no", "answer"),
    ],
)
def test_a_bad_row_is_named_and_the_others_count(tester, row, column):
    tester.stock("p", BRUMA)
    content = f"site,offer_id,sku,answer\nlila,o,007,no\n{row}\n".encode()
    outcome = take_answers(tester.context, tester.catalog.products, content, "review.csv")
    assert [problem.column for problem in outcome.problems] == [column]
    assert answers(tester) == [("007", "o", False)]
