"""A part of the last morning's result is read from its file alone."""

from dataclasses import replace
from decimal import Decimal

import pytest

from pricedawn.jobs.morning.latest_result import DamagedResult, ResultFilter, latest_result
from pricedawn.jobs.morning.report import compare_catalog
from pricedawn.jobs.morning.result_file import result_file
from pricedawn.model.comparison import Verdict
from pricedawn.model.match import MatchKind
from pricedawn.settings.product_filter import ProductFilter
from tests.support.builders import gtin
from tests.support.market import RIVALS, Market, make_product


@pytest.fixture
def reported(workspace):
    shop = Market(
        workspace(RIVALS),
        make_product("A", title="Crème 50 ml", brand="Nuvé", category="Face > Creams", gtin=gtin(1)),
        *(make_product(f"F{number}") for number in range(45)),
        make_product("B", brand="Nuvé", tags=("top",), gtin=gtin(1)),
    )
    shop.see("lila", "9000")
    shop.see("faro", "12000")
    shop.see("faro", "12000", sku="B")
    shop.see("lila", "9000", sku="F3", match={"kind": MatchKind.SIMILAR})
    shop.report()
    return shop


def skus(comparisons):
    return [item.product.sku for item in comparisons]


def test_pages_add_up_to_the_comparison_and_need_no_store(reported):
    result = latest_result(replace(reported.context, store=None))
    pages = [result.comparisons(start=start, limit=13) for start in range(0, 65, 13)]
    result_file(reported.context.files).delete()
    assert [item for page in pages for item in page.items] == compare_catalog(reported.context, reported.catalog)
    assert {page.total for page in pages} == {47}


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        (ResultFilter(products=[ProductFilter(brand=("nuve",))]), ["A", "B"]),
        (ResultFilter(products=[ProductFilter(brand=("nuve",)), ProductFilter(tag=("Top",))]), ["B"]),
        (ResultFilter(products=[ProductFilter(category=("creams",))]), ["A"]),
        (ResultFilter(verdicts=[Verdict.WIN]), ["B"]),
        (ResultFilter(rivals=["Lila"]), ["A"]),
        (ResultFilter(rivals=["nobody"]), []),
        (ResultFilter(search="50ml creme"), ["A"]),
    ],
)
def test_filters(reported, wanted, expected):
    page = latest_result(reported.context).comparisons(wanted)
    assert (skus(page.items), page.total) == (expected, len(expected))


def test_a_product_is_found_with_every_offer_and_only_within_the_filter(reported):
    result = latest_result(reported.context)
    assert [(quote.site_name, quote.price) for quote in result.with_sku("A").quotes] == [
        ("lila", 9000),
        ("faro", 12000),
    ]
    assert skus(result.with_barcode(gtin(1))) == ["A", "B"]
    top = ResultFilter(products=[ProductFilter(tag=("top",))])
    assert result.with_sku("A", top) is None
    assert skus(result.with_barcode(gtin(1), top)) == ["B"]
    assert result.with_sku("Z") is None


def test_it_stays_as_of_its_morning_until_the_next_report(reported):
    first = latest_result(reported.context).made_at
    reported.next_day()
    reported.see("lila", "8000")
    result = latest_result(reported.context)
    assert (result.made_at, result.with_sku("A").best_price) == (first, Decimal(9000))
    reported.report()
    result = latest_result(reported.context)
    assert (result.day, result.with_sku("A").best_price) == (reported.context.today, Decimal(8000))


def test_there_is_none_before_a_morning_or_in_another_currency(workspace):
    shop = Market(workspace(RIVALS))
    assert latest_result(shop.context) is None
    shop.report()
    file = result_file(shop.context.files)
    file.write(replace(file.read(), currency="JPY"))
    assert latest_result(shop.context) is None


def test_a_damaged_block_is_named(reported):
    file = result_file(reported.context.files)
    file.write(replace(file.read(), comparison_blocks=[b"spoiled"]))
    with pytest.raises(DamagedResult):
        latest_result(reported.context).with_sku("A")
