"""Files whose cells, taken at face value, would give a wrong figure."""

import io

import pytest
from openpyxl import load_workbook

from pricedawn.formats.table.reading import read_table
from tests.support.catalogs import listed, places_of, prices_of, read, workbook

HEADER = ["Código", "Producto", "Precio", "Costo"]


def edited(content, edit):
    book = load_workbook(io.BytesIO(content))
    edit(book.active)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "Código;Producto;Precio;Costo US$\nA;a;39.990;21\n",
        "Código;Producto;Precio;Costo en dólares\nA;a;39.990;21\n",
        "Precios en CLP, costos en USD\nCódigo;Producto;Precio;Costo\nA;a;39.990;21\n",
        workbook({"D2": "[$USD] #,##0.00"}, List=[HEADER, ["A", "a", 39990, 21]]),
        workbook({"C2": "[$$-340A]#,##0", "D2": '"US$"\\ 0'}, List=[HEADER, ["A", "a", 39990, 21]]),
    ],
    ids=["sign", "word", "title", "format", "quoted format"],
)
def test_a_cost_in_dollars_is_not_taken_for_pesos(content):
    catalog = read(content)
    assert (prices_of(catalog), catalog.products[0].cost) == ({"A": "39990"}, None)
    assert [problem.message for problem in catalog.problems] == ["21 is in USD, not CLP. Convert it."]


@pytest.mark.parametrize("title", ["Tipo de cambio USD 950", "Lista TOP ventas", "Available in ALL stores"])
def test_a_title_that_only_mentions_a_currency_states_none(title):
    assert prices_of(read(f"{title}\nsku;title;price\nA;a;9990\n")) == {"A": "9990"}


def test_a_percentage_is_no_sale_price():
    catalog = read(workbook({"D2": "0%"}, List=[[*HEADER[:3], "Precio oferta"], ["A", "a", 39.99, 0.2]]), "EUR")
    assert (prices_of(catalog), catalog.problems[0].message) == ({"A": None}, "20% is a percentage, not an amount.")


@pytest.mark.parametrize("hidden_header", ["Precio", "Precio oferta", "Precio internet"])
def test_a_hidden_price_does_not_override_the_visible_one(hidden_header):
    def hide(sheet):
        sheet.column_dimensions["C"].hidden = sheet.column_dimensions["E"].hidden = True

    rows = [["Código", "Producto", hidden_header, "Precio de venta", "Costo"], ["A", "a", 29990, 39990, 9000]]
    product = read(edited(workbook(List=rows), hide)).products[0]
    assert (product.price, product.cost) == (39990, 9000)


def test_a_hyperlink_gives_its_address_when_links_are_asked_for():
    def link(sheet):
        sheet["B2"].hyperlink = "https://lila.example/1"

    content = edited(
        workbook(List=[["SKU", "a", "b"], ["A", "ver", '=HYPERLINK("https://faro.example/2","ver")']]), link
    )
    assert read_table(content, "a.xlsx", links=True).rows[0].cells[1:] == (
        "https://lila.example/1",
        "https://faro.example/2",
    )
    assert read_table(content, "a.xlsx").rows[0].cells[1] == "ver"


@pytest.mark.parametrize("second", ["Código;Producto;Precio;Costo", "SKU;Nombre;PVP;Coste;Marca"])
def test_a_second_table_goes_by_its_own_header(second):
    catalog = read(f"Código;Producto;Costo;Precio\nA;a;20000;39990\n\n{second}\nB;b;12990;6000\n")
    assert [(product.price, product.cost) for product in catalog.products] == [(39990, 20000), (12990, 6000)]


def test_two_stray_quotes_swallow_no_rows():
    catalog = read('sku,title,price\nA,"Monitor 24,99990\nB,Alba,990\nC,Tele 32",199990\n')
    assert prices_of(catalog) == {"A": "99990", "B": "990", "C": "199990"}


def test_a_cell_of_two_lines_with_commas_stays_one_cell():
    assert prices_of(read('sku,title,price\nA,"Taza, blanca\ngrande, honda",9990\n')) == {"A": "9990"}


@pytest.mark.parametrize("end", [b'Z,Zeta,"2.2', b"Z,Ze"])
def test_a_row_in_which_the_file_ends_is_left_out(end):
    catalog = read(listed(12) + end)
    assert (len(catalog.products), places_of(catalog)) == (12, [(14, None)])


def test_a_formulas_error_is_no_name():
    catalog = read("sku;title;price\n#REF!;a;9990\nB;#¿NOMBRE?;9990\nC;#1 Taza!;9990\n")
    assert (prices_of(catalog), places_of(catalog)) == ({"C": "9990"}, [(2, "sku"), (3, "title")])
