import pytest

from pricedawn.match.item import Item, without_shop_brand
from pricedawn.match.links.matches import MOST_SIMILAR
from pricedawn.match.matcher import match_items
from tests.support.builders import gtin

BRUMA = "Aurora Bruma EDP 50 ml"


def one(ours, theirs):
    found = match_items([Item(key="a", **ours)], [Item(key="b", **theirs)])
    return found[0] if found else None


def test_a_shared_barcode_matches_whatever_the_titles_say():
    match = one({"title": BRUMA, "gtin": gtin(1)}, {"title": "Art. 7731", "gtin": gtin(1)})
    assert (match.kind, match.method, match.score) == ("identical", "gtin", 1)


def test_two_barcodes_are_twins_only_if_the_titles_say_the_same():
    ours = {"title": BRUMA, "gtin": gtin(1)}
    twin = one(ours, {"title": "BRUMA Aurora Eau de Parfum 50ml", "gtin": gtin(2)})
    assert (twin.kind, twin.method) == ("identical", "twin")
    likely = one(ours, {"title": f"{BRUMA} Woman", "gtin": gtin(2)})
    assert (likely.kind, likely.reasons, likely.review) == ("similar", ("barcode",), True)


@pytest.mark.parametrize(
    ("title", "price", "reused"),
    [
        (f"{BRUMA} Tester", 100, True),
        ("Decant Aurora Bruma EDP 5 ml", 20, True),
        (f"Pack x3 {BRUMA}", 280, True),
        (f"Pack x3 {BRUMA}", 100, False),  # the price says that the title is wrong
        (BRUMA, 280, False),
    ],
)
def test_a_reused_barcode_goes_to_review(title, price, reused):
    match = one({"title": BRUMA, "gtin": gtin(1), "price": 100}, {"title": title, "gtin": gtin(1), "price": price})
    assert (match.kind, match.review) == (("similar", True) if reused else ("identical", False))


def test_an_mpn_counts_with_its_brand():
    ours = {"title": "Taladro percutor", "brand": "Norte", "mpn": "TP-5520"}
    assert one(ours, {"title": "Hammer drill", "brand": "NORTE", "mpn": "tp5520"}).method == "mpn"
    other = one(ours, {"title": "Hammer drill", "brand": "Kessel", "mpn": "tp5520"})
    assert other is None or other.kind == "similar"


def test_another_mpn_goes_to_review():
    ours = {"title": "Norte Kessel Turbo hammer drill", "price": 100}
    theirs = {"title": "Cordless Norte Kessel Turbo hammer drill", "price": 100}
    assert one(ours, theirs).kind == "identical"
    match = one(ours | {"mpn": "TP-5520"}, theirs | {"mpn": "XQ-81"})
    assert (match.kind, match.review) == ("similar", True)


def test_stock_numbers_given_as_mpns_count_for_nothing():
    names = [f"{first}{second}" for first in ("bru", "cal", "dor", "fen", "gil") for second in ("mana", "tiko", "velu")]
    ours = [Item(key=name, title=f"Norte {name} drill", mpn=f"TP-{5000 + n}", price=9) for n, name in enumerate(names)]
    theirs = [
        Item(key=name, title=f"Norte {name} drill cordless", mpn=f"8{n:02}", price=9) for n, name in enumerate(names)
    ]
    identical = {(match.sku, match.offer_id) for match in match_items(ours, theirs) if match.kind == "identical"}
    assert identical == {(name, name) for name in names}


def beside(others, ending=""):
    """A pair with a stray word, among other products that both shops sell."""
    names = [f"{first}{vowel}{last}" for first in ("br", "cl", "dr") for vowel in "aeiou" for last in ("mun", "tik")]
    names = ["zafiro", *names[:others]]
    ours = [Item(key=name, title=f"Queso Colina {name} 200 g") for name in names]
    endings = ["fundido", *[ending] * others]
    theirs = [
        Item(key=name, title=f"Queso Colina {name} {end} 200 g") for name, end in zip(names, endings, strict=True)
    ]
    [match] = [match for match in match_items(ours, theirs) if match.sku == match.offer_id == "zafiro"]
    return match.kind, match.review


def test_a_stray_word_goes_to_review_until_the_market_explains_it():
    assert beside(0) == beside(5) == ("similar", True)
    assert beside(5, "fundido") == beside(30) == ("identical", False)


def test_a_word_that_the_other_description_has_is_no_stray():
    ours, theirs = {"title": "Queso Colina Fontina 200 g"}, {"title": "Queso Colina Fontina Fundido 200 g"}
    assert one(ours, theirs).kind == "similar"
    assert one(ours | {"description": "Queso fundido."}, theirs).kind == "identical"


def test_another_size_is_similar_and_says_by_how_much():
    match = one({"title": BRUMA}, {"title": "Aurora Bruma EDP 100 ml"})
    assert (match.kind, match.reasons, match.size_ratio) == ("similar", ("size",), 2)
    assert list(match.components) == ["brand", "model", "size", "composite", "similarity"]
    assert (match.components["model"], match.components["size"]) == (1, 0)


@pytest.mark.parametrize(
    ("description", "reasons"),
    [("Eau de parfum, 50 ml.", ()), ("Frasco de 100 ml.", ("size",)), ("Eau de toilette, 50 ml.", ("concentration",))],
)
def test_the_description_speaks_when_the_title_is_silent(description, reasons):
    match = one({"title": BRUMA}, {"title": "Aurora Bruma", "description": description})
    assert (match.kind == "identical", match.reasons) == (not reasons, reasons)


def test_a_shops_own_name_is_no_brand():
    items = [Item(key="1", title=BRUMA, brand="Perfumería Lila"), Item(key="2", title=BRUMA, brand="Aurora")]
    assert [item.brand for item in without_shop_brand(items, ["lila"])] == [None, "Aurora"]


def test_an_offer_goes_to_the_closer_product_and_every_seller_of_it_counts():
    ours = [
        Item(key="plain", title="Queso Colina Untable 200 g"),
        Item(key="herbs", title="Queso Colina Untable Hierbas 200 g"),
    ]
    theirs = [Item(key=seller, title="Colina queso untable hierbas 200gr") for seller in "xy"]
    found = {(match.sku, match.offer_id) for match in match_items(ours, theirs) if match.kind == "identical"}
    assert found == {("herbs", "x"), ("herbs", "y")}


def test_a_product_has_only_a_few_similar_offers():
    theirs = [Item(key=str(size), title=f"Aurora Bruma EDP {size} ml") for size in range(60, 260, 10)]
    assert len(match_items([Item(key="a", title=BRUMA)], theirs)) == MOST_SIMILAR


def test_an_empty_list_matches_nothing():
    item = Item(key="a", title=BRUMA)
    assert match_items([], [item]) == match_items([item], []) == match_items([], []) == []
