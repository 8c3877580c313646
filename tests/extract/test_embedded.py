import json
from html import escape

import pytest

from pricedawn.model.reading import PageKind
from pricedawn.platforms.replies import Reply
from pricedawn.platforms.vtex import product_list as vtex
from tests.support.pages import BARCODES, URL, offers, page, prices, product, reading, script, shop_window

FIELDS = ("variant_id", "title", "price", "was_price", "availability", "doubts")
HEADING = "<h1>Kettle</h1>"
RANGE = product({"lowPrice": 40, "highPrice": 55, "priceCurrency": "EUR"}, brand="Faro", gtin=BARCODES[2])
VARIANTS = [
    ("11", "Kettle - 1 l", "40.00", "50.00", "in_stock", ""),
    ("12", "Kettle - 2 l", "55.00", "", "out_of_stock", ""),
]


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def shopify(meta, currency="EUR"):
    analytics = f"window.ShopifyAnalytics.meta.currency = '{currency}'; var meta = {compact(meta)}; go();"
    return f'<link href="//shop.example/cdn/shop/t/1/base.css">{script(analytics, "")}'


@pytest.mark.parametrize("markup", ["", product({"price": 40, "priceCurrency": "EUR", "url": "?variant=11"})])
def test_shopify_variants_come_with_stock_and_barcodes(markup):
    listed = [{"id": 11, "price": 4000, "name": "Kettle - 1 l"}, {"id": 12, "price": 5500, "name": "Kettle - 2 l"}]
    theme = [
        {"id": 11, "title": "1 l", "price": 4000, "compare_at_price": 5000, "available": True, "barcode": BARCODES[0]},
        {"id": 12, "title": "2 l", "price": 5500, "available": False, "barcode": "none"},
    ]
    html = page(shopify({"product": {"variants": listed}}) + markup, HEADING + script(compact(theme), ""))
    assert offers(html, *FIELDS) == VARIANTS
    assert offers(html, "gtin", "url") == [(f"0{BARCODES[0]}", f"{URL}?variant=11"), ("", f"{URL}?variant=12")]


def test_shopify_counts_in_cents_even_where_there_are_none():
    html = page(shopify({"product": {"variants": [{"id": 11, "price": 1299000, "name": "Kettle"}]}}, "CLP"))
    assert offers(html, "price", "currency") == [("12990", "CLP")]


def test_a_shopify_collection_gives_no_offer():
    assert reading(page(shopify({"page": {"pageType": "collection"}}) + product())).kind == PageKind.CATEGORY


def woocommerce(head, body):
    return page(head, HEADING + body, body_tag='<body class="single-product postid-7 woocommerce">')


def variations_form(post, variations):
    return f'<form data-product_id="{post}" data-product_variations="{escape(json.dumps(variations))}"></form>'


def test_woocommerce_variations_replace_the_range_and_take_no_barcode_from_it():
    variations = [
        {"variation_id": 11, "attributes": {"attribute_size": "1-l"}, "display_price": 40, "is_in_stock": True},
        {"variation_id": 12, "attributes": {"attribute_size": "2-l"}, "display_price": 55, "is_in_stock": False},
    ]
    variations = [{**variation, "sku": "K1", "display_regular_price": 50} for variation in variations]
    html = woocommerce(
        RANGE, variations_form(99, [{"variation_id": 5, "display_price": 3}]) + variations_form(7, variations)
    )
    assert offers(html, *FIELDS) == VARIANTS
    assert offers(html, "brand", "gtin", "url")[1] == ("Faro", "", f"{URL}?attribute_size=2-l")


def test_a_simple_woocommerce_product_has_its_post_id():
    assert offers(woocommerce(product(), ""), "variant_id", "price") == [("7", "48.00")]


def test_a_woocommerce_range_without_its_variations_stays_doubted():
    assert offers(woocommerce(RANGE, variations_form(7, False)), "variant_id", "doubts") == [("", "price_range")]


