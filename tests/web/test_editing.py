import io

import pytest
from openpyxl import Workbook

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.review import worklists
from pricedawn.model.access import Role
from pricedawn.model.comparison import Verdict
from pricedawn.model.offer import Doubt
from pricedawn.web.rendering import review_script
from tests.support.market import Market
from tests.support.web import WEB, multipart, screen

DOUBTFUL = {"kind": "similar", "method": "text", "score": 0.8, "review": True, "reasons": ("size",)}
MARKUP = '"><script>alert(1)</script><img src=x onerror=alert(1)>'


def editing(market, page):
    return screen(market.context, Role.EDITOR, page)


def asked(page):
    return page.tree.xpath("//form[@class='candidate']/input[@name='sku']/@value")


def skus(context):
    return [product.sku for product in load_catalog(context).products]


def test_a_review_shows_both_listings_and_its_answer_decides_the_verdict(market):
    market.see("lila", "9000", match=DOUBTFUL, title="Bruma EDP 80ml", image_url="https://lila.example/a.jpg")
    page = editing(market, "review")
    assert page.tree.xpath("//mark/text()") == ["50", "80"]
    assert page.tree.xpath("//img/@src") == ["https://lila.example/a.jpg"]
    assert "another size" in page.text
    page = page.press("The same")
    assert "Nothing to review" in page.text
    assert market.compare().verdict is Verdict.LOSE
    assert "1 pair is not sure yet" in page.press("Undo").text
    assert market.compare().verdict is Verdict.UNKNOWN


def test_a_suppliers_pair_says_so_and_a_price_lists_row_has_no_link(workspace, catalog):
    context = workspace('andes = { price_list = "andes.csv" }', more=WEB)
    market = Market(context, *load_catalog(context).products)
    market.see("andes", "5000", match=DOUBTFUL, url="andes.csv")
    page = editing(market, "review")
    assert "A supplier: it changes no verdict" in page.text
    assert "↗" not in page.text


def test_a_skipped_pair_stays_in_the_queue(market):
    market.see("lila", "9000", match=DOUBTFUL)
    market.see("lila", "9000", sku="B", match=DOUBTFUL)
    page = editing(market, "review").follow("Skip")
    assert asked(page) == ["A"]
    assert asked(page.press("Not the same")) == ["B"]


def test_a_queue_that_is_slow_to_find_is_kept_yet_shows_each_answer(market, clock, monkeypatch):
    real, calls = worklists.find_questions, []

    def slow(*args):
        calls.append(clock.advance(seconds=10))
        return real(*args)

    monkeypatch.setattr(worklists, "find_questions", slow)
    market.see("lila", "9000", sku="B", match=DOUBTFUL)
    page = editing(market, "review").press("The same")
    assert "Nothing to review" in page.text
    assert "SKU B" in page.press("Undo").text
    assert len(calls) == 1
    clock.advance(hours=1)
    editing(market, "review")
    assert len(calls) == 2


def test_an_undone_pair_returns_to_a_list_that_was_kept_without_it(market, clock, monkeypatch):
    market.see("lila", "9000", match=DOUBTFUL)
    editing(market, "review").press("Not the same")
    real = worklists.find_questions
    monkeypatch.setattr(worklists, "find_questions", lambda *args: (clock.advance(seconds=10), real(*args))[1])
    assert asked(editing(market, "review")) == []
    assert "Undone. “" in editing(market, "decisions").press("Undo").text
    assert asked(editing(market, "review")) == ["A"]


def test_what_turns_a_verdict_is_asked_first_and_a_product_with_no_price_never(market, tmp_path):
    (tmp_path / "catalog.csv").write_text("sku,title,price\nA,Bruma,10000\nB,Sal,20000\nC,Crema,\n")
    market.see("faro", "15000", sku="B")
    market.see("lila", "16000", sku="B", match=DOUBTFUL)
    market.see("lila", "9000", sku="C", match=DOUBTFUL)
    market.see("lila", "9000", match=DOUBTFUL)
    market.see("faro", "11000", match=DOUBTFUL)
    page = editing(market, "review")
    assert asked(page) == ["A", "A", "B"]
    assert "If the same: Unknown → Lose" in page.text
    assert "If the same: Unknown → Win" in page.text
    assert "The verdict stays either way" in page.text
    assert asked(page.press("The same")) == ["A", "B"]


def test_a_text_match_that_sets_the_best_price_can_be_checked(market):
    by_text = {"method": "text", "score": 0.95}
    market.see("lila", "9000", match=by_text)
    market.see("lila", "19000", sku="B", match=by_text)
    market.see("faro", "18000", sku="B")
    page = editing(market, "review").follow("Check matches by text")
    assert asked(page) == ["A"]
    assert "If not: Lose → Unknown" in page.text
    page = page.press("Not the same")
    assert market.compare().verdict is Verdict.UNKNOWN
    assert asked(page.press("Undo")) == ["A"]


def test_a_second_editor_is_told_of_the_first_answer_and_a_stale_undo_leaves_it(market, clock):
    market.see("lila", "9000", match=DOUBTFUL, title="Bruma 80")
    first, second = editing(market, "review"), editing(market, "review")
    first = first.press("The same")
    assert "Saved as the same product. “Bruma 80” at lila, for SKU A." in first.text
    second = second.press("Not the same")
    assert "already been answered as the same" in second.text
    assert market.compare().verdict is Verdict.LOSE
    clock.advance(seconds=5)
    second.press("Undo").press("Not the same")
    assert "already been answered as not the same" in first.press("Undo").text
    assert asked(editing(market, "review")) == []


