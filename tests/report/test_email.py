import re
from dataclasses import replace
from datetime import timedelta

import pytest

from pricedawn.jobs.admin.status import set_paused
from pricedawn.jobs.morning.report import make_report
from pricedawn.model.coverage import PriceCount
from pricedawn.model.product import Catalog, CatalogProblem
from pricedawn.model.status import SiteState
from pricedawn.report import email
from tests.support.market import make_product


class SignedLinks:
    def report(self, day):
        return f"https://reports.example/{day}?t=1"

    def workbook(self, day):
        return f"https://reports.example/{day}.xlsx?t=2"

    def not_the_same(self, match):
        return f"https://reports.example/wrong/{match.offer_id}?t=3"


@pytest.fixture
def shop(market):
    shop = market(make_product(), make_product("B"), make_product("C"), shop='timezone = "America/Santiago"')
    shop.see("lila", "9000")
    shop.see("lila", "12000", "B")
    shop.end_night()
    return shop


def test_the_subject_carries_the_answer_and_a_loss_has_its_evidence(shop):
    shop.report()
    assert shop.email()["Subject"] == "Aurora, Mar 3: losing on 1, winning on 1, level on 0"
    for part in (shop.email_part(), shop.email_part("html")):
        assert "https://lila.example/p/o-A" in part
        assert part.index("Product A") < part.index("Product B") < part.index("Not found at any rival")
    assert "seen Mar 3 22:00" in shop.email_part()
    assert "same barcode" in shop.email_part()
    names = [part.get_filename() for part in shop.email().iter_attachments()]
    assert names == ["report-2030-03-03.xlsx", "suggested-prices-2030-03-03.csv", "undo-prices-2030-03-03.csv"]


def test_spanish_has_its_own_words_numbers_and_dates(market):
    shop = market(shop='language = "es"')
    shop.see("lila", "8890")
    shop.end_night()
    shop.report()
    assert shop.email()["Subject"] == "Aurora, 4 mar: perdemos en 1, ganamos en 0, empatamos en 0"
    assert "12,5% por encima del mejor precio rival, $8.890 en lila." in shop.email_part()


@pytest.mark.parametrize(
    "night",
    [
        {"stop": SiteState.BLOCKED},
        {"prices": PriceCount(expected_offers=10, priced_offers=5)},
        {"failed_sitemaps": ("map.xml",)},
    ],
)
def test_a_partial_night_is_said_at_the_top(shop, night):
    shop.end_night("faro", **night)
    shop.report()
    assert "partial night" in shop.email()["Subject"]
    assert "faro" in shop.email_part().split("A rival beats us")[0]


def test_a_night_with_no_reading_and_a_stopped_crawl_lead_the_subject(shop):
    shop.next_day()
    shop.report()
    assert "Mar 4: no rival was read" in shop.email()["Subject"]
    set_paused(shop.context, True)
    shop.report()
    assert "Mar 4: the crawl was stopped" in shop.email()["Subject"]
    assert "The crawl was stopped" in shop.email_part("html")


def test_the_state_of_the_catalogue_and_other_notices_are_shown(shop, clock):
    problem = CatalogProblem(file="catalog.csv", row=412, column="EAN", message="rounded")
    catalog = replace(shop.catalog, problems=(problem,), fallback="it is empty", updated_at=clock.now() - timedelta(9))
    make_report(shop.context, catalog)
    assert "days old" not in shop.email_part()  # the settings say how old is too old
    make_report(shop.context, replace(catalog, old=True), notices=["The new settings were refused."])
    for text in (shop.email_part(), shop.email_part("html"), shop.file("report.html").decode()):
        assert all(part in text for part in ("412", "it is empty", "9 days old", "settings were refused"))


def test_an_empty_catalogue_still_gives_a_report(shop):
    make_report(shop.context, Catalog(products=()))
    assert "Our catalogue has no products." in shop.email_part()


def test_signed_links_are_rendered_and_a_large_workbook_is_linked(shop, monkeypatch):
    monkeypatch.setattr(email, "MAX_ATTACHED_BYTES", 1000)
    shop.report(links=SignedLinks())
    assert [part.get_content_type() for part in shop.email().iter_attachments()] == ["text/csv"] * 2
    for part in (shop.email_part(), shop.email_part("html")):
        assert set(re.findall(r"\?t=(\d)", part)) == set("123")
    assert set(re.findall(r"\?t=(\d)", shop.file("report.html").decode())) == set("23")


