from decimal import Decimal

import pytest

from pricedawn.catalog.price_list import read_price_list
from pricedawn.model.errors import UserError
from tests.support.catalogs import places_of


def read(text):
    return read_price_list(text.encode(), "list.csv", "CLP")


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
    ]
    assert places_of(found) == [(5, "price")]


@pytest.mark.parametrize(("header", "priced"), [("Precio", 12), ("Precio por caja", 12), ("Precio unitario", 1)])
def test_a_price_says_how_many_units_it_buys(header, priced):
    (item,) = read(f"Código;Producto;Unidades por caja;{header}\nA;Bruma;12;24.000\n").listings
    assert (item.price, item.units_per_case, item.units_priced) == (24000, 12, priced)


def test_a_case_of_unknown_size_is_not_priced_as_a_unit():
    found = read("title,case price,units per case\nA,24000,\nB,24000,a dozen\n")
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
