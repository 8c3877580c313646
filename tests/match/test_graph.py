"""The graph of products: what ties listings together, what never does, and ids that last."""

from dataclasses import replace

import pytest

from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.matching.products import offers_of_product, product_with_barcode, product_with_id, product_with_sku
from pricedawn.jobs.review.decisions import decide, undo
from pricedawn.model.gtin import Gtin
from pricedawn.model.offer import Merge
from pricedawn.store.dynamodb import DynamoStore
from pricedawn.store.tables.offers import MERGES, OFFERS
from tests.support.builders import gtin
from tests.support.cloud.emulator import empty_account, make_table
from tests.support.market import RIVALS, make_product

BRUMA = "Aurora Bruma EDP 50 ml"


@pytest.fixture
def market(counter):
    return counter(make_product(title=BRUMA, gtin=gtin(1)), sites=RIVALS)


def product(market, sku="A"):
    market.match()
    return product_with_sku(market.context.store, sku)


def offers(market, sku="A"):
    return {offer.external_id for offer in offers_of_product(market.context, product(market, sku))}


def answer(market, offer_id, same, sku="A", site="lila"):
    decide(market.context, market.site(site), offer_id, sku, same=same)


def change(market, sku="A", **fields):
    changed = replace(market.products.pop(sku), **fields)
    market.products[changed.sku] = changed


def test_a_barcode_ties_listings_and_text_does_not(market):
    market.stock("by-barcode", "Artículo 7731", gtin=gtin(1))
    market.stock("by-text", BRUMA, site="faro")
    assert offers(market) == {"by-barcode"}
    assert market.identical("faro") == {("A", "by-text"): "text"}


@pytest.mark.parametrize(("barcode", "lends"), [(gtin(1), True), (None, False)])
def test_a_listing_lends_its_title_to_our_product_by_barcode_and_never_by_text(counter, barcode, lends):
    market = counter(make_product(title="Sonar KX-4471", gtin=gtin(1)), sites=RIVALS)
    market.stock("between", "Sonar KX-4471 auriculares Brisa", gtin=barcode)
    market.stock("beyond", "Auriculares Brisa", site="faro")
    market.match()
    assert set(market.identical()) == {("A", "between")}
    likely = [match for match in market.matches("faro").values() if match.score > 0.2]
    assert bool(likely) is lends


def test_a_rivals_price_is_seen_under_the_products_other_barcode(market):
    market.stock("twin", BRUMA, "8900", gtin=gtin(2))
    market.match()
    assert market.identical() == {("A", "twin"): "twin"}
    assert market.compare().best_price == 8900


def test_two_barcodes_that_one_shop_lists_side_by_side_are_two_products(market):
    market.stock("ours", BRUMA, gtin=gtin(1))
    market.stock("other", BRUMA, gtin=gtin(2))
    market.match()
    assert market.identical() == {("A", "ours"): "gtin"}


def test_the_graph_is_the_same_in_dynamodb(market):
    with empty_account():
        market.context = replace(market.context, store=DynamoStore(make_table()))
        market.stock("plain", BRUMA, gtin=gtin(1))
        market.stock("tester", f"{BRUMA} tester", gtin=gtin(1))
        market.stock("confirmed", "Artículo 7731", site="faro")
        answer(market, "confirmed", True, site="faro")
        assert offers(market) == {"plain", "confirmed"}


def test_a_product_that_we_dont_sell_has_its_listings_and_keeps_its_id_when_we_do(market):
    market.stock("one", "Higuera EDT 75 ml", gtin=gtin(2))
    market.stock("two", "Higuera 75ml", gtin=gtin(2), site="faro")
    market.match()
    theirs = product_with_barcode(market.context.store, gtin(2))
    assert product_with_id(market.context.store, theirs.id) == theirs
    assert {offer.external_id for offer in offers_of_product(market.context, theirs)} == {"one", "two"}
    market.products["B"] = make_product("B", title="Higuera", gtin=gtin(2))
    assert product(market, "B").id == theirs.id


