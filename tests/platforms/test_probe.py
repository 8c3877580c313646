import json
from datetime import timedelta

import pytest

from pricedawn.demo.shopify_front import ShopifyFront
from pricedawn.demo.woocommerce_front import WooCommerceFront
from pricedawn.jobs.crawl.probe import probe
from pricedawn.language.errors import UserError
from pricedawn.model.address import host_of
from pricedawn.model.host import HostRecord, Lease
from pricedawn.store.tables.control import HOSTS
from pricedawn.store.tables.offers import OFFERS
from tests.support.aisles import Aisles
from tests.support.builders import gtin
from tests.support.command import pricedawn_command
from tests.support.platforms import VtexFront, run_on
from tests.support.server import Reply
from tests.support.shop import product_page, products, redirect

APP = '<html><body><div id="root"></div><noscript>Enable JavaScript</noscript><script src="/a.js"></script></body>'


@pytest.fixture
def context(workspace):
    return workspace("", crawl="delay = 2\nmax_minutes = 10")


@pytest.mark.parametrize(
    ("front", "source", "nights"),
    [(ShopifyFront, "shopify", 3), (WooCommerceFront, "woocommerce_store", 3), (VtexFront, "vtex", 1)],
)
def test_a_probe_samples_a_list_at_the_crawls_pace_and_stores_no_offer(context, shop, front, source, nights):
    result = json.loads(json.dumps(probe(context, run_on(shop, front, 700).url)))
    assert (result["outcome"], result["source"], result["pages"], result["barcode_share"]) == ("ok", source, 700, 1)
    assert (result["full_pass_nights"], result["settings_line"]) == (nights, f'shop = "{shop.url}"')
    assert [sample["price_source"] for sample in result["samples"]] == ["api"] * 5
    assert min(shop.gaps()) >= 2
    assert (shop.paths()[0], list(context.store.scan(OFFERS))) == ("/robots.txt", [])


def test_a_probe_samples_the_pages_of_any_other_shop(context, shop):
    shop.publish(products(4) | {"/p/0": product_page("S0", gtin=gtin(7)), "/cart": Reply()}, "Disallow: /cart")
    result = probe(context, shop.url)
    assert (result["source"], result["pages"], result["barcode_share"]) == ("sitemap", 4, 0.25)


@pytest.mark.parametrize(
    ("answer", "rules", "outcome"),
    [
        (Reply(APP), "", "needs_javascript"),
        (Reply("<h1>Blog</h1>"), "", "no_offers"),
        (Reply(status=403), "", "blocked"),
        (Reply("<title>Just a moment...</title>"), "", "bot_check"),
        (product_page("A"), "Disallow: /", "forbidden"),
        (product_page("A"), "Crawl-delay: 40", "unfinished"),
    ],
)
def test_a_probe_says_why_a_night_would_read_nothing(context, shop, clock, answer, rules, outcome):
    began, result = clock.now(), probe(context, shop.publish({"/a": answer}, rules).url)
    assert (result["outcome"], result["settings_line"]) == (outcome, None)
    assert clock.now() - began < timedelta(minutes=1)


def test_a_probe_names_a_moved_shops_new_address(context, shop):
    shop.replies["/"] = redirect("https://new.example/")
    assert probe(context, shop.url)["detail"] == "https://new.example"


def test_a_429_to_a_probe_holds_for_the_next_one(context, shop):
    shop.publish({"/a": Reply(status=429)})
    outcomes = [probe(context, shop.url)["outcome"] for _ in range(2)]
    assert (outcomes, shop.paths().count("/")) == (["rate_limited"] * 2, 1)


def test_a_probe_leaves_a_host_that_a_crawl_holds(context, shop, clock):
    context.store.put(HOSTS, [HostRecord(host=host_of(shop.url), lease=Lease("x", clock.now() + timedelta(hours=1)))])
    assert (probe(context, shop.url)["outcome"], shop.visits) == ("busy", [])


@pytest.mark.parametrize("text", ["", "lila", "ftp://x.example", "not an address"])
def test_what_is_no_address_is_an_error(context, text):
    with pytest.raises(UserError, match="no web address"):
        probe(context, text)


def test_the_command_needs_the_bots_identity_and_prints_the_line_to_paste(workspace, shop, tmp_path):
    url = run_on(shop, ShopifyFront, 3).url
    assert "your bot's name" in pricedawn_command("-C", tmp_path, "probe", url).stderr
    workspace("")
    done = pricedawn_command("-C", tmp_path, "probe", url)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, f'shop = "{url}"')


def test_a_products_address_stands_for_its_shop(context, shop):
    result = probe(context, f"{shop.url}/products/{run_on(shop, ShopifyFront, 3).wares[0].slug}?variant=1")
    assert (result["source"], result["pages"], result["settings_line"]) == ("shopify", 3, f'shop = "{shop.url}"')


def test_a_part_of_a_host_stays_a_site_and_its_currency_is_named(context, shop):
    shop.publish({"/us/a": product_page("A", currency="EUR"), "/cl/a": product_page("B")}).replies["/us"] = Reply("Hi")
    result = probe(context, f"{shop.url}/us")
    assert (result["pages"], result["rates_needed"], shop.paths().count("/us")) == (1, ["EUR"], 1)
    assert result["settings_line"] == f'shop = "{shop.url}/us"'


def test_a_probe_counts_what_the_pages_without_offers_were(context, shop):
    shop.publish({"/a": Reply("<h1>Blog</h1>"), "/b": Reply("<h1>News</h1>"), "/c": Reply(status=404)})
    assert probe(context, shop.url)["detail"] == "2 other, 1 HTTP 404"


@pytest.mark.parametrize(("priced", "coverage"), [(2, "read"), (0, "blind")])
def test_a_probe_counts_the_pages_that_gave_a_price(context, shop, priced, coverage):
    result = probe(context, shop.publish(products(priced) | {"/app": Reply(APP)}).url)
    assert (result["priced_pages"], result["pages_tried"], result["coverage"]) == (priced, priced + 1, coverage)


@pytest.mark.parametrize(("has_sitemap", "source"), [(True, "sitemap"), (False, "categories")])
def test_a_probe_names_the_way_in_and_counts_on_cards_that_agree(context, shop, has_sitemap, source):
    Aisles(shop, has_sitemap=has_sitemap)
    result = probe(context, shop.url)
    assert (result["outcome"], result["source"], result["cards_agree"]) == ("ok", source, True)
    assert result["nightly_requests"] < result["pages"]


def test_a_probe_does_not_count_on_cards_that_differ(context, shop):
    aisles = Aisles(shop)
    aisles.freeze_cards()
    for number in aisles.goods:
        aisles.change(number, price=5_000)
    result = probe(context, shop.url)
    assert (result["cards_agree"], result["nightly_requests"]) == (False, 30)
