import json
from dataclasses import replace
from string import Formatter
from urllib.parse import quote

import pytest

from pricedawn.fetch.signing import new_key
from pricedawn.jobs.access.links import report_links
from pricedawn.jobs.crawl.bot_keys import DIRECTORY_PATH
from pricedawn.language.word_files import LANGUAGES, texts_in
from pricedawn.model.access import Role
from pricedawn.model.pasted import PastedState, Refusal
from tests.support.market import RIVALS
from tests.support.web import BASE, Screen, screen

DAY = "2030-03-04"


@pytest.fixture
def reported(market):
    market.see("lila", "9000")
    market.report()
    return market.context


def test_a_reader_finds_todays_and_past_reports(market, reported):
    market.next_day()
    market.report()
    listing = screen(reported, Role.READER, "reports")
    assert "Today's report Tuesday, March 5" in listing.text
    past = listing.follow("Monday, March 4")
    assert "Monday, March 4" in past.text
    assert past.follow("Workbook").response.data == reported.files.read(f"reports/{DAY}/report.xlsx")
    assert past.follow("All reports").text == listing.text
    prices = listing.follow("Prices to import").response
    assert prices.headers["Content-Disposition"] == 'attachment; filename="suggested-prices-2030-03-05.csv"'


def test_a_report_dated_in_the_future_does_not_come_first(reported):
    reported.files.write("reports/2031-03-04/report.html", b"<p>")
    assert f"day={DAY}" in screen(reported, Role.READER, "reports").address_of("Open the report")


def test_the_report_leads_to_the_review_with_the_readers_own_link(market):
    market.see("lila", "9000", match={"kind": "similar", "method": "text", "score": 0.6, "review": True})
    market.report()
    report = screen(market.context, Role.READER, f"report?day={DAY}")
    way_in = report.follow("Open the review")
    assert "Email me my link" in way_in.text
    assert way_in.url.rpartition("t=")[2] == report.url.rpartition("t=")[2]
    assert "pricedawn review”" not in report.text


def test_the_address_of_a_report_cannot_edit_even_for_an_editor(reported):
    link = screen(reported, Role.EDITOR, "reports").address_of("Open the report")
    assert Screen(reported, link).status == 200
    assert Screen(reported, link.replace("/report?", "/review?")).status == 403


def test_a_report_too_large_for_a_reply_is_sent_as_it_is(reported):
    listing = screen(reported, Role.READER, f"report?day={DAY}", body_limit=1000)
    opened = Screen(reported, listing.address_of("Open the report"), body_limit=1000).response
    assert opened.data == reported.files.read(f"reports/{DAY}/report.html")
    assert "script-src 'sha256-" in opened.headers["Content-Security-Policy"]


def test_a_workbooks_link_opens_that_workbook_alone(reported):
    link = report_links(reported).workbook(reported.today)
    assert Screen(reported, f"{link}&name=email.eml").response.data == reported.files.read(f"reports/{DAY}/report.xlsx")
    assert Screen(reported, link.replace(DAY, "2030-03-03")).status == 403


@pytest.mark.parametrize(
    ("day", "name"),
    [
        (DAY, "email.eml"),
        (DAY, "../../pricedawn.toml"),
        ("..", "catalog.csv"),
        (DAY, "report.xlsx\n"),
        ("", "report.xlsx"),
        ("2030-03-03", "report.xlsx"),
    ],
)
def test_no_other_file_can_be_had(reported, day, name):
    seen = screen(reported, Role.EDITOR, f"file?day={day}&name={quote(name)}")
    assert (seen.status, seen.response.mimetype) == (404, "text/html")


@pytest.mark.parametrize(
    "page", ["reports", f"report?day={DAY}", f"file?day={DAY}&name=report.xlsx", "review", "nowhere"]
)
def test_no_page_passes_its_address_on(reported, page):
    headers = screen(reported, Role.EDITOR, page).response.headers
    assert (headers["Referrer-Policy"], headers["Cache-Control"]) == ("no-referrer", "no-store")
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_the_bots_page_tells_a_shop_what_it_needs_and_names_no_rival(workspace):
    context = workspace(RIVALS, crawl='delay = 5\nstart = "01:30"')
    bot = context.settings.bot.model_copy(update={"contact": "Ops <bot@aurora.example>"})
    context = replace(context, settings=context.settings.model_copy(update={"bot": bot}))
    page = Screen(context, f"{BASE}/bot")
    for fact in (bot.user_agent, "User-agent: AuroraBot Disallow: /", "Crawl-delay", "5 seconds apart", "01:30 (UTC)"):
        assert fact in page.text
    assert page.address_of("Ops <bot@") == "mailto:bot@aurora.example"
    assert "lila" not in page.text
    assert "Para bloquearlo" in page.follow("Español").text
    assert "Para bloquearlo" in Screen(context, f"{BASE}/bot", headers={"Accept-Language": "fr,es-CL;q=0.9"}).text


def test_the_key_directory_is_served_only_while_the_bot_signs(context):
    assert Screen(context, BASE + DIRECTORY_PATH).status == 404
    key, bot = new_key(), context.settings.bot.model_copy(update={"signing_secret": "KEY"})
    signing = replace(context, settings=context.settings.model_copy(update={"bot": bot}), secrets={"KEY": key})
    response = Screen(signing, BASE + DIRECTORY_PATH, headers={"Host": "prices.aurora.example"}).response
    assert json.loads(response.data)["keys"][0]["kid"] in response.headers["Signature-Input"]
    assert key.encode() not in response.data
    assert "Web Bot Auth" in Screen(signing, f"{BASE}/bot").text


@pytest.mark.parametrize(
    "page", ["reports", "access", "review", "decisions", "doubts", "urls", "ignored", "catalog", "price-lists"]
)
def test_every_page_speaks_spanish(workspace, catalog, page):
    seen = screen(workspace(RIVALS, shop='language = "es"'), Role.EDITOR, page)
    assert (seen.status, seen.tree.get("lang"), "Catálogo" in seen.text) == (200, "es", True)


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_every_text_with_the_same_blanks(language):
    def blanks(language):
        texts = texts_in("pricedawn.web", language).items()
        return {key: {part[1] for part in Formatter().parse("".join(text))} - {None} for key, text in texts}

    assert blanks(language) == blanks("en")
    assert not texts_in("pricedawn.web", "en").keys() & texts_in("pricedawn.report", "en").keys()
    needed = {f"pasted.{state}" for state in PastedState} | {f"refused.{why}" for why in Refusal}
    assert needed <= texts_in("pricedawn.web", "en").keys()


def test_a_method_that_a_page_lacks_is_refused_and_so_is_a_large_form(context):
    refused = screen(context, Role.READER, "reports", method="POST")
    assert (refused.status, refused.response.headers["Allow"]) == (405, "GET, HEAD")
    assert screen(context, Role.EDITOR, "ignored", method="POST", body=b"site=" + b"x" * 20_000).status == 413
