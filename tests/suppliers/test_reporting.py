import io
from dataclasses import replace
from datetime import timedelta

import pytest
from openpyxl import load_workbook

from pricedawn.jobs.buying.opportunities import find_opportunities
from pricedawn.jobs.matching.whole_market import match_whole_market
from pricedawn.jobs.morning import report as morning
from pricedawn.jobs.morning.latest_result import ResultFilter, latest_result
from pricedawn.jobs.offers.price_lists import read_price_lists
from pricedawn.model.opportunity import OpportunityKind
from tests.support.builders import gtin

READERS = '[report]\nto = "precios@aurora.example"\n[opportunities]\nto = "compras@aurora.example"\nday = "wednesday"'


def with_a_find(shop, title="Bruma EDP 50 ml"):
    shop.send_list(f"{title},{gtin(1)},20000")
    shop.on_sale("47600")
    return shop


def test_the_buyers_get_one_email_a_week_and_a_missed_day_is_made_up_for(buyer):
    shop = with_a_find(buyer(more=READERS))
    sent, weekly = shop.catch_mail(), []
    for wait in (0, 0, 1, 1, 1, 7, 1):  # from a Monday; the second Wednesday has no run
        shop.next_day(wait)
        sent.clear()
        shop.report()
        weekly += [str(shop.context.today) for message in sent if message["To"] == "compras@aurora.example"]
    assert weekly == ["2030-03-04", "2030-03-06", "2030-03-14"]


@pytest.mark.parametrize(
    ("language", "sheet", "sum_"),
    [("en", "Opportunities", "($47,600 ÷ 1.19) = 50%"), ("es", "Oportunidades", "($47.600 ÷ 1,19) = 50%")],
)
def test_the_page_the_sheet_and_the_email_all_show_the_arithmetic(buyer, language, sheet, sum_):
    shop = with_a_find(buyer(shop=f'language = "{language}"', more=READERS))
    sent = shop.catch_mail()
    shop.report()
    [attached] = sent[1].iter_attachments()
    for workbook in (shop.file("report.xlsx"), attached.get_content()):
        _, row = load_workbook(io.BytesIO(workbook))[sheet].values
        assert row[2:6] == ("andes", 20000, 47600, 0.5)
        assert sum_ in row[14]
    for text in (
        shop.file("report.html").decode(),
        *(sent[1].get_body([kind]).get_content() for kind in ("plain", "html")),
    ):
        assert sum_ in text


def test_the_mornings_opportunities_are_stored_whole(buyer, monkeypatch):
    shop = with_a_find(buyer(suppliers=("andes", "costa")))
    shop.write("trends/notes.csv", "nothing of use")
    found = []
    monkeypatch.setattr(
        morning, "find_opportunities", lambda *given: found.append(find_opportunities(*given)) or found[0]
    )
    shop.report()
    result = latest_result(shop.context)
    page = result.opportunities()
    assert page.total == 1
    assert replace(result.buying, rows=tuple(page.items), products=tuple(result.supplied_at([0]))) == found[0]
    assert result.opportunities(kinds=[OpportunityKind.STOCK_OUT]).total == 0
    assert result.opportunities(ResultFilter(search="bruma")).total == 0  # it is no product of ours


def test_a_suppliers_text_stays_text(buyer):
    shop = with_a_find(buyer(more=READERS), "Bruma < 50 ml & más >")
    sent = shop.catch_mail()
    shop.report()
    for html in (shop.file("report.html").decode(), sent[1].get_body(["html"]).get_content()):
        assert "Bruma &lt; 50 ml &amp; más &gt;" in html


def test_a_missing_list_and_a_broken_trends_file_are_named_and_the_rest_goes_on(buyer):
    shop = with_a_find(buyer(suppliers=("andes", "costa"), more=READERS))
    shop.write("trends/notes.csv", "nothing of use")
    sent = shop.catch_mail()
    shop.report()
    text = sent[1].get_body(["plain"]).get_content()
    for said in ("costa.csv: no such file", "could not be read. trends/notes.csv", "1 product is worth adding"):
        assert said in text


def test_an_old_list_stops_counting(buyer):
    shop = with_a_find(buyer(more="[opportunities]\nprice_list_max_age_days = 10"))
    assert shop.opportunities("margin") == [(0.5,)]
    shop.next_day(11)
    shop.on_sale("47600")
    assert shop.opportunities("margin", "reason_code") == [(None, "stale")]


def test_a_fault_with_suppliers_costs_no_price_report(buyer, monkeypatch):
    shop = with_a_find(buyer(more=READERS))
    shop.catch_mail()
    monkeypatch.setattr(morning, "find_opportunities", lambda *_: 1 / 0)
    summary = shop.report()
    assert summary.mailed
    assert any("opportunities could not be worked out" in notice for notice in summary.notices)


def test_matching_that_runs_out_of_time_is_named_and_goes_on(buyer):
    shop = with_a_find(buyer())
    late = shop.context.clock.now() - timedelta(seconds=1)
    read_price_lists(shop.context)
    assert not match_whole_market(shop.context, shop.catalog.products, late).finished
    assert "andes" in find_opportunities(shop.context, []).unmatched_sites
    assert any(match_whole_market(shop.context, shop.catalog.products, late).finished for _ in range(20))
    assert find_opportunities(shop.context, []).unmatched_sites == ()
    assert shop.opportunities("margin") == [(0.5,)]
