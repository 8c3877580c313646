import pytest

from tests.support.server import Reply
from tests.support.shop import XML, product_page

PRICES = {"es": "110", "pt": "85", "fr": "120"}


def crawl(market, shop, country="ES", prefix=""):
    market.configure(f'lila = "{shop.url}{prefix}"', shop=f'country = "{country}"')
    market.next_night()


def live_prices(market):
    return sorted(int(offer.price) for offer in market.offers() if not offer.withdrawn)


def publish(shop, prices_by_path):
    shop.publish({path: product_page("S1", price) for path, price in prices_by_path.items()})


def publish_alternates(shop, paths_by_tag, listed):
    links = "".join(f'<x:link rel="alternate" hreflang="{t}" href="{shop.url}{p}"/>' for t, p in paths_by_tag.items())
    rows = "".join(f"<url><loc>{shop.url}{path}</loc>{links}</url>" for path in listed)
    shop.replies["/map.xml"] = Reply(f"<urlset>{rows}</urlset>", headers=XML)


@pytest.mark.parametrize("form", ["/{0}-{0}/p/1", "/tienda/en_{0}/p/1", "/{0}/en/p/1", "/p/1?country={0}"])
def test_only_our_countrys_version_is_read(market, shop, form):
    publish(shop, {form.format(code): price for code, price in PRICES.items()})
    crawl(market, shop)
    assert [path for path in shop.paths("/") if "/p/" in path] == [form.format("es")]
    assert live_prices(market) == [110]


def test_a_sites_own_country_chooses_its_version(market, shop):
    publish(shop, {f"/{code}-{code}/p/1": price for code, price in PRICES.items()})
    market.configure(f'lila = {{ url = "{shop.url}", country = "pt" }}', shop='country = "ES"')
    market.next_night()
    assert live_prices(market) == [85]


def test_our_version_is_found_though_only_an_hreflang_link_names_it(market, shop):
    publish(shop, {"/portugal/1": "85", "/espana/1": "110"})
    publish_alternates(shop, {"pt-PT": "/portugal/1", "es-ES": "/espana/1"}, listed=["/portugal/1"])
    crawl(market, shop)
    assert live_prices(market) == [110]


@pytest.mark.parametrize("tags", [("es", "en"), ("es-ES", "en-US")])
def test_a_translation_is_no_other_country(market, shop, tags):
    shop.publish({"/es/1": product_page("S1", "110"), "/en/1": product_page("S1", "110")})
    publish_alternates(shop, dict(zip(tags, ["/es/1", "/en/1"], strict=True)), listed=["/es/1", "/en/1"])
    crawl(market, shop, "CL")
    assert [(offer.price, offer.doubts) for offer in market.offers()] == [(110, ())]


@pytest.mark.parametrize(
    ("pages", "prices"),
    [
        ({"/pt-pt/1": "85"}, [85]),
        ({"/1": "100", "/pt-pt/1": "85"}, [100]),
        ({"/1": "100", "/es-es/1": "110"}, [110]),
        ({"/mx/1": "85", "/es/1": "110"}, [110]),
        ({"/hi-fi/1": "85", "/tv/1": "110"}, [85, 110]),
    ],
)
def test_ours_comes_first_then_the_general_version_then_the_only_one(market, shop, pages, prices):
    publish(shop, pages)
    crawl(market, shop)
    assert live_prices(market) == prices


def test_a_site_with_none_for_us_says_so_until_its_address_names_one(market, shop):
    publish(shop, {"/pt-pt/1": "85", "/fr-fr/1": "120"})
    crawl(market, shop)
    assert live_prices(market) == []
    assert "versions for FR, PT, and none for ES" in str(market.status().detail)
    crawl(market, shop, prefix="/pt-pt/")
    assert live_prices(market) == [85]


def test_another_countrys_sitemap_is_not_asked_for_and_its_offers_keep_their_history(market, shop):
    publish(shop, {"/um": "85", "/uno": "110"})
    shop.replies["/map.xml"] = shop.index(["/map-pt-pt.xml", "/map-es-es.xml"])
    shop.replies |= {"/map-pt-pt.xml": shop.urlset(["/um"]), "/map-es-es.xml": shop.urlset(["/uno"])}
    crawl(market, shop, "PT")
    for _ in range(2):
        crawl(market, shop, "ES")
        assert not {"/um", "/map-pt-pt.xml"} & set(shop.paths("/"))
    assert live_prices(market) == [110]
    assert [market.history(offer) for offer in market.offers() if offer.retired_as_foreign] == [[85]]
