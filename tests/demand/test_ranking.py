import pytest

from pricedawn.demand.coverage import cover
from pricedawn.demand.fusion import fuse
from pricedawn.model.demand import Keyword, TrendList

TITLES = {
    "bruma50": ("Bruma EDP Mujer 50ml", "Casa Lila"),
    "bruma80": ("Bruma 80 ml", "Casa Lila"),
    "cream": ("Crema corporal Bruma", "Casa Lila"),
    "faro": ("Perfume Faro Hombre", "Náutica"),
    "phone": ("Celular Nube 15", "Cielo"),
    "case": ("Funda para Nube 15", "Otra"),
    "drill1": ("Taladro percutor", "Roble"),
    "drill2": ("Taladro Pino 500 W", None),
    "drill3": ("Sauce taladro", None),
}


def covered(text):
    return cover([Keyword(text, 0.03)], TITLES)


def test_a_keyword_scores_the_sum_of_its_reciprocal_ranks():
    best, second = fuse([TrendList("a", ("faro", "Jabón Lila")), TrendList("b", ("lila jabones",))])
    assert (best.text, best.ranks) == ("Jabón Lila", (("a", 2), ("b", 1)))
    assert (best.score, second.score) == pytest.approx((1 / 62 + 1 / 61, 1 / 61), abs=1e-6)


def test_a_list_downloaded_twice_votes_once():
    assert fuse([TrendList("a", ("faro",)), TrendList("a (1)", ("faro",))])[0].ranks == (("a", 1),)


@pytest.mark.parametrize(
    ("text", "lifted"),
    [
        ("bruma", ["bruma50", "bruma80", "cream"]),
        ("perfumes bruma precio", ["bruma50", "bruma80"]),
        ("bruma 50 ml", ["bruma50"]),
        ("NAUTICA faro", ["faro"]),
        ("nube 15", ["phone"]),
        ("funda nube 15", ["case"]),
        ("taladro roble", ["drill1"]),
    ],
)
def test_a_keyword_lifts_the_products_that_it_means(text, lifted):
    assert list(covered(text).items) == lifted


@pytest.mark.parametrize("text", ["perfume", "perfumes de mujer baratos", "ofertas", "taladro"])
def test_a_generic_word_lifts_nothing(text):
    coverage = covered(text)
    assert (coverage.items, len(coverage.generic), coverage.uncovered) == ({}, 1, ())


@pytest.mark.parametrize("text", ["luna", "nube 16", "faro mujer", "zapatillas", "desodorante faro"])
def test_a_keyword_that_nothing_fits_is_uncovered(text):
    coverage = covered(text)
    assert (coverage.items, len(coverage.uncovered)) == ({}, 1)


@pytest.mark.parametrize("text", ["perfume 50 ml", "eau de parfum", "black friday"])
def test_a_size_or_a_season_singles_out_nothing_even_in_a_shop_of_one_brand(text):
    coverage = cover([Keyword(text, 0.03)], {1: ("Bruma Eau de Parfum 50 ml", "Casa Lila")})
    assert (coverage.items, coverage.uncovered) == ({}, ())


@pytest.mark.parametrize(
    ("title", "lifted"),
    [
        ("Nube Shampoo 400 ml - Case of 12", True),
        ("Nube Buds with Charging Case", True),
        ("Nube 15 con cargador", True),
        ("Nube Protector Solar FPS 50", True),
        ("Nube 15 Case, box of 12", False),
        ("Funda con soporte para Nube 15", False),
        ("Protector de pantalla Nube 15", False),
    ],
)
def test_a_word_for_an_accessory_does_not_always_make_one(title, lifted):
    assert bool(cover([Keyword("nube", 0.03)], {1: (title, "Cielo")}).items) is lifted


def test_words_that_very_many_titles_share_are_generic_even_with_no_brands():
    titles = {n: (f"Yerba mate {n} g", None) for n in range(30)}
    assert list(cover([Keyword("yerba mate", 0.03), Keyword("yerba mate 7", 0.02)], titles).items) == [7]


def test_a_rank_shows_its_keywords_and_a_brands_score_is_shared():
    items = cover([Keyword("casa lila", 0.03), Keyword("bruma 80", 0.02)], TITLES).items
    assert [(key, item.rank, item.score) for key, item in items.items()] == [
        ("bruma80", 1, 0.03),
        ("bruma50", 2, 0.01),
        ("cream", 2, 0.01),
    ]
    assert [keyword.text for keyword in items["bruma80"].keywords] == ["bruma 80", "casa lila"]
