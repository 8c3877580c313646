from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from pricedawn.model.money import decimals_of
from pricedawn.text.prices import Price, parse_price

MARKETS = (
    "es_CL:CLP es_AR:ARS es_MX:MXN es_CO:COP es_PE:PEN pt_BR:BRL en_US:USD en_IN:INR de_DE:EUR fr_FR:EUR de_CH:CHF"
)


@settings(derandomize=True, max_examples=300)
@given(st.integers(1, 10**10), st.sampled_from([*MARKETS.split(), "ja_JP:JPY", "pl_PL:PLN", "en_GB:KWD"]))
def test_a_price_as_its_country_writes_it_is_read_back(units, market):
    locale, currency = market.split(":")
    amount = Decimal(units).scaleb(-decimals_of(currency))
    assert parse_price(format_currency(amount, currency, locale=locale), currency) == Price(amount, currency)


@settings(derandomize=True, max_examples=300)
@given(st.text("0123456789.,' -e€$%٣²", max_size=30), st.booleans())
def test_any_text_gives_a_positive_amount_or_none(text, machine):
    price = parse_price(text, machine=machine)
    assert price is None or 0 < price.amount < 10**12


@pytest.mark.parametrize(
    ("text", "currency", "amount", "ambiguous"),
    [
        ("12.990", "CLP", "12990", False),
        ("12.99", "CLP", "12.99", True),
        ("12.990", "EUR", "12.99", False),
        ("12.990", "ARS", "12990", False),
        ("12.990", "KWD", "12.99", False),
        ("12.990", None, "12.99", True),
        ("123.456", "ARS", "123456", True),
        ("1.299", "EUR", "1.299", True),
        ("3350.0", "ARS", "3350", False),
        ("3350.125", "ARS", "3350.125", False),
        ("0.125", "EUR", "0.125", False),
        ("1,299", "USD", "1299", False),
        ("1.299 €", "EUR", "1299", False),
        ("1.2999E4", "CLP", "12999", False),
    ],
)
def test_a_dot_before_three_digits_is_judged_by_the_currency(text, currency, amount, ambiguous):
    assert parse_price(text, currency, machine=True) == Price(Decimal(amount), currency, ambiguous)


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("$ 5", "5", "CLP"),
        ("US$5", "5", "USD"),
        ("$5 USD", "5", "USD"),
        ("5 kr", "5", None),
        ("35€99", "35.99", "EUR"),
        ("20% off: 2 litres for £6", "6", "GBP"),
        ("26 to 50 €", "26", "EUR"),
    ],
)
def test_a_sign_names_the_amount_and_its_currency(text, amount, currency):
    assert parse_price(text, "CLP") == Price(Decimal(amount), currency)


@pytest.mark.parametrize("text", ["", "Ask us", "0,00 €", "-5", "- $5", "50%", "25.12.2026", "NaN", "1e99", "9" * 40])
def test_what_is_no_price(text):
    assert parse_price(text) is None


@pytest.mark.parametrize(
    ("text", "currency", "amount"),
    [("$1'299.900", "COP", "1299900"), ("1’299,900.50", "MXN", "1299900.50"), ("CHF 1'299.90", None, "1299.90")],
)
def test_an_apostrophe_may_mark_the_millions(text, currency, amount):
    assert parse_price(text, currency, machine=True).amount == Decimal(amount)
