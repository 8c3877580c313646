"""The morning's result is read while it holds, and never after."""

from dataclasses import replace
from decimal import Decimal

import pytest

from pricedawn.jobs.matching import all_sites
from pricedawn.jobs.morning import report
from pricedawn.jobs.morning.result_file import result_file
from pricedawn.jobs.morning.stored_result import COMPARED_TABLES, load_result
from pricedawn.jobs.review.decisions import decide
from pricedawn.jobs.review.overrides import ignore_rival, mark_wrong
from pricedawn.jobs.sites import find_site
from pricedawn.model.comparison import Verdict
from pricedawn.report.comparison_records import comparison_record
from pricedawn.store import file_names
from pricedawn.store.tables.matches import MATCHES
from tests.support.market import RIVALS, Market, make_product


@pytest.fixture
def reported(workspace):
    market = Market(workspace(RIVALS), make_product("A", cost="4000"), make_product("B"), make_product("C"))
    market.see("lila", "9000")
    market.see("faro", "12000")
    market.see("faro", "100", sku="B")
    market.report()
    return market


def test_the_stored_result_reads_no_offer_and_says_what_working_it_out_does(reported, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(report, "read_rivals")
        stored = report.compare_catalog(reported.context, reported.catalog)
    reported.context.files.delete(file_names.MORNING_RESULT)
    fresh = report.compare_catalog(reported.context, reported.catalog)
    assert stored == fresh
    assert [comparison_record(item, "en") for item in stored] == [comparison_record(item, "en") for item in fresh]


def ignore_the_seller(market):
    market.see("lila", "9000", seller="Pirata")
    market.report()
    settings = market.context.settings
    pricing = settings.pricing.model_copy(update={"ignore_sellers": ("Pirata",)})
    market.context = replace(market.context, settings=settings.model_copy(update={"pricing": pricing}))


@pytest.mark.parametrize(
    "change",
    [
        lambda market: market.see("lila", "11000"),
        lambda market: market.reprice("A", "8000"),
        lambda market: decide(market.context, find_site(market.context, "lila"), "o-A", "A", same=False),
        lambda market: ignore_rival(market.context, "lila", sku="A"),
        lambda market: mark_wrong(market.context, "lila", "o-A"),
        lambda market: market.next_day(3),
        ignore_the_seller,
    ],
)
def test_any_change_shows_with_no_new_report(reported, change):
    assert reported.compare().verdict is Verdict.LOSE
    change(reported)
    assert reported.compare().verdict is not Verdict.LOSE


def test_a_price_that_turns_stale_during_the_day_stops_counting(workspace, clock):
    market = Market(workspace(RIVALS))
    market.see("lila", "9000")
    clock.advance(hours=47, minutes=59)
    market.report()
    assert load_result(market.context, market.catalog)[0].verdict is Verdict.LOSE
    clock.advance(minutes=2)
    assert market.compare().verdict is Verdict.UNKNOWN


def test_a_price_stored_while_the_morning_reads_is_not_missed(reported, monkeypatch):
    real = report.read_rivals

    def read_and_be_overtaken(*arguments):
        rivals = real(*arguments)
        reported.see("lila", "7000")
        return rivals

    with monkeypatch.context() as patch:
        patch.setattr(report, "read_rivals", read_and_be_overtaken)
        reported.report()
    assert reported.compare().best_price == Decimal(7000)


def test_a_damaged_result_is_worked_out_again(reported):
    files = reported.context.files
    content = files.read(file_names.MORNING_RESULT)
    [block] = result_file(files).read().comparison_blocks
    files.write(file_names.MORNING_RESULT, content.replace(block, block[:-30] + bytes(30)))
    assert load_result(reported.context, reported.catalog) is None
    assert reported.compare().best_price == Decimal(9000)


def test_every_table_that_a_comparison_reads_is_accounted_for(reported):
    read = set()

    class Watched:
        def __getattr__(self, method):
            def call(table, *arguments, **options):
                read.add(table.name)
                return getattr(reported.context.store, method)(table, *arguments, **options)

            return call

    report.read_rivals(replace(reported.context, store=Watched()), reported.catalog.products)
    in_the_digest = {"site", *(table.name for table in COMPARED_TABLES)}
    only_for_statuses = {"host", "switch"}
    assert "offer" in read
    assert {name for name in read - in_the_digest - only_for_statuses if not name.startswith("price")} == set()


def test_the_market_is_matched_again_only_after_a_change(reported, monkeypatch):
    context, products = reported.context, reported.catalog.products
    all_sites.match_all(context, products)
    runs = []
    real = all_sites.match_whole_market
    monkeypatch.setattr(all_sites, "match_whole_market", lambda *arguments: runs.append(real(*arguments)))
    all_sites.match_all(context, products)
    assert not runs
    offer = reported.see("lila", "9500", offer_id="new", title="Something else")
    all_sites.match_all(context, products)
    assert len(runs) == 1
    assert "new" not in {match.offer_id for match in context.store.query(MATCHES, offer.site)}
