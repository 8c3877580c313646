from decimal import Decimal

import pytest

from pricedawn.text.typed_price import read_typed_price


@pytest.mark.parametrize(
    ("text", "currency", "near", "amount"),
    [
        *((text, "CLP", 9000, "8990") for text in ("8990", "8.990", "8,990", " $ 8.990 ", "8\u202f990", "clp 8990")),
        ("8.990,00", "CLP", 9000, "8990"),
        ("1.254.990", "CLP", 9000, "1254990"),
        *((text, "EUR", 13, "12.50") for text in ("12,5", "12.50", "12,50 €", "12.500")),
        ("1.250", "EUR", 1300, "1250"),
        ("1.250,90", "EUR", 1300, "1250.90"),
        ("1.250", "KWD", 1, "1.250"),
    ],
)
def test_a_price_is_read_as_people_type_it(text, currency, near, amount):
    assert read_typed_price(text, currency, near=Decimal(near)) == Decimal(amount)


@pytest.mark.parametrize(
    "text", ["", "0", "-8990", "8,99", "89.90.0", "8990 o 7990", "10%", "1e4", "NaN", "USD 9", "9" * 13, "9" * 9999]
)
def test_anything_else_is_no_price(text):
    assert read_typed_price(text, "CLP", near=Decimal(9000)) is None
