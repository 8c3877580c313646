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
class Page:
    body: bytes
    url: str
    labels: dict[str, list[str]]


def load(index: Path) -> list[Page]:
    return [
        Page(gzip.decompress((index.parent / f"{name}.html.gz").read_bytes()), entry.pop("url"), entry)
        for name, entry in json.loads(index.read_text(encoding="utf-8")).items()
    ]


def main_offer(page: Page, read: Callable[[bytes, str, PageHints], Reading] = read_page) -> Listing:
    return next(iter(read(page.body, page.url, PageHints()).listings), Listing(url=page.url))


def measure(answers: list[object], accepted: list[set[object]]) -> str:
    """A wrong answer counts against both precision and recall."""
    given, labelled = sum(answer is not None for answer in answers), sum(map(bool, accepted))
    right = sum(answer in labels for answer, labels in zip(answers, accepted, strict=True))
    return (
        f"F1 {2 * right / (given + labelled):.3f}, precision {right / (given or 1):.3f}, recall {right / labelled:.3f}"
    )


def score_labelled(pages: list[Page]) -> None:
    offers = [main_offer(page) for page in pages]
    prices = [set(map(Decimal, page.labels.get("price", []))) for page in pages]
    print(f"{len(pages)} labelled pages")
    print("  price:", measure([offer.price for offer in offers], prices))
    print("  undoubted price:", measure([None if offer.doubts else offer.price for offer in offers], prices))
    print("  price from markup alone:", measure([main_offer(page, read_markup_alone).price for page in pages], prices))
    print("  SKU:", measure([offer.sku for offer in offers], [set(page.labels.get("sku", [])) for page in pages]))
    stock = [set(page.labels.get("availability", [])) for page in pages]
    print("  stock:", measure([STOCK.get(offer.availability) for offer in offers], stock))


def score_without_markup(pages: list[Page]) -> None:
    """Pages with no labels: hide what is written for machines, and see whether the visible price is the markup's."""
    outcomes: Counter[str] = Counter()
    for page in pages:
        stated = {listing.price for listing in read_markup_alone(page.body, page.url, PageHints()).listings} - {None}
        if stated:
            offer = main_offer(Page(MACHINE_READABLE.sub(b"", page.body), page.url, {}))
            outcome = "the same" if offer.price in stated else "another" if offer.price else "none"
            outcomes[f"{outcome}, doubted" if offer.doubts else outcome] += 1
    print(f"{outcomes.total()} recent pages with their markup hidden:", dict(sorted(outcomes.items())))


def score_categories(pages: list[Page]) -> None:
    priced = [offer for offer in map(main_offer, pages) if offer.price]
    print(f"{len(pages)} category pages: {len(priced)} priced, {sum(not offer.doubts for offer in priced)} undoubted")


def score_strings(path: Path) -> None:
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    right = 0
    for case in cases:
        price = parse_price(case["text"] or "", currency_code(case["currency_hint"]))
        right += (price.amount if price else 0) == Decimal(case["amount"] or 0)
    print(f"{len(cases)} price strings: {right} right")


def time_reading(pages: list[Page]) -> None:
    """Beside a bare parse of the same page, which takes the machine and its load out of the comparison."""
    reading = parsing = 0.0
    for page in pages:
        start = time.process_time()
        main_offer(page)
        middle = time.process_time()
        LexborHTMLParser(page.body)
        reading, parsing = reading + middle - start, parsing + time.process_time() - middle
    print(f"CPU a page: {reading / len(pages) * 1000:.1f} ms, {reading / parsing:.1f} times a bare lexbor parse")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    labelled, recent = load(data / "pages/truth.json"), load(data / "recent/index.json")
    score_labelled(labelled)
    score_without_markup(recent)
    score_categories(load(data / "categories/index.json"))
    score_strings(data / "prices/price_strings.jsonl")
    time_reading(labelled + recent)
