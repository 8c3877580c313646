from decimal import Decimal

import pytest

from pricedawn.text.contents import contents_of


@pytest.mark.parametrize(
    ("title", "amount", "unit"),
    [
        ("Café molido 250 g", "0.25", "kilo"),
        ("Arroz 1,5 kg", "1.5", "kilo"),
        ("Bebida 1.500 ml", "1.5", "litre"),
        ("Cerveza 6 x 330 ml", "1.98", "litre"),
        ("Leche entera 1 L pack 6", "6", "litre"),
        ("Bruma EDP 100 ml / 3.4 fl oz", "0.1", "litre"),
        ("Yogur 15 g de proteína 200 g", "0.2", "kilo"),
        ("Bolsa 500 g azúcar", "0.5", "kilo"),
        ("Huevos 12 unidades", "12", "unit"),
        ("Paracetamol 500 mg 20 comprimidos", "20", "unit"),
    ],
)
def test_a_title_gives_its_whole_contents(title, amount, unit):
    assert contents_of(title) == (Decimal(amount), unit)


@pytest.mark.parametrize(
    "title",
    [
        None,
        "Bar with 20g protein",
        "Secador VS-2200",
        "Té 20 bolsitas 40 g",
        "Champú 400 ml + mascarilla 200 ml",
        "Hervidor 1,7 l 2200 W",
    ],
)
def test_a_title_that_is_silent_or_reads_two_ways_gives_none(title):
    assert contents_of(title) is None
