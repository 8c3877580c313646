"""Fuzz the page reader, and the parsers of prices and barcodes. It needs `pip install atheris`.

Usage: python benchmarks/fuzz_pages.py CORPUS -max_total_time=300 -timeout=5

CORPUS is a folder of small HTML pages to start from. The fuzzer adds to it.
"""

import random
import re
import sys
from dataclasses import asdict

import atheris

with atheris.instrument_imports(include=["pricedawn"]):
    from pricedawn.extract.page import read_page
    from pricedawn.model.reading import PageHints
    from pricedawn.text.barcodes import parse_gtin
    from pricedawn.text.prices import parse_price

JSON_VALUE = re.compile(rb'(?<=[:\[ ])(?:"[^"]*"(?!:)|[\d.]+|\{[^{}]*\}|\[[^\[\]]*\]|true|false)')
ODD_VALUES = (
    rb'null true 0 -1 1e99 1e-9 NaN "" "NaN" "\ud800" "http://[" "&#0;" [] {} [[]] [{}] [null] {"id":[]}'.split()
)
HINTS = (
    PageHints(),
    PageHints(currency="CLP"),
    PageHints(currency="EUR", trust_visible_prices=True),
    PageHints(price_selector=".price"),
)


def check(data: bytes) -> None:
    """Read the bytes as a page, a price and a barcode, and fail on any result that could not be stored."""
    text = data[-40:].decode(errors="replace")
    price = parse_price(text, machine=len(data) % 2 == 0)
    gtin = parse_gtin(text)
    assert price is None or price.amount > 0
    assert gtin is None or (len(gtin) == 14 and gtin.isascii())
    for listing in read_page(data, "https://shop.example/kettle/p", HINTS[len(data) % len(HINTS)]).listings:
        assert listing.price is None or (listing.price.is_finite() and listing.price > 0)
        assert listing.was_price is None or (listing.price is not None and listing.was_price > listing.price)
        assert all(url is None or url.startswith(("http://", "https://")) for url in (listing.url, listing.image_url))
        texts = [value for name, value in asdict(listing).items() if isinstance(value, str) and name != "description"]
        assert len("".join(texts).encode()) < 800


def mutate(data: bytes, max_size: int, seed: int) -> bytes:
    """Change the page. Half of the changes swap a JSON value for an odd one, since changed bytes break JSON."""
    chance = random.Random(seed)
    values = list(JSON_VALUE.finditer(data))
    if not values or chance.random() < 0.5:
        return atheris.Mutate(data, max_size)
    value = chance.choice(values)
    return (data[: value.start()] + chance.choice(ODD_VALUES) + data[value.end() :])[:max_size]


if __name__ == "__main__":
    atheris.Setup(sys.argv, check, custom_mutator=mutate)
    atheris.Fuzz()
