"""Pages whose markup, neighbours or labels would lead to a wrong price, size or stock."""

import json

import pytest

from tests.support.pages import BARCODES, BUY, URL, offers, page, prices, product, reading, script, shop_window, tags

NET = {"priceSpecification": {"price": "40.00", "priceCurrency": "EUR", "valueAddedTaxIncluded": False}}
GROSS = {"priceSpecification": {"price": "48.40", "priceCurrency": "EUR", "valueAddedTaxIncluded": True}}
IN_STOCK = {"price": "48.00", "priceCurrency": "EUR", "availability": "InStock"}
CONDITIONAL = [("48.00", "", "conditional_price")]
WOO = '<body class="single-product postid-7 woocommerce">'


def price(amount):
    return f'<span class="price">€{amount}</span>'


def window(inside, head=None, **options):
    return page(product() if head is None else head, shop_window(inside), **options)


def variations(*amounts):
    found = [
        {"variation_id": number, "display_price": amount, "attributes": {"attribute_size": f"{number}-l"}}
        for number, amount in enumerate(amounts, 1)
    ]
    return f"<form data-product_id='7' data-product_variations='{json.dumps(found)}'></form>"


@pytest.mark.parametrize(
    "words",
    [
        "con el código SOL20",
        "usando el código SOL20",
        "pagando con tu tarjeta Faro",
        "with code SUN20",
        "when you pay with our card",
        "with promo code SUN",
        "com o código SOL20",
        "à vista no Pix",
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_markup_that_carries_a_conditional_price_gives_way_to_the_one_for_everyone(words, order):
    rows = [f"<p>{price('60.00')}</p>", f"<p>{price('48.00')} {words}</p>"][::order]
    assert prices(window("".join(rows))) == [("60.00", "", "")]


@pytest.mark.parametrize("words", ["con tarjeta Faro", "with code SUN20", "+ IVA"])
def test_words_after_a_sale_price_are_about_it(words):
    html = window(f"<p><del>€60.00</del> <ins>{price('48.00')}</ins> <small>{words}</small></p>")
    assert offers(html, "doubts") == [("conditional_price",)]


@pytest.mark.parametrize(
    ("beside_lower", "beside_dearer"),
    [
        ('<i class="icon-tarjeta"></i>', ""),
        ('<img src="/a.png" alt="Cartão Farol">', ""),
        ('<img src="/img/store-card.svg">', ""),
        ("", "Todo medio de pago"),
        ("", "Outras formas de pagamento"),
        ("", "Non-member price"),
    ],
)
def test_a_card_that_only_a_picture_or_the_other_price_gives_away(beside_lower, beside_dearer):
    body = f"<ul><li>{price('48.00')}{beside_lower}</li><li>{price('60.00')} {beside_dearer}</li></ul>"
    assert prices(window(body)) == CONDITIONAL


def test_the_lowest_of_three_prices_is_doubted_when_only_the_highest_is_struck():
    body = f"<ul><li>{price('48.00')}</li><li>{price('55.00')}</li><li><s>€70.00</s></li></ul>"
    assert offers(window(body), "doubts") == [("conditional_price",)]


@pytest.mark.parametrize(
    "body",
    [
        "<div><p>Precio con Tarjeta Faro</p>{low}</div><div><p>Precio normal</p>{high}</div>",
        "<p>Precio exclusivo con tarjeta</p>{low}<p>Precio oferta</p>{high}",
        "{low}<p>Precio con tarjeta</p>{high}<p>Precio oferta</p>",
        '<div>{low}<img alt="Tarjeta Faro"></div><div>Normal: {high}</div>',
        '<div>{low}<img src="/7.png"></div><div>{high}</div>',
        "<p>{low}</p><p>à vista no Pix com 10% de desconto</p><p>ou {high} em 10x de €5.80</p>",
        "<p>{high}</p><p>{low} c/u comprando 3 o más</p>",
        "<p>{low}</p><p>{high} IVA incluido</p>",
    ],
    ids=range(8),
)
@pytest.mark.parametrize("head", [None, ""])
def test_the_lower_of_two_prices_of_today_is_never_sure(body, head):
    html = window(f"<div>{body.format(low=price('48.00'), high=price('58.00'))}</div>", head)
    [(amount, doubts)] = offers(html, "price", "doubts")
    assert doubts or amount == "58.00"


def test_a_discount_badge_explains_a_dearer_price():
    assert offers(window(f"{price('48.00')}{price('60.00')}<b>-20%</b>"), "price", "doubts") == [("48.00", "")]


def test_the_price_for_everyone_is_sure_beside_a_conditional_one():
    body = f"<p>{price('40.00')} con tarjeta Faro</p><p>{price('48.00')} sin tarjeta</p>"
    assert prices(window(body)) == [("48.00", "", "")]


def test_a_specification_named_for_a_card_is_not_the_price():
    named = [{"name": "Precio con tarjeta", "price": 40}, {"name": "Precio internet", "price": 48}]
    assert prices(page(product({"priceCurrency": "EUR", "priceSpecification": named}))) == [("48.00", "", "")]


@pytest.mark.parametrize(
    "note",
    [
        "No disponible por el momento.",
        "Sorry, this item is sold out",
        "Produto esgotado",
        "Lo sentimos mucho, pero este producto ya no se encuentra disponible.",
    ],
)
@pytest.mark.parametrize(
    "other",
    [
        '<a href="/p/teapot">Glass teapot</a>',
        '<a href="/p/teapot"><img src="/t.jpg"></a>',
        "<p>Considera esta alternativa</p><b>Tetera</b>",
    ],
)
def test_a_substitute_gives_no_price_to_a_sold_out_product(note, other):
    body = f"<main><h1>Kettle</h1><p>SKU: K100</p><p>{note}</p><div>{other} {price('31.00')}{BUY}</div></main>"
    assert offers(page(body=body), "sku", "price", "availability") == [("K100", "", "out_of_stock")]


def test_a_price_and_a_button_that_only_follow_a_sold_out_note_are_doubted():
    assert prices(window(f"<p>Agotado</p><b>Tetera Brisa</b>{price('31.00')}", "")) == [
        ("31.00", "", "weak_visible_price")
    ]


def test_a_sold_out_product_keeps_its_own_price():
    body = f'<h1>Kettle</h1><p>Sold out</p><div>{price("48.00")} <a href="/shipping">Shipping costs</a></div>'
    assert offers(page(body=body), "price", "availability") == [("48.00", "out_of_stock")]


@pytest.mark.parametrize(
    ("inside", "stock"),
    [
        ("<p>Agotado</p>", "out_of_stock"),
        ("<button disabled>Esgotado</button>", "out_of_stock"),
        ("<p>Este producto ya no está disponible</p>", "out_of_stock"),
        ("<p>Out of stock</p><button disabled>Add to cart</button>", "out_of_stock"),
        (f"<p>Disponibilidad: <b>Sin stock</b></p>{BUY}", "out_of_stock"),
        (f"<p>Availability: Out Of Stock</p>{BUY}", "out_of_stock"),
        (f"<p>Agotado</p>{BUY}", "in_stock"),
        (f"<p>Agotado</p>{'<i></i>' * 200}{BUY}", "in_stock"),
        ("<b>Oferta</b><b>Agotado</b>", "in_stock"),
        ("<p hidden>Agotado</p>", "in_stock"),
        ("<p>Retiro en tienda</p><p>No disponible</p>", "in_stock"),
        ("<p>No disponible para despacho</p>", "in_stock"),
    ],
    ids=range(12),
)
def test_a_plain_sold_out_note_outweighs_the_markup(inside, stock):
    html = page(product(IN_STOCK), f"<main><h1>Kettle</h1>{price('48.00')}{inside}</main>")
    assert offers(html, "availability") == [(stock,)]


@pytest.mark.parametrize(
    "suffix", ["No incluye IVA", "IVA excluido", "(IVA no incl.)", "Precio sin IVA", "+ impuestos", "acresce IVA"]
)
def test_a_price_that_is_called_net_is_doubted(suffix):
    assert prices(window(f"<p>{price('48.00')} <small>{suffix}</small></p>")) == CONDITIONAL


@pytest.mark.parametrize("note", ["Los precios no incluyen IVA", "All prices exclude VAT", "Preços sem IVA"])
def test_a_note_that_prices_lack_tax_is_heeded(note):
    assert prices(window(f"{price('48.00')}<p>Steel</p><p>{note}</p>")) == CONDITIONAL


def test_markup_without_tax_confirms_the_price_shown_with_it():
    assert prices(window(price("48.40"), product(NET))) == [("48.40", "", "")]


def test_markup_without_tax_is_doubted_when_the_page_shows_the_same():
    html = window(price("40.00"), product(NET))
    assert prices(html) == [("40.00", "", "conditional_price")]
    assert prices(html, net_expected=True) == [("40.00", "", "")]
    assert prices(html, country="US") == [("40.00", "", "conditional_price")]


@pytest.mark.parametrize(("classes", "doubts"), [("taxable", "conditional_price"), ("", "")])
def test_without_tax_means_nothing_in_a_shop_that_charges_none(classes, doubts):
    inside = f'<div class="product post-7 {classes} shipping-taxable product-type-simple">{price("40.00")}</div>'
    assert offers(window(inside, product(NET), body_tag=WOO), "doubts") == [(doubts,)]


def test_a_page_that_shows_less_than_its_markup_with_tax_is_net():
    html = window(price("40.00"), product(GROSS))
    assert prices(html) == [("40.00", "", "sources_disagree conditional_price")]
    assert prices(html, net_expected=True) == [("40.00", "", "")]


@pytest.mark.parametrize(("lowest", "doubts"), [("48.40", "conditional_price"), ("40.00", "")])
def test_variants_that_lack_the_tax_of_the_markup_are_doubted(lowest, doubts):
    head = product({"lowPrice": lowest, "highPrice": "121", "priceCurrency": "EUR"})
    assert offers(window(variations(40, 100), head, body_tag=WOO), "doubts") == [(doubts,)] * 2


def test_variants_that_lack_the_tax_of_the_from_price_are_doubted():
    html = window(f"<p>Desde {price('48.40')}</p>{variations(40, 100)}", "", body_tag=WOO)
    assert offers(html, "doubts") == [("conditional_price",)] * 2


def test_a_suffix_after_a_range_is_about_every_variant():
    html = window(f"<p>{price('40.00')} - {price('100.00')} + IVA</p>{variations(40, 100)}", "", body_tag=WOO)
    assert offers(html, "doubts") == [("conditional_price",)] * 2


def test_a_class_can_say_that_an_amount_lacks_tax():
    body = '<ul><li class="price"><b class="price-old">€61.00</b></li><li class="price-tax">Netto2: €50.00</li></ul>'
    assert prices(window(body, "")) != [("50.00", "61.00", "")]


@pytest.mark.parametrize(
    "rest",
    [
        "<p>Ex Tax: €48.00</p>",
        "<table><tr><th>Precio sin IVA</th><td>€48.00</td></tr><tr><th>Precio con IVA</th><td>€48.00</td></tr></table>",
    ],
)
def test_the_same_amount_with_and_without_tax_is_no_doubt(rest):
    assert prices(window(f"<p>{price('48.00')}</p>{rest}", "")) == [("48.00", "", "")]


@pytest.mark.parametrize("label", ["Valor real", "Valorado en", "Valued at", "Avaliado em"])
def test_what_a_kit_is_worth_is_not_its_price(label):
    assert prices(window(f"<div><p>{label} {price('90.00')}</p><p>{price('48.00')}</p></div>", ""))[0][0] == "48.00"


@pytest.mark.parametrize(
    "chosen", ['<li aria-checked="true">', '<li class="is-selected">', '<li><input type="radio" checked>']
)
def test_the_chosen_version_has_the_price(chosen):
    body = f"<h1>Kettle 3 l</h1><ul><li>1 l {price('20.00')}</li>{chosen}3 l {price('48.00')}</li></ul>{BUY}"
    assert prices(page(body=body)) == [("48.00", "", "")]


def test_a_price_under_another_products_heading_is_doubted():
    body = f"<h1>Kettle</h1><h1>Complete kitchen bundle</h1>{price('200.00')}{BUY}"
    assert prices(page(body=body)) == [("200.00", "", "weak_visible_price")]


def test_a_lone_variant_keeps_its_size():
    assert offers(window(variations(48), body_tag=WOO), "title") == [("Kettle - 1 l",)]
    assert offers(page(product({"name": "1.7 l", "price": 48})), "title") == [("Kettle - 1.7 l",)]


def test_a_combination_keeps_its_size_and_does_not_take_its_parents_barcode():
    state = {"name": "Kettle", "ean13": BARCODES[0], "price_amount": 48, "attributes": {"1": {"name": "3 l"}}}
    html = window(
        f"<div data-product='{json.dumps(state)}'></div>", product(gtin13=BARCODES[0]), body_tag='<body id="product">'
    )
    assert offers(html, "title", "gtin") == [("Kettle - 3 l", "")]


def test_tiendanube_gives_every_size_and_no_cards():
    sizes = [
        {"id": 1, "option0": "1 l", "price_number": 48, "available": True},
        {"id": 2, "option0": "2 l", "price_number": 60, "available": False},
    ]
    card = json.dumps([{"id": 9, "price_number": 5}])
    html = window(
        f"<i data-variants='{card}'></i><div id=\"single-product\" data-variants='{json.dumps(sizes)}'></div>"
    )
    assert offers(html, "title", "price", "availability") == [
        ("Kettle - 1 l", "48.00", "in_stock"),
        ("Kettle - 2 l", "60.00", "out_of_stock"),
    ]


@pytest.mark.parametrize("key", ["product", "about"])
def test_a_product_is_found_inside_a_page_type(key):
    inner = {"@type": "Product", "name": "Kettle", "offers": {"price": 48}}
    assert offers(page(script({"@type": "ProductDetailsPage", key: inner})), "price") == [("48.00",)]


@pytest.mark.parametrize("link", [{"isVariantOf": {"@id": "#group"}}, {"inProductGroupWithID": "G1"}])
def test_variants_may_name_their_group(link):
    group = {"@type": "ProductGroup", "@id": "#group", "productGroupID": "G1", "name": "Kettle", "brand": "Faro"}
    variants = [{"@type": "Product", "name": f"Kettle {n} l", "offers": {"price": n}, **link} for n in (1, 2)]
    assert offers(page(script([group, *variants])), "price", "brand") == [("1.00", "Faro"), ("2.00", "Faro")]


def test_offers_take_the_currency_of_their_aggregate():
    held = [{"sku": "A", "price": 12}, {"sku": "B", "price": 45}]
    assert offers(page(product({"priceCurrency": "PEN", "offers": held})), "currency", currency="USD") == [("PEN",)] * 2


def test_a_state_is_found_by_its_address_and_part_of_the_title():
    state = script({"item": {"name": "Steel kettle", "url": "/p/kettle", "price": 48.5}}, 'id="__NEXT_DATA__"')
    assert offers(page(body=state, title="Buy a steel kettle online at Faro"), "price") == [("48.50",)]


def test_a_priced_offer_gets_what_it_refers_to():
    body = """<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Kettle</h1>
    <p itemprop="offers" itemscope itemtype="https://schema.org/Offer" itemref="more">
    <meta itemprop="price" content="48"></p></div><div id="more"><meta itemprop="priceCurrency" content="PEN">
    <link itemprop="availability" href="https://schema.org/OutOfStock"></div>"""
    assert offers(page(body=body), "price", "currency", "availability") == [("48.00", "PEN", "out_of_stock")]


@pytest.mark.parametrize(("brand", "code"), [("Brand", "Product Code"), ("Marca", "Código do produto")])
def test_a_labelled_brand_and_code_are_read(brand, code):
    body = f'<ul><li>{brand}: <a href="/faro">Faro</a></li><li>{code}: Model 7</li></ul>{price("48.00")}'
    assert offers(window(body, ""), "brand", "sku") == [("Faro", "Model 7")]


def test_a_product_behind_a_password_is_no_offer():
    form = '<form action="/wp-login.php?action=postpass" class="post-password-form"></form>'
    assert reading(window(form + price("13.00"), "", body_tag=WOO)).listings == ()


@pytest.mark.parametrize(
    ("address", "count"),
    [
        ("/index.php?route=product/product&product_id=4", 1),
        ("/?product=kettle", 1),
        ("/kettle", 1),
        ("/collections/kitchen/products/kettle", 1),
        ("/index.php?route=common/home&language=es", 0),
        ("/index.php?route=product/category&path=2", 0),
        ("/es/", 0),
        ("/?lang=pt", 0),
        ("/collections/kitchen", 0),
        ("/categoria-producto/cocina/", 0),
        ("/2024/05/our-kettle", 0),
    ],
)
def test_a_title_and_a_price_are_a_listing_only_at_a_products_address(address, count):
    assert len(reading(window(price("48.00"), ""), f"https://shop.example{address}").listings) == count


@pytest.mark.parametrize("head", [script({"@type": "BlogPosting"}), tags(og__type="article")])
def test_an_article_that_names_a_price_is_no_offer(head):
    assert reading(page(head, f"<h1>Kettle</h1>{price('48.00')}")).listings == ()


@pytest.mark.parametrize(
    ("region", "doubts"),
    [
        ({"eligibleRegion": "US"}, "other_country"),
        ({"areaServed": {"@type": "Country", "name": "México"}}, "other_country"),
        ({"eligibleRegion": {"@type": "DefinedRegion", "addressCountry": "PT"}}, "other_country"),
        ({"ineligibleRegion": "ES"}, "other_country"),
        ({"eligibleRegion": ["PT", "ES"]}, ""),
        ({"areaServed": "España"}, ""),
        ({"areaServed": "EU"}, ""),
        ({"areaServed": "Madrid"}, ""),
    ],
)
def test_an_offer_for_another_country_is_doubted(region, doubts):
    html = window(price("48.00"), product({**IN_STOCK, **region}))
    assert offers(html, "doubts", country="ES") == [(doubts,)]
    assert offers(html, "doubts") == [("",)]


def test_of_an_offer_for_each_country_ours_is_read():
    html = page(product([{"price": 40, "eligibleRegion": "PT"}, {"price": 48, "eligibleRegion": "ES"}]))
    assert prices(html, country="ES") == [("48.00", "", "")]


@pytest.mark.parametrize(("country", "doubts"), [("US", "other_country"), ("CL", "")])
def test_shopify_says_whose_prices_it_shows(country, doubts):
    state = f'Shopify.country = "{country}"; var meta = {{"product":{{"variants":[{{"id":1,"price":4800}}]}}}};'
    html = page(script(state, 'src="/cdn/shop/a.js"'), '<div lang="en-US"><h1>Kettle</h1></div>')
    assert offers(html, "doubts", url=URL, country="CL") == [(doubts,)]


@pytest.mark.parametrize(
    "name", ['<a href="/p/kettle"><h2>Steel kettle</h2></a>', '<h3><a href="/p/kettle">Steel kettle</a></h3>']
)
@pytest.mark.parametrize("in_microdata", [False, True])
def test_the_only_card_of_a_category_is_no_offer(name, in_microdata):
    head = product(name="Steel kettle")
    card = f"<li>{name}{price('48.00')}{BUY}</li>"
    if in_microdata:
        head = ""
        offer = '<p itemprop="offers" itemscope itemtype="https://schema.org/Offer"><b itemprop="price">€48.00</b></p>'
        card = f'<li itemscope itemtype="https://schema.org/Product"><div itemprop="name">{name}</div>{offer}</li>'
    html = page(head, f"<main><h1>Tea things</h1><ul>{card}</ul></main>", title="Tea things | Faro")
    assert prices(html, url="https://shop.example/tea") == []


@pytest.mark.parametrize(("link", "title"), [(URL, "Faro"), ("/p/old-address", "Steel kettle | Faro")])
def test_a_products_own_name_may_be_a_link(link, title):
    body = f'<h1>Faro</h1><main><h2><a href="{link}">Steel kettle</a></h2>{price("48.00")}{BUY}</main>'
    assert offers(page(product(name="Steel kettle"), body, title=title), "price") == [("48.00",)]
