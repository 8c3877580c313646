"""Markup gives a bare number. The words that the page puts beside that number count too."""

import pytest

from pricedawn.extract.page import read_page
from pricedawn.model.reading import PageHints
from tests.support.pages import BUY, URL, cards, offers, page, prices, product, shop_window, tags


def shown(*lines, head=None):
    return page(product() if head is None else head, shop_window("".join(f'<p class="price">{x}</p>' for x in lines)))


@pytest.mark.parametrize(
    ("lines", "doubt"),
    [
        (["Desde €48.00"], "price_range"),
        (["€48.00 – €170.00"], "price_range"),
        (["<b>€48.00</b> – <b>€99.00</b><span>Price range: €48.00 through €99.00</span>"], "price_range"),
        (["12 cuotas de €48.00"], "conditional_price"),
        (["12x €48.00"], "conditional_price"),
        (["€48.00/mo for 24 months"], "conditional_price"),
        (["€48.00 / kg"], "conditional_price"),
        (["Member price €48.00"], "conditional_price"),
        (["€48.00 + IVA"], "conditional_price"),
        (["€48.00 <small>zzgl. 19% MwSt.</small>"], "conditional_price"),
        (["<del>€48.00</del> See the price in your cart"], "sources_disagree"),
        (["€48.00", "€39.00"], "several_prices"),
    ],
)
def test_markups_price_is_doubted_when_the_page_qualifies_it(lines, doubt):
    assert prices(shown(*lines)) == [("48.00", "", doubt)]


@pytest.mark.parametrize(
    "other",
    [
        '<p class="price">12 cuotas de €48.00</p>',
        '<p class="price">Shipping: €48.00</p>',
        '<p class="price">You save €48.00</p>',
        '<p class="price" hidden>€48.00</p>',
        '<div class="related"><span class="price">€48.00</span></div>',
    ],
)
def test_markup_that_names_another_amount_gives_way_to_the_price(other):
    html = page(product(), shop_window(f'{other}<p class="price">€576.00</p>'))
    assert prices(html) == [("576.00", "", "sources_disagree")]


def test_a_subscribers_price_in_markup_gives_way_to_the_one_time_price():
    choice = '<label><input type="radio">{} <span class="price">{}</span></label>'
    choices = choice.format("Subscribe and save 20%", "€48.00") + choice.format("One-time purchase", "€60.00")
    assert prices(page(product(), shop_window(choices))) == [("60.00", "", "")]


@pytest.mark.parametrize(
    "line",
    [
        "<b>€48.00</b><span>Hasta 6 cuotas sin interés</span>",
        "<b>€48.00</b><span>en 6 cuotas</span></p><p class='price'>Normal: €60.00",
        "<b>€48.00</b> <small>€48.00 / kg</small>",
        "<b>€48.00</b> <small>Sin IVA: €39.67</small>",
        "<span>Peso neto: 500 g</span><b>€48.00</b>",
        "<b>€48.00</b> - <s>€60.00</s>",
    ],
)
@pytest.mark.parametrize("head", [None, ""])
def test_words_that_leave_the_price_whole_raise_no_doubt(line, head):
    assert offers(shown(line, head=head), "price", "doubts") == [("48.00", "")]


def test_variants_with_their_own_prices_are_no_range():
    head = product([{"sku": "S", "price": 48, "priceCurrency": "EUR"}, {"sku": "L", "price": 70}])
    assert offers(shown("From €48.00", head=head), "doubts") == [("",), ("",)]
    assert offers(shown("€48.00 + VAT", head=head), "doubts") == [("conditional_price",)] * 2


@pytest.mark.parametrize("head", [None, ""])
def test_a_price_without_tax_is_no_doubt_where_it_is_expected(head):
    body = shown("€48.00 + VAT", head=head).encode()
    doubts = [read_page(body, URL, PageHints(net_expected=net)).listings[0].doubts for net in (False, True)]
    assert doubts == [("conditional_price",), ()]


@pytest.mark.parametrize(
    ("html", "currency", "price"),
    [
        ("<i>$</i><i>12</i><i>.</i><i>990</i>", "CLP", "12990"),
        ("<i>R$</i><i>&nbsp;</i><i>1</i><i>.</i><i>299</i><i>,</i><i>90</i>", "BRL", "1299.90"),
        ("$12<sup>.990</sup>", "CLP", "12990"),
        ("$1.299.<small>990</small>", "CLP", "1299990"),
        ("$1'299.900", "COP", "1299900"),
        ("$1'299,900.50", "MXN", "1299900.50"),
        ("499:-", "SEK", "499.00"),
    ],
)
def test_no_group_of_digits_is_left_behind(html, currency, price):
    assert prices(shown(html, head=""), currency=currency) == [(price, "", "")]


@pytest.mark.parametrize("text", ["₹1.25 Lakh", "1万9800円", "$12 mil", "€12k"])
def test_an_amount_that_a_word_multiplies_is_not_read(text):
    assert not any(price for (price,) in offers(shown(text, head=""), "price"))


@pytest.mark.parametrize(
    "html",
    [
        page(body=f"<h1>Kettle</h1><p>Sold out</p><h2>You may also like</h2>{cards(1)}"),
        page(body=f'<h1>Mugs</h1><div><a href="/p/mug"><img><h3>Mug</h3></a><b class="price">€5.90</b>{BUY}</div>'),
        page(product({"price": 5.9}, name="Mugs", sku=None), f"<h1>Mugs</h1>{cards()}", title="Mugs"),
        page(tags(og__type="article"), "<h1>Kettle</h1><p>The best has a price of <b>€48.00</b></p>"),
    ],
)
def test_a_price_on_a_page_that_sells_nothing_of_its_own_is_not_read(html):
    assert not any(price for (price,) in offers(html, "price"))