def test_a_yes_across_barcodes_brings_every_shop_with_that_barcode_until_it_is_undone(market):
    market.stock("asked", "Artículo 7731", "9500", gtin=gtin(2))
    market.stock("other", "Artículo 12", "8000", gtin=gtin(2), site="faro")
    ours, theirs = product(market).id, product_with_barcode(market.context.store, gtin(2)).id
    answer(market, "asked", True)
    assert offers(market) == {"asked", "other"}
    assert product_with_id(market.context.store, theirs).id == ours
    assert market.identical("faro") == {("A", "other"): "twin"}
    assert market.compare().best_price == 8000

    undo(market.context, market.site(), "asked", "A")
    assert offers(market) == set()
    assert product(market).id == ours
    assert product_with_id(market.context.store, theirs).barcodes == (gtin(2),)
    assert market.compare().verdict == "unknown"


def test_a_twin_lapses_at_once_when_our_barcode_is_corrected(market):
    market.stock("asked", "Artículo 7731", "9500", gtin=gtin(2))
    market.stock("other", "Artículo 12", "8000", gtin=gtin(2), site="faro")
    answer(market, "asked", True)
    market.match()
    change(market, gtin=gtin(3))
    assert market.compare().best_price == 9500


def test_a_no_keeps_a_barcode_out_whatever_was_said_of_another_shop(market):
    for name, site in (("yes", "lila"), ("no", "faro"), ("unasked", "faro")):
        market.stock(name, "Artículo 7731", gtin=gtin(2), site=site)
    answer(market, "yes", True)
    answer(market, "no", False, site="faro")
    assert offers(market) == {"yes"}
    assert market.identical("faro") == {}


def test_a_no_takes_an_offer_with_our_barcode_out(market):
    market.stock("o", BRUMA, gtin=gtin(1))
    answer(market, "o", False)
    assert offers(market) == set()


def test_a_yes_never_merges_two_of_our_products(market):
    market.products["B"] = make_product("B", title="Higuera EDT 75 ml", gtin=gtin(2))
    market.stock("asked", "Higuera EDT 75 ml", gtin=gtin(2))
    market.stock("other", "Higuera EDT 75 ml", gtin=gtin(2), site="faro")
    answer(market, "asked", True)
    assert product(market).id != product(market, "B").id
    assert market.identical()["A", "asked"] == "person"
    assert list(market.identical("faro")) == [("B", "other")]


@pytest.mark.parametrize(
    ("title", "price", "is_ours"),
    [
        (f"{BRUMA} tester", "9000", False),
        ("Aurora Bruma EDP 3 x 50 ml", "27000", False),
        ("Aurora Bruma EDP 3 x 50 ml", None, False),
        ("Aurora Bruma EDP 10 ml", "2500", False),
        ("Aurora Bruma EDP 500 ml", "9900", True),  # a slip in the title, as its price shows
    ],
)
def test_a_barcode_on_a_tester_or_another_pack_ties_nothing(market, title, price, is_ours):
    market.stock("o", title, price, gtin=gtin(1))
    assert offers(market) == ({"o"} if is_ours else set())
    assert bool(market.identical()) is is_ours


def test_our_tester_and_theirs_are_a_product_apart(market):
    market.products["T"] = make_product("T", title=f"{BRUMA} tester", gtin=gtin(1))
    market.stock("plain", BRUMA, gtin=gtin(1))
    market.stock("tester", f"Tester {BRUMA}", gtin=gtin(1))
    assert (offers(market), offers(market, "T")) == ({"plain"}, {"tester"})
    assert set(market.identical()) == {("A", "plain"), ("T", "tester")}


def test_a_yes_to_a_tester_does_not_bring_its_barcode(market):
    market.stock("tester", "Higuera EDT 75 ml tester", gtin=gtin(2))
    market.stock("plain", "Higuera EDT 75 ml", gtin=gtin(2), site="faro")
    answer(market, "tester", True)
    assert offers(market) == {"tester"}


def test_an_in_store_code_ties_nothing(market):
    code = Gtin("02000000000015")
    change(market, gtin=code)
    market.stock("o", "Queso laminado", gtin=code)
    assert offers(market) == set()
    assert product_with_barcode(market.context.store, code) is None


