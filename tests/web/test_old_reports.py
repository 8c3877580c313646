"""How long reports are kept, and what still works in an old one."""

import base64
import gzip
import json
import re
from email import message_from_bytes, policy

import pytest

from pricedawn.jobs.access.links import report_links
from pricedawn.jobs.morning.old_reports import lighten_old_reports
from pricedawn.local.files import Folder
from pricedawn.model.access import Role
from pricedawn.report.old_page import without_expired_links
from tests.support.market import RIVALS, Market, make_product
from tests.support.web import WEB, Screen, screen

DAY = "2030-03-04"
OLD_FILES = ("report.html", "report.xlsx", "email.eml", "suggested-prices.csv")
STAYING = ["my-notes.txt", "undo-prices-before-073000.csv", "undo-prices.csv", "undo-sale-prices.csv"]


def write_old_report(context, day, names=OLD_FILES):
    for name in names:
        context.files.write(f"reports/{day}/{name}", b"old")


def names_in(context, day):
    return [name.rpartition("/")[2] for name in context.files.names(f"reports/{day}")]


def attachments(content):
    return [part.get_filename() for part in message_from_bytes(content, policy=policy.default).iter_attachments()]


def test_with_no_setting_no_report_is_deleted(market):
    write_old_report(market.context, "2020-01-01")
    market.report()
    assert names_in(market.context, "2020-01-01") == sorted(OLD_FILES)


def test_old_reports_go_but_their_undo_files_stay_and_can_be_downloaded(workspace, tmp_path):
    context = workspace(RIVALS, more=f"{WEB}\nkeep_days = 2")
    write_old_report(context, "2030-03-01")
    write_old_report(context, "2030-03-02", [*OLD_FILES, *STAYING])
    write_old_report(context, "2030-03-03")
    Market(context).report()
    assert not (tmp_path / "reports/2030-03-01").exists()
    assert names_in(context, "2030-03-02") == STAYING
    assert names_in(context, "2030-03-03") == sorted(OLD_FILES)
    links = screen(context, Role.READER, "reports").tree.xpath("//a[contains(@href, '2030-03-02')]/@href")
    assert [link.partition("?")[0] for link in links] == ["file"] * 3


def test_a_clock_set_ahead_does_not_delete_the_reports(workspace, clock):
    context = workspace(RIVALS, more=f"{WEB}\nkeep_days = 3")
    write_old_report(context, "2030-03-02")
    write_old_report(context, "2030-03-03")
    clock.advance(days=400)
    Market(context).report()
    assert names_in(context, "2030-03-02") == sorted(OLD_FILES)


def test_after_a_week_an_email_loses_only_the_attachments_that_lie_beside_it(context):
    market = Market(context, make_product(cost="4000"))
    market.see("lila", "9000")
    market.report()
    whole = market.file("email.eml")
    text = market.email_part()
    context.files.write("reports/2030-01-01/email.eml", whole.replace(DAY.encode(), b"2030-01-01"))
    context.files.write("reports/2030-01-01/report.xlsx", market.file("report.xlsx"))
    context.files.write(f"reports/{DAY}/suggested-prices.csv", b"edited by hand")
    market.next_day(6)
    lighten_old_reports(context)
    assert context.files.read(f"reports/{DAY}/email.eml") == whole
    market.next_day()
    lighten_old_reports(context)
    light = context.files.read(f"reports/{DAY}/email.eml")
    assert attachments(light) == [f"suggested-prices-{DAY}.csv"]
    body = message_from_bytes(light, policy=policy.default).get_body(["plain"])
    assert body.get_content().replace("\r\n", "\n") == text
    assert "report-2030-01-01.xlsx" in attachments(context.files.read("reports/2030-01-01/email.eml"))


def test_todays_email_is_written_after_an_old_one_is_made_smaller(market, monkeypatch):
    market.report()
    market.next_day(7)
    written = []
    write = Folder.write

    def note_and_write(folder, name, content):
        written.append(name)
        write(folder, name, content)

    monkeypatch.setattr(Folder, "write", note_and_write)
    market.report()
    emails = [name for name in written if name.endswith("/email.eml")]
    assert emails == [f"reports/{DAY}/email.eml", "reports/2030-03-11/email.eml"]


def evidence_in(page):
    return json.loads(gzip.decompress(base64.b64decode(re.search(rb'id="data-evidence-0">([^<]*)', page)[1])))


def test_an_old_page_loses_its_expired_links_and_nothing_else(market, monkeypatch):
    monkeypatch.setattr("pricedawn.report.page.PACK_OVER", 0)
    context = market.context
    market.see("lila", "9000", title='"wrong":"https://x.example/?a&t=p.1.a"')
    market.report(links=report_links(context))
    whole = market.file("report.html")
    expected = evidence_in(whole)
    assert evidence_in(without_expired_links(whole, context.clock.now())) == expected
    market.next_day(14)
    lighten_old_reports(context)
    assert context.files.read(f"reports/{DAY}/report.html") == whole
    market.next_day()
    lighten_old_reports(context)
    [quote] = expected[0]["quotes"]
    assert "/pair?" in quote["wrong"]
    quote["wrong"] = None
    assert evidence_in(context.files.read(f"reports/{DAY}/report.html")) == expected


@pytest.mark.parametrize("body_limit", [4_000_000, 1000])
def test_an_old_reports_button_gives_its_workbook(market, body_limit):
    context = market.context
    market.see("lila", "9000")
    market.report(links=report_links(context))
    workbook = market.file("report.xlsx")
    market.next_day(30)
    report = screen(context, Role.READER, f"report?day={DAY}&listed=1", body_limit=body_limit)
    assert Screen(context, report.address_of("Workbook")).response.data == workbook
