"""Invented shop pages, and what is read from them."""

import json

from pricedawn.extract.page import read_page
from pricedawn.model.reading import PageHints

URL = "https://shop.example/p/kettle"
BARCODES = ("9520000000011", "9520000000028", "9520000000035")
BUY = "<form><button>Add to cart</button></form>"


def script(value, attributes='type="application/ld+json"'):
    return f"<script {attributes}>{value if isinstance(value, str) else json.dumps(value)}</script>"


def product(offers=None, **facts):
    offers = {"price": "48.00", "priceCurrency": "EUR"} if offers is None else offers
    return script({"@type": "Product", "name": "Kettle", "sku": "K1", "offers": offers, **facts})


def tags(**values):
    return "".join(f'<meta property="{name.replace("__", ":")}" content="{value}">' for name, value in values.items())


def page(head="", body="", *, title="Kettle | Faro", body_tag="<body>"):
    return f"<html><head><title>{title}</title>{head}</head>{body_tag}{body}</body></html>"


def shop_window(inside, after=""):
    """A product's heading and buy button around some HTML, under a menu and a banner."""
    banner = '<div class="top">Free shipping over €50</div><nav><a href="/cart">Cart €0.00</a></nav>'
    return f"{banner}<main><section><h1>Kettle</h1>{inside}{BUY}</section>{after}</main>"


def cards(count=4):
    card = '<li class="card"><a href="/p/{0}"><img src="/{0}.jpg">Mug {0}</a><b class="price">€{0}.90</b>{1}</li>'
    return f"<ul>{''.join(card.format(number + 5, BUY) for number in range(count))}</ul>"


def reading(html, url=URL, **hints):
    return read_page(html.encode() if isinstance(html, str) else html, url, PageHints(**hints))


def offers(html, *fields, url=URL, **hints):
    """Some fields of each listing, as text."""

    def text(value):
        return " ".join(value) if isinstance(value, tuple) else "" if value is None else str(value)

    return [tuple(text(getattr(listing, name)) for name in fields) for listing in reading(html, url, **hints).listings]


def prices(html, **options):
    return offers(html, "price", "was_price", "doubts", **options)
