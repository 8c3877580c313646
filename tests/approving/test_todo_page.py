from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from lxml import html

from pricedawn.jobs.access.links import entry_link
from pricedawn.jobs.pricing.approving import Choice, approve, check_choices
from pricedawn.jobs.pricing.ledger import list_batches, prices_of
from pricedawn.jobs.pricing.todo_list import load_todo
from pricedawn.jobs.review.decisions import decide
from pricedawn.jobs.review.overrides import ignore_rival
from pricedawn.jobs.sites import find_site
from pricedawn.local.applying import finish_open_tasks
from pricedawn.model.access import Role
from pricedawn.model.offer import Availability
from pricedawn.store.tables.ledger import APPROVED_PRICES
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS
from tests.support.market import Market
from tests.support.own_shops import WooCommerce
from tests.support.web import BASE, WEB, Screen, answer, listed, screen

EDITOR = "Precios <precios@aurora.example>"


def todo(desk, query=""):
    return Screen(desk.context, f"{entry_link(desk.context, BASE, Role.EDITOR, EDITOR, page='todo')}&{query}")


def ledger(desk):
    batches = list_batches(desk.context)
    return [{price.sku: price.new_price for price in prices_of(desk.context, batch)} for batch in batches]


def rows_of(download):
    return set(download.response.data.decode("utf-8-sig").split()[1:])


def test_the_ledger_keeps_who_approved_what_from_which_price_and_why(desk):
    page = answer(todo(desk), "approve", "B", A="8.990")
    assert "Approved, and entered in the ledger" in page.text
    (batch,) = list_batches(desk.context)
    first, second = prices_of(desk.context, batch)
    assert (batch.approved_by, batch.size) == ("precios@aurora.example", 2)
    assert (first.old_price, first.new_price, second.new_price) == (10000, 8990, 19000)
    evidence = first.evidence
    assert (evidence.suggested_price, evidence.rival, evidence.rival_price) == (9000, "lila", 9000)
    assert (evidence.floor, evidence.rival_url) == (8000, "https://lila.example/p/o-A")
    assert listed(todo(desk)) == {"007"}
    assert "$8,990" in todo(desk, "view=approved").text


@pytest.mark.parametrize(
    ("query", "skus"),
    [
        ("", {"A", "B", "007"}),
        ("view=cannot_win", {"D"}),
        ("q=SERUM+noche", {"007"}),
        ("brand=casa+lila&rival=faro", {"B"}),
        ("category=Perfumes", {"A", "B"}),
        ("tag=Top", {"A"}),
        ("move=raise", {"007"}),
        ("brand=nobody", set()),
        ("view=%00&move=x&page=-4", {"A", "B", "007"}),
    ],
)
def test_the_address_filters_the_list(desk, query, skus):
    assert listed(todo(desk, query)) == skus


def test_the_filter_outlasts_an_answer(desk):
    assert listed(answer(todo(desk, "brand=Casa+Lila"), "snooze", "A")) == {"B"}


def test_the_page_reads_no_offer_and_no_catalogue(desk, tmp_path):
    before = todo(desk).text
    for table in (OFFERS, MATCHES):
        for item in list(desk.context.store.scan(table)):
            partition, sort = table.key(item)
            desk.context.store.delete(table, partition, [sort])
    (tmp_path / "catalog.csv").unlink()
    assert todo(desk).text == before


@pytest.mark.parametrize(("typed", "warning"), [("7990", "under the margin floor, $8,000"), ("89900", "is far from")])
def test_a_risky_price_needs_a_second_tap_on_that_very_figure(desk, typed, warning):
    page = answer(todo(desk), "approve", "B", A=typed)
    assert warning in page.text
    page = answer(page, "approve", "B", A="7000")
    assert ledger(desk) == []
    answer(page, "approve", "A", "B")
    assert ledger(desk) == [{"A": 7000, "B": 19000}]


@pytest.mark.parametrize(("typed", "said"), [("", "not a price"), ("8,99", "not a price"), ("10000", "price already")])
def test_a_bad_figure_approves_nothing_and_loses_no_other(desk, typed, said):
    page = answer(todo(desk), "approve", A=typed, B="18500")
    assert said in page.text
    assert ledger(desk) == []
    answer(page, "approve", "B", A="9100")
    assert ledger(desk) == [{"A": 9100, "B": 18500}]


def reject(desk):
    decide(desk.context, find_site(desk.context, "lila"), "o-A", "A", same=False)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda desk: desk.see("lila", "9500"), "lila has changed its price"),
        (lambda desk: desk.see("lila", "9000", availability=Availability.OUT_OF_STOCK), "no longer counts"),
        (reject, "no longer counts"),
        (lambda desk: ignore_rival(desk.context, "lila", sku="A"), "no longer counts"),
        (lambda desk: desk.edit_catalog("10000,8000", "9900,8000"), "Our price has changed"),
        (lambda desk: desk.edit_catalog("10000,8000", "10000,9500"), "margin floor has risen"),
        (lambda desk: desk.edit_catalog("A,Bruma", "Z,Bruma"), "no longer in our catalogue"),
        (lambda desk: desk.morning(A="8500"), "A newer report"),
        (lambda desk: desk.morning(A="10000"), "suggests no price"),
        (lambda desk: answer(todo(desk), "dismiss", "A"), "snoozed or dismissed"),
    ],
)
def test_a_stale_suggestion_is_refused_and_the_rest_can_go_on(desk, change, said):
    page = todo(desk)
    change(desk)
    page = answer(page, "approve", "A", "B")
    assert said in page.text
    assert (ledger(desk), listed(page)) == ([], {"B"})
    answer(page, "approve", "B")
    assert ledger(desk) == [{"B": 19000}]


