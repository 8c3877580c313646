import pytest

from pricedawn.model.reading import PageKind
from tests.support.pages import BARCODES, BUY, cards, offers, page, prices, product, reading, shop_window, tags

PRICE = '<p class="price">€48.00</p>'


def shown(inside, head="", after=""):
    return page(head, shop_window(inside, after))


@pytest.mark.parametrize(
    ("html", "price", "currency"),
    [
        ("€1,048.95", "1048.95", "EUR"),
        ("1&nbsp;048,95&nbsp;zł", "1048.95", "PLN"),
        ("<span>£</span><span>48</span><sup>95</sup>", "48.95", "GBP"),
        ("<b>48</b><i>,</i><b>95</b> <i>€</i>", "48.95", "EUR"),
        ("48<sup>€95</sup>", "48.95", "EUR"),
        ("$<!-- -->12.990", "12990", "CLP"),
        ("US$ 48.95", "48.95", "USD"),
        ("R$ 1.048,95", "1048.95", "BRL"),
        ("S/. 48.90", "48.90", "PEN"),
        ("CHF 1'048.–", "1048.00", "CHF"),
        ("₹1,04,895", "104895.00", "INR"),
        ("12.990", "12990", "CLP"),
    ],
)
def test_a_price_is_read_however_it_is_written(html, price, currency):
    found = offers(shown(f'<p class="price">{html}</p>'), "price", "currency", "price_source", currency="CLP")
    assert found == [(price, currency, "visible")]


@pytest.mark.parametrize(
    "html",
    [
        '<p class="price"><del>€60.00</del> <ins>€48.00</ins></p>',
        '<p class="price"><b>€48.00</b> <span style="text-decoration: line-through">€60.00</span></p>',
        '<div><span class="old-price">€60.00</span><span class="price">€48.00</span></div>',
        '<p class="price">Antes: €60.00 Ahora: €48.00</p>',
        '<table><td>RRP:<td class="price">€60.00<tr><td>Price:<td class="price">€48.00<tr><td>Save:<td>€12',
    ],
)
def test_a_former_price_is_told_from_todays(html):
    assert prices(shown(html)) == [("48.00", "60.00", "")]


@pytest.mark.parametrize(
    "other",
    [
        '<p class="price">Shipping: €4.90</p>',
        '<p class="price">+ €4.90 shipping</p>',
        '<p class="price">Ahorras €12.00</p>',
        '<p class="price">-€12.00</p>',
        '<p class="price">€19.20 / kg</p>',
        '<p class="price">3 cuotas sin interés de €16.00</p>',
        '<p class="price">12x €4.00</p>',
        '<p class="price">€43.00 con tarjeta Faro</p>',
        '<div><span>Member price</span> <span class="price">€43.00</span></div>',
        '<p class="price">€40.00 sin IVA</p>',
        '<p class="price" style="display: none">€43.00</p>',
        "<select><option>Gift wrap €3.00</option></select>",
    ],
)
@pytest.mark.parametrize("order", ["{price}{other}", "{other}{price}"])
def test_other_amounts_are_passed_over(other, order):
    assert offers(shown(order.format(price=PRICE, other=other)), "price") == [("48.00",)]


@pytest.mark.parametrize(
    ("html", "doubt"),
    [
        ('<p class="price">€48.00 – €70.00</p>', "price_range"),
        ('<p class="price">Desde €48.00</p>', "price_range"),
        (PRICE + '<p class="price">€52.00</p>', "several_prices"),
        ("<p>Steel</p>" * 25 + "<p>€48.00</p>", "weak_visible_price"),
    ],
)
def test_an_unclear_price_is_doubted(html, doubt):
    assert prices(shown(html)) == [("48.00", "", doubt)]


def test_other_products_lend_no_price():
    assert prices(shown(PRICE, after=cards())) == [("48.00", "", "")]
    sold_out = page(body=f"<h1>Kettle</h1><p>SKU: K-100</p><p>Sold out</p><h2>You may also like</h2>{cards()}")
    assert offers(sold_out, "sku", "price", "availability") == [("K-100", "", "out_of_stock")]


def test_printed_codes_fill_the_gaps():
    html = shown(f"{PRICE}<dl><dt>Código:<dd>K-100</dl><p>EAN: {BARCODES[0]}</p>")
    assert offers(html, "title", "sku", "gtin", "availability") == [("Kettle", "K-100", f"0{BARCODES[0]}", "in_stock")]


def test_a_number_in_the_address_is_the_code_only_if_the_page_repeats_it():
    url = "https://shop.example/kettle-448812.html"
    assert offers(shown(f'{PRICE}<input name="item" value="448812">'), "sku", url=url) == [("448812",)]
    assert offers(shown(PRICE), "sku", url=url) == [("",)]


