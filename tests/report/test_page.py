from io import BytesIO
from pathlib import Path

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect

from pricedawn.model.match import MatchKind, MatchMethod
from pricedawn.report import page as page_module
from tests.support.builders import gtin
from tests.support.market import make_product

HOSTILE = '</script><img src=x onerror="document.title=1"><!--'


@pytest.fixture
def visit(browser):
    """Opens a shop's report, and fails the test on any script error or request for another file."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: "/report.html" in request.url or faults.append(request.url))

    def open_report(shop, width=1200):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(Path(shop.context.files.locate(shop.report().files[0])).as_uri())
        expect(page.locator("#count")).to_contain_text("products")
        return page

    yield open_report
    page.close()
    assert faults == []


@pytest.fixture
def shop(market):
    shop = market(
        make_product("A", title="Sérum de noche", brand="Nácar", category="Facial", gtin=gtin(7)),
        make_product("B", "20000", title="Eau de parfum", brand="Bruma", category="Perfumes"),
        make_product("C", "5000", title="Champú", brand="NACAR"),
    )
    for price in ("11000", "11000", "7000"):
        shop.report()
        shop.next_day()
        shop.see("lila", price)
        shop.see("faro", "22000", "B")
    return shop


def names(page):
    return page.locator("#table tbody .name")


@pytest.mark.parametrize("packed", [False, True])
def test_search_ignores_accents_and_order_and_finds_barcodes(shop, visit, monkeypatch, packed):
    monkeypatch.setattr(page_module, "PACK_OVER", 0 if packed else 10)
    page = visit(shop)
    for typed, found in (("NOCHE serum", ["Sérum de noche"]), (gtin(7)[1:], ["Sérum de noche"]), ("zzz", [])):
        page.get_by_role("searchbox").fill(typed)
        expect(names(page)).to_have_text(found)
    expect(page.locator("#none")).to_be_visible()


def test_filters_combine_and_clear(shop, visit):
    page = visit(shop)
    page.get_by_label("Brand", exact=True).select_option("Nácar")
    expect(names(page)).to_have_text(["Sérum de noche", "Champú"])
    page.get_by_label("Verdict").select_option("unknown")
    expect(names(page)).to_have_text(["Champú"])
    page.get_by_role("button", name="Clear filters").click()
    page.get_by_label("Rival", exact=True).select_option("faro")
    expect(names(page)).to_have_text(["Eau de parfum"])
    page.get_by_role("button", name="New losses").click()
    expect(names(page)).to_have_text(["Sérum de noche"])


def test_a_column_sorts_both_ways_with_blanks_last(shop, visit):
    page = visit(shop)
    for order in (["Eau de parfum", "Sérum de noche", "Champú"], ["Sérum de noche", "Eau de parfum", "Champú"]):
        page.get_by_role("button", name="Best rival price").click()
        expect(names(page)).to_have_text(order)


def test_a_product_opens_with_its_chart_and_evidence(shop, visit):
    page = visit(shop)
    names(page).first.click()
    expect(page.locator(".chart path")).to_have_count(2)
    expect(page.locator(".legend span")).to_have_text(["Mar 7", "Us $10,000", "lila $7,000"])
    rival = page.locator(".chart path.rival").bounding_box()
    page.mouse.move(rival["x"] + 20, rival["y"] + 20)
    expect(page.locator(".legend span")).to_have_text(["Mar 5", "Us $10,000", "lila $11,000"])
    evidence = page.locator("dialog li")
    expect(evidence.get_by_role("link")).to_have_attribute("href", "https://lila.example/p/o-A")
    for fact in ("seen Mar 7 01:00", "JSON-LD", "same barcode"):
        expect(evidence).to_contain_text(fact)


def test_a_similar_offer_of_another_size_is_priced_at_ours_on_the_page_and_in_the_workbook(market, visit):
    shop = market(make_product())
    shop.see("lila", "16000", match={"kind": MatchKind.SIMILAR, "method": MatchMethod.TEXT, "size_ratio": 2.0})
    page = visit(shop)
    names(page).click()
    expect(page.locator("dialog .figure")).to_contain_text("$8,000 at our size")
    offers = next(
        sheet for sheet in load_workbook(BytesIO(shop.file("report.xlsx"))) if "offers" in sheet.title.lower()
    )
    header, row = offers.values
    assert row[header.index("Price at our size")] == 8000


def test_a_long_list_comes_a_part_at_a_time_and_each_product_has_its_own_evidence(market, visit):
    shop = market(*(make_product(f"P{number}", str(1000 + number)) for number in range(1200)))
    page = visit(shop)
    expect(names(page)).to_have_count(20)
    page.get_by_role("button", name="Show more").click()
    expect(names(page)).to_have_count(120)
    page.get_by_role("searchbox").fill("P1111")
    names(page).click()
    expect(page.locator(".legend")).to_contain_text("Us $2,111")


def test_the_price_file_downloads_from_the_page_alone(shop, visit):
    page = visit(shop)
    with page.expect_download() as download:
        page.get_by_role("button", name="Prices to import").click()
    assert download.value.path().read_bytes() == shop.file("suggested-prices.csv")


def test_hostile_text_stays_text_and_fits_a_phone(market, visit):
    shop = market(make_product(title=HOSTILE, brand=HOSTILE, category="x" * 300, url="javascript:alert(1)"))
    shop.see("lila", "9000", title=HOSTILE, seller=HOSTILE, url="javascript:alert(1)")
    page = visit(shop, width=360)
    assert page.locator("html").evaluate("root => root.scrollWidth") == 360
    names(page).click()
    expect(page.locator("dialog h2")).to_have_text(HOSTILE)
    expect(page.locator("img, a[href^=javascript]")).to_have_count(0)


def test_a_match_by_name_says_in_words_what_agreed(market, visit):
    shop = market()
    parts = {"brand": 1.0, "model": 0.7, "size": 0.5, "composite": 0.9, "similarity": 0.83}
    shop.see("lila", "9000", match={"method": MatchMethod.TEXT, "score": 0.9, "components": parts})
    page = visit(shop)
    names(page).first.click()
    said = "(score 90%) · same brand, model agrees in part, size not confirmed, names 83% alike"
    expect(page.locator("dialog li")).to_contain_text(said)


def test_the_chart_leaves_out_a_similar_product(market, visit):
    shop = market()
    shop.see("lila", "9000")
    shop.see("faro", "4000", match={"kind": MatchKind.SIMILAR, "method": MatchMethod.TEXT})
    page = visit(shop)
    names(page).click()
    expect(page.locator(".legend span")).to_have_text(["Mar 4", "Us $10,000", "lila $9,000"])
    expect(page.locator("dialog li").last).to_contain_text("$4,000")


def test_the_chart_has_one_line_for_every_rival_and_no_two_look_alike(market, visit):
    rivals = [f"r{n}" for n in range(9)]
    shop = market(sites="\n".join(f'{name} = "https://{name}.example"' for name in rivals))
    for at, name in enumerate(rivals):
        shop.see(name, str(9000 + 100 * at))
    shop.see("r0", "9990", offer_id="dearer")
    page = visit(shop)
    names(page).click()
    expect(page.locator(".legend b")).to_have_text(["$10,000", *(f"$9,{at}00" for at in range(9))])
    looks = page.locator(".chart path.rival").evaluate_all(
        "paths => paths.map(getComputedStyle).map((style) => style.stroke + style.strokeDasharray)"
    )
    assert len(set(looks)) == 9


def test_the_keyboard_reads_the_chart_day_by_day(shop, visit):
    page = visit(shop)
    names(page).first.press("Enter")
    chart = page.get_by_role("slider", name="Price history")
    expect(chart).to_be_visible()
    page.keyboard.press("Tab")
    expect(chart).to_be_focused()
    for key, day, price in (("ArrowLeft", 6, "11,000"), ("End", 7, "7,000"), ("ArrowRight", 7, "7,000")):
        page.keyboard.press(key)
        expect(chart).to_have_attribute("aria-valuetext", f"Mar {day}; Us $10,000; lila ${price}")
        expect(page.locator(".legend")).to_contain_text(f"lila ${price}")


def test_losing_with_a_rival_means_losing_to_that_rival_by_its_own_gap(market, visit):
    shop = market(make_product("A"), make_product("B"), make_product("C"))
    for sku in "ABC":
        shop.see("lila", "5000", sku)
    shop.see("faro", "8000", "A")
    shop.see("faro", "12500", "B")
    shop.see("faro", "100", "C", match={"kind": MatchKind.SIMILAR, "method": MatchMethod.TEXT})
    page = visit(shop)
    page.get_by_label("Rival", exact=True).select_option("faro")
    for verdict, name, price, gap in (("lose", "Product A", "$8,000", "25"), ("win", "Product B", "$12,500", "20")):
        page.get_by_label("Verdict").select_option(verdict)
        expect(names(page)).to_have_text([name])
        expect(page.locator('td[data-label="Rival\'s price"]')).to_have_text(f"{price}faro")
        expect(page.locator("td[data-label=Gap]")).to_contain_text(gap)


def test_back_reload_and_a_shared_link_keep_the_filters_and_the_product(shop, visit):
    page = visit(shop)
    page.get_by_label("Brand", exact=True).select_option("Nácar")
    page.get_by_role("searchbox").press_sequentially("serum")
    names(page).click()
    expect(page.locator("dialog h2")).to_have_text("Sérum de noche")
    shared = page.url
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    expect(names(page)).to_have_text(["Sérum de noche"])
    page.go_back()  # one step for all the letters
    page.reload()
    expect(names(page)).to_have_text(["Sérum de noche", "Champú"])
    page.goto("about:blank")
    page.goto(shared)
    expect(page.locator("dialog h2")).to_have_text("Sérum de noche")
    page.keyboard.press("Escape")
    expect(page.get_by_role("searchbox")).to_have_value("serum")
    expect(page).to_have_url(shared.removesuffix("&sku=A"))


def test_a_link_to_a_brand_that_the_report_lacks_finds_nothing(shop, visit):
    page = visit(shop)
    page.goto(f"{page.url}#brand=Gone")
    expect(page.locator("#none")).to_be_visible()


def test_a_size_is_found_however_it_is_spaced(market, visit):
    titles = ["Eau 50 ml", "Gel 50ML", "Eau 150 ml", "Agua 1,5 L"]
    page = visit(market(*(make_product(sku, title=title) for sku, title in zip("ABCD", titles, strict=True))))
    for typed, found in (
        ("50ml", titles[:2]),
        ("eau 50ML", titles[:1]),
        ("gel 50 ml", titles[1:2]),
        ("1.5l", titles[3:]),
    ):
        page.get_by_role("searchbox").fill(typed)
        expect(names(page)).to_have_text(found)