def test_a_list_that_no_morning_renewed_approves_nothing(desk):
    desk.next_day(3)
    desk.see("lila", "9000")
    assert "out of date" in todo(desk).text
    assert "out of date" in answer(todo(desk), "approve", "A").text
    assert ledger(desk) == []


def test_a_double_tap_makes_one_batch_and_another_figure_is_refused(desk):
    page = todo(desk)
    first, second = answer(page, "approve", "A"), answer(page, "approve", "A")
    assert first.url.startswith(second.url.partition("&t=")[0])
    assert "approved already" in answer(page, "approve", A="8800").text
    assert "left as they are" in answer(page, "snooze", "A").text
    assert ledger(desk) == [{"A": 9000}]


def test_two_editors_at_once_approve_each_price_once(desk):
    context = desk.context
    kept = load_todo(context)
    checked = check_choices(context, kept, [Choice(sku=sku) for sku in ("A", "B", "007")])
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: approve(context, kept, checked, by=name), "wxyz"))
    assert sorted(sku for batch in ledger(desk) for sku in batch) == ["007", "A", "B"]


def test_an_approval_that_was_cut_short_returns_to_the_list(desk, monkeypatch):
    put = desk.context.store.put
    monkeypatch.setattr(desk.context.store, "put", lambda table, items: 1 / (table is not APPROVED_PRICES))
    assert answer(todo(desk), "approve", "A").status == 500
    monkeypatch.setattr(desk.context.store, "put", put)
    desk.context.clock.advance(minutes=6)
    answer(todo(desk), "approve", "A")
    assert ledger(desk) == [{"A": 9000}]


def to_do_in_email(desk):
    return desk.email_part().partition("== What to do")[2].partition("\n== ")[0]


def test_a_snooze_lasts_a_week_whatever_the_rival_does(desk):
    answer(todo(desk), "snooze", "A")
    desk.next_day(6)
    desk.morning(A="8500")
    assert listed(todo(desk, "view=snoozed")) == {"A"}
    assert "Sal EDT" in to_do_in_email(desk)
    assert "Bruma" not in to_do_in_email(desk)
    assert "1 suggestion is not listed" in to_do_in_email(desk)
    assert b"A,8500" not in desk.file("suggested-prices.csv")
    desk.next_day()
    desk.morning(A="8500")
    assert "A" in listed(todo(desk))
    assert "Bruma" in to_do_in_email(desk)
    assert b"A,8500" in desk.file("suggested-prices.csv")


def test_a_dismissal_lasts_until_the_rival_moves_and_does_not_revive(desk):
    answer(todo(desk), "dismiss", "A")
    desk.next_day(20)
    desk.report()  # the rival is silent, which is no move
    for price, is_listed in (("9000.00", False), ("10000", False), ("9000", True)):
        desk.next_day()
        desk.morning(A=price)
        assert ("A" in listed(todo(desk)), "Bruma" in to_do_in_email(desk)) == (is_listed, is_listed)


def test_a_row_is_brought_back(desk):
    answer(todo(desk), "dismiss", "A", "B")
    assert listed(answer(todo(desk, "view=dismissed"), "bring_back", "A")) == {"B"}
    assert listed(todo(desk)) == {"A", "007"}


def test_an_approval_that_never_reached_the_shop_returns_after_a_week(desk):
    answer(todo(desk), "approve", "A")
    for days, is_listed in ((6, False), (1, True)):
        desk.next_day(days)
        desk.morning()
        assert ("A" in listed(todo(desk))) is is_listed


def test_the_emails_link_shows_the_list_and_cannot_answer(desk):
    (link,) = html.fromstring(desk.email_part("html")).xpath("//a[contains(., 'Approve prices')]/@href")
    reading = Screen(desk.context, link)
    assert "Bruma" in reading.text
    assert listed(reading) == set()
    editing = todo(desk)
    editing.tree.xpath("//form[contains(@class, 'rows')]")[0].set("action", link)
    assert answer(editing, "approve", "A").status == 403
    assert [screen(desk.context, Role.READER, page).status for page in ("ledger", "price-files")] == [403, 403]
    assert ledger(desk) == []


def test_a_batchs_files_undo_it_even_once_the_catalogue_has_the_new_prices(desk):
    batch = answer(todo(desk), "approve", "B", "007", A="8990")
    desk.edit_catalog("10000,8000", "8990,8000")
    desk.edit_catalog("20000,9000", "25000,9000")
    files = batch.follow("Price files")
    assert rows_of(files.follow("Prices to import")) == {"A,8990", "007,6000"}
    assert rows_of(files.follow("Undo file")) == {"A,10000", "007,5000"}
    assert "1 row is left out Sal EDT 100 ml B Our price has changed" in files.text


