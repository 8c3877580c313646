import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pricedawn.formats.table import reading as table_module
from pricedawn.formats.table.reading import read_table
from pricedawn.language.errors import UserError
from tests.support.catalogs import workbook

CLEAN = "sku,title\n007,Jabón de día\nB2,Ñandú\n"
CELLS = [("007", "Jabón de día"), ("B2", "Ñandú")]


def table_of(content):
    return read_table(content.encode() if isinstance(content, str) else content, "list.csv", ["sku", "title", "price"])


def cells_of(content):
    return [row.cells for row in table_of(content).rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_usual_encodings_give_the_same_cells(encoding):
    assert cells_of(CLEAN.encode(encoding)) == CELLS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("title", ["Piña", "Champú", "Crema® 3,20 €", "Men’s shirt – blue", "AZÚCAR Nº 5"])
def test_a_few_accents_in_a_short_file_are_enough(title, encoding):
    assert cells_of(f"sku;title\nA;{title}\n".encode(encoding)) == [("A", title)]


def test_the_code_page_of_another_alphabet_is_read():
    assert cells_of("sku,title\nA,Шампунь для волос\n".encode("cp1251")) == [("A", "Шампунь для волос")]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Lista, de precios, 2030\n\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("B2", ",\nsku,title\nB2"),
        CLEAN.replace("007", '"=""007"""'),
        CLEAN.replace("B2", "B\x002"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_the_way_a_file_was_saved_changes_nothing(content):
    assert cells_of(content) == CELLS


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    assert [row.number for row in table_of('List\n\nsku,title\nA,"two\nlines"\n\nB,b\n').rows] == [4, 6]


def test_an_unclosed_quote_swallows_no_other_row():
    assert cells_of('sku,title\nA,"Bruma\nB,Faro\nC,"Lila, 50 ml"\n') == [
        ("A", "Bruma"),
        ("B", "Faro"),
        ("C", "Lila, 50 ml"),
    ]


@pytest.mark.parametrize("row", ["B,Faro,3,20,1", "B,Faro,3,20,"])
def test_a_row_split_by_an_unquoted_comma_is_listed_and_not_shifted(row):
    table = table_of(f"sku,title,price,cost\nA,Bruma,5,1\n{row}\nC,Lila,7,2\n")
    assert [row.cells[0] for row in table.rows] == ["A", "C"]
    assert [problem.row for problem in table.problems] == [3]


def test_a_workbook_is_read_from_the_sheet_with_the_header():
    content = workbook({"A3": "000"}, Notes=[["Read me", "first"]], List=[["2030"], ["SKU", "Price"], [7, 0.1 + 0.2]])
    assert cells_of(content) == [("007", "0.3")]


def test_a_second_sheet_of_products_is_not_passed_over_in_silence():
    rows = [["sku", "title", "price"], ["A", "Bruma", 1]]
    assert 'not sheet "Creams"' in str(table_of(workbook(Perfumes=rows, Creams=rows)).problems[0])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n\n", "empty"),
        (b"<!DOCTYPE html><title>Sign in</title>", "web page"),
        (b"\xd0\xcf\x11\xe0\xa1", "old .xls"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"%PDF-1.7", "not a table"),
        (CLEAN.encode("utf-16-le"), "Save it as CSV UTF-8"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cut short"),
        (b"<rss><channel><item>", "XML can't be read"),
        (b'<?xml version="1.0"?><!DOCTYPE r [<!ENTITY a "b">]><rss><item><id>&a;</id></item></rss>', "can't be read"),
    ],
)
def test_a_file_that_is_no_table_says_what_it_is(content, cause):
    with pytest.raises(UserError, match=f"list.csv: .*{cause}"):
        table_of(content)


@pytest.mark.parametrize(("limit", "value"), [("MAX_ROWS", 1), ("MAX_BYTES", 10)])
def test_a_file_past_a_limit_is_refused_and_not_cut_short(monkeypatch, limit, value):
    monkeypatch.setattr(table_module, limit, value)
    with pytest.raises(UserError, match=r"more than|larger than"):
        table_of(gzip.compress(CLEAN.encode()))


CELL = st.text('ab1 ,;|"\n', max_size=8).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(CELL, CELL), max_size=5), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_wrote_is_read_back(rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("sku", "title"), *rows])
    assert cells_of(text.getvalue()) == rows