def test_a_shops_text_and_addresses_never_become_markup(market):
    hostile = {"title": MARKUP, "brand": MARKUP, "seller": MARKUP, "url": "javascript:alert(1)"}
    hostile["image_url"] = "javascript:alert(1)"
    market.see("lila", "9000", offer_id=MARKUP, match=DOUBTFUL, doubts=(Doubt.RANGE,), **hostile)
    pages = [editing(market, "review")]
    pages[0].press("The same")
    pages += [editing(market, "decisions"), editing(market, "doubts")]
    pages.append(pages[-1].press("The price is right"))
    for page in pages:
        assert MARKUP in page.tree.text_content()
        assert not page.tree.xpath("//img | //@onerror | //@*[starts-with(., 'javascript')]")
        assert set(page.tree.xpath("//script/text()")) <= {review_script()}


def test_a_doubt_is_cleared_and_restored(market):
    market.see("lila", "9000", doubts=(Doubt.SEVERAL_PRICES,))
    page = editing(market, "doubts")
    assert "the page shows several prices" in page.text
    page = page.press("The price is right")
    assert "No price is in doubt" in page.text
    assert market.compare().verdict is Verdict.LOSE
    page.press("Undo")
    assert market.compare().verdict is Verdict.UNKNOWN


def test_a_price_that_changed_under_the_editor_is_not_vouched_for(market):
    market.see("lila", "9000", doubts=(Doubt.RANGE,))
    page = editing(market, "doubts")
    market.see("lila", "8000", doubts=(Doubt.RANGE,))
    assert "has changed" in page.press("The price is right").text
    assert market.compare().verdict is Verdict.UNKNOWN


@pytest.mark.parametrize(
    ("button", "typed", "other"),
    [
        ("Ignore for this product", {"product": "a "}, Verdict.LOSE),
        ("Ignore for this brand", {"brand": "Casa Lila"}, Verdict.UNKNOWN),
    ],
)
def test_a_rival_is_ignored_and_counted_again(market, button, typed, other):
    market.see("lila", "9000")
    market.see("lila", "9000", sku="B")
    page = editing(market, "ignored").press(button, site="lila", **typed)
    assert (market.compare().verdict, market.compare("B").verdict) == (Verdict.UNKNOWN, other)
    page.press("Count again")
    assert market.compare().verdict is Verdict.LOSE


def test_ignoring_a_rival_for_an_unknown_product_says_so(market):
    page = editing(market, "ignored").press("Ignore for this product", site="lila", product="Z")
    assert (page.status, "“Z” is not the SKU" in page.text, "Count again" in page.text) == (400, True, False)


def test_an_uploaded_workbook_replaces_the_catalogue_and_its_bad_rows_are_listed(market):
    book, file = Workbook(), io.BytesIO()
    for row in (["SKU", "Nombre", "Precio"], ["X", "Uno", 5000], ["Y", "Dos", "mucho"], ["Z", "Tres", 7000]):
        book.active.append(row)
    book.save(file)
    page = editing(market, "catalog").press("See what would change", file=("C:\\año.xlsx", file.getvalue()))
    page = page.press("Replace the catalogue")
    assert "was replaced" in page.text
    assert "año.xlsx · row 3 · Precio" in page.text
    assert skus(market.context) == ["X", "Y", "Z"]


def test_an_upload_that_is_bad_cut_short_or_too_large_changes_nothing(market):
    context, whole = market.context, multipart({}, "new.csv", b"sku,title,price\nX,Uno,5000\nY,Dos,6000\n")
    attempts = [
        (multipart({}, "new.pdf", b"%PDF-1.7"), 400, "new.pdf: this is not a table"),
        (multipart({}, "", b""), 400, "Choose a file"),
        (whole | {"body": whole["body"][:-16]}, 400, "Choose a file"),
        (whole | {"body_limit": 50}, 413, "too large"),
    ]
    for options, status, words in attempts:
        page = screen(context, Role.EDITOR, "catalog", method="POST", **options)
        assert (page.status, words in page.text) == (status, True)
    assert skus(context) == ["A", "B", "007"]


def test_the_first_catalogue_can_be_an_upload(workspace):
    context = workspace()
    screen(context, Role.EDITOR, "catalog").press(
        "See what would change", file=("a.csv", b"sku,title,price\nX,Uno,5000")
    ).press("Replace the catalogue")
    assert skus(context) == ["X"]


def test_a_price_marked_as_wrong_counts_for_nothing_until_it_moves(market):
    market.see("lila", "9000", doubts=(Doubt.SEVERAL_PRICES,))
    page = editing(market, "doubts").press("The price is wrong")
    assert "No price is in doubt" in page.text
    assert "Prices marked as wrong" in page.text
    market.see("lila", "9000")
    (quote,) = market.compare().quotes
    assert (market.compare().verdict, quote.doubts, quote.spells) == (Verdict.UNKNOWN, (Doubt.MARKED_WRONG,), ())
    market.see("lila", "9100")
    assert market.compare().verdict is Verdict.LOSE
    market.see("lila", "9000", doubts=(Doubt.SEVERAL_PRICES,))
    assert "The price is right" in page.press("Undo").text