def test_the_html_stays_under_100_kb_whatever_the_shops_write(market):
    long = "&ñ<" * 600
    sites = "\n".join(f'{name} = "https://{name}.example"' for name in ("lila", *(f"s{n}" for n in range(60))))
    products = [make_product(str(n), title=long, brand=f"{n}{long}", category=f"{n}{long}") for n in range(40)]
    shop = market(*products, sites=sites)
    for price in (10000, 9000):
        shop.next_day()
        for n in range(40):
            shop.see("lila", str(price if n % 2 else 21000 - price), str(n), url=f"https://lila.example/{long}")
        shop.report(notices=[long] * 50)
    assert len(shop.email().get_body(["html"]).as_bytes()) < 100_000
    assert "Rivals beat us on 20 products." in shop.email_part("html")
    assert re.search(r"and \d+ more in the full report", shop.email_part("html").partition("<h1")[0])


@pytest.mark.parametrize("name", ["A\\r\\nBcc: x@y.example", "=?utf-8?q?A=0D=0ABcc:_x@y.example?=", "A\\u2028Bcc: x"])
def test_no_text_becomes_a_header(market, name):
    shop = market()
    settings = shop.context.settings
    named = settings.shop.model_copy(update={"name": name.encode().decode("unicode_escape")})
    shop.context = replace(shop.context, settings=settings.model_copy(update={"shop": named}))
    shop.report()
    assert shop.email()["Bcc"] is None
    assert str(shop.email()["Subject"]).isprintable()


def test_no_text_becomes_markup_or_a_script_link(market):
    shop = market(make_product(title="<img src=x onerror=alert(1)>", brand="<img>"))
    shop.see("lila", "9000", url="javascript:alert(1)")
    shop.report(notices=["<img>"])
    assert "<img" not in shop.email_part("html")
    assert "javascript:" not in shop.email_part("html") + shop.email_part()


@pytest.mark.parametrize("rule", ['strategy = "hold"', 'against = "faro"'])
def test_a_loss_that_a_rule_leaves_alone_says_so(market, rule):
    shop = market(more=f"[pricing]\n{rule}")
    shop.see("lila", "8000")
    shop.report()
    for kind in ("plain", "html"):
        assert "No suggestion: our rule holds this price, or follows other rivals." in shop.email_part(kind)


def test_without_a_web_side_the_email_says_where_the_report_is(shop):
    place = shop.context.files.locate(shop.report().files[0])
    for kind in ("plain", "html"):
        assert f"The full report, with search and charts, is the file {place}" in shop.email_part(kind)


def test_the_index_says_that_it_is_against_the_cheapest_rival(shop):
    shop.report()
    for kind in ("plain", "html"):
        assert "cheapest rival: 96.2" in shop.email_part(kind)
    assert "Price index against the cheapest rival" in shop.file("report.html").decode()


def test_a_busy_morning_shows_a_few_products_and_leads_to_the_rest(market):
    shop = market(*(make_product(f"P{n}") for n in range(12)))
    for price in ("12000", "9000"):
        shop.next_day()
        for sku in shop.products:
            shop.see("lila", price, sku)
        shop.report(links=SignedLinks())
    html = shop.email_part("html")
    assert len(re.findall("#sku=P", html)) == 5
    assert re.search(r'#topic=new_loss"[^>]*>New losses · 12', html)
    assert re.search(r'#topic=defend"[^>]*>Where we lose, or could win · 12', html)


def test_only_a_site_with_a_fault_is_listed_and_every_notice_is_shown(shop):
    shop.end_night("faro", failed_sitemaps=("map.xml",))
    notices = [f"Notice {n}." for n in range(20)]
    shop.report(notices=notices)
    text, html = shop.email_part(), shop.email_part("html")
    assert "<b>faro</b>" in html
    assert "1 sitemap failed" in html
    assert "<b>lila</b>" not in html
    assert all(notice in text and notice in html for notice in notices)
