import pytest

from pricedawn.language.errors import UserError
from pricedawn.settings.parse import parse_settings
from tests.support.builders import settings_text


def parse(more, currency="CLP"):
    return parse_settings(settings_text(more=more).replace("CLP", currency).encode())


@pytest.mark.parametrize("currency", ["CLP", "ARS"])
@pytest.mark.parametrize(
    ("more", "advice"),
    [
        ("[rates]\nEUR = 1.050", "rates.EUR: 1.050 .* Write 1050, or 1.0500"),
        ('[rates]\nEUR = "1.050"', "Write 1050"),
        ("[pricing]\nundercut_amount = 1.000", "pricing.undercut_amount: .* Write 1000"),
        ('[[pricing.rules]]\nbrand = "Lila"\nundercut_amount = 2.500', "Write 2500"),
        ("[opportunities]\nfee_amount = 12.990", "Write 12990"),
    ],
)
def test_in_a_shop_of_pesos_a_point_before_three_digits_is_not_guessed(more, advice, currency):
    with pytest.raises(UserError, match=advice):
        parse(more, currency)


@pytest.mark.parametrize(
    ("currency", "foreign", "rate"),
    [("EUR", "GBP", "1.175"), ("BRL", "USD", "5.432"), ("CLP", "ARS", "1.045"), ("CLP", "EUR", "1.0500")],
)
def test_a_rate_that_can_only_mean_one_thing_is_taken(currency, foreign, rate):
    assert float(parse(f"[rates]\n{foreign} = {rate}", currency).rates[foreign]) == float(rate)


def test_a_net_catalogue_needs_the_shops_vat():
    with pytest.raises(UserError, match=r"shop\.vat: missing"):
        parse("[catalog]\nprices_include_vat = false")