@pytest.mark.parametrize(
    "note", ['<script>t={"out":"Sold out"}</script>', "<p hidden>Sold out</p>", "<select><option>Sold out</select>"]
)
def test_a_stock_word_that_nobody_sees_says_nothing(note):
    assert offers(page(product(), f"<h1>Kettle</h1>{note}"), "availability") == [("unknown",)]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (PRICE, ("48.00", "", "")),
        ('<p class="price"><s>€60.00</s> €48.00</p>', ("48.00", "60.00", "")),
        ('<p class="price"><del>€48.00</del> <ins>€39.00</ins></p>', ("39.00", "48.00", "")),
        ('<p class="price">Was €48.00</p><p class="price">Now €39.00</p>', ("39.00", "48.00", "sources_disagree")),
        ('<p class="price">€52.00</p>', ("52.00", "", "sources_disagree")),
        ('<p class="price">US$ 52.00</p>', ("48.00", "", "")),
        (f'<p class="price">€43.00 con tarjeta</p>{PRICE}', ("48.00", "", "")),
        ('<p class="price">€48.00 con tarjeta</p><p class="price">€52.00</p>', ("52.00", "", "")),
        ('<p class="price">€48.00 + IVA</p><p class="price">€57.12</p>', ("57.12", "", "sources_disagree")),
    ],
)
def test_markup_is_held_against_what_the_page_shows(html, expected):
    assert prices(shown(html, product())) == [expected]


def test_the_page_settles_what_markup_leaves_unclear():
    assert prices(shown(PRICE, product({"price": 52}) + tags(og__price__amount=48))) == [("48.00", "", "")]
    unclear = product({"price": "1.299", "priceCurrency": "EUR"})
    assert prices(shown('<p class="price">1.299,00 €</p>', unclear)) == [("1299.00", "", "")]
    shortened = product({"price": 12.99, "priceCurrency": "CLP"})
    assert prices(shown('<p class="price">$12.990</p>', shortened)) == [("12990", "", "")]
    padded = product({"price": "1.290", "priceCurrency": "EUR"})
    assert prices(shown('<p class="price">1.290 €</p>', padded)) == [("1290.00", "", "")]


def test_the_sign_on_the_page_outweighs_the_sites_usual_currency():
    assert offers(shown(PRICE, product({"price": 48})), "currency", currency="USD") == [("EUR",)]


def test_a_selector_settles_a_doubt_and_says_when_it_misses():
    html = shown('<p class="price">€52.00</p><p id="ours"><s>€60.00</s> €50.00 (€25.00 / kg)</p>', product())
    found = offers(html, "price", "was_price", "price_source", "doubts", price_selector="#ours")
    assert found == [("50.00", "60.00", "selector", "")]
    assert prices(shown(PRICE, product()), price_selector="#gone") == [("48.00", "", "selector_missed")]


def test_trust_in_visible_prices_settles_a_doubt():
    ranged = product({"lowPrice": 40, "highPrice": 70})
    assert prices(shown(PRICE, ranged), trust_visible_prices=True) == [("48.00", "", "")]
    assert prices(shown("<p>Steel</p>" * 25 + "<p>€48.00</p>"), trust_visible_prices=True) == [("48.00", "", "")]


@pytest.mark.parametrize(
    ("html", "kind"),
    [
        (page(body=f"<h1>Mugs</h1>{cards()}", title="Mugs"), PageKind.CATEGORY),
        (page(body=f"<h1>Mugs</h1><p>Sort by</p>{cards(1)}", title="Mugs"), PageKind.CATEGORY),
        (page(product({"lowPrice": 5, "highPrice": 9}, name="Mugs"), f"<h1>Mugs</h1>{cards()}"), PageKind.CATEGORY),
        (page("".join(product(name=f"Mug {n}", url=f"/p/mug-{n}") for n in range(3)), title="Mugs"), PageKind.CATEGORY),
        (page(body=f"<h1>Resultados para tetera</h1>{PRICE}{BUY}"), PageKind.CATEGORY),
        (page(product(name="Mug"), f"<h1>Página no encontrada</h1>{PRICE}{BUY}"), PageKind.NOT_FOUND),
        (page(body=PRICE, title="404 - Faro"), PageKind.NOT_FOUND),
        (page(body=PRICE, title="Just a moment..."), PageKind.BOT_CHECK),
        (page('<script src="/app.js"></script>', '<div id="root"></div>'), PageKind.NEEDS_JAVASCRIPT),
        (page(body="<h1>Delivery</h1><p>We deliver all over the country for €4.90.</p>"), PageKind.OTHER),
        ("", PageKind.OTHER),
    ],
)
@pytest.mark.parametrize("hints", [{}, {"price_selector": ".price"}, {"trust_visible_prices": True}])
def test_a_page_that_is_no_products_gives_no_offer(html, kind, hints):
    found = reading(html, **hints)
    assert (found.kind, found.listings) == (kind, ())


@pytest.mark.parametrize("neighbour", ["<p>Delivery all over Spain</p>", "<button>-</button><button>+</button>"])
def test_a_neighbour_that_is_no_label_leaves_the_price_alone(neighbour):
    assert prices(shown(f"<div>{neighbour}{PRICE}</div>")) == [("48.00", "", "")]


@pytest.mark.parametrize("count", [2, 4])
def test_a_product_without_markup_is_read_although_its_recommendations_have_some(count):
    others = "".join(product({"price": 5}, name=f"Mug {number}", sku=None) for number in range(count))
    assert offers(shown(PRICE, others), "title", "price", "doubts") == [("Kettle", "48.00", "")]
