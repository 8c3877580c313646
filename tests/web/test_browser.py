from dataclasses import replace

import pytest
from playwright.sync_api import expect

from pricedawn.jobs.access.links import entry_link, report_links
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.model.access import Role
from pricedawn.model.comparison import Verdict
from tests.support.market import Market
from tests.support.server import Reply
from tests.support.web import BASE, serving

PHOTO = Reply(
    '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', headers={"Content-Type": "image/svg+xml"}
)


@pytest.fixture
def url(context, cleanup):
    """Under a base path, as on AWS."""
    return f"{cleanup.enter_context(serving(context))}/stage"


@pytest.fixture
def phone(browser):
    """Fails the test on a script error, or on anything that the security policy refuses."""
    page, faults = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    yield page
    page.close()
    assert faults == []


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_review_on_a_phone(context, url, phone, server, tmp_path):
    (tmp_path / "catalog.csv").write_text(f"sku,title,price,image\nA,Bruma EDP 50 ml,10000,{server.url}/ours\n")
    market = Market(context, *load_catalog(context).products)
    server.fallback = PHOTO
    listing = {"title": "Bruma" + "x" * 90, "image_url": f"{server.url}/theirs", "url": f"{server.url}/page"}
    market.see("lila", "9000", match={"kind": "similar", "review": True}, **listing)

    phone.goto(entry_link(context, url, Role.EDITOR))
    ours, theirs = (photo.bounding_box() for photo in phone.locator(".photo img").all())
    assert ours["x"] == theirs["x"]
    assert ours["y"] + ours["height"] < theirs["y"]
    assert fits(phone)
    with phone.expect_popup() as opened:
        phone.get_by_role("link", name="See their page").click()
    opened.value.wait_for_load_state()
    assert {"/ours", "/theirs", "/page"} <= set(server.paths())
    assert all(
        "Chrome" in visit.headers["User-Agent"] and "t=" not in str(visit.headers["Referer"]) for visit in server.visits
    )

    phone.get_by_role("button", name="The same", exact=True).click()
    expect(phone.locator("#banner")).to_contain_text("Saved as the same")
    assert market.compare().verdict is Verdict.LOSE
    phone.get_by_role("button", name="Undo").click()
    expect(phone.locator("#banner")).to_contain_text("Undone")
    assert market.compare().verdict is Verdict.UNKNOWN


def test_the_served_report_works_under_its_policy_and_leads_to_a_rejection(market, url, phone):
    market.see("lila", "9000")
    links = report_links(market.context)
    market.report(links=replace(links, base=url))
    phone.goto(links.report(market.context.today).replace(BASE, url))
    phone.get_by_role("searchbox").fill("bruma")
    expect(phone.locator("#table tbody tr")).to_have_count(1)
    with phone.expect_download() as download:
        phone.get_by_role("link", name="Workbook").click()
    assert download.value.path().read_bytes() == market.file("report.xlsx")
    phone.locator("#table tbody tr").click()
    with phone.expect_popup() as opened:
        phone.get_by_role("link", name="Not the same product").click()
    opened.value.get_by_role("button", name="It is not the same product").click()
    expect(opened.value.get_by_role("heading")).to_contain_text("Marked as not the same")
    assert market.compare().verdict is Verdict.UNKNOWN


def test_the_email_leads_to_a_product_and_the_product_to_its_whole_history(market, url, phone):
    links = replace(report_links(market.context), base=url)
    for price in ("9500", "9000"):
        market.next_day()
        market.see("lila", price)
        market.report(links=links)
    email = market.email_part("html").replace(BASE, url)
    phone.set_content(email)
    phone.get_by_role("link", name="History of any period").click()
    expect(phone.locator("[aria-current]").first).to_have_text("History")
    phone.goto("about:blank")
    phone.set_content(email)
    phone.get_by_role("link", name="Bruma").first.click()
    expect(phone.locator(".legend")).to_contain_text("lila $9,000")
    assert fits(phone)
    phone.get_by_role("link", name="Its whole history").click()
    expect(phone.locator("[aria-current]").first).to_have_text("History")
    assert "sku=A" in phone.url


def test_every_tab_fits_a_phone_and_a_catalogue_uploads(context, url, phone):
    phone.goto(entry_link(context, url, Role.EDITOR))
    for tab in ("Reports", "Doubts", "Rivals' URLs", "Ignored", "Catalogue"):
        phone.get_by_role("link", name=tab).click()
        expect(phone.locator("[aria-current]")).to_have_text(tab)
        assert fits(phone)
    content = "sku;nombre;precio\r\nÑ1;Añil;12.990\r\n".encode("utf-16")
    phone.get_by_label("File").set_input_files({"name": 'año "1".csv', "mimeType": "text/csv", "buffer": content})
    phone.get_by_role("button", name="See what would change").click()
    assert fits(phone)
    phone.get_by_role("button", name="Replace the catalogue").click()
    expect(phone.get_by_role("status")).to_contain_text("was replaced")
    assert [(product.sku, product.price) for product in load_catalog(context).products] == [("Ñ1", 12990)]