JUMPSELLER = [
    {"variant": {"id": 11, "price": 50.0, "discount": 10.0, "stock": 3}, "values": [{"value": {"name": "1 l"}}]},
    {
        "variant": {"id": 12, "price": 55.0, "stock": 0, "stock_unlimited": False},
        "values": [{"value": {"name": "2 l"}}],
    },
]


@pytest.mark.parametrize(
    "state",
    [
        script(JUMPSELLER, 'type="application/json" class="product-json"'),
        script(f"Jumpseller.productVariantListener('select', {{product: '{compact(JUMPSELLER)}', callback: go}})", ""),
        script(f'Jumpseller.productVariantListener("select", {{ product: {compact(JUMPSELLER)} }})', ""),
    ],
)
def test_jumpseller_variants_are_sold_at_their_price_less_the_discount(state):
    html = page(f'<script src="//assets.jumpseller.com/public.js"></script>{RANGE}', HEADING + state)
    assert offers(html, *FIELDS) == VARIANTS
    assert offers(html, "url", "gtin")[1] == (f"{URL}?variant_id=12", "")


def test_a_jumpseller_product_without_variants_has_its_id_and_barcode():
    state = script([], 'class="product-json" data-productid="7"')
    html = page(product(productID=BARCODES[0]), HEADING + state)
    assert offers(html, "variant_id", "gtin", "price") == [("7", f"0{BARCODES[0]}", "48.00")]


def test_vtex_query_cache():
    cache = {
        "Product:mug": {"linkText": "mug", "items": [{"id": "I12"}]},
        "Product:kettle": {
            "linkText": "kettle",
            "productName": "Kettle",
            'items({"filter":"ALL"})': [{"id": "I11"}, {"id": "I12"}],
        },
    }
    for number, name, price, stock in ((11, "1 l", 40, 9), (12, "2 l", 55, 0)):
        cache[f"I{number}"] = {"itemId": str(number), "name": name, "sellers": [{"id": f"S{number}"}]}
        cache[f"S{number}"] = {"sellerId": "1", "commertialOffer": {"type": "id", "id": f"O{number}"}}
        cache[f"O{number}"] = {"Price": price, "ListPrice": 50, "AvailableQuantity": stock}
    html = page(f'<link href="//faro.vtexassets.com/a.css">{RANGE}', f"<template>{script(cache, '')}</template>")
    assert offers(html, *FIELDS, url="https://shop.example/kettle/p") == VARIANTS


def vtex_page(multiplier, tax, markup="", body=""):
    item = {"itemId": "1", "unitMultiplier": multiplier, "sellers": [{"commertialOffer": {"Price": 100, "Tax": tax}}]}
    record = {"productId": "1", "linkText": "kettle", "productName": "Kettle", "items": [item]}
    return record, page(f'<link href="//faro.vtexassets.com/a.css">{markup}', body + script({"P": record}, ""))


@pytest.mark.parametrize("markup", ["", product({"price": 100, "priceCurrency": "EUR"})])
@pytest.mark.parametrize(
    ("multiplier", "tax", "price", "doubts"),
    [(1, 0, 100, ()), (1, 19, 119, ()), (2.5, 0, 100, ("conditional_price",)), (2, 38, 119, ("conditional_price",))],
)
def test_a_vtex_page_and_its_search_agree_on_tax_and_measure(markup, multiplier, tax, price, doubts):
    record, html = vtex_page(multiplier, tax, markup, shop_window(f'<b class="price">€{price}.00</b>'))
    step = vtex.first_step(URL, "EUR")
    (listed,) = vtex.read(step, Reply(step.url, {}, json.dumps([record]).encode())).products[0].listings
    (read,) = reading(html, currency="EUR").listings
    assert (read.price, read.doubts) == (listed.price, listed.doubts) == (price, doubts)


@pytest.mark.parametrize(
    ("body", "expected"),
    [("", ("119.00", "")), (shop_window('<b class="price">€100.00</b>'), ("100.00", "sources_disagree"))],
)
def test_a_vtex_price_without_its_tax_is_never_taken_on_trust(body, expected):
    _, html = vtex_page(1, 19, product({"price": 100, "priceCurrency": "EUR"}), body)
    assert offers(html, "price", "doubts") == [expected]


