import csv
import io
import zipfile
from datetime import date
from decimal import Decimal
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from pricedawn.jobs.access.links import entry_link
from pricedawn.jobs.history.market_history import open_history
from pricedawn.jobs.history.period_answers import figures_now_and_before
from pricedawn.jobs.history.selection import Selection
from pricedawn.model.access import Role
from pricedawn.model.comparison import Verdict
from pricedawn.model.offer import Availability
from pricedawn.model.period import Period
from pricedawn.settings.product_filter import ProductFilter
from pricedawn.web import period_views
from pricedawn.web.line_chart import Series, line_chart
from pricedawn.web.pages import period, period_files
from tests.history.nights import day
from tests.support.web import address, respond, screen, serving
from tests.web.test_browser import fits, phone

__all__ = ["phone"]
LAST_TWO = f"from={day(2)}&to={day(3)}"
ALL = f"from={day(0)}&to={day(3)}"


def morning(market):
    market.end_night()
    market.context.clock.advance(seconds=1)
    market.report()


@pytest.fixture
def shop(market):
    """We sell A at 10,000 and B at 20,000, both of Casa Lila, and 007 at 5,000, which we cut on the last day."""
    lila_asks = [("12500", None), ("12500", None), ("8000", Decimal(12500)), ("12500", None)]
    for number, (price, was_price) in enumerate(lila_asks):
        market.next_day(min(number, 1))
        market.see("lila", price, was_price=was_price)
        market.see("faro", "10000", availability=Availability.OUT_OF_STOCK if number == 1 else Availability.IN_STOCK)
        market.see("faro", "25000", sku="B")
        market.see("lila", "4000", sku="007")
        if number == 3:
            market.reprice("007", "4000")
        morning(market)
    return market


def page(shop, query=""):
    return screen(shop.context, Role.READER, f"period?{query}")


def table(shown):
    rows = shown.tree.xpath("//table[@class='numbers']/tr[td]")
    return {row[0].text_content(): [cell.text_content() for cell in row[1:]] for row in rows}


def listed(shown):
    return [" ".join(row.text_content().split()) for row in shown.tree.xpath("//ul[@class='list moves']/li")]


def readouts(shown):
    return [" ".join(" ".join(label.itertext()).split()) for label in shown.tree.xpath("//div[@class='picks']/label")]


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_the_period_stands_beside_the_one_before(shop):
    figures = table(page(shop, LAST_TWO))
    assert figures["Winning"] == ["1.0", "1.5", "▼ 0.5"]
    assert figures["Losing"] == ["1.0", "1.0", "= 0.0"]
    assert figures["Index"] == ["100.0", "96.3", "▲ 3.7"]  # (1.25 x 0.8) ^ 1/6, and (1 x 0.8) ^ 1/6
    assert figures["faro"][0] == "89.4"


def test_a_filter_counts_only_its_products_however_it_is_spelt(shop):
    figures = table(page(shop, f"{LAST_TWO}&brand=casa+LILA"))
    assert [figures[name][0] for name in ("Winning", "Level", "Losing", "Index")] == ["1.0", "0.5", "0.5", "94.6"]
    assert "faro" not in figures
    assert table(page(shop, f"{LAST_TWO}&sku=7"))["Losing"][:2] == ["0.5", "1.0"]


def test_a_filter_that_picks_every_product_gives_the_figures_that_the_reports_gave(shop):
    history = open_history(shop.context)
    whole = Selection(history=history, period=Period(history.first_day, history.last_day))
    every_sku = ProductFilter(sku=tuple(history.skus()))
    reported, _ = figures_now_and_before(whole)
    added_up, _ = figures_now_and_before(Selection(history=history, period=whole.period, only=every_sku))
    assert len(reported.mornings) > 1
    assert [each.index for each in added_up.mornings] == pytest.approx([each.index for each in reported.mornings])
    assert [added_up.mean(verdict) for verdict in Verdict] == [reported.mean(verdict) for verdict in Verdict]


