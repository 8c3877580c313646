"""The cards, paging and menus of a category page, however its theme writes them."""

import json
from decimal import Decimal

import pytest

from pricedawn.extract.category.page import read_category
from pricedawn.model.offer import Availability
from pricedawn.model.reading import PageHints

SHOP = "https://lila.example"
GOODS = [("Aceite de girasol 1,5 L", "3.450"), ("Pack x 6 cerveza 473 cc", "12.990"), ("Leche entera 3% 1 l", "850")]
EXPECTED = [(f"{SHOP}/p/{n}", title, Decimal(price.replace(".", ""))) for n, (title, price) in enumerate(GOODS)]
NAME = '<a href="{path}">{title}</a>'
THEMES = {
    "one link": '<a href="{path}"><img src="/i.jpg"><span>{title}</span><b>${price}</b></a>',
    "picture alone": '<div><a href="{path}"><img src="/i.jpg" alt="{title}"></a><span>${price}</span></div>',
    "caption": '<figure><a href="{path}"><img src="/i"></a><figcaption>{title}<b>${price}</b></figcaption></figure>',
    "button": '<div><h3>{title}</h3><span>${price}</span><a href="{path}">Comprar</a></div>',
    "see more": '<div><h3>{title}</h3><span>${price}</span><a href="{path}">Ver producto</a></div>',
    "empty link": '<div><a href="{path}" aria-label="{title}"></a><p>{title}</p><span>${price}</span></div>',
    "dash": f"<li>{NAME} - ${{price}}</li>",
    "terms": f"<dt>{NAME}</dt><dd>${{price}}</dd>",
    "headings": f"<h3>{NAME}</h3><p>${{price}}</p>",
    "lines": f"{NAME} ${{price}}<br>",
    "brand": f'<div><a href="/marca/lila">Lila</a>{NAME}<span>${{price}}</span></div>',
    "wish list": f'<div><a href="/favoritos{{path}}"><img src="/h.png"></a>{NAME}<span>${{price}}</span></div>',
    "struck": f"<div>{NAME}<del>$99.000</del><ins>${{price}}</ins></div>",
    "was": f"<div>{NAME}<p>${{price}}</p><small>Antes: $99.000</small></div>",
    "by the litre": f"<div>{NAME}<span>${{price}}</span><small>Precio x Lt. $300</small></div>",
    "instalments": f"<div>{NAME}<span>${{price}}</span><p>3 cuotas de $300</p></div>",
}


def read(html, path="/cocina", currency="ARS"):
    body = f"<html><title>Lila</title><body><main><h1>Cocina</h1><div>{html}</div></main></body></html>"
    return read_category(body.encode(), SHOP + path, PageHints(currency=currency))


def listed(theme):
    return "".join(theme.format(path=f"/p/{n}", title=title, price=price) for n, (title, price) in enumerate(GOODS))


def single_prices(page):
    return [(card.url, card.title, card.price) for card in page.cards if card.price and not card.is_range]


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_a_card_gives_its_address_title_and_price(theme):
    assert single_prices(read(listed(theme))) == EXPECTED


@pytest.mark.parametrize("shown", ["Desde $500", "$500 - $900", "$500+", "<b>$500</b><b>$900</b>", "-$500"])
def test_a_range_or_a_saving_is_no_single_price(shown):
    page = read(listed(f"<div>{NAME}<p>{shown}</p></div>"))
    assert (len(page.cards), single_prices(page)) == (3, [])


def test_two_amounts_in_euros_are_not_one_with_cents():
    page = read(listed(f"<div>{NAME}<p><span>€61</span><s>€67</s></p></div>"), currency="EUR")
    assert [card.price for card in page.cards] == [61] * 3


def test_prices_before_their_names_with_no_box_go_to_no_neighbour():
    assert single_prices(read(listed(f"<p>${{price}}</p><h3>{NAME}</h3>"))) == []


def test_a_card_says_that_it_is_sold_out():
    page = read(listed(f"<div>{NAME}<span>${{price}}</span><span>Agotado</span></div>"))
    assert [card.availability for card in page.cards] == [Availability.OUT_OF_STOCK] * 3


@pytest.mark.parametrize(
    "script",
    ['<script type="application/json">{}</script>', "<script>window.__STATE__ = {};</script>"],
    ids=["block", "assignment"],
)
def test_cards_are_read_from_a_pages_state(script):
    records = [{"name": title, "url": url, "price": f"{price}.00"} for url, title, price in EXPECTED]
    assert single_prices(read(script.format(json.dumps({"products": records})))) == EXPECTED


def test_cards_are_read_from_microdata():
    html = "".join(
        f'<div itemscope itemtype="https://schema.org/Product"><a itemprop="url" href="{url}">'
        f'<span itemprop="name">{title}</span></a><p itemprop="offers" itemscope itemtype="https://schema.org/Offer">'
        f'<meta itemprop="price" content="{price}.00"></p></div>'
        for url, title, price in EXPECTED
    )
    assert single_prices(read(html)) == EXPECTED


@pytest.mark.parametrize(
    ("here", "links", "following"),
    [
        ("/c", {"/c?page=3": "3", "/c?page=2": "2"}, "/c?page=2"),
        ("/c", {"/c/2": "2", "/c/3": "3"}, "/c/2"),
        ("/c/2", {"/c": "1", "/c/3": "3", "/c/9": "9"}, "/c/3"),
        ("/c/3", {"/c": "1", "/c/2": "2"}, None),
        ("/c.html", {"/c_2.html": "2"}, "/c_2.html"),
        ("/c?desde=24", {"/c": "1", "/c?desde=48": "3"}, "/c?desde=48"),
        ("/c?offset=24", {"/c?offset=0": "Volver", "/c?offset=48": "Ver más"}, "/c?offset=48"),
        ("/c", {"/c?hoja=2": "Siguiente"}, "/c?hoja=2"),
        ("/c?cat=3", {"/c?cat=4&page=2": "2", "/c?cat=3&page=2": "2"}, "/c?cat=3&page=2"),
        ("/c", {"/c?page=2&orden=precio": "Menor precio"}, None),
        ("/c", {"/c?talle=38": "38", "/c?talle=39": "39"}, None),
    ],
)
def test_the_next_page_is_this_lists_and_no_filter(here, links, following):
    page = read("".join(f'<a href="{href}">{text}</a>' for href, text in links.items()), here)
    assert page.next_page == (following and SHOP + following)


def test_menus_lead_to_categories_and_to_no_filter_order_or_account():
    paths = ["/te", "/lista?rubro=3", "/te?orden=precio", "/te?color=rojo", "/te?page=2", "/mi-cuenta", "/"]
    page = read("<nav>" + "".join(f'<a href="{path}">Pasillo</a>' for path in paths) + "</nav>")
    assert page.menu_links == (f"{SHOP}/te", f"{SHOP}/lista?rubro=3")


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("/ollas?id=3#top", [f"{SHOP}/ollas?id=3"]),
        ("/a/../ollas", [f"{SHOP}/ollas"]),
        ("/ollas?", [f"{SHOP}/ollas"]),
        ("//lila.example/ollas", [f"{SHOP}/ollas"]),
        ("https://www.lila.example/ollas", ["https://www.lila.example/ollas"]),
        ("https://lila.example:8443/ollas", []),
        ("https://lila.example.net/ollas", []),
        ("//other.example/ollas", []),
        ("/ollas.pdf?id=3", []),
    ],
)
def test_a_link_is_resolved_and_kept_only_if_it_is_a_page_of_the_shop(href, expected):
    assert list(read(f'<a href="{href}">Ollas</a>').menu_links) == expected
