import json
from datetime import timedelta

import pytest

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.morning.report import compare_catalog, make_report
from pricedawn.jobs.review.questions import review_queue
from pricedawn.model.access import Role
from pricedawn.store.tables.web import PASTED_URLS
from tests.support.builders import gtin
from tests.support.server import Reply
from tests.support.shop import Market, product_page, redirect
from tests.support.web import screen


class Desk:
    """An editor, and a rival whose sitemap lists none of the pages in question."""

    def __init__(self, market):
        self.market, self.shop = market, market.shop().publish({"/listed": product_page("L")}, "Disallow: /closed")
        self.context = market.configure()

    def page(self, name="urls"):
        return screen(self.context, Role.EDITOR, name)

    def paste(self, product, path):
        return self.page().press("Add", product=product, url=self.shop.url + path)

    def upload(self, text):
        return self.page().press("Add these URLs", file=("urls.csv", text.format(self.shop.url).encode()))

    def night(self):
        self.market.next_night()
        match_all(self.context, load_catalog(self.context).products)

    def best(self, sku):
        found = compare_catalog(self.context, load_catalog(self.context))
        return next(item.best_price for item in found if item.product.sku == sku)

    def pasted(self):
        return sorted((item.sku, item.url.removeprefix(self.shop.url)) for item in self.context.store.scan(PASTED_URLS))


@pytest.fixture
def desk(workspace, clock, cleanup, catalog):
    return Desk(Market(workspace, clock, cleanup))


def variants(url):
    def variant(number, size, price):
        offer = {"@type": "Offer", "price": price, "priceCurrency": "CLP", "url": f"{url}/v?variant={number}"}
        return {
            "@type": "Product",
            "name": f"Sal {size} ml",
            "sku": f"V{number}",
            "gtin": gtin(number),
            "offers": offer,
        }

    group = {"@type": "ProductGroup", "name": "Sal", "hasVariant": [variant(1, 50, "9000"), variant(2, 100, "15000")]}
    return Reply(f'<html><script type="application/ld+json">{json.dumps(group)}</script><h1>Sal</h1></html>')


def test_a_pasted_page_is_read_every_night_and_counts_until_it_is_removed(desk):
    desk.shop.replies["/p"] = product_page("P", "9000")
    assert "Waiting" in desk.paste("A", "/p?utm_source=ad&gclid=1#top").text
    assert desk.shop.visits == []
    for _ in range(2):
        desk.night()
        assert desk.shop.paths("/p") == ["/p"]
    assert desk.best("A") == 9000
    assert "Matched Producto P" in desk.page().text
    desk.page().press("Remove")
    assert desk.best("A") is None
    desk.night()
    assert desk.shop.paths("/p") == []


def test_a_page_that_was_read_already_counts_at_once(desk):
    desk.night()
    assert "Matched" in desk.paste("Bruma EDP 50 ml", "/listed").text
    assert desk.best("A") == 10000


@pytest.mark.parametrize(("sku", "path"), [("B", "/v"), ("B", "/v?variant=1"), ("A", "/v?variant=2")])
def test_among_variants_the_barcode_and_then_the_url_decide(desk, sku, path):
    desk.shop.replies[path] = variants(desk.shop.url)
    desk.paste(sku, path)
    desk.night()
    assert desk.best(sku) == 15000


def test_variants_that_nothing_tells_apart_go_to_review(desk):
    desk.shop.replies["/v"] = variants(desk.shop.url)
    desk.paste("A", "/v")
    desk.night()
    assert desk.best("A") is None
    review = desk.page().follow("Say which listing")
    assert "2 pairs are not sure yet" in review.text
    assert "Nothing to review" in review.press("The same").text
    desk.night()
    assert desk.best("A") == 9000
    assert "Matched" in desk.page().text


def test_the_report_and_the_command_line_count_the_pairs_of_a_pasted_url(desk):
    desk.shop.replies["/v"] = variants(desk.shop.url)
    desk.paste("A", "/v")
    desk.night()
    catalog = load_catalog(desk.context)
    assert [question.product.sku for question in review_queue(desk.context, catalog.products)] == ["A", "A"]
    page = desk.context.files.read(make_report(desk.context, catalog).files[0]).decode()
    assert "2 possible matches wait for review." in page  # the matcher may doubt one too, and it counts once
    assert "pasted URL" in page


