from decimal import Decimal

import pytest

from pricedawn.catalog.price_list import read_price_list
from pricedawn.language.errors import UserError
from tests.support.catalogs import places_of, workbook


def read(text, **options):
    return read_price_list(text.encode(), "list.csv", "CLP", **options)


@pytest.mark.parametrize("header", ["price", "Costo", "Precio neto", "Precio mayorista"])
def test_the_amount_may_be_headed_price_or_cost(header):
    assert read(f"Producto;{header}\nBruma;12.500\n").listings[0].price == 12500


def test_what_we_would_pay_wins_over_a_suggested_retail_price():
    assert read("title,PVP,Costo\nBruma,39990,20000\n").listings[0].price == 20000


def test_each_row_has_its_currency_and_stock():
    found = read("title,price,currency,stock\nA,20.50,usd,4\nB,12.500,,agotado\nC,5 €,,\nD,5,dinars,\n")
    assert [(item.price, item.currency, item.availability) for item in found.listings] == [
        (Decimal("20.50"), "USD", "in_stock"),
        (12500, "CLP", "out_of_stock"),
        (5, "EUR", "unknown"),
        (None, "CLP", "unknown"),
    ]
    assert places_of(found) == [(5, "price")]


@pytest.mark.parametrize(("header", "priced"), [("Precio", 12), ("Precio por caja", 12), ("Precio unitario", 1)])
def test_a_price_says_how_many_units_it_buys(header, priced):
    (item,) = read(f"Código;Producto;Unidades por caja;{header}\nA;Bruma;12;24.000\n").listings
    assert (item.price, item.units_per_case, item.units_priced) == (24000, 12, priced)


def test_a_case_of_unknown_size_is_not_priced_as_a_unit():
    found = read("title,case price,units per case\nA,24000,\nB,24000,several\n")
    assert (found.listings, {row for row, _ in places_of(found)}) == ((), {2, 3})


def test_two_prices_for_one_item_leave_none():
    assert [item.price for item in read("sku,title,price\nA,a,1000\nA,a,2000\n").listings] == [None]


def test_a_list_with_no_amounts_is_refused():
    with pytest.raises(UserError, match='"price" or "cost"'):
        read("sku,title\nA,a\n")


def test_a_barcode_that_a_spreadsheet_wrote_with_thousands_separators_is_read():
    content = b"title;ean;price\nCrema;9.520.070.001.109;100\nGel;9,520,070,001,192;100"
    assert [item.gtin for item in read_price_list(content, "list.csv", "CLP").listings] == [
        "09520070001109",
        "09520070001192",
    ]


@pytest.mark.parametrize(
    "header",
    ["PVP;Precio unitario", "Retail price;Unit price", "Precio de venta neto;Precio", "PVP (CLP);Precio lista"],
)
def test_a_retail_price_is_never_taken_beside_another_amount(header):
    assert read(f"Producto;{header}\nBruma;39.990;20.000\n").listings[0].price == 20000


def test_a_selling_price_alone_is_the_suppliers():
    assert read("Producto;Precio de venta\nBruma;20.000\n").listings[0].price == 20000


@pytest.mark.parametrize(
    ("header", "with_vat"),
    [
        ("Precio neto", False),
        ("Costo neto", False),
        ("Precio (+ IVA)", False),
        ("Wholesale price (ex VAT)", False),
        ("Precio con IVA", True),
        ("Precio mayorista (IVA incluido)", True),
        ("Cost incl. VAT", True),
    ],
)
def test_a_header_that_contradicts_the_vat_setting_is_refused_unless_its_column_is_named(header, with_vat):
    text = f"Producto;{header}\nBruma;20.000\n"
    with pytest.raises(UserError, match=f"prices_include_vat = {str(with_vat).lower()}"):
        read(text, includes_vat=not with_vat)
    assert read(text, includes_vat=with_vat).listings[0].price == 20000
    assert read(text, includes_vat=not with_vat, columns={"cost": header}).listings[0].price == 20000


@pytest.mark.parametrize(("header", "currency"), [("Price (€)", "EUR"), ("Precio (US$)", "USD"), ("Precio ($)", "CLP")])
def test_a_currency_sign_in_the_header_counts(header, currency):
    assert read(f"title;{header}\nBruma;2000\n").listings[0].currency == currency


def test_a_size_in_its_own_column_joins_the_title():
    found = read("Producto;Formato;Precio\nBruma;50 ml;9000\nBruma;100 ml;15000\nSal 1kg;1 KG;900\nTé;Unidad;900\n")
    assert [item.title for item in found.listings] == ["Bruma 50 ml", "Bruma 100 ml", "Sal 1kg", "Té"]
    assert found.problems == ()


