import os
import re
from dataclasses import replace

import pytest
from lxml import html

from pricedawn.jobs.access.links import report_links
from pricedawn.jobs.crawl.bot_keys import DIRECTORY_PATH
from pricedawn.model.access import Role
from pricedawn.model.comparison import Verdict
from pricedawn.store.file_names import LINK_SECRET
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.web.routes import ROUTES
from tests.support.market import RIVALS
from tests.support.web import BASE, Screen, address, screen

GUARDED = [route.path[1:] for route in ROUTES if route.roles]
FOR_EDITORS = ["review", "decisions", "doubts", "urls", "ignored", "catalog", "price-lists"]


class Untouchable:
    def __getattr__(self, name):
        raise AssertionError(f"{name} was called")


def mailed_link(market, label):
    market.report(links=report_links(market.context))
    return html.fromstring(market.email_part("html")).xpath("//a[contains(., $label)]/@href", label=label)[0]


def link_in(message):
    return re.search(r"https://\S+", message.get_body(["plain"]).get_content())[0]


@pytest.fixture
def wrong(market):
    market.see("lila", "9000")
    return mailed_link(market, "Not the same product")


def test_only_the_bots_pages_are_open():
    assert {route.path for route in ROUTES if not route.roles} == {"/bot", DIRECTORY_PATH}


@pytest.mark.parametrize("page", GUARDED)
@pytest.mark.parametrize("token", ["", "ñ", "e.7fffffff." + "A" * 21, "r.fffffffff." + "A" * 21])
def test_a_bad_link_opens_nothing_and_reads_nothing(context, page, token):
    bare = replace(context, store=Untouchable(), files=Untouchable(), secrets={"PRICEDAWN_LINK_SECRET": "s" * 32})
    for method in ("GET", "POST"):
        seen = Screen(bare, f"{BASE}/{page}?t={token}", method)
        assert (seen.status, "needs a link" in seen.text) == (403, True)


@pytest.mark.parametrize("page", FOR_EDITORS)
def test_no_link_in_the_email_can_edit(market, wrong, page):
    for link in (
        wrong,
        mailed_link(market, "Open the full report"),
        report_links(market.context).workbook(market.context.today),
    ):
        for method in ("GET", "POST"):
            assert Screen(market.context, f"{BASE}/{page}?{link.partition('?')[2]}", method).status == 403


def test_a_token_cannot_be_promoted_or_prolonged(context):
    link = address(context, Role.READER, "reports")
    assert Screen(context, link).status == 200
    assert Screen(context, link.replace("t=r.", "t=e.")).status == 403
    assert Screen(context, link.replace("t=r.", "t=r.1")).status == 403


def test_not_the_same_takes_effect_only_on_a_post_and_can_be_undone(market, wrong):
    page = Screen(market.context, wrong)
    Screen(market.context, f"{wrong}&do=reject")
    assert market.compare().verdict is Verdict.LOSE
    page = page.press("It is not the same product")
    assert "Marked as not the same" in page.text
    assert market.compare().verdict is Verdict.UNKNOWN
    assert "from the report's link" in screen(market.context, Role.EDITOR, "decisions").text
    assert "Undone" in page.press("Undo").text
    assert market.compare().verdict is Verdict.LOSE


def test_a_pairs_link_is_good_for_that_pair_alone(market, wrong):
    market.see("lila", "9000", sku="B")
    other = wrong.replace("offer=o-A&sku=A", "offer=o-B&sku=B")
    assert other != wrong
    assert Screen(market.context, other, "POST", body=b"do=reject").status == 403
    Screen(market.context, wrong, "POST", body=b"do=reject&offer=o-B&sku=B")
    assert market.compare("B").verdict is Verdict.LOSE
    assert Screen(market.context, wrong.replace("/pair?", "/reports?")).status == 403


def test_a_pair_with_odd_characters_survives_its_link(market):
    market.products["a&b #+/ñ"] = replace(market.products["A"], sku="a&b #+/ñ")
    market.see("lila", "9000", sku="a&b #+/ñ", offer_id="x?y=%20")
    Screen(market.context, mailed_link(market, "Not the same product")).press("It is not the same product")
    assert market.compare("a&b #+/ñ").verdict is Verdict.UNKNOWN


@pytest.mark.parametrize(("answer", "verdict"), [("The same", Verdict.LOSE), ("Not the same", Verdict.UNKNOWN)])
def test_a_pairs_undo_leaves_an_editors_answer_standing(market, wrong, answer, verdict):
    market.see("lila", "9000", match={"review": True, "kind": "similar"})
    screen(market.context, Role.EDITOR, "review").press(answer)
    for body in (b"do=undo", b"do=reject", b"do=reject", b"do=undo", b"do=undo"):
        Screen(market.context, wrong, "POST", body=body)
    assert market.compare().verdict is verdict
    assert answer in screen(market.context, Role.EDITOR, "decisions").text


