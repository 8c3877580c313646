"""Which sitemaps are asked for, judged from the shop's log."""

import pytest

from pricedawn.discover.languages import translations
from tests.support.server import Reply
from tests.support.shop import products


def on_bigcommerce(shop, sitemap):
    shop.replies |= products(2) | {"/": Reply("<script>var BCData = {};</script>"), sitemap: shop.urlset(products(2))}
    shop.robots(sitemap=None)


def test_a_platforms_usual_sitemap_is_tried_first(market, shop):
    on_bigcommerce(shop, "/xmlsitemap.php")
    market.crawl()
    assert (len(market.offers()), shop.paths("/sitemap.xml")) == (2, [])


def test_a_wrong_guess_is_no_failure_and_is_not_repeated(market, shop):
    on_bigcommerce(shop, "/sitemap.xml")
    market.crawl()
    assert (len(market.offers()), market.status().coverage.state) == (2, "read")
    market.next_night()
    assert (shop.paths("/xmlsitemap.php"), shop.paths("/sitemap.xml")) == ([], ["/sitemap.xml"])


@pytest.mark.parametrize(("option", "language"), [("", "es"), (', include = ["/en/"]', "en")])
def test_one_languages_pages_are_read(market, shop, option, language):
    for code in ("en", "es", "fr"):
        pages = {f"/{code}{path}": reply for path, reply in products(1).items()}
        shop.replies |= pages | {f"/1_{code}_0_sitemap.xml": shop.urlset(pages)}
    shop.replies["/map.xml"] = shop.index([f"/1_{code}_0_sitemap.xml" for code in ("en", "es", "fr")])
    shop.robots()
    market.configure(f'lila = {{ url = "{shop.url}"{option} }}', shop='country = "CL"')
    market.crawl()
    assert [path for path in shop.paths() if "/p/" in path] == [f"/{language}/p/0"]


@pytest.mark.parametrize(
    ("paths", "skipped"),
    [
        (["/en/map-1.xml", "/en/map-2.xml", "/es/map-1.xml"], ["/en/map-1.xml", "/en/map-2.xml"]),
        (["/map.xml", "/en/map.xml"], ["/en/map.xml"]),
        (["/map.xml?lang=en", "/map.xml?lang=fr"], ["/map.xml?lang=fr"]),
        (["/es/blog.xml", "/en/products.xml"], []),
        (["/map-tv.xml", "/map-pc.xml"], []),
        (["/cl/map.xml", "/es/map.xml", "/mx/map.xml"], []),
    ],
)
def test_only_translations_are_skipped(paths, skipped):
    host = "https://shop.example"
    assert translations([host + path for path in paths], ["es", None]) == {host + path for path in skipped}
