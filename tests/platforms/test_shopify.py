from dataclasses import replace

import pytest

from pricedawn.demo.shopify_front import ShopifyFront
from pricedawn.model.page import GivenPage
from pricedawn.model.status import SiteState
from pricedawn.store.tables.offers import DESCRIPTIONS
from pricedawn.store.tables.pages import GIVEN_PAGES
from tests.support.platforms import intercept, live, repriced, run_on, shelf
from tests.support.server import Reply
from tests.support.shop import product_page


def barcode_requests(shop):
    return [path for path in shop.paths("/products/") if path.endswith(".json")]


def test_every_variant_is_an_offer_with_its_currency_description_and_barcode(market, shop):
    run_on(shop, ShopifyFront, 7)
    market.crawl()
    offers = {offer.sku: offer for offer in market.offers()}
    assert live(market) == shelf(shop)
    assert {offer.gtin for offer in offers.values()} == {f"0{v.gtin}" for w in shop.wares for v in w.variants}
    large = offers["S5-1"]
    assert (large.title, large.currency, large.price_source) == (f"{shop.wares[4].title} - Grande", "CLP", "api")
    assert large.url.endswith(f"?variant={large.variant_id}")
    assert offers["S7-0"].was_price == 2 * offers["S7-0"].price
    assert market.context.store.get(DESCRIPTIONS, large.site, large.external_id).text == shop.wares[4].description
    assert (market.status().state, market.status().platform, "/" in shop.paths()) == ("done", "shopify", False)


def test_barcodes_are_asked_for_once_even_where_there_are_none_and_each_night_is_a_price_point(market, shop):
    run_on(shop, ShopifyFront, 3)
    shop.wares[0] = replace(shop.wares[0], variants=(replace(shop.wares[0].variants[0], gtin=None),))
    market.crawl()
    assert len(barcode_requests(shop)) == 3
    shop.wares = [repriced(ware, 990) for ware in shop.wares]
    market.next_night()
    market.crawl()
    assert [path.partition("?")[0] for path in shop.paths()[:4]] == [
        "/robots.txt",
        "/meta.json",
        *["/products.json"] * 2,
    ]
    assert sorted(shop.paths()[4:]) == sorted(f"/products/{ware.slug}" for ware in shop.wares)  # to confirm the cut
    assert [market.history(offer)[1:] for offer in market.offers()] == [[990]] * 3
    assert sum(bool(offer.gtin) for offer in market.offers()) == 2


def test_a_barcode_request_that_failed_is_made_again_on_the_next_night(market, shop):
    mend = intercept(run_on(shop, ShopifyFront, 2), "serie-1.json", lambda _: Reply(status=500))
    market.crawl()
    mend()
    market.next_night()
    assert (len(shop.paths("/products/")), all(offer.gtin for offer in market.offers())) == (1, True)


def test_barcodes_of_products_that_resemble_the_catalogue_come_first(market, shop, tmp_path):
    run_on(shop, ShopifyFront, 30)
    ours = [shop.wares[27], shop.wares[13]]
    (tmp_path / "catalog.csv").write_text("sku,title,price\n" + "".join(f"{w.id},{w.title},1000\n" for w in ours))
    market.crawl()
    assert set(barcode_requests(shop)[:2]) == {f"/products/{ware.slug}.json" for ware in ours}


def test_five_thousand_products_cost_26_requests_and_few_reads_of_the_store(market, shop, no_barcodes, monkeypatch):
    run_on(shop, ShopifyFront, 5000)
    store, reads = market.configure().store, []
    monkeypatch.setattr(store, "get_many", lambda *args, real=store.get_many: reads.append(1) or real(*args))
    market.crawl()
    assert (len(shop.visits), market.status().offers) == (26, 6000)
    assert len(reads) < 500


def test_past_its_reach_the_pages_give_the_rest(market, shop, no_barcodes):
    run_on(shop, ShopifyFront, 253).front.reach = 250
    market.crawl()
    assert (live(market), len(shop.paths("/products/"))) == (shelf(shop), 3 + 3)  # three are the list's check
    assert "HTTP 400" in str(market.status().list_problem)


