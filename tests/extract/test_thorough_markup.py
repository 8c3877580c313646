import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import extruct
import pytest

from pricedawn.extract.markup.microdata import microdata_things
from pricedawn.extract.markup.products import described_products
from pricedawn.extract.markup.thorough import thorough_things
from pricedawn.formats.html.document import Document
from pricedawn.model.offer import PriceSource
from tests.support.pages import BARCODES, URL, offers, page, prices, product

EUR = '<meta itemprop="priceCurrency" content="EUR">'
PRICE = '<meta itemprop="price" content="48.00">'
GR = "http://purl.org/goodrelations/v1#"


def by_reference(price):
    return (
        '<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Kettle</h1>'
        '<meta itemprop="sku" content="K1">'
        f'<div itemprop="offers" itemscope itemtype="https://schema.org/Offer" itemref="cost">{EUR}</div></div>'
        f'<p id="cost">{price}</p>'
    )


def stated(name, value):
    return f'<span property="gr:{name}" content="{value}"></span>'


def specification(amount, more="", kind="UnitPriceSpecification", currency="EUR"):
    if not amount.startswith("<"):
        amount = f'<span property="gr:hasCurrencyValue" datatype="xsd:float" content="{amount}"></span>'
    inside = stated("hasCurrency", currency) + amount + more
    return f'<div rel="gr:hasPriceSpecification"><div typeof="gr:{kind}">{inside}</div></div>'


def offering(inside, name="Kettle", sku="K1"):
    codes = stated("name", name) + stated("hasStockKeepingUnit", sku)
    return f'<div xmlns:gr="{GR}" typeof="gr:Offering" about="#{sku}">{codes}{inside}</div>'


def test_a_price_that_the_offer_only_refers_to_is_read():
    html = page(body=by_reference(PRICE))
    assert offers(html, "sku", "price", "currency", "price_source", "doubts") == [
        ("K1", "48.00", "EUR", "microdata", "")
    ]


def test_good_relations_gives_the_pages_own_offering():
    item = f'<div rel="gr:includes"><p typeof="gr:SomeItems">{stated("name", "Kettle")}'
    item += f"{stated('hasEAN_UCC-13', BARCODES[0])}</p></div>"
    html = page(body=offering(specification("5"), "Mug", "M1") + offering(item + specification("48.00")))
    assert offers(html, "title", "sku", "gtin", "price", "currency", "doubts") == [
        ("Kettle", "K1", f"0{BARCODES[0]}", "48.00", "EUR", "")
    ]


def test_rdfa_things_that_are_linked_and_not_nested_are_joined():
    html = (
        '<div vocab="https://schema.org/"><p typeof="Product" resource="#k"><b property="name">Kettle</b>'
        '<link property="offers" href="#o"></p><p typeof="Offer" resource="#o"><link property="itemOffered" href="#k">'
        '<meta property="price" content="48"><link property="availability" href="https://schema.org/InStock"></p></div>'
    )
    assert offers(page(body=html), "title", "price", "availability") == [("Kettle", "48.00", "in_stock")]


@pytest.mark.parametrize(
    ("inside", "expected"),
    [
        (specification("4.90", kind="DeliveryChargeSpecification") + specification("48"), ("48.00", "", "")),
        (specification("60", stated("priceType", "SRP")) + specification("48"), ("48.00", "60.00", "")),
        (specification("40", stated("valueAddedTaxIncluded", "false")) + specification("48"), ("48.00", "", "")),
        (specification("48", stated("hasUnitOfMeasurement", "C62")), ("48.00", "", "")),
        (specification("48", stated("hasUnitOfMeasurement", "KGM")), ("48.00", "", "conditional_price")),
        (specification(stated("hasMinCurrencyValue", "48")), ("48.00", "", "price_range")),
        (specification("52") + specification("48"), ("48.00", "", "several_prices")),
        (specification("12.990", currency="CLP"), ("12990", "", "")),
        (specification('<b property="gr:hasCurrencyValue">34<sup>95</sup></b>'), ("34.95", "", "")),
    ],
    ids=["shipping", "list price", "net", "a piece", "a kilo", "from", "two", "thousands", "raised cents"],
)
def test_good_relations_amounts_keep_their_meaning(inside, expected):
    assert prices(page(body=offering(inside))) == [expected]


@pytest.mark.parametrize(
    ("price", "expected"),
    [
        ('<span itemprop="price">34<sup>95</sup></span>', "34.95"),
        ('<span itemprop="price"><del>€50</del> €34.95</span>', "34.95"),
        ('<a itemprop="price" href="/p/777">Ask us</a>', ""),
    ],
)
def test_a_price_in_several_elements_or_a_link_is_not_misread(price, expected):
    assert offers(page(body=by_reference(price)), "price") == [(expected,)]