@pytest.mark.parametrize(
    ("header", "cell"), [("U/Caja", "12"), ("Embalaje", "Caja x 12"), ("Embalaje", "12"), ("Case size", "12 x 50 ml")]
)
def test_a_cases_size_is_read_as_wholesalers_write_it(header, cell):
    assert read(f"Producto;{header};Precio caja\nBruma;{cell};24.000\n").listings[0].units_priced == 12


def test_the_unit_price_stands_in_for_that_of_a_case_of_no_known_size():
    (item,) = read("Producto;Precio caja;Precio unitario\nBruma;24.000;2.000\n").listings
    assert (item.price, item.units_priced) == (2000, 1)


def test_a_status_can_say_that_there_is_none():
    found = read("Producto;Precio;Estado\nA;2000;Agotado\nB;2000;Descontinuado\nC;2000;Activo\n")
    assert [item.availability for item in found.listings] == ["out_of_stock", "out_of_stock", "unknown"]


def test_an_amount_that_reads_both_ways_points_to_the_suppliers_own_setting():
    assert "decimal_separator for this supplier" in read("title;price\nA;1.204 EUR\n").problems[0].message


@pytest.mark.parametrize(("key", "priced"), [("cost", 1), ("case_price", 12)])
def test_the_settings_can_say_whether_an_amount_is_a_units_or_a_cases(key, priced):
    found = read("Producto;Unidades por caja;Precio neto\nBruma;12;2.000\n", columns={key: "Precio neto"})
    assert found.listings[0].units_priced == priced


def amounts(found):
    return [(item.price, item.currency) for item in found.listings]


def test_a_lower_offer_price_counts_and_one_that_cannot_be_read_leaves_the_price_unknown():
    found = read("Producto;Precio;Precio oferta\nA;30.000;21.000\nB;30.000;\nC;30.000;35.000\nD;30.000;20%\n")
    assert [item.price for item in found.listings] == [21000, 30000, 30000, None]
    assert (found.listings[0].was_price, places_of(found)) == (30000, [(5, "Precio oferta")])


@pytest.mark.parametrize("retail", ["PVP", "Precio", "Precio sugerido"])
def test_an_offer_beside_a_retail_price_is_named_and_not_guessed(retail):
    text = f"Producto;Costo;{retail};Precio oferta\nA;20.000;39.990;18.000\n"
    assert (amounts(read(text)), places_of(read(text))[0]) == ([(20000, "CLP")], (None, "Precio oferta"))
    assert read(text).unused_money == (retail,)
    assert amounts(read(text, columns={"sale_price": "Precio oferta"})) == [(18000, "CLP")]


@pytest.mark.parametrize("header", ["Precio", "Costo", "Precio mayorista"])
@pytest.mark.parametrize(
    ("title", "has_vat"), [("Valores netos", False), ("Prices + VAT", False), ("Precios con IVA incluido", True)]
)
def test_a_title_that_contradicts_the_vat_setting_is_refused(header, title, has_vat):
    text = f"{title}\nProducto;{header}\nA;21000\n"
    assert amounts(read(text, includes_vat=has_vat)) == [(21000, "CLP")]
    with pytest.raises(UserError, match="prices_include_vat"):
        read(text, includes_vat=not has_vat)


@pytest.mark.parametrize("header", ["Precio", "Costo", "Precio neto", "Precio por caja"])
def test_a_title_or_a_format_gives_the_currency(header):
    assert amounts(read(f"Lista de precios en USD\nProducto;{header}\nA caja x 6;21\n")) == [(21, "USD")]
    content = workbook({"B2": "[$USD] 0.00"}, List=[["Producto", header], ["A caja x 6", 21]])
    assert amounts(read_price_list(content, "list.xlsx", "CLP")) == [(21, "USD")]


def test_each_sheet_is_read_by_its_own_header_and_title():
    content = workbook(
        Notas=[["Pedidos al 555 0100"]],
        Perfumes=[["Código", "Producto", "Precio"], ["A", "Bruma", 21000], ["C", "Sal", 9000]],
        Cremas=[["Precios en USD"], ["Costo", "Nombre"], [6, "Crema"], ["6 o 7", "Gel"]],
        Antigua=[["Código", "Producto", "Precio"], ["C", "Sal", 8000]],
        Netos=[["Producto", "Precio neto"], ["Jabón", 1000]],
    )
    found = read_price_list(content, "list.xlsx", "CLP", includes_vat=True)
    assert amounts(found)[:3] == [(21000, "CLP"), (None, "CLP"), (6, "USD")]
    unread, bad_cell, two_prices = map(str, found.problems)
    assert "list.xlsx [Netos]" in unread
    assert bad_cell.startswith("list.xlsx [Cremas], row 4")
    assert "two prices" in two_prices
