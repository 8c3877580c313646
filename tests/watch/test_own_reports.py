"""A watchlist's own email, workbook and link, and saving one on the web side."""

import io
import re
from dataclasses import replace
from decimal import Decimal
from email import message_from_bytes, policy

import openpyxl
import pytest

from pricedawn.jobs.access.links import report_links
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.mail_refusals import ReadersRefused
from pricedawn.jobs.watch.watchlists import find_watchlist, load_watchlists, remove_watchlist, save_watchlist
from pricedawn.language.errors import UserError
from pricedawn.model.access import Role
from pricedawn.settings.watch import WatchSettings
from tests.support.market import RIVALS, Market
from tests.support.web import BASE, WEB, Screen, address, screen, serving

CATALOG = """sku,title,brand,category,price,cost
MILK,Leche,"Vaca, S.A.",Lácteos,10000,7013
CHEESE,Queso,"Vaca, S.A.",Lácteos,20000,9017
SOAP,Jabón,Nuvé,Hogar,5000,2011
"""
WATCHLISTS = """
[watch.dairy]
category = "Lácteos"
language = "es"
to = ["dairy@aurora.example", "milk@aurora.example"]
[watch.home]
category = "Hogar"
show_costs = true
to = "home@aurora.example"
"""
DAIRY = "dairy@aurora.example, milk@aurora.example"


@pytest.fixture
def mail():
    return []


@pytest.fixture
def market(workspace, tmp_path, mail):
    (tmp_path / "catalog.csv").write_text(CATALOG, encoding="utf-8")
    context = replace(workspace(RIVALS, more=f"{WEB}\nkeep_days = 9\n{WATCHLISTS}"), send_mail=mail.append)
    return Market(context, *load_catalog(context).products)


def morning(market, **options):
    for site, price, sku in [("lila", "8000", "MILK"), ("faro", "12000", "MILK"), ("lila", "4000", "SOAP")]:
        market.see(site, price, sku=sku)
    market.end_night()
    return market.report(links=report_links(market.context), **options)


def text_of(message):
    return message.get_body(["plain"]).get_content()


def link_in(message):
    return re.search(r"https://\S+/report\?\S+", text_of(message))[0]


def sheet_of(message, name):
    (attachment,) = message.iter_attachments()
    header, *rows = openpyxl.load_workbook(io.BytesIO(attachment.get_content()))[name].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_each_watchlist_gets_its_own_email_once_in_its_language(market, mail):
    morning(market)
    morning(market)
    assert [message["To"] for message in mail] == ["all@aurora.example", DAIRY, "home@aurora.example"]
    _, dairy, home = mail
    assert dairy["Subject"].startswith("Aurora · dairy")
    assert "Dónde perdemos" in text_of(dairy)
    assert "Sin sugerencia" not in text_of(dairy)
    assert [row["SKU"] for row in sheet_of(dairy, "Productos")] == ["MILK", "CHEESE"]
    assert "Lower to" in text_of(home)
    assert 2011 in sheet_of(home, "Products")[0].values()
    morning(market, resend=True)
    assert len(mail) == 6


def test_a_watchlist_of_one_rival_is_judged_against_it_alone_and_says_so(market, mail):
    save_watchlist(market.context, "faro", WatchSettings(site="faro", to="faro@aurora.example", show_costs=True))
    morning(market)
    (row,) = sheet_of(mail[-1], "Products")
    assert (row["SKU"], row["Verdict"], 7013 in row.values()) == ("MILK", "Win", True)
    assert "only with faro" in text_of(mail[-1])
    assert "Raise to" not in text_of(mail[-1])


def test_a_watchlist_that_picks_nothing_gets_no_report(market, mail):
    save_watchlist(market.context, "none", WatchSettings(tag="gone", to="none@aurora.example"))
    assert any("picks no product" in notice for notice in morning(market).notices)
    assert len(mail) == 3


@pytest.mark.parametrize("failing", ["all@aurora.example", DAIRY])
def test_a_failed_email_stops_no_other_and_is_sent_by_the_next_run(market, mail, failing):
    def send(message):
        if message["To"] == failing:
            raise UserError("The server is down.")
        mail.append(message)

    working = market.context
    market.context = replace(working, send_mail=send)
    with pytest.raises(UserError, match=r"not mailed\. The server is down"):
        morning(market)
    assert len(mail) == 2
    market.context = working
    morning(market)
    assert [message["To"] for message in mail[2:]] == [failing]


def test_a_reader_who_was_turned_away_for_now_is_tried_again_alone(market, mail):
    def send(message):
        if message["To"] == DAIRY:
            raise ReadersRefused("Later.", accepted=["dairy@aurora.example"], deferred=["milk@aurora.example"])

    working = market.context
    market.context = replace(working, send_mail=send)
    morning(market)
    market.context = working
    morning(market)
    assert [message["To"] for message in mail] == ["milk@aurora.example"]


