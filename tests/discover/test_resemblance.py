from pricedawn.discover.resemblance import Resemblance
from pricedawn.jobs.crawl.resemblance import load_resemblance
from pricedawn.model.page import SitemapEntry

OURS = Resemblance(["Casa Lila Bruma EDP 50 ml", "Casa Lila Jardín Austral EDT 100 ml", "Nativa Champú 400 ml"])


def test_the_same_words_score_one_however_they_are_spelt():
    assert OURS.of_title("JARDIN AUSTRAL edt 100ml - Casa Lila") == 1


def test_an_address_is_judged_by_its_wordiest_step():
    paths = ["taladro", "perfumes/casa-lila-jard%C3%ADn-austral-edt-100-ml/p", "nativa_champu_400ml.html?a=b"]
    assert OURS.order([SitemapEntry(f"https://x.example/{path}") for path in paths])[-1] == 0


def test_rare_words_count_for_more_than_common_ones():
    assert OURS.of_title("Bruma 80 ml") > OURS.of_title("Aceite 80 ml") > OURS.of_title("Taladro") == 0


def test_with_no_catalogue_nothing_resembles_it(workspace):
    nothing = load_resemblance(workspace())
    assert (bool(nothing), nothing.of_title("Bruma")) == (False, 0)


def test_the_loader_can_leave_products_out(workspace, tmp_path):
    (tmp_path / "catalog.csv").write_text("sku,title,price\nA,Bruma,1000\nB,Salar,2000\n")
    ours = load_resemblance(workspace(), without_skus={"B"})
    assert (ours.of_title("Bruma"), ours.of_title("Salar")) == (1, 0)
