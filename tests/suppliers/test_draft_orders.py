"""From ticked rows to a workbook for each supplier."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from pricedawn.jobs.buying import drafts
from pricedawn.model.access import Role
from tests.support.builders import gtin
from tests.support.buying import BRUMA, HEADER, SAL, open_shop, rows_of, send_first_list
from tests.support.web import BASE, screen, serving


def post(shop, role=Role.EDITOR, **fields):
    return screen(shop.context, role, "draft-order", method="POST", body=urlencode(fields, doseq=True))


def tick(shop, *labels):
    """Tick these offers among the suppliers side by side, and give the draft's page."""
    page = screen(shop.context, Role.EDITOR, "suppliers")
    return post(shop, option=[page.tree.xpath("//input[@aria-label=$text]/@value", text=text)[0] for text in labels])


def typed(page, title, cases):
    return {page.tree.xpath("//input[@aria-label=$text]/@name", text=f"Quantity of {title}")[0]: cases}


@pytest.fixture
def shop(buyer):
    shop = open_shop(buyer)
    shop.report()
    return shop


def test_an_order_is_in_whole_cases_at_the_price_for_its_volume(shop):
    page = tick(shop, f"{BRUMA}, andes", f"{SAL}, andes")
    assert "24 units, in 2 cases of 12" in page.text
    content = page.press("Download order", **typed(page, BRUMA, "5")).response.data
    columns = ("Your code", "Cases", "Units", "Your price", "Currency", "Amount")
    assert [tuple(row[name] for name in columns) for row in rows_of(content)] == [
        ("X-1", 5, 60, 84, "USD", 420),
        ("X-2", 1, 6, 48.6, "USD", 48.6),
        (None, None, None, None, "USD", 468.6),
    ]
    bruma, _, total = rows_of(content, formulas=True)
    assert (bruma["Units"], bruma["Your price"]) == ("=D6*E6", "=IF(F6>=48,84.00,96.00)")
    assert (bruma["Amount"], total["Amount"]) == ("=ROUND(G6*F6/12,2)", "=SUMIF(I6:I7,I9,J6:J7)")


def test_a_quantity_under_the_least_order_is_raised_and_shown_before_any_download(shop):
    page = tick(shop, f"{BRUMA}, andes")
    page = page.press("Download order", **typed(page, BRUMA, "1"))
    assert (page.status, "Raised to the least order" in page.text) == (409, True)
    assert rows_of(page.press("Download order").response.data)[0]["Cases"] == 2


@pytest.mark.parametrize("cases", ["", "1,5", "1.000", "-2", "many", "²", "9" * 40])
def test_a_quantity_that_is_no_whole_number_is_named_and_changes_nothing(shop, cases):
    page = tick(shop, f"{BRUMA}, andes")
    page = page.press("Download order", **typed(page, BRUMA, cases))
    assert (page.status, f"left as they were: {BRUMA}" in page.text, "24 units" in page.text) == (400, True, True)


def test_ticks_from_several_views_add_up_and_an_order_leaves_once_it_is_placed(shop):
    assert "Added" in post(shop, do="suggest").text
    volume = screen(shop.context, Role.EDITOR, "renegotiate").tree.xpath("//label[contains(., 'andes')]/input/@value")
    page = post(shop, option=volume)
    assert page.tree.xpath("//section[@aria-label]/@aria-label") == ["andes", "costa"]
    assert "48 units, in 4 cases of 12" in page.text
    page = page.press("Update totals", **typed(page, BRUMA, "0"))
    assert page.tree.xpath("//section[@aria-label]/@aria-label") == ["costa"]
    assert "The draft is empty" in page.press("Mark as ordered").text
    assert BRUMA in screen(shop.context, Role.EDITOR, "buying?view=ordered").text


def test_a_page_from_before_the_morning_downloads_nothing_unseen(shop):
    page = tick(shop, f"{BRUMA}, andes")
    shop.next_day()
    send_first_list(shop, bruma="102.00")
    shop.report()
    page = page.press("Download order")
    assert page.status == 409
    assert rows_of(page.press("Download order").response.data)[0]["Your price"] == 102