@pytest.mark.parametrize(
    "syntax", [("itemscope itemtype", "itemprop"), ('vocab="https://schema.org/" typeof', "property")]
)
@pytest.mark.parametrize(
    "offer",
    [
        '<meta NAME="price" content="48.00"><link NAME="availability" href="https://schema.org/OutOfStock">',
        '<span NAME="price">1.048,95</span><link NAME="itemCondition" href="https://schema.org/UsedCondition">',
        '<span NAME="price" content="48">forty-eight</span><meta NAME="sku" content="K1-B">',
        '<span NAME="lowPrice">40</span><span NAME="highPrice">60</span>',
        '<p NAME="priceSpecification" KIND="https://schema.org/UnitPriceSpecification"><b NAME="price">48</b></p>',
    ],
)
def test_the_quick_reader_agrees_with_extruct(offer, syntax):
    html = (
        '<div KIND="https://schema.org/Product"><h1 NAME="name">Kettle</h1><img NAME="image" src="https://c.example/k">'
        f'<p NAME="brand" KIND="https://schema.org/Brand"><b NAME="name">Faro</b></p><b NAME="gtin13">{BARCODES[0]}</b>'
        '<p NAME="isRelatedTo" KIND="https://schema.org/Product"><b NAME="name">Mug</b><b NAME="sku">M1</b></p>'
        f'<div NAME="offers" KIND="https://schema.org/Offer"><meta NAME="priceCurrency" content="EUR">{offer}'
        "</div></div>"
    )
    document = Document(page(body=html.replace("KIND", syntax[0]).replace("NAME", syntax[1])).encode(), URL)
    (by_extruct,) = thorough_things(document, None)
    quick = described_products(microdata_things(document, None), PriceSource.MICRODATA, currency=None, country=None)
    assert quick[0].priced
    assert quick == described_products(by_extruct, PriceSource.MICRODATA, currency=None, country=None)


def test_a_failure_of_extruct_leaves_the_rest_of_the_page(monkeypatch):
    monkeypatch.setattr(extruct, "extract", lambda *_, **__: 1 / 0)
    html = page(body=by_reference('<b class="price" itemprop="price">€48.00</b>'))
    assert offers(html, "sku", "price", "price_source") == [("K1", "48.00", "visible")]


@pytest.mark.parametrize(
    "noise",
    [
        '<i itemprop="color">red</i>' * 2000,
        f'<p itemscope itemref="{"cost " * 100}"></p>',
        '<div itemprop="color">' * 100 + "red " * 5000,
        '<div itemscope itemprop="color">' * 100,
        '<div itemscope itemprop="color">' * 5 + "<br>" * 5000,
    ],
    ids=["properties", "references", "nested text", "nested things", "large nested things"],
)
def test_extruct_is_not_given_a_page_past_the_limits(noise, monkeypatch):
    calls = []
    monkeypatch.setattr(extruct, "extract", lambda *given, **_: calls.append(given))
    assert offers(page(body=by_reference(PRICE) + noise), "sku") == [("K1",)]
    assert not calls


def test_rdfa_that_links_a_great_many_things_is_not_read():
    pictures = "".join(f'<img src="/{number}.jpg">' for number in range(600))
    html = page(body=offering(f'{specification("48")}<div rel="gr:seeks">{pictures}</div>'))
    assert not list(thorough_things(Document(html.encode(), URL), None))


def test_nothing_that_the_markup_names_is_fetched():
    asked = []

    class Vocabulary(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Vocabulary) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        here = f"http://127.0.0.1:{server.server_port}"
        links = f'<p vocab="{here}/v" profile="{here}/p" prefix="x: {here}/x#" typeof="x:A"><a rel="x:b" href="{here}">'
        html = f'<!DOCTYPE html SYSTEM "{here}/dtd">' + page(body=offering(specification("48")) + links)
        found = prices(html, url=f"{here}/kettle")
        server.shutdown()
    assert (found, asked) == ([("48.00", "", "")], [])


def test_extruct_is_imported_only_for_a_page_that_needs_it():
    nested = by_reference("").replace(EUR, EUR + PRICE).replace(' itemref="cost"', "")
    free = nested.replace("48.00", "0,00")
    pages = [page(product()), page(body=nested), page(body=free), page(body=by_reference(PRICE))]
    program = f"""
import sys
from pricedawn.extract.page import read_page
from pricedawn.model.reading import PageHints
for html in {pages!r}:
    read_page(html.encode(), {URL!r}, PageHints())
    print("extruct" in sys.modules)
"""
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert output.split() == ["False", "False", "False", "True"]
