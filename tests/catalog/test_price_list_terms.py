import tomllib
from decimal import Decimal
from pathlib import Path

import pytest

from pricedawn.catalog.price_list import read_price_list
from pricedawn.language.errors import UserError
from tests.support.catalogs import workbook

LISTS = tomllib.loads(Path(__file__).with_name("supplier_lists.toml").read_text(encoding="utf-8"))


def figure(amount):
    return f"{amount.normalize():f}"


def quantity(amount):
    return f"{amount.count} {amount.of}".removesuffix(" as_priced")


def summary(item, currency="CLP"):
    if not item.price:
        return "none"
    terms = item.order_terms
    parts = [f"{figure(item.price)} {item.currency}".removesuffix(f" {currency}")]
    if item.units_per_case:
        priced = {item.units_per_case: "", 1: " by the unit"}.get(item.units_priced, f" by {item.units_priced}")
        parts.append(f"case {item.units_per_case}{priced}")
    if terms.least_order:
        parts.append(f"least {quantity(terms.least_order)}")
    parts += [f"{figure(volume.price)} from {quantity(volume.start)}" for volume in terms.volume_prices]
    if terms.lead_days is not None:
        parts.append(f"{terms.lead_days} days")
    if terms.least_amount:
        parts.append(f"orders from {figure(terms.least_amount.amount)} {terms.least_amount.currency}")
    return ", ".join(parts)


def outcome(case):
    currency = case.get("currency", "CLP")
    options = {key: case.get(key) for key in ("columns", "includes_vat")}
    try:
        found = read_price_list(case["text"].encode(), "list.csv", currency, **options)
    except UserError as error:
        return ["refused"], [error.problem.values["cause"].code]
    named = [problem.column or problem.cause.code for problem in found.problems]
    return [summary(item, currency) for item in found.listings], named


@pytest.mark.parametrize("name", LISTS)
def test_a_list_gives_its_costs_and_terms_or_names_what_is_unclear(name):
    assert outcome(LISTS[name]) == (LISTS[name]["read"], LISTS[name].get("named", []))


def read_book(formats=None, includes_vat=None, **sheets):
    return read_price_list(workbook(formats, **sheets), "list.xlsx", "CLP", includes_vat=includes_vat)


def test_a_fraction_is_a_discount_when_its_format_shows_a_percentage():
    found = read_book({"C2": "0%"}, Lista=[["Producto", "Precio", "Dto."], ["Gel", 2000, 0.1], ["Sal", 2000, 0.1]])
    gel, salt = found.listings
    assert (gel.price, gel.was_price, gel.order_terms.discount, salt.price) == (1800, 2000, Decimal("0.1"), None)
    assert str(found.problems[0]).startswith('list.xlsx, row 3, column "Dto.": "0.1" is no clear discount')


def test_naming_the_discount_takes_it_off_whatever_the_prices_header():
    text = b"Item,Your price,Extra\nSoap,10.00,15\n"
    assert read_price_list(text, "a.csv", "USD", columns={"discount": "Extra"}).listings[0].price == Decimal("8.50")


def test_codes_under_a_header_for_names_give_way_to_the_names():
    text = "Artículo;Denominación;Precio\n5001;Aceite 1 L;7.200\nA-52;Atún;2.400\n"
    found = read_price_list(text.encode(), "list.csv", "CLP")
    assert [(item.sku, item.title) for item in found.listings] == [("5001", "Aceite 1 L"), ("A-52", "Atún")]


def test_a_sheets_name_gives_its_currency_and_vat():
    rows = [["Producto", "Precio"]]
    sheets = {"Pesos": [*rows, ["A", 9000]], "Dólares": [*rows, ["B", 9]], "Sin IVA": [*rows, ["C", 9000]]}
    found = read_book(includes_vat=True, **sheets)
    assert [summary(item) for item in found.listings] == ["9000", "9 USD"]
    assert '[Sin IVA]: "Sin IVA" says that the prices lack VAT' in str(found.problems[0])


def test_a_title_and_a_sheets_name_that_disagree_on_the_currency_are_refused():
    with pytest.raises(UserError, match="EUR, USD"):
        read_book(EUR=[["Precios en USD"], ["Producto", "Precio"], ["A", 9]])


@pytest.mark.parametrize(("includes_vat", "read"), [(False, "9 USD"), (True, "none")])
def test_a_cells_format_may_state_its_currency_and_vat(includes_vat, read):
    found = read_book({"B2": '0.00" USD + IVA"'}, includes_vat, Lista=[["Producto", "Precio"], ["A", 9]])
    assert ([summary(item) for item in found.listings], len(found.problems)) == ([read], int(includes_vat))


def test_a_sheet_of_products_under_unknown_headers_is_named():
    found = read_book(
        Uno=[["Producto", "Precio"], ["A", 9000]],
        Dos=[["Producto", "1-11", "12+"], ["B", 9000, 8000]],
        Tres=[["Cosa", "Plata"], ["C", 1000], ["D", 2000], ["E", 3000]],
    )
    assert [summary(item) for item in found.listings] == ["9000", "9000, 8000 from 12"]
    assert ["[Tres]" in str(problem) for problem in found.problems] == [True]


def test_a_heading_is_a_brand_only_where_it_says_so_or_is_a_known_one():
    text = (
        "Producto;Precio;Stock\nCABELLO\nPeine;900;1\nMarca: Alba\nChampú 400 ml;2000;1\n"
        "BRISA\nChampú 400 ml;3000;1\nGel Duna 200 ml;1000;1\nOTROS\nEsponja;500;1\nLUNA\nLima;300;1\n"
    )
    found = read_price_list(text.encode(), "list.csv", "CLP", known_brands=lambda: frozenset({"brisa", "duna"}))
    assert [(item.brand, item.category, item.price) for item in found.listings] == [
        (None, "CABELLO", 900),
        ("Alba", "CABELLO", 2000),
        ("BRISA", "CABELLO", 3000),
        (None, "CABELLO", 1000),
        (None, "OTROS", 500),
        (None, "LUNA", 300),
    ]
    assert found.problems == ()