def test_against_one_rival_only_its_prices_decide(shop):
    figures = table(page(shop, f"{LAST_TWO}&rival=faro"))
    assert (figures["Losing"][0], figures["No verdict"][:2], figures["Index"][0]) == ("0.0", ["0.0", "0.5"], "89.4")


def test_a_missed_morning_is_a_gap_and_is_left_out_of_the_mean(shop):
    shop.next_day(2)
    shop.see("faro", "15000", sku="B")
    morning(shop)
    shown = page(shop, f"from={day(3)}&to={day(5)}&sku=B")
    assert "the 2 mornings with a report in these 3 days" in shown.text
    assert table(shown)["Losing"][0] == "0.5"
    assert readouts(shown)[1].endswith("Winning – Level – Losing –")
    assert "No report was made in these days" in page(shop, f"from={day(4)}&to={day(4)}").text


def test_changes_come_newest_first_and_can_be_narrowed(shop):
    shown = page(shop, f"{ALL}&view=changes")
    assert "All changes 7 Cuts 2 Rises 1 Sales begun 1 Sales ended 1 Out of stock 1 Back in stock 1" in shown.text
    assert "Ran out · faro" in listed(shown)[-1]
    (ours,) = listed(shown.follow("Cuts").follow("Us"))
    assert ours.startswith("Crema de noche Cut · Us")
    assert ours.endswith("$4,000was $5,000−20%")
    assert len(listed(page(shop, f"{ALL}&view=changes&rival=lila&who=us"))) == 4


def test_pages_of_changes_miss_none_and_say_where_they_stop(shop, monkeypatch):
    whole = listed(page(shop, f"{ALL}&view=changes"))
    monkeypatch.setattr(period_views, "_ROWS_PER_PAGE", 4)
    first = page(shop, f"{ALL}&view=changes")
    assert listed(first) + listed(first.follow("Next")) == whole
    assert listed(page(shop, f"{ALL}&view=changes&page=-1")) == whole[:4]
    monkeypatch.setattr(period_views, "_MOST_CHANGES", 5)
    last = page(shop, f"{ALL}&view=changes&page=99")
    assert listed(last) == whole[4:5]
    assert "Only the newest 5 are listed" in last.text


def test_a_product_is_found_and_its_chart_ends_with_the_last_morning(shop):
    shop.next_day(5)
    shown = page(shop, "view=product&q=bruma+50ml").follow("Bruma")
    assert [text.partition("2030 ")[2] for text in readouts(shown)] == [
        "Us $10,000 faro $10,000 lila $12,500",
        "Us $10,000 faro – lila $12,500",
        "Us $10,000 faro $10,000 lila $8,000",
        "Us $10,000 faro $10,000 lila $12,500",
    ]
    assert table(shown)["lila"] == ["$8,000", "$12,500", "$12,500"]
    assert "Sal EDT" not in page(shop, "view=product&rival=lila").text


@pytest.mark.parametrize(
    ("query", "sentence"),
    [
        (f"from={day(3)}&to={day(1)}", "The first day comes after the last"),
        ("from=4/3/2030", "“4/3/2030” is not a date"),
        ("to=0001-01-01", "is not a date"),
        ("from=9999-12-31", "have not come yet"),
        ("from=2020-01-01&to=2020-02-01", "The history has none of those days"),
        ("brand=<b>Nadie", "no product of the brand “<b>Nadie”"),
        ("category=x", "no product in the category"),
        ("tag=x", "no product with the tag"),
        ("sku=Z", "no product with the SKU"),
        ("rival=Nadie", "no rival called"),
        ("brand=Nevadia&sku=A", "No product fits"),
        (f"brand={'x' * 3000}", "no product of the brand"),
    ],
    ids=lambda text: text[:30],
)
def test_wrong_input_is_said_plainly_by_the_page_and_by_its_download(shop, query, sentence):
    for name in ("period?", "period-file?table=changes&"):
        shown = screen(shop.context, Role.READER, name + query)
        assert shown.status == 400
        assert sentence in shown.text


