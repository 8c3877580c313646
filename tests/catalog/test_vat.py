from decimal import Decimal

import pytest

from pricedawn.catalog.vat import VatTerms
from pricedawn.language.errors import UserError
from tests.support.catalogs import places_of, prices_of, read, workbook

NET = VatTerms(prices_include_vat=False, shop_vat=Decimal("0.21"), tax_classes={"Reduced rate": Decimal("0.1")})
WOOCOMMERCE = """ID,Type,SKU,Name,Tax status,Tax class,Sale price,Regular price,Tags,Parent
1,simple,A,Vino,taxable,,8.00,10.00,,
2,simple,B,Libro,none,,,10.00,,
3,variable,C,Pan,taxable,reduced-rate,,,"horno, top",
4,variation,C1,Pan 1 kg,taxable,parent,,10.00,,C
5,simple,D,Leche,taxable,superreducido,,10.00,,
6,simple,E,Sello,taxable,zero-rate,,10.00,,
"""


def vats_of(catalog):
    return [None if product.vat is None else str(product.vat) for product in catalog.products]


@pytest.mark.parametrize(
    ("cell", "vat"),
    [("4%", "0.04"), ("21", "0.21"), ("0,21", "0.21"), ("10,5", "0.105"), ("IVA 10 %", "0.1"), ("Exento", "0")],
)
def test_a_rate_is_read_as_people_write_it(cell, vat):
    assert vats_of(read(f"sku;title;price;IVA\nA;a;1,00;{cell}\nB;b;1,00;\n", "EUR")) == [vat, None]


def test_a_workbooks_percentage_is_a_rate():
    content = workbook({"D2": "0%"}, List=[["sku", "title", "price", "% IVA"], ["A", "a", 1, 0.04]])
    assert vats_of(read(content, "EUR")) == ["0.04"]


@pytest.mark.parametrize("cells", [("1900", "3800", "950"), ("1", "2", "3"), ("0,42", "1,73", "2,10")])
def test_amounts_and_codes_are_no_rates(cells):
    catalog = read("sku;title;price;IVA\n" + "".join(f"{cell};a;9;{cell}\n" for cell in cells), "EUR")
    assert (vats_of(catalog), places_of(catalog)) == ([None] * 3, [(None, "IVA")])


def test_a_net_export_follows_its_tax_status_and_classes():
    catalog = read(WOOCOMMERCE, "EUR", vat=NET)
    assert prices_of(catalog) == {"A": "9.68", "B": "10", "C1": "11", "D": None, "E": "10"}
    assert catalog.products[0].shop_row.regular_price == Decimal("12.10")
    assert catalog.products[2].tags == ("horno", "top")
    assert catalog.ignored_columns == ()
    assert '"superreducido"' in catalog.problems[0].message


def test_a_gross_shop_that_switched_tax_off_keeps_its_vat():
    export = "Handle,Title,Variant SKU,Variant Price,Variant Taxable\na,a,A,1190,FALSE\nb,b,B,1190,FALSE\n"
    assert vats_of(read(export)) == [None, None]
    assert prices_of(read(export, vat=NET)) == {"A": "1190", "B": "1190"}


@pytest.mark.parametrize("vat", ["1.900", "19%"])
def test_of_price_vat_and_total_shoppers_pay_the_total(vat):
    catalog = read(f"Código;Producto;Precio;IVA;Total\nA;a;10.000;{vat};11.900\n")
    assert (prices_of(catalog), catalog.problems) == ({"A": "11900"}, ())


def test_a_total_of_stock_is_no_price():
    assert prices_of(read("sku;title;price;IVA;Stock;Total\nA;a;10.000;19%;3;30.000\n")) == {"A": "10000"}


def test_a_net_catalogue_takes_its_net_column():
    assert prices_of(read("sku;title;Precio neto\nA;a;1000\n", vat=NET)) == {"A": "1210"}


@pytest.mark.parametrize(
    ("top", "terms", "cause"),
    [
        ("Precios netos, no incluyen IVA\nsku;title;price", None, "lack VAT"),
        ("sku;title;Precio con IVA", NET, "include VAT"),
    ],
)
def test_a_file_that_contradicts_the_setting_is_refused(top, terms, cause):
    with pytest.raises(UserError, match=cause):
        read(f"{top}\nA;a;1000\n", vat=terms)


@pytest.mark.parametrize("title", ["Costos sin IVA", "Casa Neto", "Precios con IVA, costos netos"])
def test_other_titles_say_nothing_against_the_prices(title):
    assert prices_of(read(f"{title}\nsku;title;price\nA;a;1000\n")) == {"A": "1000"}


def test_tags_and_the_recommended_price_are_read_and_other_columns_are_named():
    catalog = read(
        "Código;Producto;PVP;Etiquetas;PVP recomendado;Pasillo;Vacía\nL;Leche;1,00;fría, top;1,09;3;\n", "EUR"
    )
    assert (catalog.products[0].tags, catalog.products[0].rrp) == (("fría", "top"), Decimal("1.09"))
    assert catalog.ignored_columns == ("Pasillo",)