def test_a_page_with_another_barcode_goes_to_review(desk):
    desk.shop.replies["/p"] = product_page("P", gtin=gtin(9))
    desk.paste("B", "/p")
    desk.night()
    assert desk.best("B") is None
    assert "Needs you" in desk.page().text


def test_a_later_no_outlasts_the_night_and_the_same_paste_again(desk):
    desk.night()
    desk.paste("A", "/listed")
    desk.page("decisions").press("Undo")
    desk.page("review").press("Not the same")
    desk.paste("A", "/listed")
    desk.night()
    assert desk.best("A") is None
    assert "Someone said that it is another product" in desk.page().text


def test_another_product_on_the_page_does_not_inherit_the_match(desk):
    desk.shop.replies["/p"] = product_page("P", "9000")
    desk.paste("A", "/p")
    desk.night()
    desk.shop.replies |= {"/p": redirect("/other"), "/other": product_page("Q", "4000", "Otra cosa")}
    desk.night()
    assert desk.best("A") is None


@pytest.mark.parametrize(
    ("path", "reply", "state"),
    [
        ("/closed", product_page("P"), "Not allowed"),
        ("/p", Reply(status=404), "Gone"),
        ("/p", Reply(status=500), "Can't be read"),
        ("/p", Reply("<html><h1>About us</h1></html>"), "No product found"),
    ],
)
def test_the_editor_sees_why_a_page_gave_nothing(desk, path, reply, state):
    desk.shop.replies[path] = reply
    desk.paste("A", path)
    desk.night()
    assert state in desk.page().text
    assert desk.shop.paths("/closed") == []


@pytest.mark.parametrize(
    ("product", "url", "words"),
    [
        ("A", "https://other.example/p", "not on a site that we follow (lila)"),
        ("A", "{}@other.example/p", "not a web address"),
        ("A", "javascript:alert(1)", "not a web address"),
        ("A", "{}", "home page"),
        ("A", "{}/p?add-to-cart=7", "would change a cart"),
        ("Z", "{}/p", "not the SKU"),
    ],
)
def test_what_cannot_be_taken_is_refused_with_the_reason(desk, product, url, words):
    page = desk.page().press("Add", product=product, url=url.format(desk.shop.url))
    assert (page.status, words in page.text, desk.pasted()) == (400, True, [])


@pytest.mark.parametrize(
    "text",
    [
        "sku,url\nA,{0}/a\n007,{0}/b\n",
        "\ufeffLista de rivales\r\n\r\nNombre;Enlace;Código\r\nBruma;{0}/a;a\r\nCrema; {0}/b ;7\r\n",
        "A\t{0}/a\n007\t{0}/b",
        "SKU,lila,lila 2\nA,{0}/a,n/a\n007,,{0}/b\nB,,\n",
    ],
)
def test_a_spreadsheet_is_read_as_people_save_it(desk, text):
    page = desk.upload(text)
    assert "2 URLs will be read" in page.text
    assert "left out" not in page.text
    assert desk.pasted() == [("007", "/b"), ("A", "/a")]


def test_a_bad_row_is_named_and_costs_no_other(desk):
    page = desk.upload("sku,url\nZ,{0}/z\nA,{0}/a\nB,https://other.example/b\n")
    assert "Row 2: “Z” is not" in page.text
    assert "Row 4: https://other.example/b is not" in page.text
    assert desk.pasted() == [("A", "/a")]


def test_a_spreadsheet_with_no_urls_says_what_it_needs(desk):
    assert "needs a column" in desk.upload("sku,price\nA,1\n").text


def test_an_address_typed_with_no_scheme_is_read_where_the_site_answers(desk):
    desk.shop.replies["/p"] = product_page("P", "9000")
    desk.page().press("Add", product="A", url=f"{desk.shop.url.removeprefix('http://')}/p")
    desk.night()
    assert desk.best("A") == 9000
    assert desk.shop.paths("/listed") == ["/listed"]


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("www.lila.example/p?id=1", "https://lila.example/p?id=1"),
        ("http://lila.example/p", "https://lila.example/p"),
        ("https://www.lila.example/p", "https://www.lila.example/p"),
    ],
)
def test_only_a_guessed_or_plain_origin_gives_way_to_the_sites_own(context, typed, kept):
    screen(context, Role.EDITOR, "urls").press("Add", product="A", url=typed)
    assert [item.url for item in context.store.scan(PASTED_URLS)] == [kept]


