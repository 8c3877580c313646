from contextlib import suppress

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pricedawn.language.errors import UserError
from pricedawn.language.problem import in_words
from pricedawn.model.product import CatalogProblem
from pricedawn.text.prices import parse_price
from tests.support.catalogs import places_of, prices_of, read, workbook


def column(currency, cells, **options):
    return read(
        "sku|title|price\n" + "".join(f"P{n}|Bruma|{cell}\n" for n, cell in enumerate(cells)), currency, **options
    )


@pytest.mark.parametrize(
    ("currency", "cells", "amounts"),
    [
        ("CLP", ["54.990", "$39.990", "1.254.990", "990", "39990.0"], ["54990", "39990", "1254990", "990", "39990"]),
        ("CLP", ["54,990", "$ 9.990.-", "CLP 5 990", "12.990,00"], ["54990", "9990", "5990", "12990"]),
        ("ARS", ["3350.0", "9555.01"], ["3350", "9555.01"]),
        ("ARS", ["3.350", "990"], ["3350", "990"]),
        ("EUR", ["1.204", "3,20 €", "1 204,50"], ["1204", "3.2", "1204.5"]),
        ("EUR", ["1,204", "3.20"], ["1204", "3.2"]),
        ("EUR", ["1.204", "0.125"], ["1.204", "0.125"]),
        ("USD", ["1,299", "US$5"], ["1299", "5"]),
        ("USD", ["12.500", "9.99"], ["12.5", "9.99"]),
        ("PEN", ["S/. 12.50", "S/ 1,250.00"], ["12.5", "1250"]),
        ("CHF", ["1'204.50"], ["1204.5"]),
        ("CHF", ["1'204.500", "0.125"], ["1204.5", "0.125"]),
        ("COP", ["1'299.900", "$ 2’450.000", "1´299.900", "89.900"], ["1299900", "2450000", "1299900", "89900"]),
        ("COP", ["1'299.900,50", "1'299.900"], ["1299900.5", "1299900"]),
        ("MXN", ["$1'299,900", "1'299,900.50"], ["1299900", "1299900.5"]),
        ("PLN", ["12,50 zł"], ["12.5"]),
        ("EUR", ["1.20450E+03", "１２．５"], ["1204.5", "12.5"]),
        ("KWD", ["1.250"], ["1.25"]),
        ("EUR", ["5", "0", "N/A", "-", ""], ["5", None, None, None, None]),
    ],
)
def test_separators_are_decided_by_the_column_and_the_currency(currency, cells, amounts):
    catalog = column(currency, cells)
    assert (list(prices_of(catalog).values()), catalog.problems) == (amounts, ())


@pytest.mark.parametrize(
    ("currency", "cell", "other", "cause"),
    [
        ("EUR", "1.204", "15", "could be 1204 or about 1"),
        ("ARS", "3.350", "9555.01", "could be 3350"),
        ("CHF", "1'204.500", "15", "could be 1204500 or about 1204"),
        ("CLP", "54.99", "9990", "Write 54990"),
        ("CLP", "20 USD", "9990", "in USD, not CLP"),
        ("CLP", "€20", "9990", "in EUR, not CLP"),
        ("CLP", "-5000", "9990", "below zero"),
        ("CLP", "2 x 5000", "9990", "not a number"),
        ("CLP", "1.25E+06", "9990", "not a number"),
        ("CLP", "15%", "9990", "not a number"),
        ("CLP", "1.2.3", "9990", "not a number"),
        ("CLP", "9520000000011", "9990", "too large"),
    ],
)
def test_an_unclear_price_is_unknown_and_named_by_row_and_column(currency, cell, other, cause):
    catalog = column(currency, [cell, other])
    assert prices_of(catalog) == {"P0": None, "P1": other}
    assert places_of(catalog) == [(2, "price")]
    assert cause in catalog.problems[0].message


@pytest.mark.parametrize("currency", ["COP", "CLP", "MXN"])
@pytest.mark.parametrize("text", ["1'299.900", "$ 1´299,900", "1.299.900", "1,299,900.00", "1 299 900"])
def test_a_cell_and_a_page_read_an_amount_alike(text, currency):
    assert column(currency, [text]).products[0].price == parse_price(text, currency).amount == 1299900


def test_a_bad_cell_is_told_in_the_readers_language_and_quoted_as_it_is():
    (problem,) = column("CLP", ["Seat, row 4, left"]).problems
    assert str(problem) == 'catalog.csv, row 2, column "price": "Seat, row 4, left" is not a number.'
    assert in_words(problem.problem, "es") == (
        'catalog.csv, fila 2, columna "price": "Seat, row 4, left" no es un número.'
    )


def test_a_missing_field_is_named_in_the_readers_language():
    with pytest.raises(UserError) as raised:
        read("sku,title\nA,Bruma\n")
    assert 'ninguna columna se llama "precio"' in in_words(raised.value.problem, "es")


def test_a_problem_that_was_stored_in_english_still_opens():
    problem = msgspec.json.decode(b'{"file": "a.csv", "row": 2, "message": "no price."}', type=CatalogProblem)
    assert (str(problem), problem.cause) == ("a.csv, row 2: no price.", "no price.")


@pytest.mark.parametrize(("separator", "amount"), [(".", "1.204"), (",", "1204")])
def test_a_setting_settles_an_ambiguous_number(separator, amount):
    assert prices_of(column("EUR", ["1.204"], decimal_separator=separator)) == {"P0": amount}


def test_another_column_of_amounts_shows_the_decimal_mark():
    assert prices_of(read("sku;title;price;cost\nA;Bruma;1.204;800,50\n", "EUR")) == {"A": "1204"}


def test_a_workbooks_number_is_never_taken_for_thousands():
    assert prices_of(read(workbook(List=[["sku", "title", "price"], ["A", "a", 1.204]]), "EUR")) == {"A": "1.204"}


def test_pesos_that_a_spreadsheet_took_for_decimals_are_all_unknown():
    content = workbook(List=[["sku", "title", "price"], ["A", "a", 54.99], ["B", "b", 55]])
    assert prices_of(read(content)) == {"A": None, "B": None}


@given(st.text("sku,title;price\n\"019.$-+E' ", max_size=60) | st.text(max_size=20))
def test_no_cell_crashes_the_reader_or_gives_a_price_below_zero(cell):
    with suppress(UserError):
        catalog = read(f"sku|title|price|cost|stock|gtin\nA|a|{cell}|{cell}|{cell}|{cell}\n".encode(errors="replace"))
        assert all(product.price is None or product.price > 0 for product in catalog.products)
