import json
from decimal import Decimal

import pytest

from pricedawn.extract.tidy import tidied
from pricedawn.model.offer import Listing
from pricedawn.platforms.replies import Reply
from pricedawn.platforms.vtex import product_list as vtex
from tests.support.pages import URL, page, reading, script


def teaser(spell, name, least, conditions, effects):
    def parameters(values):
        return [{spell("Name"): key, spell("Value"): value} for key, value in values.items()]

    return {
        spell("Name"): name,
        spell("Conditions"): {spell("MinimumQuantity"): least, spell("Parameters"): parameters(conditions)},
        spell("Effects"): {spell("Parameters"): parameters(effects)},
    }


def record(offer):
    item = {"itemId": "1", "sellers": [{"commertialOffer": {"Price": 1000, **offer}}]}
    return {"productId": "1", "linkText": "kettle", "productName": "Kettle", "items": [item]}


def from_search(*terms):
    offer = {
        "Teasers": [teaser("<{}>k__BackingField".format, *terms)],
        "PromotionTeasers": [teaser(str, *terms)],
    }
    step = vtex.first_step(URL, "CLP")
    return tidied(vtex.read(step, Reply(step.url, {}, json.dumps([record(offer)]).encode())).products[0].listings, URL)


def from_page(*terms):
    whole = teaser(lambda key: key[0].lower() + key[1:], *terms)
    cache = {
        "P": record({"teasers": [{"type": "id", "id": "T"}]}),
        "T": {**whole, "conditions": {"type": "id", "id": "C"}},
        "C": whole["conditions"],
    }
    return reading(page('<link href="//faro.vtexassets.com/a.css">', script(cache, "")), currency="CLP").listings


@pytest.mark.parametrize("read", [from_search, from_page])
@pytest.mark.parametrize(
    ("terms", "other_prices", "notes"),
    [
        (("PROMO-2do al 50% Max 8 unidades Combinable", 2, {}, {}), [("quantity", 2, 750)], 0),
        (("Lácteos 4x2 semana 12", 4, {}, {}), [("quantity", 4, 500)], 0),
        (("Faro 15", 0, {"RestrictionsBins": "400000"}, {"PercentualDiscount": "15"}), [("card", 1, 850)], 0),
        (("Pix", 0, {"PaymentMethodId": "125"}, {"PercentualDiscount": "5"}), [("payment", 1, 950)], 0),
        (("Semana del té", 2, {}, {"PercentualDiscount": "50"}), [], 1),
        (("3x2", 6, {}, {}), [], 1),
        (("Faro 15%", 0, {}, {}), [], 1),
        (("Hasta 2x1 en almacén", 2, {}, {}), [], 0),
        (("6 cuotas sin interés", 0, {"RestrictionsBins": "400000"}, {}), [], 0),
    ],
)
def test_vtex_teasers_are_read_alike_from_the_search_and_the_page(read, terms, other_prices, notes):
    (listing,) = read(*terms)
    assert (listing.price, listing.doubts, len(listing.promotion_notes)) == (1000, (), notes)
    assert [(other.kind, other.min_quantity, other.price) for other in listing.other_prices] == other_prices


def test_a_title_in_any_list_gives_its_promotion_once():
    listing = Listing(url=URL, title="Promo 3x2 Té Nube", price=Decimal(900), currency="CLP")
    (once,) = tidied([listing], URL)
    assert [other.price for other in once.other_prices] == [600]
    assert tidied([once], URL) == (once,)