@pytest.mark.parametrize("accepted", [[], ["dairy@aurora.example"]])
def test_a_mistyped_reader_fails_no_run_and_is_named_until_mail_gets_through(market, accepted):
    def send(message):
        if message["To"] == DAIRY:
            raise ReadersRefused("No such user.", accepted=accepted, deferred=[])

    def named_next_morning():
        market.next_day()
        notices = " ".join(morning(market).notices)
        return [reader for reader in DAIRY.split(", ") if f"refused its report for {reader}" in notices]

    working = market.context
    market.context = replace(working, send_mail=send)
    morning(market)
    market.context = working
    assert named_next_morning() == [reader for reader in DAIRY.split(", ") if reader not in accepted]
    assert named_next_morning() == []


def test_old_reports_of_watchlists_are_lightened_and_deleted_with_the_main_ones(market, tmp_path):
    first_day = market.context.today
    for _ in range(10):
        morning(market)
        market.next_day()
    assert [path.name for path in tmp_path.glob(f"reports/{first_day}/*")] == ["undo-prices.csv"]
    emails = sorted(tmp_path.glob("reports/*/watch-dairy-*/email.eml"))
    messages = [message_from_bytes(path.read_bytes(), policy=policy.default) for path in emails]
    assert [len(list(message.iter_attachments())) for message in messages] == [0] * 2 + [1] * 7


def test_the_link_opens_the_watchlists_reports_and_history_in_its_language(market, mail):
    morning(market)
    report = Screen(market.context, link_in(mail[1]))
    assert "Leche" in report.text
    assert report.follow("↓").response.data == next(mail[1].iter_attachments()).get_content()
    reports = report.follow("‹")
    assert "Aurora · dairy" in reports.text
    assert "Leche" in reports.follow("Abrir").text
    assert "Leche" in reports.follow("Historial").follow("Un producto").text
    assert Screen(market.context, link_in(mail[1]).replace("/report?", "/todo?")).status == 403


def test_a_large_report_with_an_expired_workbook_link_is_renewed_for_its_watchlist_alone(market, mail):
    morning(market)
    day = market.context.today
    market.next_day(20)
    link = report_links(market.context, find_watchlist(market.context, "dairy")).report(day)
    report = Screen(market.context, f"{link}&listed=1", body_limit=100)
    assert report.follow("↓").response.data == next(mail[1].iter_attachments()).get_content()


@pytest.mark.parametrize("change", [{"show_costs": False}, {"sku": ("MILK",)}, {"to": ("new@aurora.example",)}, None])
def test_a_link_ends_when_its_watchlist_is_changed_or_removed(market, mail, change):
    context = market.context
    settings = WatchSettings(category="Lácteos", show_costs=True, to="old@aurora.example")
    save_watchlist(context, "mine", settings)
    morning(market)
    links = [link_in(mail[-1]), report_links(context, find_watchlist(context, "mine")).workbook(context.today)]
    save_watchlist(context, "mine", settings.model_copy(update={"every_hours": 3}))
    assert [Screen(context, link).status for link in links] == [200, 200]
    if change:
        save_watchlist(context, "mine", settings.model_copy(update=change))
    else:
        remove_watchlist(context, "mine")
        context.clock.advance(seconds=1)
        save_watchlist(context, "mine", settings)
    assert [Screen(context, link).status for link in links] == [410, 410]
    new_link = report_links(context, find_watchlist(context, "mine")).report(context.today)
    assert Screen(context, new_link).status == (200 if change and "to" in change else 404)


def test_a_watchlists_token_cannot_be_widened(market, mail):
    morning(market)
    link = link_in(mail[1])
    dairy, home = (find_watchlist(market.context, name).link_mark for name in ("dairy", "home"))
    as_reader = link.replace("t=l.", "t=r.")
    for changed in (
        link.replace(dairy, home),
        link.replace(f".{dairy}", ""),
        as_reader,
        as_reader.replace(f".{dairy}", ""),
    ):
        assert Screen(market.context, changed).status == 403
    assert screen(market.context, Role.WATCHLIST, "reports").status == 410


