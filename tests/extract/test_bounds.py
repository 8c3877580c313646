from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pricedawn.formats.html.described import MAX_LISTINGS
from tests.support.pages import URL, offers, page, product, reading, script

KEYS = "@type @id @graph name url sku gtin offers price priceSpecification priceCurrency hasVariant image lowPrice"
WORDS = [
    "Product",
    "Offer",
    "#a",
    "EUR",
    "1e999",
    "NaN",
    "0.001",
    "javascript:go()",
    "http://[",
    "\ud800",
    "&#9999999999;",
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(WORDS) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(VALUES, st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=4))
def test_any_markup_gives_listings_that_can_be_stored(price, facts):
    for listing in reading(page(script({"@type": "Product", "offers": {"price": price}, **facts}))).listings:
        assert listing.price is None or 0 < listing.price < 10**12
        assert all(url is None or url.startswith("http") for url in (listing.url, listing.image_url))
        assert all(text.encode() for text in asdict(listing).values() if isinstance(text, str))


def test_every_field_is_short():
    long = dict.fromkeys(("name", "brand", "model", "description"), "ñ" * 5000)
    offer = {"price": 5, "seller": "ñ" * 5000}
    (listing,) = reading(page(product(offer, **long, sku="9" * 50, mpn="9" * 5000, image="/" + "i" * 190))).listings
    fields = asdict(listing)
    assert len(fields.pop("description")) == 2000
    assert sum(len(str(value).encode()) for value in fields.values() if value) < 700
    assert listing.mpn is None


def test_a_long_title_keeps_the_end_that_names_its_size():
    assert offers(page(product(name="Kettle " * 60 + "1.7 l")), "title")[0][0].endswith("Kettle 1.7 l")


@pytest.mark.parametrize("url", ["javascript:go()", "https://other.example/p/kettle", "https://shop.example/"])
def test_an_offer_never_leads_off_its_page(url):
    assert offers(page(product({"price": 5, "url": url}, image="data:image/png,0")), "url", "image_url") == [(URL, "")]


def test_a_page_has_a_limited_number_of_offers():
    assert len(reading(page(product([{"sku": f"K{n}", "price": 5} for n in range(2000)]))).listings) == MAX_LISTINGS


MICRODATA = '<div itemscope itemtype="https://schema.org/Product">{}<i itemprop="color">'
LOOP = {
    "@id": "#",
    "@type": "Product",
    "hasVariant": ["#"] * 500,
    "offers": ["#"] * 500,
    "priceSpecification": ["#"] * 500,
}
CROWDED = [
    MICRODATA.format("".join(f"<p><b id={number}>x" for number in range(5000))),
    f"<a {' '.join(f'a{number}' for number in range(200_000))}>",
    script(LOOP),
]


@pytest.mark.parametrize(
    "noise",
    [
        script("[" * 100_000),
        script('{"a":' * 100_000),
        "<div>" * 100_000,
        "<script>" * 50_000,
        "<!--" * 50_000,
        *CROWDED,
    ],
    ids=[
        "deep list",
        "deep object",
        "deep HTML",
        "open scripts",
        "open comments",
        "open bold",
        "attributes",
        "references",
    ],
)
def test_deep_input_does_not_cost_the_offer(noise):
    assert offers(page(product(), f"<h1>Kettle</h1>{noise}"), "price") == [("48.00",)]
