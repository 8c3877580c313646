"""A buyer, from the weekly email to each answer and back."""

from dataclasses import replace
from urllib.parse import urlencode, urljoin

import pytest
from lxml import html
from typer.testing import CliRunner

from pricedawn.cli.commands import review as review_command
from pricedawn.jobs.buying import stored_opportunities
from pricedawn.jobs.buying.buying_list import load_buying_list
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.mail_refusals import ReadersRefused
from pricedawn.jobs.matching import whole_market
from pricedawn.model.access import Role
from pricedawn.model.mail import Delivery
from pricedawn.web.routes import BUYERS_AND_READERS, ROUTES
from tests.support.builders import gtin
from tests.support.market import make_product
from tests.support.web import BASE, Screen, screen

ANA, LUIS = "ana@aurora.example", "luis@aurora.example"
WEB = f'[web]\nurl = "{BASE}"\n[report]\nto = "all@aurora.example"\n[opportunities]\nto = ["Ana <{ANA}>", "{LUIS}"]\n'
BRUMA, SAL, DRYER = "Casa Lila Bruma EDP 50 ml", "Nevadia Sal Marina EDT 100 ml", "Ventisca Secador VS-2200"
LISTED = (f"{BRUMA},{gtin(1)},20000", f"{SAL},,10000", f"{DRYER},{gtin(99)},4000")


def morning(shop):
    shop.opportunities()  # it writes the catalogue's file
    shop.products = {product.sku: product for product in load_catalog(shop.context).products}
    return shop.report()


def next_morning(shop, listed=LISTED):
    shop.next_day()
    shop.send_list(*listed)
    rivals_sell(shop)
    morning(shop)


def rivals_sell(shop):
    shop.on_sale(47600, BRUMA)
    shop.on_sale(35700, SAL, number=2)
    shop.on_sale(36900, f"Perfume {SAL}", number=2, site="faro")


@pytest.fixture
def shop(buyer):
    """Bruma is to add by its barcode and Sal by its text. We sell the dryer, and could buy it for less."""
    shop = buyer(make_product(title=DRYER, gtin=gtin(99), cost="6000"), more=WEB)
    shop.sent = shop.catch_mail()
    shop.send_list(*LISTED)
    rivals_sell(shop)
    return shop


def link_mailed_to(shop, address):
    email = [message for message in shop.sent if address in message["To"]][-1]
    return html.fromstring(email.get_body(["html"]).get_content()).xpath("//a[.='Answer and order']/@href")[0]


@pytest.fixture
def page(shop):
    morning(shop)
    return Screen(shop.context, link_mailed_to(shop, ANA))


def press(page, title, label):
    """Press a button of the row that has this title."""
    row = "//*[@class='opportunity'][contains(normalize-space(), $title)]"
    (button,) = page.tree.xpath(f"{row}//button[normalize-space() = $label]", title=title, label=label)
    form = next(button.iterancestors("form"))
    body = urlencode([*form.form_values(), (button.get("name"), button.get("value"))]).encode()
    return Screen(page.context, urljoin(page.url, form.action), "POST", body=body)


def titles(page):
    return set(page.tree.xpath("//*[@class='opportunity']/*[@class='row']/*[1]/text()"))


def exported(shop):
    return {title for (title,) in shop.opportunities("title")}


def test_each_buyer_gets_a_link_of_their_own_and_the_kept_email_has_none(shop, page):
    assert page.status == 200
    assert link_mailed_to(shop, ANA) != link_mailed_to(shop, LUIS)
    assert b"buying?t" not in shop.file("opportunities.eml").replace(b"=\r\n", b"")


def test_a_buyers_link_opens_no_page_of_prices_and_ends_when_they_leave(shop, page):
    token = page.url.partition("?")[2]
    closed = [route.path for route in ROUTES if route.roles and Role.BUYER not in route.roles and "<" not in route.path]
    assert {"/todo", "/ledger", "/review", "/access", "/report", "/catalog", "/price-lists"} <= set(closed)
    for path in closed:
        assert {Screen(shop.context, f"{BASE}{path}?{token}", method).status for method in ("GET", "POST")} == {403}
    settings = shop.context.settings
    only_luis = settings.model_copy(update={"opportunities": settings.opportunities.model_copy(update={"to": (LUIS,)})})
    assert Screen(replace(shop.context, settings=only_luis), page.url).status == 403


def test_a_reader_looks_and_cannot_answer(shop, page):
    assert titles(screen(shop.context, Role.READER, "buying")) == {BRUMA, SAL}
    assert not screen(shop.context, Role.READER, "buying").tree.xpath("//form[@method='post']//button[@name]")
    for route in ROUTES:
        if route.roles == BUYERS_AND_READERS and route.post:
            assert screen(shop.context, Role.READER, route.path[1:], method="POST").status == 403


