import csv
import io
from datetime import datetime

import pytest
from openpyxl import load_workbook

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.report import sheets
from pricedawn.report.csv_table import write_csv
from tests.support.builders import gtin
from tests.support.market import Market, make_product


def workbook_of(shop):
    shop.report()
    return load_workbook(io.BytesIO(shop.file("report.xlsx")))


def first_row(sheet):
    return {header.value: cell for header, cell in zip(sheet[1], sheet[2], strict=True)}


def test_the_workbook_has_real_numbers_text_barcodes_filters_and_frozen_headers(market):
    shop = market(make_product("007", cost="6000", gtin=gtin(1), units_sold=3))
    shop.see("lila", "8000", "007")
    book = workbook_of(shop)
    row, todo = first_row(book["Products"]), first_row(book["To do"])
    assert [row[name].value for name in ("SKU", "Barcode", "Our price", "Gap")] == ["007", gtin(1), 10000, 0.25]
    assert row["Seen"].value == datetime.fromisoformat("2030-03-04 01:00")
    assert row["Rival's page"].hyperlink.target == "https://lila.example/p/o-007"
    assert [todo[name].value for name in ("Suggested", "At stake", "Margin at suggested")] == [8000, 6000, 0.25]
    assert all(sheet.freeze_panes and sheet.auto_filter.ref for sheet in book.worksheets[1:])


@pytest.mark.parametrize("text", ['=HYPERLINK("x")', "{=1+1}", "<r><t>x</t></r>", "<r></si></r>", "external:c:/x"])
def test_no_text_becomes_a_formula_markup_or_a_link_in_the_workbook(market, text):
    shop = market(make_product(title=text))
    shop.see("lila", "8000", title=text, url=text)
    row = first_row(workbook_of(shop)["Rival offers"])
    for name in ("Product", "Rival's listing", "Rival's page"):
        assert (row[name].data_type, row[name].value.strip(), row[name].hyperlink) == ("s", text, None)


def test_a_sheet_that_is_cut_short_says_so_and_products_never_are(market, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_ROWS", 1)
    shop = market(make_product(), make_product("B"))
    shop.see("lila", "8000")
    shop.see("lila", "8000", "B")
    book = workbook_of(shop)
    assert (book["To do"].max_row, book["Products"].max_row) == (2, 3)
    assert any("“To do” lists its first" in (line or "") for line, _ in book["Summary"].values)


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        *((text, f"'{text}") for text in ("=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "＝1")),
        ("a;=1+1", "a;'=1+1"),
        ("a\r=1", "a\n'=1"),
        ("-1.50", "-1.50"),
        (None, ""),
        (["a", "b"], "a b"),
        ({"title": 0.5}, '{"title": 0.5}'),
    ],
)
def test_no_text_becomes_a_formula_in_csv(value, cell):
    file = io.StringIO()
    write_csv(file, ["x", "y"], [{"x": value, "y": 1}])
    assert list(csv.reader(io.StringIO(file.getvalue()))) == [["x", "y"], [cell, "1"]]


def from_export(market, export):
    context = market().context
    context.files.write("catalog.csv", export.encode())
    return Market(context, *load_catalog(context).products)


def lines(shop, name):
    return shop.file(name).decode().splitlines()


def test_the_price_file_has_only_changes_and_a_second_file_undoes_it(market):
    shop = market(make_product(), make_product("B"))
    shop.see("lila", "8000")
    shop.see("lila", "10000", "B")
    shop.report()
    assert lines(shop, "suggested-prices.csv") == ["sku,price", "A,8000"]
    assert lines(shop, "undo-prices.csv") == ["sku,price", "A,10000"]


def test_an_undo_file_outlives_a_second_report_made_after_the_import(market):
    shop = market()
    shop.see("lila", "8000")
    shop.report()
    shop.reprice("A", "8000")
    shop.report()
    assert lines(shop, "undo-prices.csv") == ["sku,price"]
    assert lines(shop, "undo-prices-before-010000.csv") == ["sku,price", "A,10000"]


SHOPIFY = """Handle,Title,Vendor,Option1 Name,Option1 Value,Variant SKU,Variant Price,Variant Compare At Price
bruma,Bruma,Casa,Size,50 ml,A,10000,
bruma,,,,100 ml,B,15000,
alba,Alba,Casa,Title,Default Title,C,7000,
"""


def test_a_shopify_product_goes_whole_with_its_options_and_nothing_else(market):
    shop = from_export(market, SHOPIFY)
    shop.see("lila", "14000", "B")
    shop.report()
    rows = list(csv.DictReader(lines(shop, "suggested-prices.csv")))
    prices = [(row["Handle"], row["Title"], row["Option1 Value"], row["Variant Price"]) for row in rows]
    assert prices == [("bruma", "Bruma", "50 ml", "10000"), ("bruma", "Bruma", "100 ml", "14000")]
    assert not {"Vendor", "Variant Compare At Price"} & rows[0].keys()


@pytest.mark.parametrize("export", [SHOPIFY.replace("50 ml", "=50"), SHOPIFY.replace("10000", "")])
def test_a_product_that_cannot_be_imported_safely_is_left_out_and_reported(market, export):
    shop = from_export(market, export)
    shop.see("lila", "14000", "B")
    assert any("1 suggested price is not in the file" in notice for notice in shop.report().notices)
    assert len(lines(shop, "suggested-prices.csv")) == 1


def test_sale_prices_have_files_of_their_own_so_that_no_blank_erases_a_price(market):
    export = (
        "ID,Type,SKU,Name,Published,Sale price,Regular price\n1,simple,A,Bruma,1,,10000\n2,simple,B,Alba,1,9000,12000\n"
    )
    shop = from_export(market, export)
    shop.see("lila", "8000")
    shop.see("lila", "8500", "B")
    shop.report()
    names = ("suggested-prices", "suggested-sale-prices", "undo-sale-prices")
    assert [[line.split(",")[-1] for line in lines(shop, f"{name}.csv")] for name in names] == [
        ["Regular price", "8000"],
        ["Sale price", "8500"],
        ["Sale price", "9000"],
    ]
    shop.see("lila", "9000", "B")
    shop.report()
    assert shop.file("suggested-sale-prices.csv") is None


def test_a_row_added_by_hand_to_an_export_is_left_out_of_its_price_files(market):
    export = "ID,Type,SKU,Name,Sale price,Regular price\n1,simple,A,Bruma,,10000\n2,simple,B,Alba,9000,12000\n"
    shop = from_export(market, f"{export},simple,C,Sal,,10000\n")
    for sku in "ABC":
        shop.see("lila", "8000", sku)
    assert any("1 suggested price is not in the file" in notice for notice in shop.report().notices)
    assert lines(shop, "suggested-prices.csv") == ["ID,Regular price", "1,8000"]
    assert lines(shop, "suggested-sale-prices.csv") == ["ID,Sale price", "2,8000"]


def test_a_plain_lists_sale_stays_a_sale_under_its_regular_price(market):
    shop = from_export(market, "sku,title,price,sale price\nA,Bruma,10000,\nB,Alba,12000,9000\n")
    shop.see("lila", "8000")
    shop.see("lila", "15000", "B")
    shop.report()
    assert lines(shop, "undo-prices.csv") == ["sku,price", "A,10000"]
    assert lines(shop, "suggested-sale-prices.csv") == ["sku,sale_price", "B,11999"]
    assert lines(shop, "undo-sale-prices.csv") == ["sku,sale_price", "B,9000"]
