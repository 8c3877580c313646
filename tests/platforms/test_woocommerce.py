import json
import ssl
from dataclasses import replace
from decimal import Decimal

import pytest
import trustme

from pricedawn.demo.woocommerce_front import WooCommerceFront
from pricedawn.platforms.replies import Reply as Answer
from pricedawn.platforms.woocommerce import product_list as woocommerce
from pricedawn.store.tables.offers import DESCRIPTIONS
from tests.support.platforms import KEY, WooCommerceWithRest, intercept, live, run_on, shelf
from tests.support.server import Reply
from tests.support.shop import redirect


@pytest.fixture
def secure_shop(market, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("LILA_KEY", KEY)
    return lambda: run_on(market.shop(tls=tls), WooCommerceWithRest, 6)


def crawl_with_key(market, shop):
    market.configure(f'lila = {{ url = "{shop.url}", secret = "LILA_KEY" }}')
    market.crawl()
    return [visit.path for visit in shop.visits if visit.headers["Authorization"]]


def description(market, sku):
    offer = next(offer for offer in market.offers() if offer.sku == sku)
    return market.context.store.get(DESCRIPTIONS, offer.site, offer.external_id).text


def test_the_store_api_gives_variations_and_both_descriptions_and_the_pages_give_barcodes_once(market, shop):
    run_on(shop, WooCommerceFront, 6)
    market.crawl()
    ware = shop.wares[4]
    assert live(market) == shelf(shop)
    assert {o.sku: o.gtin for o in market.offers()} == {v.sku: f"0{v.gtin}" for w in shop.wares for v in w.variants}
    assert description(market, "S5-1") == f"De {ware.brand}. {ware.description}"
    assert f"{ware.title} - Grande" in {offer.title for offer in market.offers()}
    market.next_night()
    assert (len(shop.paths("/wp-json")), len(shop.visits)) == (2, 3)


def test_variations_that_take_several_replies_and_share_a_sku_keep_their_ids(market, shop, no_barcodes):
    ware = run_on(shop, WooCommerceFront, 5).wares[4]
    many = tuple(replace(ware.variants[0], id=900 + n, option=f"Tono {n}") for n in range(101))
    shop.wares = [replace(ware, variants=many)]
    market.crawl()
    market.next_night()
    assert [(len(market.history(offer)), offer.withdrawn) for offer in market.offers()] == [(2, None)] * 101


def test_rest_takes_the_key_and_needs_only_the_pages_that_check_it(market, secure_shop):
    shop = secure_shop()
    assert crawl_with_key(market, shop) == shop.paths("/wp-json/wc/v3/")
    assert (live(market), len(shop.paths("/producto")), shop.paths("/wp-json/wc/store")) == (shelf(shop), 3, [])
    assert all(offer.gtin and offer.currency == "CLP" for offer in market.offers())
    assert description(market, "S5-1") == "Corta. Larga."


def test_offers_keep_their_ids_from_rest_to_the_store_api_to_the_pages(market, secure_shop, monkeypatch):
    shop = secure_shop()
    crawl_with_key(market, shop)
    monkeypatch.setenv("LILA_KEY", "ck_revoked:cs")
    market.next_night()
    assert ("HTTP 401" in str(market.status().list_problem), shop.paths("/sitemap")) == (True, [])
    intercept(shop, "/wp-json", lambda _: Reply(status=404))
    market.next_night()
    assert [len(market.history(offer)) for offer in market.offers()] == [3] * 7


def test_the_key_is_never_sent_in_the_clear(market, shop, monkeypatch, caplog):
    monkeypatch.setenv("LILA_KEY", KEY)
    assert crawl_with_key(market, run_on(shop, WooCommerceWithRest, 2)) == []
    assert (live(market), "only sent over HTTPS" in caplog.text) == (shelf(shop), True)


def test_the_key_never_goes_to_another_host(market, secure_shop):
    shop, other = secure_shop(), secure_shop()
    link = {"Link": f'<{other.url}/wp-json/>; rel="https://api.w.org/"'}
    shop.replies["/"] = Reply('<meta content="WooCommerce">', headers=link)
    intercept(shop, "/wc/v3/", lambda _: redirect(f"{other.url}/wp-json/wc/v3/products"))
    crawl_with_key(market, shop)
    assert (other.visits, live(market)) == ([], shelf(shop))


def read(root, *records):
    step = woocommerce.first_store_step(root)
    return woocommerce.read(step, Answer(step.url, {}, json.dumps(records).encode()))


def test_minor_units_ranges_and_products_that_nobody_can_buy():
    prices = {"price": "277666", "regular_price": "298566", "currency_code": "EGP", "currency_minor_unit": 2}
    page = read(
        "https://x.example/wp-json/",
        {"id": 1, "prices": prices, "is_in_stock": True, "is_on_backorder": True},
        {"id": 2, "prices": prices | {"price_range": {"min_amount": "1"}}},
        {"id": 3, "prices": prices | {"currency_minor_unit": None}},
        {"id": 4, "prices": prices, "type": "grouped"},
        {"id": 5, "prices": prices, "status": "draft"},
        {"id": 6, "prices": prices, "type": "variable", "variations": []},
    )
    sale, ranged, unclear = (listing for product in page.products for listing in product.listings)
    assert (sale.price, sale.was_price, sale.availability) == (Decimal("2776.66"), Decimal("2985.66"), "backorder")
    assert (ranged.doubts, unclear.price) == (("price_range",), None)


def test_a_site_with_plain_permalinks_is_asked_through_its_rest_route():
    page = read("https://x.example/index.php?rest_route=/", {"id": 1, "variations": [{"id": 2}]})
    assert page.steps[0].url.startswith("https://x.example/index.php?rest_route=/wc/store/v1/products&per_page=100")


def shown(*amounts):
    span = '<span class="woocommerce-Price-amount amount"><bdi><span class="symbol">&#36;</span>{}</bdi></span>'
    return [span.format(amount) for amount in amounts]


def with_suffix(note):
    return f'{shown("12.990")[0]} <small class="woocommerce-price-suffix">{note}</small>'


@pytest.mark.parametrize(
    ("html", "doubts"),
    [
        (shown("12.990")[0], ()),
        ("<del>{}</del> <span>Antes: 15.990.</span><ins>{}</ins>".format(*shown("15.990", "12.990")), ()),
        ("{} <small>{} sin IVA</small>".format(*shown("12.990", "10.916")), ()),
        ("Consultar al 600 300", ()),
        ("<del>{}</del><ins>{}</ins>".format(*shown("12.990", "9.990")), ("sources_disagree",)),
        (with_suffix("+ IVA"), ("conditional_price",)),
        (with_suffix("(excl. 19% VAT)"), ("conditional_price",)),
        (with_suffix(f"{shown('15.458')[0]} con IVA"), ("conditional_price",)),
        (with_suffix(f"sin IVA: {shown('10.916')[0]}"), ()),
        (with_suffix("IVA incluido"), ()),
        (with_suffix("No incluye IVA"), ("conditional_price",)),
        (with_suffix("*Precio sin I.V.A."), ("conditional_price",)),
        (with_suffix("impuestos no incluidos"), ("conditional_price",)),
        (with_suffix("Incluye IVA, no incluye despacho"), ()),
    ],
)
def test_a_price_that_visitors_do_not_see_is_doubted(html, doubts):
    prices = {"price": "12990", "currency_code": "CLP", "currency_minor_unit": 0}
    page = read("https://x.example/wp-json/", {"id": 1, "prices": prices, "price_html": html})
    assert page.products[0].listings[0].doubts == doubts


@pytest.mark.parametrize(("with_vat", "doubts"), [("true", ("conditional_price",)), ("false", ())])
def test_plus_vat_is_a_doubt_unless_the_site_is_known_to_be_net(market, shop, no_barcodes, with_vat, doubts):
    def plus_vat(reply):
        note = {"price_html": '<small class="woocommerce-price-suffix">+ IVA</small>'}
        return replace(reply, body=json.dumps([record | note for record in json.loads(reply.body)]))

    intercept(run_on(shop, WooCommerceFront, 6), "/wc/store/", plus_vat)
    market.configure(f'lila = {{ url = "{shop.url}", prices_include_vat = {with_vat} }}')
    market.crawl()
    assert {offer.doubts for offer in market.offers()} == {doubts}


def test_where_rest_leaves_out_the_tax_the_store_api_is_read(market, secure_shop):
    def before_tax(reply):
        records = json.loads(reply.body)
        for record in records:
            record |= {"price_html": shown(record["price"])[0], "price": str(int(record["price"]) / 1.19)}
        return replace(reply, body=json.dumps(records))

    intercept(shop := secure_shop(), "/wc/v3/products?", before_tax)
    crawl_with_key(market, shop)
    assert (live(market), "for lack of tax" in str(market.status().list_problem)) == (shelf(shop), True)


def test_where_the_store_api_lists_no_variations_their_pages_are_read(market, shop):
    intercept(run_on(shop, WooCommerceFront, 5), "type=variation", lambda _: Reply("[]"))
    market.crawl()
    assert live(market) == shelf(shop)