def test_before_the_first_morning_there_is_no_history(context):
    assert "There is no history yet" in screen(context, Role.READER, "period-file?table=changes").text


def test_downloads_keep_the_dates_and_filters(shop):
    shown = page(shop, f"{LAST_TWO}&brand=Casa+Lila&rival=lila")
    verdicts = rows_of(shown.follow("Verdicts by morning").response.data)
    assert [(row["date"], row["lose"], row["index"]) for row in verdicts] == [
        (str(day(2)), "1", "125.0"),
        (str(day(3)), "0", "80.0"),
    ]
    changes = rows_of(shown.follow("Every change").response.data)
    assert [row["kind"] for row in changes] == ["cut", "sale_started", "rise", "sale_ended"]
    assert [row["price"] for row in rows_of(shown.follow("Prices by day").response.data)] == ["8000", "12500"]


def test_a_large_download_is_zipped_or_refused_and_never_cut(shop, monkeypatch):
    query = urlsplit(address(shop.context, Role.READER, f"period-file?table=history&{ALL}")).query

    def download(limit):
        return respond(shop.context, "GET", "/period-file", query, body_limit=limit)

    whole = download(10**6).data
    archive = zipfile.ZipFile(io.BytesIO(download(len(whole) - 1).data))
    assert archive.read(f"history-{day(0)}-{day(3)}.csv") == whole
    assert f"pricedawn export history --from {day(0)}" in download(100).text
    monkeypatch.setattr(period_files, "MOST_ROWS", len(rows_of(whole)))
    assert download(10**6).data == whole
    monkeypatch.setattr(period_files, "MOST_ROWS", len(rows_of(whole)) - 1)
    assert download(10**6).status_code == 409


@pytest.mark.parametrize("figures", [[0, 0], [7], [Decimal("0.99"), None, Decimal("1.01")], [3, 2_500_000]])
def test_a_charts_scale_holds_its_figures(figures):
    days = Period.ending(day(0), days=len(figures)).each_day()
    chart = line_chart(days, [Series("", "", figures)], str, finest=Decimal("0.01"))
    assert all(0 <= chart.y(figure) <= chart.height for figure in figures if figure is not None)
    assert 2 <= len(chart.ticks) <= 7
    assert chart.path(chart.series[0]).count("M") == 1 + figures.count(None)


def test_a_chart_of_many_years_has_few_days_to_pick_and_the_last_is_one():
    days = Period.ending(day(0), days=3000).each_day()
    chart = line_chart(days, [Series("", "", [1] * 3000)], str)
    assert (len(chart.readable), chart.readable[-1]) == (375, 2999)


def test_a_calendar_month_is_compared_with_the_month_before():
    assert Period(date(2030, 3, 1), date(2030, 3, 31)).before == Period(date(2030, 2, 1), date(2030, 2, 28))


def test_on_a_phone_the_keyboard_reads_the_chart_and_filters_stay_in_the_address(shop, phone, cleanup):
    phone.goto(entry_link(shop.context, f"{cleanup.enter_context(serving(shop.context))}/stage", Role.READER))
    phone.get_by_role("link", name="History").click()
    phone.get_by_text("Other dates and filters").click()
    phone.get_by_label("Brand").select_option("Nevadia")
    phone.get_by_role("button", name="Show").click()
    phone.wait_for_url(lambda url: "brand=Nevadia" in url)
    phone.reload()
    chart = phone.get_by_role("radiogroup").first
    phone.get_by_role("navigation", name="Sections").get_by_role("link").last.focus()
    phone.keyboard.press("Tab")
    expect(chart.locator(":focus")).to_have_accessible_name("Thu, Mar 7, 2030 Winning 0 Level 1 Losing 0")
    phone.keyboard.press("ArrowLeft")
    expect(chart.locator(".readout:visible")).to_have_text(
        "Wed, Mar 6, 2030 Winning 0 Level 0 Losing 1", use_inner_text=True
    )
    for view in period.VIEWS:
        phone.locator(f".sections [href*='view={view}']").click()
        assert "brand=Nevadia" in phone.url
        assert fits(phone)
