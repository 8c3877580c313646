import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum.ean import calc_check_digit

from pricedawn.text.barcodes import parse_gtin

BODIES = st.integers(0, 10**9 - 1).map(lambda number: f"952{number:09}")


@settings(derandomize=True)
@given(BODIES, st.sampled_from(["{}", "0{}", " EAN-13: {}", "'{}", '="{}"', "{}.0", "gtin13:{}"]))
def test_a_barcode_is_the_same_however_it_is_written(body, form):
    code = body + calc_check_digit(body)
    assert parse_gtin(form.format(code)) == f"0{code}"


@settings(derandomize=True)
@given(BODIES, st.integers(0, 12), st.integers(1, 9))
def test_one_wrong_digit_is_no_barcode(body, place, change):
    digits = list(body + calc_check_digit(body))
    digits[place] = str((int(digits[place]) + change) % 10)
    assert parse_gtin("".join(digits)) is None


@pytest.mark.parametrize(
    ("text", "gtin"),
    [("0-306-40615-2", "09780306406157"), ("36000291452", "00036000291452"), ("9638 5074", "00000096385074")],
)
def test_older_and_shorter_forms_become_fourteen_digits(text, gtin):
    assert parse_gtin(text) == gtin


@pytest.mark.parametrize(
    "text", [None, "", "0000000000000", "1234567890128", "9999999999994", "9.52E+12", "９５２０００００００011", "N/A"]
)
def test_placeholders_and_damaged_codes_are_dropped(text):
    assert parse_gtin(text) is None
