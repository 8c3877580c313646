"""The review page with its script, and without."""

import pytest
from playwright.sync_api import expect

from pricedawn.jobs.access.links import entry_link
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.review.decisions import decisions
from pricedawn.model.access import Role
from tests.support.market import Market
from tests.support.web import serving

DOUBTFUL = {"kind": "similar", "method": "text", "score": 0.6, "review": True}
PRODUCTS = 26
BETWEEN_KEYS_MS = 270


@pytest.fixture
def open_review(context, cleanup, browser, tmp_path):
    """Opens the page on products S0, S1 and so on, which are asked about in that order."""
    rows = [f"S{number},Item {number},{9000 - number}" for number in range(PRODUCTS)]
    (tmp_path / "catalog.csv").write_text("\n".join(["sku,title,price", *rows]))
    market = Market(context, *load_catalog(context).products)
    for sku in market.products:
        market.see("lila", "8000", sku=sku, title=f"Their {sku}", match=DOUBTFUL)
    link = entry_link(context, cleanup.enter_context(serving(context)) + "/stage", Role.EDITOR)

    def open_page(**options):
        page = browser.new_page(viewport={"width": 360, "height": 700}, **options)
        cleanup.callback(page.close)
        page.goto(link)
        return page

    return open_page


def answers(context):
    return {decision.sku: decision.same for _, decision in decisions(context)}


def test_keys_answer_skip_and_undo(context, open_review):
    page = open_review()
    for key in ("y", "ArrowDown", "n", "y", "u"):
        page.keyboard.press(key)
    expect(page.locator("#banner")).to_have_text("Undone. “Their S3” at lila, for SKU S3.")
    assert answers(context) == {"S0": True, "S2": False}
    page.keyboard.press("n")
    expect(page.locator("#banner")).to_have_text("Saved as not the same. “Their S3” at lila, for SKU S3.")


def test_each_pair_takes_one_key_and_none_a_page_load(context, open_review):
    page, loads = open_review(), []
    page.on("load", loads.append)
    for number in range(PRODUCTS):
        expect(page.locator(".candidate")).not_to_have_count(number + 1 if number < PRODUCTS - 1 else 0)
        page.keyboard.press("yn"[number % 2])
    expect(page.locator("#banner")).to_contain_text(f"SKU S{PRODUCTS - 1}.")
    assert answers(context) == {f"S{number}": number % 2 == 0 for number in range(PRODUCTS)}
    assert loads == []


def test_a_yes_hides_the_effects_that_it_may_have_outdated(context, open_review):
    Market(context).see("faro", "9500", sku="S0", match=DOUBTFUL)
    page = open_review()
    effect = page.locator(".product").first.locator(".effect").last
    expect(effect).to_be_visible()
    page.keyboard.press("y")
    expect(effect).to_be_hidden()
    page.keyboard.press("u")
    expect(effect).to_be_visible()


def test_a_held_key_answers_one_pair(context, open_review):
    page = open_review()
    page.keyboard.down("y")
    page.wait_for_timeout(BETWEEN_KEYS_MS)
    page.keyboard.down("y")
    expect(page.locator("#banner")).to_contain_text("SKU S0.")
    expect(page.locator("#left")).to_have_text(str(PRODUCTS - 1))


def test_a_key_that_bounces_answers_one_pair(open_review):
    page = open_review()
    # An event's time is set when it is made, so both are made before the page takes its time over the first.
    page.evaluate("[...'yy'].map(key => new KeyboardEvent('keydown', {key})).forEach(e => document.dispatchEvent(e))")
    expect(page.locator("#left")).to_have_text(str(PRODUCTS - 1))


def test_a_double_tap_answers_one_pair(context, open_review):
    page = open_review(has_touch=True)
    box = page.get_by_role("button", name="The same", exact=True).first.bounding_box()
    for _ in range(2):
        page.touchscreen.tap(box["x"] + 9, box["y"] + 9)
        expect(page.locator("#banner")).to_have_text("Saved as the same product. “Their S0” at lila, for SKU S0.")
    expect(page.locator("#left")).to_have_text(str(PRODUCTS - 1))
    assert answers(context) == {"S0": True}


def test_with_no_script_a_form_answers_and_the_next_buttons_wait_out_a_double_tap(context, open_review):
    page = open_review(java_script_enabled=False)
    page.get_by_role("button", name="Not the same").first.click()
    expect(page.get_by_role("status")).to_contain_text("“Their S0”")
    expect(page.locator(".yes").first).to_have_css("animation-name", "settle")
    assert answers(context) == {"S0": False}


def test_a_second_editor_is_told_and_cannot_undo_the_first_answer_by_a_slip(context, open_review):
    first, second = open_review(), open_review()
    first.keyboard.press("y")
    expect(first.locator("#banner")).to_contain_text("Saved")
    second.keyboard.press("n")
    second.keyboard.press("u")
    expect(second.get_by_role("alert")).to_contain_text("already been answered as the same product")
    expect(second.locator(".yes").first).to_have_attribute("aria-pressed", "true")
    assert answers(context) == {"S0": True}


def test_an_answer_that_was_not_saved_says_so_and_stays_open(context, open_review):
    page = open_review()
    page.context.set_offline(True)
    page.keyboard.press("y")
    expect(page.get_by_role("alert")).to_contain_text("may not have been saved")
    expect(page.locator(".yes").first).to_be_enabled()
    assert answers(context) == {}
