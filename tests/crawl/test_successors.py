import pytest

from pricedawn.jobs.offers.merging import merge_duplicates
from pricedawn.jobs.offers.rewording import name_the_same_product
from tests.crawl.test_identity import histories, republish
from tests.support.builders import gtin
from tests.support.shop import product_page

TITLE = "Alba Eau de Parfum 50 ml"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (TITLE, "Perfume ALBA EDP 50ml"),
        (TITLE, "Alba Eau de Parfum 1.7 fl oz"),
        (TITLE, "¡Oferta! Alba Eau de Parfum 50 ml, envío gratis"),
        (TITLE, "Alba"),
        ("Audífonos Sonar WH-1000 negro", "Sonar WH1000 Audifonos Inalámbricos Negros"),
        ("Leche Prado descrem. 1 L", "Leche descremada Prado 1000 ml"),
    ],
)
def test_a_rewording_names_the_same_product(old, new):
    assert name_the_same_product(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (TITLE, "Alba Eau de Parfum 100 ml"),
        (TITLE, "Bruma Eau de Parfum 50 ml"),
        (TITLE, "Alba Eau de Toilette 50 ml"),
        (TITLE, "Alba Eau de Parfum 50 ml tester"),
        (TITLE, "Pack 3 Alba Eau de Parfum 50 ml"),
        (TITLE, "Jabón de avena 50 ml"),
        (TITLE, "Alba 200 g"),
        ("Teléfono Nube 12", "Teléfono Nube 13"),
        ("Teléfono Nube 12", "Teléfono Nube 12 Pro"),
        ("Vitamina C Prado", "Vitamina D Prado"),
    ],
)
def test_another_size_brand_or_product_does_not(old, new):
    assert not name_the_same_product(old, new)


def test_another_product_at_the_same_address_and_sku_is_a_new_offer_with_no_barcode(market, shop):
    shop.publish({"/p": product_page("S1", "110", TITLE, gtin(7))})
    market.crawl()
    republish(market, shop, {"/p": product_page("S1", "50", "Jabón de avena 250 ml")})
    merge_duplicates(market.context, market.key())
    assert {(offer.gtin, bool(offer.withdrawn)) for offer in market.offers()} == {(gtin(7), True), (None, False)}
    assert histories(market) == [[50], [110]]


def test_a_size_cannot_change_by_way_of_a_title_without_one(market, shop):
    shop.publish({"/p": product_page("S1", "110", TITLE, gtin(7))})
    market.crawl()
    republish(market, shop, {"/p": product_page("S1", "110", "Alba EDP")})
    assert [offer.gtin for offer in market.offers()] == [gtin(7)]
    republish(market, shop, {"/p": product_page("S1", "150", "Alba EDP 100 ml")})
    assert [offer.gtin for offer in market.offers() if not offer.withdrawn] == [None]
