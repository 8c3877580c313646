from datetime import UTC, datetime
from decimal import Decimal

import pytest

from pricedawn.language.errors import UserError
from pricedawn.model.product import Product
from tests.support.builders import gtin
from tests.support.catalogs import places_of, prices_of, read, workbook

FEED = """<rss xmlns:g="http://base.google.com/ns/1.0"><channel><title>Aurora</title><item><g:id>A</g:id>
<title>Bruma</title><g:shipping><g:price>3000 CLP</g:price></g:shipping><g:price>54990 CLP</g:price>
<g:sale_price>49990 CLP</g:sale_price><g:availability>out_of_stock</g:availability>
<g:sale_price_effective_date>2030-03-01T00:00-0300/2030-03-10T23:59-0300</g:sale_price_effective_date>
</item></channel></rss>"""


def test_spanish_headers_in_any_case_give_every_field():
    catalog = read(
        "ID;CÓDIGO;Descripción;MARCA;Codigo de Barras;Precio venta (CLP);Precio neto;Costo;Existencias;Vendidos\n"
        f"1;007;Crema  de día;Lila;{gtin(1)[1:]};$11.900;10.000;6.000;1.200;35\n"
    )
    assert catalog.products == (
        Product(
            sku="007",
            title="Crema de día",
            brand="Lila",
            gtin=gtin(1),
            price=Decimal(11900),
            cost=Decimal(6000),
            stock=1200,
            units_sold=35,
        ),
    )


def test_odd_headers_can_be_mapped():
    assert prices_of(
        read("Llave,Cosa,Plata,price\nA,a,5000,1\n", columns={"sku": "llave", "title": "Cosa", "price": "Plata"})
    ) == {"A": "5000"}


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("sku,title,Plata\nA,a,1\n", {}, 'no column is headed "price".*"Plata"'),
        ("sku,title,Plata\nA,a,1\n", {"columns": {"price": "Platta"}}, 'Did you mean "Plata"'),
        ("sku,title,Precio (sin IVA)\nA,a,1\n", {}, "lacks VAT"),
        ("sku,title,price,Price\nA,a,1,2\n", {}, "columns 3 .* and 4"),
        ("title,price\na,1\n", {}, 'no column is headed "sku"'),
    ],
)
def test_a_missing_or_doubled_column_is_explained(text, options, cause):
    with pytest.raises(UserError, match=cause):
        read(text, **options)


def test_a_cost_with_vat_is_not_taken_for_a_net_one():
    catalog = read("sku,title,price,Costo (con IVA)\nA,a,5000,3000\n")
    assert (catalog.products[0].cost, places_of(catalog)) == (None, [(None, "Costo (con IVA)")])


def test_a_bad_row_costs_no_other_row():
    catalog = read(
        "sku,title,EAN,price\nPerfumes,,,\nA,a,9.52E+12,1000\n,b,,2000\nC,,,3000\nD,d,123,4000\n"
        "7.8E+12,e,,5000\nTotal,,,15000\n"
    )
    assert prices_of(catalog) == {"A": "1000", "D": "4000"}
    assert places_of(catalog) == [(3, "EAN"), (4, "sku"), (5, "title"), (6, "EAN"), (7, "sku")]
    assert str(catalog.problems[0]).startswith('catalog.csv, row 3, column "EAN": 9.52E+12 was rounded')


def test_a_sku_with_two_prices_has_none():
    catalog = read("sku,title,price\nA,a,1000\nA,a,2000\nB,b,3000\nB,b,3000\n")
    assert (prices_of(catalog), places_of(catalog)) == ({"A": None, "B": "3000"}, [(3, "sku")])


def test_drafts_are_left_out():
    assert prices_of(read("sku,title,price,Estado\nA,a,1000,Activo\nB,b,1000,Borrador\n")) == {"A": "1000"}


def test_a_table_to_match_needs_only_its_key_and_titles():
    assert prices_of(read("id,sku,title\n7,X,Bruma\n8,X,Faro\n", None, key="id")) == {"7": None, "8": None}


@pytest.mark.parametrize(("month", "day", "price"), [(2, 28, "54990"), (3, 4, "49990"), (3, 12, "54990")])
def test_a_feeds_sale_counts_only_while_it_runs(month, day, price):
    catalog = read(FEED, now=datetime(2030, month, day, tzinfo=UTC))
    assert (prices_of(catalog), catalog.products[0].stock) == ({"A": price}, 0)


