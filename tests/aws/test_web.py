"""The web side behind its function: API Gateway's payloads, the bucket and the table, under the web role."""

import base64
import re

import pytest
from lxml import html

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.morning.report import compare_catalog
from pricedawn.model.access import Role
from pricedawn.store.tables.web import PASTED_URLS
from pricedawn.web.routes import ROUTES
from tests.aws.conftest import catalog_text
from tests.support import web
from tests.support.web import BASE, Screen, screen

EDITOR = "precios@aurora.example"


@pytest.fixture(autouse=True)
def morning(town, stage, monkeypatch):
    """A night has passed, and from now on every screen comes from the web function."""
    monkeypatch.setattr(web, "respond", stage.respond)
    town.open_shops(more=f'[web]\nurl = "{BASE}"\neditors = ["{EDITOR}"]\n')
    town.night_and_morning()


def verdicts(stage):
    return [item.verdict for item in compare_catalog(stage.context, load_catalog(stage.context))]


def test_an_editor_is_mailed_a_link_and_opens_pages_that_a_reader_cannot(town, stage):
    screen(stage.context, Role.READER, "access").press("Email me my link", email=EDITOR)
    assert stage.mail[-1]["To"] == EDITOR
    query = re.search(r"http\S+/review(\?\S+)", town.last_email())[1]
    for path in [route.path for route in ROUTES if route.roles == (Role.EDITOR,)]:
        assert Screen(stage.context, f"{BASE}{path}{query}").status == 200
        assert screen(stage.context, Role.READER, path[1:]).status == 403


def test_not_the_same_product_takes_effect_on_a_post_and_outlasts_the_next_night(town, stage):
    email = html.fromstring(stage.mail[-1].get_body(["html"]).get_content())
    page = Screen(stage.context, email.xpath("//a/@href[contains(., '/pair?') and contains(., 'sku=A2')]")[0])
    assert verdicts(stage) == ["win", "tie", "lose"]
    page.press("It is not the same product")
    town.go_to(0, 5, days=1)
    town.night_and_morning()
    assert verdicts(stage) == ["win", "tie", "unknown"]


def test_an_editors_catalogue_url_and_ignored_rival_reach_the_stack(town, stage):
    def editing(page):
        return screen(stage.context, Role.EDITOR, page)

    file = ("año.csv", catalog_text((12000, 9000, 9000)).encode())
    editing("catalog").press("See what would change", file=file).press("Replace the catalogue")
    editing("ignored").press("Ignore for this product", site="shop0", product="A2")
    editing("urls").press("Add", product="A1", url=f"{town.shops[0].url}/p/1")
    stage.settle()
    assert verdicts(stage) == ["lose", "win", "unknown"]
    assert [pasted.sku for pasted in stage.store.scan(PASTED_URLS)] == ["A1"]


def test_an_uploaded_file_of_rivals_prices_is_read_and_matched_the_same_day(town, stage):
    feria = 'feria = { price_list = "feria.csv", role = "competitor" }'
    town.configure(sites=feria, more=f'[web]\nurl = "{BASE}"\neditors = ["{EDITOR}"]\n')
    stage.settle()
    page = screen(stage.context, Role.EDITOR, "price-lists").follow("feria")
    file = ("survey.csv", b"competitor,our sku,price\nMega,A0,5000\n")
    page.press("See what would change", file=file).press("Replace the list")
    stage.settle()
    assert verdicts(stage) == ["lose", "tie", "lose"]


def test_the_web_function_reads_the_history_and_its_download(stage):
    page = screen(stage.context, Role.READER, "period")
    assert "Losing 1.0" in page.text
    assert page.follow("Verdicts by morning").response.data.splitlines()[1].startswith(b"2030-03-04,1,1,1,0,")


def test_the_morning_function_mails_last_weeks_summary_once(town, stage):
    town.configure(more=f'weekly_to = "{EDITOR}"\n')
    for days in (7, 1):
        town.go_to(0, 5, days=days)
        town.night_and_morning()
    (summary,) = [message for message in stage.mail if "The week in prices" in message["Subject"]]
    assert summary["To"] == EDITOR


def test_the_workbook_arrives_whole(stage):
    link = screen(stage.context, Role.READER, "reports").tree.xpath("//a/@href[contains(., 'xlsx')]")[0]
    answer = stage.request("/file", link.partition("?")[2])
    assert base64.b64decode(answer["body"]) == stage.bucket.read("reports/2030-03-04/report.xlsx")


def test_a_saved_watchlist_is_mailed_once_and_its_link_ends_with_it(town, stage):
    form = screen(stage.context, Role.EDITOR, "watchlist?sku=A2")
    listing = form.press("Save", name="Lácteos", to="dairy@aurora.example")
    town.go_to(0, 5, days=1)
    town.night_and_morning()
    (message,) = [message for message in stage.mail if message["To"] == "dairy@aurora.example"]
    link = re.search(r"http\S+/report\?\S+", message.get_body(["plain"]).get_content())[0]
    report = Screen(stage.context, link)
    assert (b'["A2"' in report.response.data, b'["A1"' in report.response.data) == (True, False)
    assert report.follow("Workbook").status == 200
    assert "Aurora · Lácteos" in report.follow("All reports").text
    removed = listing.press("Remove")
    assert Screen(stage.context, link).status == 410
    removed.press("Undo")
    assert Screen(stage.context, link).status == 200