def test_the_same_url_again_is_not_called_added(desk):
    desk.paste("A", "/p")
    page = desk.paste("A", "/p?PHPSESSID=abc&utm_source=ad")
    assert "changed nothing" in page.text
    assert "Added." not in page.text
    assert desk.pasted() == [("A", "/p")]


def test_a_listing_that_is_another_products_brings_a_warning(desk):
    desk.night()
    assert "also matched" not in desk.paste("A", "/listed").text
    assert "is also matched to our SKU A" in desk.paste("007", "/listed").text


def test_a_new_page_gets_its_warning_once_it_is_read_and_the_other_match_can_be_rejected_from_it(desk, context):
    desk.shop.replies["/p"] = product_page("P", "12000")
    desk.paste("A", "/listed")
    assert "matched too" not in desk.paste("A", "/p").text
    desk.night()
    page = screen(context, Role.EDITOR, "urls")
    assert "“Producto L” is matched too" in page.text
    other_match = page.follow("Check that match")
    assert "Producto L" in other_match.text
    other_match.press("It is not the same product")
    assert "matched too" not in screen(context, Role.EDITOR, "urls").text


def test_warnings_that_were_slow_to_find_are_read_back(desk, context, monkeypatch):
    monkeypatch.setattr("pricedawn.jobs.review.kept_lists.SLOW", timedelta(seconds=-1))
    desk.night()
    desk.paste("A", "/listed")
    desk.paste("007", "/listed")
    context.clock.sleep(2 * 3600)
    found, kept = (screen(context, Role.EDITOR, "urls").text for _ in range(2))
    assert "is also matched to our SKU A" in found
    assert kept == found


@pytest.mark.parametrize(("price", "warned"), [("12000", True), ("8000", False)])
def test_a_cheaper_listing_of_the_same_rival_brings_a_warning(desk, price, warned):
    desk.shop.replies["/p"] = product_page("P", price)
    desk.paste("A", "/listed")
    desk.paste("A", "/p")
    desk.night()
    assert ("“Producto L” is matched too" in desk.paste("A", "/p").text) is warned


@pytest.mark.parametrize(
    ("path", "warned"), [("/es-mx/p", True), ("/mx/p", True), ("/es-cl/p", False), ("/en/p", False), ("/p", False)]
)
def test_a_page_of_another_country_is_called_so(workspace, catalog, path, warned):
    context = workspace(shop='country = "CL"\nlanguage = "en"')
    page = screen(context, Role.EDITOR, "urls").press("Add", product="A", url=f"https://lila.example{path}")
    assert ("another country (MX)" in page.text) is warned
    assert ("Another country" in page.text) is warned


def test_a_removal_is_undone_with_the_match_and_the_nightly_reading(desk):
    desk.shop.replies["/p"] = product_page("P", "9000")
    desk.paste("A", "/p")
    desk.night()
    removed = desk.page().press("Remove")
    assert desk.best("A") is None
    for _ in range(2):  # a double tap
        page = removed.press("Undo")
    assert "Matched Producto P" in page.text
    assert "Removed in" not in page.text
    assert desk.best("A") == 9000
    desk.night()
    assert desk.shop.paths("/p") == ["/p"]
    desk.page().press("Remove")
    assert desk.best("A") is None


def test_a_confirmation_does_not_revive_when_the_price_comes_back(desk):
    desk.shop.replies["/p"] = product_page("P", "900")
    desk.paste("A", "/p")
    desk.night()
    desk.page("doubts").press("The price is right")
    for price, best in (("900", 900), ("9000", 9000), ("900", None)):
        desk.shop.replies["/p"] = product_page("P", price)
        desk.night()
        assert desk.best("A") == best
    assert "Confirmed prices" not in desk.page("doubts").text
    desk.page("doubts").press("The price is right")
    assert desk.best("A") == 900
