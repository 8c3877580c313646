import pytest

from pricedawn.discover.shapes import MIN_EMPTY_PAGES, shape_of
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.model.status import SiteState
from tests.support.builders import gtin
from tests.support.server import Reply
from tests.support.shop import XML, product_page, products

ARTICLES = {f"/blog/story-{n}": Reply("<html><h1>A story</h1></html>") for n in range(50)}


@pytest.fixture(autouse=True)
def catalogue(tmp_path):
    rows = f"A,Perfume Brisa Marina 50 ml,{gtin(1)},9000\nB,Crema Almendra Dulce,,5000\n"
    (tmp_path / "catalog.csv").write_text(f"sku,title,gtin,price\n{rows}")


def test_pages_whose_address_or_title_resembles_our_products_are_read_first(market, shop):
    shop.publish(products(40) | {"/p/brisa-marina-50ml": product_page("X"), "/p/a77": product_page("Y")})
    titled = "/p/a77</loc><image:image><image:title>Crema de almendra dulce</image:title></image:image>"
    shop.replies["/map.xml"] = Reply(shop.replies["/map.xml"].body.replace("/p/a77</loc>", titled), headers=XML)
    market.crawl()
    assert set(shop.paths("/p/")[:2]) == {"/p/brisa-marina-50ml", "/p/a77"}


def test_a_product_that_has_its_price_from_this_rival_draws_no_more_pages(market, shop):
    known = {"/p/known": product_page("K", gtin=gtin(1))}
    shop.publish(known)
    market.crawl()
    match_all(market.context, load_catalog(market.context).products)
    alike = {"/p/perfume-brisa-marina-50-ml": product_page("X"), "/p/almendra": product_page("Y")}
    shop.publish(known | products(40) | alike)
    market.next_night()
    assert (shop.paths("/p/")[0], shop.paths("/p/")[-1]) == ("/p/almendra", "/p/perfume-brisa-marina-50-ml")


def test_a_shape_that_shows_no_products_goes_to_the_back_that_same_night_and_is_still_read(market, shop):
    shop.publish(ARTICLES | products(5))
    market.crawl()
    asked = [path for path in shop.paths() if path.startswith(("/p/", "/blog/"))]
    assert asked[3] == "/p/4"  # a control page, after three empty ones that look alike
    assert asked[MIN_EMPTY_PAGES + 1 : MIN_EMPTY_PAGES + 5] == list(products(4))
    assert sorted(asked) == sorted(ARTICLES | products(5))
    assert (market.status().state, market.status().read, market.status().due) == (SiteState.DONE, 55, 55)


def test_a_barren_shape_is_remembered_even_against_resemblance(market, shop):
    shop.publish(products(1) | ARTICLES)
    market.crawl()
    shop.publish(ARTICLES | {"/blog/crema-almendra-dulce": ARTICLES["/blog/story-0"]} | products(40))
    market.next_night()
    assert shop.paths()[-1] == "/blog/crema-almendra-dulce"


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("/es/blog/2030/a.html", "/es/blog/2029/another-one.html", True),
        ("/a-perfume-50-ml/p", "/some-other-cream/p", True),
        ("/es/blog/a-story", "/es/product/a-story", False),
        ("/perfumes", "/a-perfume.html", False),
        ("/shop?page=2", "/shop?product=2", False),
        ("/perfumes", "/a-perfume-12345", False),
    ],
)
def test_shapes(one, other, same):
    assert (shape_of(f"https://a.example{one}") == shape_of(f"https://a.example{other}")) is same