@pytest.mark.parametrize("closed", [Reply(status=403), Reply(status=404), Reply("<html>Tienda</html>")])
def test_offers_keep_their_ids_from_the_list_to_the_pages_and_back(market, shop, closed):
    run_on(shop, ShopifyFront, 5)
    market.crawl()
    reopen = intercept(shop, "/products.json", lambda _: closed)
    market.next_night()
    assert "api" not in {offer.price_source for offer in market.offers()}
    reopen()
    market.next_night()
    assert [(len(market.history(offer)), offer.price_source) for offer in market.offers()] == [(3, "api")] * 6


def test_an_offer_keeps_its_id_when_its_address_title_and_sku_all_change(market, shop):
    run_on(shop, ShopifyFront, 5)
    market.crawl()
    ware = shop.wares[4]
    variants = tuple(replace(variant, sku=f"N{variant.id}") for variant in ware.variants)
    shop.wares = [*shop.wares[:4], replace(ware, slug="otra", title="Otra cosa", variants=variants)]
    market.next_night()
    assert ([len(market.history(offer)) for offer in market.offers()], live(market)) == ([2] * 6, shelf(shop))


def test_products_that_share_a_sku_stay_apart(market, shop):
    run_on(shop, ShopifyFront, 5)
    shop.wares = [replace(w, variants=tuple(replace(v, sku="X") for v in w.variants)) for w in shop.wares]
    market.crawl()
    market.next_night()
    assert [len(set(market.history(offer))) for offer in market.offers()] == [1] * 6


def test_with_no_currency_for_its_list_or_another_for_visitors_the_pages_are_read(market, shop):
    mend = intercept(run_on(shop, ShopifyFront, 2), "/meta.json", lambda _: Reply(status=404))
    market.crawl()
    assert (shop.paths("/products.json"), live(market)) == ([], shelf(shop))
    mend()
    intercept(shop, "/products.json", lambda reply: replace(reply, headers={"Set-Cookie": "cart_currency=USD"}))
    market.next_night()
    assert "api" not in {offer.price_source for offer in market.offers()}


def test_robots_include_exclude_and_given_pages_hold_for_a_list(market, shop):
    run_on(shop, ShopifyFront, 4).front.robots += "Disallow: /*serie-3\n"
    shop.replies["/oculto"] = product_page("H", "5")
    market.configure(f'lila = {{ url = "{shop.url}", include = "/products/", exclude = "serie-2" }}')
    market.context.store.put(GIVEN_PAGES, [GivenPage(market.key(), f"{shop.url}/oculto")])
    market.crawl()
    market.next_night()
    assert {o.sku: len(market.history(o)) for o in market.offers() if not o.withdrawn} == {"H": 2, "S1-0": 2, "S4-0": 2}


@pytest.mark.parametrize("site", ['url = "{}", platform = "sitemap"', 'url = "{}/es-cl"'])
def test_the_list_is_left_alone_when_the_settings_say_so_or_the_site_is_one_market(market, shop, site):
    run_on(shop, ShopifyFront, 2)
    market.configure(f"lila = {{ {site.format(shop.url)} }}")
    market.crawl()
    assert [path for path in shop.paths() if ".json" in path] == []


def test_a_list_that_robots_forbids_is_never_asked_for(market, shop):
    run_on(shop, ShopifyFront, 2).front.robots += "Disallow: /*.json\n"
    market.crawl()
    assert ([path for path in shop.paths() if ".json" in path], live(market)) == ([], shelf(shop))


@pytest.mark.parametrize(("refusing", "gap"), [(1, 3), (2, 6)])
def test_when_two_shops_refuse_us_the_others_slow_down(market, shop, refusing, gap):
    rivals = [run_on(market.shop(), ShopifyFront, 1) for _ in range(refusing)]
    for rival, status in zip(rivals, (430, 429), strict=False):
        rival.replies["/meta.json"] = Reply(status=status, headers={"Retry-After": "90000"})
    market.configure("\n".join(f'r{rival.port} = "{rival.url}"' for rival in rivals))
    market.crawl()
    assert market.status(f"r{rivals[0].port}").state is SiteState.BLOCKED
    market.configure(f'lila = "{run_on(shop, ShopifyFront, 2).url}"', crawl="delay = 3")
    market.crawl()
    assert gap <= min(shop.gaps()) < gap + 1
    market.next_night(days=2)
    assert max(shop.gaps()) < 4