def test_an_expired_link_says_what_to_do_and_changes_nothing(market, wrong, clock):
    clock.advance(days=14)
    market.see("lila", "9000")
    seen = Screen(market.context, wrong, "POST", body=b"do=reject")
    assert seen.status == 410
    assert "Open the latest price report" in seen.text
    assert market.compare().verdict is Verdict.LOSE


def test_a_later_report_does_not_renew_an_old_link(market, clock):
    old = address(market.context, Role.READER, "reports")
    clock.advance(days=13)
    market.see("lila", "9000")
    market.report(links=report_links(market.context))
    stored_page = market.file("report.html").decode()
    report = Screen(market.context, old).follow("Open the report")
    clock.advance(days=2)
    tokens = set(re.findall(r"t=(\w\.[0-9a-f]+\.[\w-]{21})", report.response.text))
    assert {token[0] for token in tokens} == {"r", "p"}  # the Workbook button has the reader's own token
    stored = set(re.findall(r"t=(\w\.[0-9a-f]+\.[\w-]{21})", stored_page))
    assert {token[0] for token in stored} == {"p", "w"}  # a large report is served as it is stored
    tokens |= stored
    assert all(Screen(market.context, f"{BASE}/reports?t={token}").status in (403, 410) for token in tokens)


def test_an_editor_gets_a_link_by_email_and_nobody_else_does(context, outbox):
    form = screen(context, Role.READER, "reports").follow("Edit")
    stranger = form.press("Email me my link", email="other@aurora.example")
    assert outbox == []
    for _ in range(3):
        assert form.press("Email me my link", email=" Precios@Aurora.example").text == stranger.text
    [message] = outbox
    assert message["To"] == "Precios <precios@aurora.example>"
    assert "Nothing to review" in Screen(context, link_in(message)).text


def test_an_editors_link_is_renewed_to_its_owner_and_ends_with_their_job(context, outbox, clock, workspace):
    screen(context, Role.READER, "access").press("Email me my link", email="precios@aurora.example")
    clock.advance(days=8)
    assert "Check your email" in Screen(context, link_in(outbox[0])).press("Email me a new link").text
    assert Screen(context, link_in(outbox[1])).status == 200
    assert Screen(workspace(RIVALS), link_in(outbox[1])).status == 403


def test_links_need_a_public_address_from_the_settings_or_the_runtime(workspace):
    context = workspace()
    assert report_links(context) is None
    links = report_links(replace(context, secrets={"PRICEDAWN_WEB_URL": f"{BASE}/"}))
    assert links.report(context.today).startswith(f"{BASE}/report?")


def test_a_folder_keeps_a_secret_that_only_its_owner_reads(context, tmp_path):
    link = address(context, Role.READER, "reports")
    assert os.name != "posix" or (tmp_path / LINK_SECRET).stat().st_mode & 0o777 == 0o600
    assert Screen(context, link).status == 200
    (tmp_path / LINK_SECRET).unlink()
    assert Screen(context, link).status == 403


def test_a_weak_secret_costs_the_links_and_says_why(context, caplog):
    assert report_links(replace(context, secrets={"PRICEDAWN_LINK_SECRET": "short"})) is None
    assert "too short" in caplog.text


@pytest.mark.parametrize(("error", "status"), [(StoreUnavailable("the disk is full"), 503), (KeyError("bug"), 500)])
def test_a_failure_is_a_page_and_logs_no_token(market, wrong, caplog, error, status):
    class Failing:
        def query(self, *_):
            raise error

    seen = Screen(replace(market.context, store=Failing()), wrong)
    assert (seen.status, "went wrong" in seen.text, "disk" in seen.text) == (status, True, False)
    assert "GET /pair" in caplog.text
    assert wrong.rpartition(".")[2] not in caplog.text


def test_a_failed_mail_does_not_show_who_is_an_editor(context, caplog):
    def fail(message):
        raise OSError("the mail server is down")

    form = screen(replace(context, send_mail=fail), Role.READER, "access")
    editor, stranger = (form.press("Email me my link", email=f"{name}@aurora.example") for name in ("precios", "other"))
    assert (editor.status, editor.url, editor.text) == (stranger.status, stranger.url, stranger.text)
    assert "the mail server is down" in caplog.text