@pytest.mark.parametrize("page", ["todo", "period"])
def test_an_editor_saves_a_pages_filter(market, mail, page):
    morning(market)
    form = screen(market.context, Role.EDITOR, f"{page}?brand=Vaca,+S.A.&rival=lila").follow("Save as a watchlist")
    readers = "a@aurora.example; b@aurora.example\r\nAna <c@aurora.example>,"
    typed = {"percent": "2.5", "quiet_from": "22:00", "quiet_to": "07:00", "every_hours": "3", "language": "es"}
    assert "Saved" in form.press("Save", name="Lácteos sur", to=readers, **typed).text
    saved = find_watchlist(market.context, "lacteos sur")
    assert (saved.brand, saved.site, len(saved.to), saved.show_costs) == (("Vaca, S.A.",), ("lila",), 3, False)
    assert (saved.min_change_share, saved.every_hours, saved.language) == (Decimal("0.025"), 3, "es")
    screen(market.context, Role.EDITOR, "watchlists").follow("Edit").press("Save")
    assert find_watchlist(market.context, "lacteos sur") == saved
    morning(market)
    assert "Leche" in Screen(market.context, link_in(mail[-1])).text


def test_the_reports_filter_reaches_the_form_through_an_editors_email(market, mail, browser):
    morning(market)
    with serving(market.context) as url:
        page = browser.new_page()
        page.goto(link_in(mail[0]).replace(BASE, url))
        page.wait_for_selector("#table tbody tr")
        assert not page.is_visible("#save-watchlist")
        page.select_option("[name=category]", "Lácteos")
        page.click("#save-watchlist")
        page.fill("[name=email]", "precios@aurora.example")
        page.click("button")
        page.wait_for_selector(".notice.good")
        page.close()
    form = Screen(market.context, re.search(r"https://\S+", text_of(mail[-1]))[0])
    form.press("Save", name="mine")
    saved = find_watchlist(market.context, "mine")
    assert (saved.category, saved.saved_by) == (("Lácteos",), "precios@aurora.example")


def test_an_edit_and_a_removal_can_be_undone(market, mail):
    context = market.context
    saved = save_watchlist(context, "mine", WatchSettings(sku="MILK", to="old@aurora.example"))
    morning(market)
    listing = screen(context, Role.EDITOR, "watchlists")
    for change in (lambda: listing.follow("Edit").press("Save", show_costs="on"), lambda: listing.press("Remove")):
        changed = change()
        assert Screen(context, link_in(mail[-1])).status == 410
        assert "Undone" in changed.press("Undo").text
        assert find_watchlist(context, "mine") == saved
        assert Screen(context, link_in(mail[-1])).status == 200
    assert "can no longer be undone" in changed.press("Undo").text


def test_those_in_the_settings_are_listed_and_cannot_be_changed(market):
    before = load_watchlists(market.context)
    listing = screen(market.context, Role.EDITOR, "watchlists")
    assert listing.text.count("can be changed only there") == 2
    assert not listing.tree.xpath("//button")
    for page, body in [("watchlists", b"do=remove&key=dairy"), ("watchlist?edit=dairy", b"sku=SOAP")]:
        assert screen(market.context, Role.EDITOR, page, method="POST", body=body).status == 400
    assert load_watchlists(market.context) == before


def test_the_form_takes_no_webhook(market):
    body = b"name=mine&sku=MILK&webhook=PRICEDAWN_LINK_SECRET&webhook_key=SHOP_WRITE_KEY"
    Screen(market.context, address(market.context, Role.EDITOR, "watchlist"), "POST", body=body)
    saved = find_watchlist(market.context, "mine")
    assert (saved.webhook, saved.webhook_key) == (None, None)


MISTAKES = [
    ({"name": "DAIRY"}, "already a watchlist"),
    ({"name": "<b>"}, "up to 40"),
    ({"name": ""}, "up to 40"),
    ({"sku": ""}, "Name a brand"),
    ({"sku": "MILK\nMILC"}, "“MILC”"),
    ({"tag": "top"}, "the tag “top”"),
    ({"brand": "Nuvé"}, "at once"),
    ({"site": "nadie"}, "No rival"),
    ({"to": "a@aurora.example\nana"}, "“ana” is not"),
    ({"to": "\n".join(f"a{number}@aurora.example" for number in range(51))}, "50 readers"),
    ({"language": "fr"}, "language"),
    ({"every_hours": "0.01"}, "hours between"),
    ({"percent": "100"}, "percentage must"),
    ({"percent": "NaN"}, "percentage must"),
    ({"min_change_amount": "-1"}, "amount must"),
    ({"min_change_amount": "1e999999999"}, "amount must"),
    ({"quiet_from": "22:00"}, "two different times"),
]


def test_a_mistake_in_the_form_is_named_and_saves_nothing(market):
    form = screen(market.context, Role.EDITOR, "watchlist")
    for typed, said in MISTAKES:
        answer = form.press("Save", **{"name": "mine", "sku": "MILK", **typed})
        assert answer.status == 400, typed
        assert said in answer.tree.xpath("string(//*[@role='alert'])")
    assert len(load_watchlists(market.context)) == 2
