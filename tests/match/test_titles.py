"""What titles say. To add a case, add a line to titles.txt."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pricedawn.match.item import Item
from pricedawn.match.matcher import match_items
from pricedawn.text.units import Dimension, take_sizes

LINES = Path(__file__).with_name("titles.txt").read_text("utf-8").splitlines()
PAIRS = [re.split(" ([!?]?=) ", line) for line in LINES if line and not line.startswith("#")]


@pytest.mark.parametrize(("ours", "sign", "theirs"), PAIRS)
def test_a_pair_is_identical_only_if_it_is_one_product(ours, sign, theirs):
    found = match_items([Item(key="a", title=ours)], [Item(key="b", title=theirs)])
    assert any(match.kind == "identical" for match in found) == (sign == "=")
    assert sign != "?=" or found[0].review


@pytest.mark.parametrize(
    ("text", "measures", "count"),
    [
        ("agua 1,5 lt", {Dimension.VOLUME: [1500]}, None),
        ("agua 1.500 ml", {Dimension.VOLUME: [1500]}, None),
        ("cafe 1/2 kg", {Dimension.MASS: [500]}, None),
        ("atun 3x80g", {Dimension.MASS: [80]}, 3),
        ("2x agua 500cc", {Dimension.VOLUME: [500]}, 2),
        ("jarabe 15 mg/5 ml 120 ml", {Dimension.DOSE: [15], Dimension.VOLUME: [120]}, None),
        ("valsartan 160/12,5 mg x 30 comp", {Dimension.DOSE: [160, 12.5]}, 30),
        ("vitamina d3 2.000 ui", {Dimension.ACTIVITY: [2000]}, None),
        ("telefono 5g 8+256gb", {Dimension.STORAGE: [8, 256]}, None),
        ("freezer 7.0 cu. ft.", {Dimension.VOLUME: [198_217.6]}, None),
        ("aire 12.000 btu 1,1 kw", {Dimension.HEAT: [12_000], Dimension.POWER: [1100]}, None),
        ("bateria 18v 5.0ah", {Dimension.VOLTAGE: [18], Dimension.CHARGE: [5000]}, None),
        ("lentes -2,50", {Dimension.DIOPTRES: [-2.5]}, None),
        ("aceite -1.50 l", {Dimension.VOLUME: [1500]}, None),
        ("huevos media docena", {}, 6),
        ("sony wh-1000xm5", {}, None),
    ],
)
def test_sizes_are_read_in_base_units(text, measures, count):
    sizes = take_sizes(text)[0]
    assert {kind: [each.amount for each in some] for kind, some in sizes.measures.items()} == measures
    assert sizes.count == count


PIECES = [
    "0",
    "1",
    "12",
    ",",
    ".",
    "/",
    "x",
    " ",
    "+",
    "&",
    "-",
    "ml",
    "mg",
    "g",
    "pack ",
    "sin ",
    "c/",
    "edp",
    "½",
    "٣",
]
TITLES = st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@given(TITLES, TITLES)
def test_any_titles_give_figures_from_0_to_1(ours, theirs):
    for match in match_items([Item(key="a", title=ours)], [Item(key="b", title=theirs), Item(key="c", title=ours)]):
        assert all(0 <= figure <= 1 for figure in (match.score, *match.components.values()))
