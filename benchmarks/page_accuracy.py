"""Score the reading of real shop pages, and time it.

DATA holds three folders of NAME.html.gz files: `pages` with their labels in truth.json, and `recent` and
`categories` with their addresses in index.json. `prices/price_strings.jsonl` holds price strings with their
amounts. docs/prices.md names the public sources.

Usage: python benchmarks/page_accuracy.py DATA
"""

import argparse
import gzip
import json
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from pricedawn.extract.page import read_markup_alone, read_page
from pricedawn.model.offer import Listing
from pricedawn.model.reading import PageHints, Reading
from pricedawn.text.currencies import currency_code
from pricedawn.text.prices import parse_price

STOCK = {"in_stock": "InStock", "preorder": "InStock", "backorder": "InStock", "out_of_stock": "OutOfStock"}
MACHINE_READABLE = re.compile(
    rb"(?is)<script\b.*?</script>|<meta[^>]*(?:price|availability)[^>]*>|\b(?:item(?:type|prop)|data-product\w*)(?==)"
)


@dataclass(frozen=True)
class SavedPage:
    body: bytes
    url: str
    labels: dict[str, list[str]]


def load(index: Path) -> list[SavedPage]:
    """Load the pages that an index names, from the files beside it."""
    pages = []
    for name, labels in json.loads(index.read_text(encoding="utf-8")).items():
        body = gzip.decompress((index.parent / f"{name}.html.gz").read_bytes())
        url = labels.pop("url")
        pages.append(SavedPage(body, url, labels))
    return pages


def main_offer(page: SavedPage, read: Callable[[bytes, str, PageHints], Reading] = read_page) -> Listing:
    """Return the page's first offer, or an empty one."""
    listings = read(page.body, page.url, PageHints()).listings
    return listings[0] if listings else Listing(url=page.url)


def measure(answers: list[object], accepted: list[set[object]]) -> str:
    """Score the answers. A wrong one counts against both precision and recall."""
    given = sum(answer is not None for answer in answers)
    labelled = sum(map(bool, accepted))
    right = sum(answer in labels for answer, labels in zip(answers, accepted, strict=True))
    return (
        f"F1 {2 * right / (given + labelled):.3f}, precision {right / (given or 1):.3f}, recall {right / labelled:.3f}"
    )


def score_labelled(pages: list[SavedPage]) -> None:
    offers = [main_offer(page) for page in pages]
    prices = [set(map(Decimal, page.labels.get("price", []))) for page in pages]
    print(f"{len(pages)} labelled pages")
    print("  price:", measure([offer.price for offer in offers], prices))
    print("  undoubted price:", measure([None if offer.doubts else offer.price for offer in offers], prices))
    print("  price from markup alone:", measure([main_offer(page, read_markup_alone).price for page in pages], prices))
    print("  SKU:", measure([offer.sku for offer in offers], [set(page.labels.get("sku", [])) for page in pages]))
    stock = [set(page.labels.get("availability", [])) for page in pages]
    print("  stock:", measure([STOCK.get(offer.availability) for offer in offers], stock))


def score_without_markup(pages: list[SavedPage]) -> None:
    """Pages with no labels: hide what is written for machines, and see whether the visible price is the markup's."""
    outcomes: Counter[str] = Counter()
    for page in pages:
        stated = {listing.price for listing in read_markup_alone(page.body, page.url, PageHints()).listings} - {None}
        if stated:
            offer = main_offer(SavedPage(MACHINE_READABLE.sub(b"", page.body), page.url, {}))
            if offer.price in stated:
                outcome = "the same"
            elif offer.price:
                outcome = "another"
            else:
                outcome = "none"
            outcomes[f"{outcome}, doubted" if offer.doubts else outcome] += 1
    print(f"{outcomes.total()} recent pages with their markup hidden:", dict(sorted(outcomes.items())))


def score_categories(pages: list[SavedPage]) -> None:
    priced = [offer for offer in map(main_offer, pages) if offer.price]
    print(f"{len(pages)} category pages: {len(priced)} priced, {sum(not offer.doubts for offer in priced)} undoubted")


def score_strings(path: Path) -> None:
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    right = 0
    for case in cases:
        price = parse_price(case["text"] or "", currency_code(case["currency_hint"]))
        right += (price.amount if price else 0) == Decimal(case["amount"] or 0)
    print(f"{len(cases)} price strings: {right} right")


def time_reading(pages: list[SavedPage]) -> None:
    """Print the CPU time of a page, and its ratio to a bare parse, which depends less on the machine."""
    reading = parsing = 0.0
    for page in pages:
        start = time.process_time()
        main_offer(page)
        middle = time.process_time()
        LexborHTMLParser(page.body)
        parsing += time.process_time() - middle
        reading += middle - start
    print(f"CPU a page: {reading / len(pages) * 1000:.1f} ms, {reading / parsing:.1f} times a bare lexbor parse")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    labelled = load(data / "pages/truth.json")
    recent = load(data / "recent/index.json")
    score_labelled(labelled)
    score_without_markup(recent)
    score_categories(load(data / "categories/index.json"))
    score_strings(data / "prices/price_strings.jsonl")
    time_reading(labelled + recent)