@pytest.mark.parametrize(
    ("extra", "doubts"),
    [({"taxAsInt": 0}, ""), ({"taxAsInt": 760}, "conditional_price"), ({"unitMultiplier": 2.5}, "conditional_price")],
)
def test_older_vtex_doubts_a_price_with_a_tax_apart_or_by_measure(extra, doubts):
    state = {"name": "Kettle", "skus": [{"sku": 11, "available": True, "bestPrice": 4800, **extra}]}
    html = page(
        '<link href="//faro.vteximg.com.br/a.css">' + product() + script(f"var skuJson_0 = {compact(state)};", "")
    )
    assert offers(html, "price", "doubts") == [("48.00", doubts)]


def test_older_vtex_has_no_price_for_what_it_cannot_sell():
    items = [
        {"sku": 11, "skuname": "1 l", "available": True, "bestPrice": 4000, "listPrice": 5000},
        {"sku": 12, "skuname": "2 l", "available": False, "bestPrice": 999987600, "listPrice": 0},
    ]
    state = script(f"var skuJson_0 = {compact({'name': 'Kettle', 'skus': items})};", "")
    html = page(f'<link href="//faro.vteximg.com.br/a.css">{state}')
    assert offers(html, *FIELDS) == [VARIANTS[0], ("12", "Kettle - 2 l", "", "", "out_of_stock", "")]


def test_magento_children():
    options = [{"label": "1 l", "products": ["11"]}, {"label": "2 l", "products": ["12"]}]
    amounts = {n: {"finalPrice": {"amount": price}, "oldPrice": {"amount": 50}} for n, price in ((11, 40), (12, 55))}
    config = {"jsonConfig": {"attributes": {"93": {"options": options}}, "optionPrices": amounts}}
    html = page(
        RANGE, HEADING + script(config, 'type="text/x-magento-init"'), body_tag='<body class="catalog-product-view">'
    )
    assert offers(html, *FIELDS[:4]) == [variant[:4] for variant in VARIANTS]


def test_prestashop_combination():
    state = {"id_product": 7, "id_product_attribute": 11, "name": "Kettle", "attributes": {"1": {"name": "1 l"}}}
    state |= {"price_amount": 40, "price_without_reduction": 49.99996, "reduction": 10, "availability": "available"}
    html = page(body=f'{HEADING}<div data-product="{escape(json.dumps(state))}"></div>', body_tag='<body id="product">')
    assert offers(html, *FIELDS) == [("7-11", *VARIANTS[0][1:])]


def next_data(**record):
    state = {"props": {"related": [{"name": "Mug", "price": "9.50"}], "page": {"item": {"name": "Kettle", **record}}}}
    return script(state, 'id="__NEXT_DATA__" type="application/json"')


def test_next_js_state_is_found_by_the_products_name():
    variants = [
        {"id": f"gid://shopify/ProductVariant/{number}", "title": name, "availableForSale": number == 11}
        | {"price": {"amount": price, "currencyCode": "EUR"}, "compareAtPrice": {"amount": "50.0"}}
        for number, name, price in ((11, "1 l", "40.0"), (12, "2 l", "55.0"))
    ]
    assert offers(page(next_data(variants={"edges": [{"node": v} for v in variants]}), HEADING), *FIELDS) == VARIANTS


def test_streamed_next_js_state():
    row = f"5:{compact(['$', 'div', {'item': {'title': 'Kettle', 'salePrice': 48.5}}])}\n"
    chunks = "".join(script(f"self.__next_f.push({compact([1, part])})", "") for part in (row[:20], row[20:]))
    assert offers(page(body=HEADING + chunks), "price", "price_source") == [("48.50", "embedded")]


def test_state_that_may_count_in_cents_needs_the_page_to_say():
    state = next_data(price=4800, currency="EUR")
    assert prices(page(state, HEADING)) == [("4800.00", "", "ambiguous_number")]
    assert prices(page(state, shop_window('<p class="price">€48.00</p>'))) == [("48.00", "", "")]