def test_what_runs_out_is_named_and_is_in_no_order(shop):
    tick(shop, f"{BRUMA}, andes")
    shop.next_day()
    rows = (f"X-1,{BRUMA},{gtin(1)},USD,12,96.00,,,,0", f"X-2,{SAL},{gtin(2)},USD,6,48.60,,,,9")
    shop.send_list(*rows, header=f"{HEADER},stock")
    shop.report()
    page = screen(shop.context, Role.EDITOR, "draft-order")
    assert f"Look for another supplier. {BRUMA}" in page.text
    assert "The draft is empty" in page.press("Remove").text
    threat = screen(shop.context, Role.EDITOR, "buying?view=threat").tree.xpath("//input[@name='row']/@value")
    assert f"{BRUMA}: The supplier" in post(shop, row=threat).text


def test_a_reader_only_looks_and_odd_ticks_add_nothing(shop, monkeypatch):
    assert post(shop, Role.READER, do="suggest").status == 403
    assert [post(shop, **fields).status for fields in ({}, {"row": "x"}, {"option": "x:y"})] == [400, 409, 409]
    monkeypatch.setattr(drafts, "MOST_LINES", 1)
    assert "some did not fit" in tick(shop, f"{BRUMA}, andes", f"{SAL}, andes").text
    assert len(drafts.load_draft(shop.context)) == 1
    assert not screen(shop.context, Role.READER, "draft-order").tree.xpath("//button[not(@hidden)]")


def test_a_suppliers_text_stays_text(buyer):
    shop = open_shop(buyer)
    shop.send_list(f"=1+1,=SUM(A1) Bruma EDP 50 ml,{gtin(1)},7000", name="costa", header="code,title,ean,price")
    shop.report()
    content = tick(shop, f"{BRUMA}, costa").press("Download order").response.data
    row = rows_of(content)[0]  # a formula would give its value here
    assert (row["Your code"], row["Product"]) == ("=1+1", "=SUM(A1) Bruma EDP 50 ml")


@pytest.mark.parametrize("width", [360, 1280], ids=["phone", "desktop"])
def test_a_buyer_goes_from_the_weekly_email_to_a_draft_order(buyer, browser, cleanup, width):
    shop = open_shop(buyer)
    sent = shop.catch_mail()
    shop.report()
    (weekly,) = (message for message in sent if message["To"] == "compras@aurora.example")
    mailed = len(sent)
    url = f"{cleanup.enter_context(serving(shop.context))}/stage"
    page = cleanup.enter_context(browser.new_page(viewport={"width": width, "height": 700}))
    faults = []
    page.on("console", lambda message: faults.append(message.text))

    def press(name, role="button", within=page):
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        within.get_by_role(role, name=name).click()

    page.set_content(weekly.get_body(["html"]).get_content().replace(BASE, url))
    press("Get each supplier's sheet", "link")
    with page.expect_download() as sheet:
        press("Download sheet: andes", "link")
    assert [row["Product"] for row in rows_of(sheet.value.path().read_bytes())] == [SAL, BRUMA]

    press("Opportunities", "link")
    page.get_by_role("checkbox", name=BRUMA).check()
    press("Add to draft order")
    press("Suppliers", "link")
    page.get_by_role("checkbox", name=f"{SAL}, andes").check()
    press("Add to draft order")
    page.get_by_label(f"Quantity of {SAL}").fill("3")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="andes")).to_contain_text("18 units, in 3 cases of 6")

    for supplier, line in (("andes", (SAL, 18, 145.8)), ("costa", (BRUMA, 24, 168312))):
        with page.expect_download() as order:
            press("Download order", within=page.get_by_role("region", name=supplier))
        assert order.value.suggested_filename == f"order-{supplier}-2030-03-04.xlsx"
        row = rows_of(order.value.path().read_bytes())[0]
        assert (row["Product"], row["Units"], row["Amount"]) == line
    assert (faults, len(sent)) == ([], mailed)


@pytest.mark.parametrize(
    ("least", "note"),
    [("USD 300", "short of the supplier's least order"), ("EUR 300", "these prices are in another currency")],
)
def test_an_order_is_held_against_the_suppliers_least_amount(buyer, least, note):
    shop = open_shop(buyer)
    rows = (f"X-1,{BRUMA},{gtin(1)},USD,12,96.00,,,", f"Minimum order {least},,,,,,,,")
    shop.send_list(*rows, header=HEADER)
    shop.report()
    page = tick(shop, f"{BRUMA}, andes")
    assert note in page.text
    assert ("108.00" in page.text) == (least == "USD 300")  # two cases come to 192
    larger = page.press("Update totals", **typed(page, BRUMA, "4"))
    assert (note in larger.text) == (least == "EUR 300")