@pytest.mark.parametrize("number", [1, 2])
def test_a_placeholder_neither_ties_nor_parts(market, number):
    for place, title in enumerate((BRUMA, "Toalla playa azul", "Secador viaje plegable", "Jabón avena barra")):
        market.stock(f"o{place}", title, gtin=gtin(number))
    assert offers(market) == set()
    assert market.identical() == {("A", "o0"): "text"}
    assert market.compare().verdict == "lose"


def test_several_sellers_of_one_thing_are_no_placeholder(market):
    titles = (BRUMA, "Perfume Bruma de Aurora", "Bruma Aurora mujer original", "Aurora Bruma envío gratis")
    for place, title in enumerate(titles):
        market.stock(f"o{place}", title, gtin=gtin(1))
    assert len(offers(market)) == 4


@pytest.mark.parametrize("fields", [{"gtin": gtin(2)}, {"gtin": None}, {"title": "Otro nombre"}])
def test_our_product_keeps_its_id_when_its_row_is_corrected(market, fields):
    before = product(market).id
    change(market, **fields)
    assert product(market).id == before
    assert (product_with_barcode(market.context.store, gtin(1)).id == before) is ("title" in fields)


def test_an_id_outlives_a_renamed_sku_and_a_night_out_of_the_catalogue(market):
    market.products["B"] = make_product("B", title="Higuera EDT 75 ml")
    before = [product(market, sku).id for sku in "AB"]
    products, market.products = market.products, {}
    assert product(market) is None
    market.products = products
    market.products["Z"] = replace(market.products.pop("A"), sku="Z")
    assert [product(market, sku).id for sku in "ZB"] == before


def test_a_merged_id_leads_to_its_heir_and_comes_back_at_a_split(market):
    market.products["B"] = make_product("B", title=BRUMA, gtin=gtin(2))
    first, second = (product(market, sku).id for sku in "AB")
    change(market, "B", gtin=gtin(1))
    assert (product(market).id, product(market).skus) == (first, ("A", "B"))
    change(market, "B", gtin=gtin(2))
    assert [product(market, sku).id for sku in "AB"] == [first, second]

    market.products["C"] = make_product("C", title=BRUMA)
    third = product(market, "C").id
    change(market, "C", gtin=gtin(1))
    market.match()
    assert product_with_id(market.context.store, third).id == first


def test_a_confirmed_offer_is_found_after_it_was_merged_into_another(market):
    market.stock("old", "Artículo 7731")
    market.stock("kept", "Artículo 7731")
    answer(market, "old", True)
    ours, store, site = product(market), market.context.store, market.site().key
    store.put(MERGES, [Merge(site=site, external_id="old", into="kept", done=True)])
    store.delete(OFFERS, site, ["old"])
    assert [offer.external_id for offer in offers_of_product(market.context, ours)] == ["kept"]


def test_a_removed_site_takes_its_offers_and_its_answers_out(market, workspace):
    market.stock("asked", "Artículo 7731", gtin=gtin(2))
    market.stock("other", "Artículo 12", gtin=gtin(2), site="faro")
    answer(market, "asked", True)
    ours = product(market)
    market.context = workspace('faro = "https://faro.example"')
    assert [offer.external_id for offer in offers_of_product(market.context, ours)] == ["other"]
    match_all(market.context, market.catalog.products)
    assert product_with_sku(market.context.store, "A") == replace(ours, barcodes=(gtin(1),))


def test_a_barcode_that_people_gave_to_two_products_goes_to_neither(market):
    market.products["B"] = make_product(sku="B", title="Aurora Noche EDP 50 ml", gtin=gtin(3))
    market.stock("bruma", BRUMA, gtin=gtin(2))
    market.stock("noche", "Aurora Noche EDP 50 ml", gtin=gtin(2), site="faro")
    answer(market, "bruma", True)
    answer(market, "noche", True, sku="B", site="faro")
    assert offers(market) == {"bruma"}
    assert offers(market, "B") == {"noche"}
    assert market.identical("faro") == {("B", "noche"): "person"}


def test_a_no_to_a_twin_holds_for_its_barcode_in_every_shop(market):
    market.stock("here", BRUMA, gtin=gtin(2))
    market.stock("there", BRUMA, gtin=gtin(2), site="faro")
    market.match()
    assert market.identical("faro") == {("A", "there"): "twin"}
    answer(market, "here", False)
    market.match()
    assert market.identical("faro") == {}