def test_an_atom_feed_is_read_in_the_encoding_that_it_declares():
    feed = (
        '<?xml version="1.0" encoding="ISO-8859-1"?><feed xmlns="http://www.w3.org/2005/Atom" '
        'xmlns:g="http://base.google.com/ns/1.0"><entry><id>tag:1</id><g:id>A</g:id><title>Jabón</title>'
        '<link href="https://aurora.example/a"/><g:price>990 CLP</g:price></entry></feed>'
    )
    (product,) = read(feed.encode("latin-1")).products
    assert (product.sku, product.title, product.url) == ("A", "Jabón", "https://aurora.example/a")


def test_formulas_that_were_never_calculated_are_not_passed_over_in_silence():
    assert places_of(read(workbook(List=[["sku", "title", "price"], ["A", "a", "=1000*2"]]))) == [(None, "price")]


def test_a_feed_as_text_is_read_too():
    assert prices_of(read("id\ttitle\tprice\tsale_price\nA\tBruma\t15.00 USD\t12.50 USD\n", "USD")) == {"A": "12.5"}


@pytest.mark.parametrize(
    ("ends", "price"), [("31/12/2030", "4000"), ("01/02/2030", "5000"), ("02/04/2030", None), ("soon", None)]
)
def test_a_sales_date_matters_only_when_its_readings_disagree(ends, price):
    assert prices_of(read(f"sku,title,price,sale price,sale ends\nA,a,5000,4000,{ends}\n")) == {"A": price}


def test_an_unreadable_sale_price_does_not_leave_the_regular_one_standing():
    assert prices_of(read("sku,title,price,sale price\nA,a,5000,20% off\n")) == {"A": None}


def test_a_price_for_the_web_wins_over_the_one_beside_it():
    catalog = read(
        "SKU;Nombre;Precio Normal;Precio Internet;Precio Oferta\n"
        "A;a;10990;9990;\nB;b;10990;;\nC;c;10990;9990;8990\nD;d;10990;consultar;\nE;e;10990;0;\n"
    )
    assert prices_of(catalog) == {"A": "9990", "B": "10990", "C": "8990", "D": None, "E": "10990"}
    assert places_of(catalog) == [(5, "Precio Internet")]


@pytest.mark.parametrize(
    ("headers", "mapped", "price"),
    [
        ("Regular price,Current price", {}, "4000"),
        ("Precio normal,Precio actual", {}, "4000"),
        ("Costo,Precio web", {}, "4000"),
        ("P. Venta,P. Costo", {}, "5000"),
        ("Tienda,Precio web", {"price": "Tienda"}, "5000"),
    ],
)
def test_of_two_amounts_the_one_that_shoppers_pay_is_the_price(headers, mapped, price):
    assert prices_of(read(f"sku,title,{headers}\nA,a,5000,4000\n", columns=mapped)) == {"A": price}


@pytest.mark.parametrize(
    ("header", "cell", "listed"),
    [("Oferta", "4.500", True), ("Promo Navidad", "3990", True), ("Oferta", "sí", False), ("Descuento", "10", False)],
)
def test_an_unknown_column_that_looks_like_sale_prices_is_pointed_out(header, cell, listed):
    catalog = read(f"sku;title;price;{header}\nA;a;5000;{cell}\nB;b;6000;\n")
    assert prices_of(catalog) == {"A": "5000", "B": "6000"}
    assert places_of(catalog) == ([(None, header)] if listed else [])


def test_a_number_sign_tells_a_code_from_a_name():
    (product,) = read("Item #,Item,Part #,Price\n7,Bruma,BR-50,5000\n").products
    assert (product.sku, product.title, product.mpn) == ("7", "Bruma", "BR-50")


def test_a_list_that_goes_by_barcode_says_why_a_row_without_one_is_lost():
    (problem,) = read(f"Llave,title,EAN,price\n1,a,{gtin(1)},5000\n2,b,,5000\n").problems
    assert (problem.row, problem.column) == (3, "EAN")
    assert 'no column headed "SKU"' in problem.message


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Sal & Mar", "Sal & Mar"),
        ("Sal&nbsp;de&#32;caf&eacute; &amp; t&#233;", "Sal de café & té"),
        ("Sal\x0bfina <5 g", "Sal fina <5 g"),
        ("<![CDATA[Sal & Mar <5 &amp;]]>", "Sal & Mar <5 &amp;"),
    ],
)
def test_a_stray_mark_in_a_feed_costs_no_item(written, title):
    assert [product.title for product in read(FEED.replace("Bruma", written)).products] == [title]