def test_the_filters_files_hold_its_rows_but_no_stale_one(desk):
    desk.see("faro", "15000", sku="B")
    files = todo(desk, "brand=Casa+Lila").follow("Price files")
    assert rows_of(files.follow("Prices to import")) == {"A,9000"}
    assert "faro has changed its price" in files.text
    answer(todo(desk), "approve", A="8990")
    answer(todo(desk), "approve", "007")
    approved = todo(desk, "view=approved").follow("Price files").follow("Prices to import")
    assert rows_of(approved) == {"A,8990", "007,6000"}


def test_a_withdrawn_batch_stays_in_the_ledger_and_offers_only_its_undo(desk):
    batch = answer(todo(desk), "approve", "A").press("Withdraw")
    assert "A" in listed(todo(desk))
    assert "Withdrawn" in batch.follow("Ledger").text
    files = batch.follow("Price files")
    assert "Prices to import" not in files.text
    assert rows_of(files.follow("Undo file")) == {"A,10000"}


def test_a_batch_with_a_skipped_price_is_not_called_applied(open_desk, server, monkeypatch):
    shop = WooCommerce(server)
    shop.add("A", "10000")
    shop.add("B", "21000")
    monkeypatch.setenv("SHOP_WRITE_KEY", shop.key)
    desk = open_desk(shop.settings)
    approved = answer(todo(desk), "approve", "A", "B")
    waiting = approved.press("Apply in the shop")
    assert "Applying…" in waiting.text
    assert "can be undone but not withdrawn" in approved.press("Withdraw").text
    finish_open_tasks(desk.context)
    page = Screen(desk.context, waiting.url)
    assert "Not all applied" in page.text
    assert page.text.index("Skipped") < page.text.index("Changed in the shop")
    assert (shop.price_of("A"), shop.price_of("B")) == (Decimal(9000), Decimal(21000))


def test_titles_and_skus_stay_text(desk):
    sku = "<i>ñ:1&=</i>"
    desk.edit_catalog("A,Bruma EDP 50 ml", f"{sku},<img src=x>")
    desk.see("lila", "9000", sku=sku, offer_id="x", url="javascript:alert(1)")
    desk.report()
    page = todo(desk)
    checking = answer(page, "approve", **{sku: '"><img>'})
    for shown in (page, checking, answer(checking, "approve", **{sku: "9000"})):
        assert "<img src=x>" in shown.text
        assert not shown.tree.xpath("//img | //i | //@href[starts-with(., 'javascript')]")
    assert ledger(desk) == [{sku: 9000}]


@pytest.mark.parametrize(("page", "status"), [("ledger?batch=x", 404), ("price-files?batch=x", 409)])
def test_an_unknown_batch_is_named(desk, page, status):
    shown = screen(desk.context, Role.EDITOR, page)
    assert (shown.status, 'no batch "x"' in shown.text) == (status, True)


def test_a_row_shows_what_its_price_does_to_the_margin(desk):
    assert "Price −10% · margin 20% → 11.1%" in todo(desk).text
    assert "Price −36% · margin 20% → −25%" in answer(todo(desk), "approve", A="6400").text


def test_a_delivered_price_is_explained_on_the_list_and_in_the_ledger(workspace, tmp_path):
    (tmp_path / "catalog.csv").write_text("sku,title,price\nA,Bruma,10000\n")
    sites = 'lila = { url = "https://lila.example", shipping = 3000 }'
    market = Market(workspace(sites, shop="shipping = 2000", more=f"[pricing]\nwith_shipping = true\n{WEB}"))
    market.see("lila", "8000")
    market.report()
    terms = "lila $8,000 + $3,000 shipping = $11,000"
    assert terms in todo(market).text
    assert terms in answer(todo(market), "approve", "A").text


def test_the_email_and_the_list_count_the_same_work_and_the_report_leads_to_it(desk):
    assert "2 prices to lower · 1 price to raise · 1 with no margin to win" in desk.email_part()
    report = screen(desk.context, Role.READER, "reports").follow("Open the report")
    assert "To do · 3" in report.follow("Approve prices").text


def test_a_price_under_the_floor_is_listed_once_and_not_as_room_to_charge_more(desk):
    desk.edit_catalog("3000,2700", "3000,3300")
    desk.morning()
    text = desk.email_part()
    order = ["Under the margin floor: 1", "(D)", "Where we can charge more: 1", "(007)"]
    assert sorted(order, key=text.index) == order
    assert text.count("(D)") == 1
    assert "under the margin floor, $3,300. At the floor, a rival is cheaper." in todo(desk).text


def test_a_price_typed_over_the_ceiling_needs_a_second_tap(open_desk):
    desk = open_desk('[[pricing.rules]]\nsku = "007"\nceiling = 5500\n')
    assert "over our rule's ceiling, $5,500" in answer(todo(desk), "approve", **{"007": "5.900"}).text
    assert ledger(desk) == []