def test_a_buyer_whose_mailbox_is_busy_gets_it_later_and_the_other_only_once(shop):
    def busy_for_luis(message):
        if LUIS in message["To"]:
            raise ReadersRefused("Busy.", accepted=(), deferred=(LUIS,))
        shop.sent.append(message)

    shop.context = replace(shop.context, send_mail=busy_for_luis)
    assert morning(shop).weekly is Delivery.PARTLY_SENT
    shop.context = replace(shop.context, send_mail=shop.sent.append)
    assert morning(shop).weekly is Delivery.SENT
    assert [message["To"] for message in shop.sent[1:]] == [f"Ana <{ANA}>", LUIS]


def test_a_margin_by_text_says_so_everywhere(shop, page):
    assert "Matched by text alone: no barcode ties them. Same size." in page.text
    assert "Matched by barcode." in page.text
    caution = f"This rests on a text match: “{SAL}” at andes, and “{SAL}” at lila."
    assert caution in shop.file("report.html").decode()
    for kind in ("plain", "html"):
        assert shop.sent[-1].get_body([kind]).get_content().count(caution) == 1
    rows = shop.opportunities("title", "match_method", "rests_on_text", "note")
    assert rows[:2] == [(SAL, "text", True, caution), (BRUMA, "gtin", False, None)]


def test_a_rivals_price_that_is_ours_only_by_text_says_so(shop):
    shop.on_sale(9500, DRYER, number=None)
    (note,) = [note for title, note in shop.opportunities("title", "note") if title == DRYER]
    assert note.endswith("The price at lila rests on a text match with our product.")


@pytest.mark.parametrize(("label", "view"), [("Dismiss", "Dismissed"), ("Ordered", "Ordered")])
def test_an_answered_row_leaves_at_once_and_an_undo_brings_it_back(shop, page, label, view):
    after = press(page, BRUMA, label)
    assert (titles(after), exported(shop)) == ({SAL}, {SAL, DRYER})
    next_morning(shop, LISTED)
    report = shop.file("report.html").decode()
    assert BRUMA not in report
    assert "1 row is left out, as dismissed or ordered." in report
    answered = Screen(shop.context, page.url).follow(f"{view} · 1")
    assert ANA in answered.text
    press(answered, BRUMA, "Undo")
    assert (titles(Screen(shop.context, page.url)), exported(shop)) == ({BRUMA, SAL}, {BRUMA, SAL, DRYER})


def test_a_dismissal_ends_when_the_suppliers_price_moves_and_an_order_after_thirty_days(shop, page):
    press(page, BRUMA, "Dismiss")
    press(page, SAL, "Ordered")
    cheaper = (f"{BRUMA},{gtin(1)},19000", f"{SAL},,9500", LISTED[2])
    next_morning(shop, cheaper)
    assert exported(shop) == {BRUMA, DRYER}
    shop.next_day(28)
    next_morning(shop, cheaper)
    assert exported(shop) == {BRUMA, SAL, DRYER}


def test_the_first_of_two_answers_counts(shop, page):
    press(page, BRUMA, "Ordered")
    assert press(page, BRUMA, "Ordered").status == 200
    assert press(page, BRUMA, "Dismiss").status == 409


def test_yesterdays_page_cannot_dismiss_todays_price(shop, page):
    next_morning(shop, (f"{BRUMA},{gtin(1)},19000", *LISTED[1:]))
    assert press(page, BRUMA, "Dismiss").status == 409
    assert BRUMA in exported(shop)


def test_a_rejected_rival_takes_those_with_its_barcode_along_until_it_is_undone(shop, page):
    assert titles(press(page, SAL, "Not the same")) == {BRUMA}
    assert exported(shop) == {BRUMA, DRYER}
    next_morning(shop)
    assert SAL not in shop.file("report.html").decode()
    answered = Screen(shop.context, page.url).follow("Matches").follow("Answered · 1")
    assert ANA in answered.text
    press(answered, SAL, "Undo")
    assert SAL in exported(shop)


def test_a_rejected_rival_does_not_return_through_another_supplier(buyer):
    shop = buyer(suppliers=("andes", "sur"), more=WEB)
    shop.sent = shop.catch_mail()
    shop.send_list(f"{SAL},,10000")
    shop.send_list(f"{SAL},{gtin(2)},12000", name="sur")
    rivals_sell(shop)
    morning(shop)
    press(Screen(shop.context, link_mailed_to(shop, ANA)), SAL, "Not the same")
    assert shop.opportunities("supplier", "match_method") == [("sur", "gtin")]


