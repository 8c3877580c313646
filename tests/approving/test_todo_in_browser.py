import re

import pytest
from playwright.sync_api import expect

from pricedawn.jobs.access.links import entry_link
from pricedawn.model.access import Role
from tests.support.own_shops import Shopify, WooCommerce
from tests.support.web import BASE, serving


@pytest.fixture(params=[360, 1280], ids=["phone", "desktop"])
def page(browser, request):
    """Fails the test on a script error, or on anything that the security policy refuses."""
    page, faults = browser.new_page(viewport={"width": request.param, "height": 700}), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    yield page
    page.close()
    assert faults == []


def press(page, name, role="button"):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_role(role, name=name).click()


def open_email(page, message, url):
    page.goto("about:blank")
    page.set_content(message.get_body(["html"]).get_content().replace(BASE, url))


def test_a_suggestion_goes_from_the_email_to_the_shop_and_back(
    open_desk, page, server, clock, outbox, cleanup, monkeypatch
):
    shop = WooCommerce(server) if page.viewport_size["width"] < 600 else Shopify(server, clock)
    for sku, price in (("A", 10000), ("B", 20000), ("007", 5000)):
        shop.add(sku, price)
    monkeypatch.setenv("SHOP_WRITE_KEY", shop.key)
    desk = open_desk(shop.settings)
    url = f"{cleanup.enter_context(serving(desk.context))}/stage"

    open_email(page, outbox[-1], url)
    press(page, "Approve prices", "link")
    press(page, "Get a link to approve", "link")
    page.get_by_label("Your work email").fill("precios@aurora.example")
    press(page, "Email me my link")
    expect(page.get_by_role("status")).to_contain_text("on its way")
    open_email(page, outbox[-1], url)
    press(page, "Start editing", "link")

    page.get_by_text("Filter", exact=True).click()
    page.get_by_label("Brand").select_option("Casa Lila")
    press(page, "Show")
    expect(page).to_have_url(re.compile("brand=Casa"))
    page.get_by_role("checkbox", name="Sal EDT").check()
    page.get_by_label("New price of Bruma").fill("7.990")
    page.keyboard.press("Enter")
    press(page, "Approve (2)")
    expect(page.get_by_role("alert")).to_contain_text("under the margin floor")
    press(page, "Approve the ticked prices")
    expect(page.get_by_role("status")).to_contain_text("Approved")
    assert shop.writes == []

    press(page, "Apply in the shop")
    expect(page.get_by_text("Changed in the shop")).to_have_count(2, timeout=30_000)
    assert [shop.price_of(sku) for sku in ("A", "B", "007")] == [7990, 19000, 5000]
    press(page, "Undo in the shop")
    expect(page.get_by_text("Undone", exact=True)).to_be_visible(timeout=30_000)
    assert [shop.price_of(sku) for sku in ("A", "B", "007")] == [10000, 20000, 5000]
    assert len(shop.writes) == 4
    press(page, "To do", "link")
    expect(page.get_by_role("checkbox", name="Bruma")).to_be_visible()


def test_a_whole_page_is_ticked_at_once_and_the_buttons_stay_in_reach(desk, page, cleanup):
    url = f"{cleanup.enter_context(serving(desk.context))}/stage"
    page.goto(entry_link(desk.context, url, Role.EDITOR, page="todo"))
    snooze = page.get_by_role("button", name="Snooze")
    expect(snooze).to_be_disabled()
    expect(snooze).to_be_in_viewport()
    page.get_by_label("Tick all").check()
    snooze.click()
    expect(page.get_by_role("link", name="Snoozed · 3")).to_be_visible()


def test_the_suggested_price_s_margin_is_not_shown_beside_a_typed_one(desk, page, cleanup):
    url = f"{cleanup.enter_context(serving(desk.context))}/stage"
    page.goto(entry_link(desk.context, url, Role.EDITOR, page="todo"))
    margin = page.locator(".suggestion", has_text="Bruma").get_by_text("margin 20%")
    expect(margin).to_be_visible()
    page.get_by_label("New price of Bruma").fill("12,5")
    expect(margin).to_be_hidden()
    press(page, "Approve (1)")
    expect(page.get_by_role("alert")).to_contain_text("is not a price")
    expect(margin).to_have_count(0)
