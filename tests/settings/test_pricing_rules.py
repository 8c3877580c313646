import pytest

from pricedawn.settings.pricing import PricingRule


@pytest.mark.parametrize(
    ("named", "category", "covered"),
    [
        ("Belleza > Perfumes", "Belleza > Perfumes > Mujer", True),
        ("Belleza > Perfumes", "Ofertas, belleza>perfumes", True),
        ("Perfumes", "Belleza / Perfumes", True),
        ("Baño, cuerpo", "Bano, Cuerpo", True),
        ("Belleza > Perfumes", "Hogar > Perfumes", False),
        ("Perfumes", "Perfumes de hogar", False),
        ("Perfumes", None, False),
    ],
)
def test_a_category_covers_what_is_filed_under_it(named, category, covered):
    assert PricingRule(category=named).covers(None, category) is covered