def test_a_match_with_our_product_is_rejected_and_restored(shop, page):
    after = press(page.follow("Cheaper · 1"), DRYER, "Not the same")
    assert titles(after) == set()
    assert DRYER not in exported(shop)
    assert titles(after.press("Undo")) == {DRYER}
    assert DRYER in exported(shop)


@pytest.fixture
def doubting(monkeypatch):
    """The matcher is sure of no link between a supplier and a rival."""
    match_market = whole_market.match_market

    def unsure(*arguments):
        found = match_market(*arguments)
        return replace(found, supplier_links=[replace(link, doubtful=True) for link in found.supplier_links])

    monkeypatch.setattr(whole_market, "match_market", unsure)


@pytest.mark.parametrize(("label", "methods"), [("The same", ["person"]), ("Not the same", [])])
def test_a_doubtful_pair_waits_in_the_review_and_counts_only_after_a_yes(doubting, shop, page, label, methods):
    assert titles(page) == {BRUMA}
    review = screen(shop.context, Role.EDITOR, "review").follow("Pairs between suppliers and rivals (1)")
    assert "To check · 0" in press(review, SAL, label).text
    assert [method for title, method in shop.opportunities("title", "match_method") if title == SAL] == methods
    next_morning(shop)
    assert "To check · 0" in Screen(shop.context, review.url).text


def test_the_command_asks_about_doubtful_pairs_lists_the_answers_and_undoes_them(doubting, shop, page, monkeypatch):
    monkeypatch.setattr(review_command, "open_context", lambda _call: shop.context)

    def review(*words, typed=""):
        return CliRunner().invoke(review_command.commands, words, input=typed, catch_exceptions=False).output

    asked = review(typed="y\n")
    assert SAL in asked
    assert "Decided: 1. Left: 0." in asked
    assert (SAL, "person") in shop.opportunities("title", "match_method")
    assert "No pair is in doubt" in review()
    assert "Rival's offer" in review("--decided")
    (answer,) = load_buying_list(shop.context).pairing_answers.values()
    rival = answer.pairing.other
    assert "Undone" in review("--undo", "andes", answer.pairing.supplied.id, f"{rival.site_name}:{rival.id}")
    assert "Decided: 0. Left: 1." in review(typed="q\n")


def test_a_lists_heading_is_a_category_to_export_and_to_filter_by(shop):
    shop.send_list("PERFUMERÍA,,", LISTED[0], "UNISEX,,", *LISTED[1:])
    morning(shop)
    assert (BRUMA, "PERFUMERÍA") in shop.opportunities("title", "supplier_category")
    page = Screen(shop.context, link_mailed_to(shop, ANA))
    assert titles(page) == {BRUMA, SAL}
    assert titles(page.follow("PERFUMERÍA")) == {BRUMA}


def test_the_sum_says_that_a_price_has_its_discount(shop):
    shop.send_list(f"{BRUMA},{gtin(1)},20000,10%", header="title,ean,price,discount")
    assert "18,000 (after 10% off)" in dict(shop.opportunities("title", "arithmetic"))[BRUMA]


def test_the_export_reads_the_mornings_rows_until_something_changes(shop, page, monkeypatch):
    worked_out = []
    find = stored_opportunities.find_opportunities
    monkeypatch.setattr(stored_opportunities, "find_opportunities", lambda *given: worked_out.append(1) or find(*given))
    stored = shop.opportunities()
    assert not worked_out
    shop.write("trends/perfumes.csv", "TOP\nbruma,100\n")
    with_demand = shop.opportunities()
    assert worked_out
    assert {row["demand"] for row in stored} == {None} != {row["demand"] for row in with_demand}


def test_sources_of_demand_are_named_in_words(shop):
    shop.write("trends/relatedQueries (3).csv", "TOP\nbruma,100\nplancha de pelo,80\n")
    morning(shop)
    email = shop.sent[-1].get_body(["plain"]).get_content()
    assert "no. 2 in Google Trends: top" in email
    assert "relatedQueries" not in email + shop.file("report.html").decode()


def test_a_cases_price_says_so_beside_the_rivals_price_of_one(shop):
    shop.send_list(f"{BRUMA},{gtin(1)},12,240000", header="title,ean,units per case,case price")
    morning(shop)
    assert "240,000 for 12 units" in Screen(shop.context, link_mailed_to(shop, ANA)).text


def test_an_email_with_a_link_leaves_the_sums_to_the_page(shop, page):
    email = next(message for message in shop.sent if ANA in message["To"])
    for kind in ("html", "plain"):
        assert BRUMA in email.get_body([kind]).get_content()
        assert "Margin at the rival" not in email.get_body([kind]).get_content()
    assert "Margin at the rival" in page.text
