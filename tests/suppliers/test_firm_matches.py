import pytest

from pricedawn.compare.supplier_links import is_firm


@pytest.mark.parametrize(
    ("chance", "supplied", "other", "firm"),
    [
        (0.96, "Jabón Nevadia avena 90 g", "Jabon de tocador Nevadia avena 90gr", True),
        (0.9, "Jabón Nevadia avena 90 g", "Jabon de tocador Nevadia avena 90gr", False),
        (0.7, "Jabón Nevadia avena 90 g", "Nevadia jabon avena 90 g", True),
        (0.99, "Jabón Nevadia avena 90 g", "Jabón Nevadia avena 90g 3u", False),
        (0.99, "Jabón Nevadia avena 3 x 90 g", "Jabón Nevadia avena 90 g", False),
        (0.99, "Jabón Nevadia avena 3 x 90 g", "Jabón Nevadia avena 90g 3u", True),
        (0.99, "Jabón Nevadia avena 90 g caja de 24", "Jabón Nevadia avena 90 g", True),
        (0.99, "Jabón Nevadia avena 90 g", "Jabón Nevadia avena 100 g", False),
    ],
)
def test_a_text_match_is_firm_with_the_same_quantity_and_a_high_chance_or_the_same_words(chance, supplied, other, firm):
    assert is_firm(chance, supplied, other, threshold=None) is firm


def test_the_settings_threshold_replaces_the_chance():
    assert is_firm(0.7, "Jabón Nevadia avena 90 g", "Jabón de tocador Nevadia avena 90 g", threshold=0.6)
