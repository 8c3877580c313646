"""Score the reading of cards on real category pages, against the selectors in card_labels.toml.

FOLDER holds NAME.html.gz files, with their addresses in index.json. docs/prices.md names the public source.

Usage: python -m benchmarks.card_accuracy FOLDER [--faults]
"""

import argparse
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from benchmarks.page_accuracy import SavedPage, load
from pricedawn.extract.category.page import read_category
from pricedawn.model.category import Card
from pricedawn.model.reading import PageHints

RIGHT = "right"  # the labelled price, or no single price where the label is a range
WITHHELD = "withheld"  # found, but with no single price, so that its page is read
MISSED = "missed"
WRONG = "wrong"  # a single price that the card does not ask
UNLABELLED = "priced outside the labels"  # in a carousel, a banner or the page's state

_AMOUNT = re.compile(r"\d[\d,]*(?:\.\d\d)?")  # every shop of the sample writes its amounts in this way
_OPEN_ENDED = re.compile(r"from|\+", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class ShopLabels:
    card: str
    link: str
    price: list[str]
    without: str | None = None  # the parts of a tile that hold no price to pay
    set_aside: bool = False


def labelled_prices(page: SavedPage, labels: ShopLabels) -> dict[str, Decimal | None]:
    """Give the price of each card that shows any, by its path. A range is None, and so are two cards that differ."""
    prices = defaultdict(set)
    for tile in LexborHTMLParser(page.body).css(labels.card):
        link = tile.css_first(labels.link)
        text = _price_text(tile, labels)
        amounts = {Decimal(amount.replace(",", "")) for amount in _AMOUNT.findall(text)}
        if link and amounts:
            path = _path(urljoin(page.url, link.attrs["href"]))
            prices[path] |= {None} if _OPEN_ENDED.search(text) else amounts
    return {path: found.pop() if len(found) == 1 else None for path, found in prices.items()}


def _price_text(tile: LexborNode, labels: ShopLabels) -> str:
    if labels.without:
        for node in tile.css(labels.without):
            node.decompose()
    found = next(filter(None, map(tile.css_first, labels.price)), None)
    return found.text() if found else ""


def _path(url: str) -> str:
    return unquote(urlsplit(url).path).rstrip("/")


def outcome(card: Card | None, price: Decimal | None) -> str:
    if card is None:
        return MISSED
    single_price = None if card.is_range else card.price
    if single_price == price:
        return RIGHT
    return WITHHELD if single_price is None else WRONG


def judged_cards(page: SavedPage, labels: ShopLabels | None) -> Iterator[tuple[str, str]]:
    """Give each card's outcome, with a line that describes it."""
    cards = {_path(card.url): card for card in read_category(page.body, page.url, PageHints()).cards}
    prices = labelled_prices(page, labels) if labels else {}
    for path, price in prices.items():
        card = cards.get(path)
        yield outcome(card, price), f"{path} shows {price or 'a range'}, read as {card and card.price}"
    for path, card in cards.items():
        if path not in prices and card.price and not card.is_range:
            yield UNLABELLED, f"{path} read as {card.price}"


def summary(counts: Counter[str]) -> str:
    labelled = counts.total() - counts[UNLABELLED]
    others = ", ".join(f"{counts[name]} {name}" for name in (WITHHELD, MISSED, WRONG, UNLABELLED))
    return f"{labelled} cards, {counts[RIGHT]} {RIGHT} ({counts[RIGHT] / (labelled or 1):.1%}), {others}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--faults", action="store_true", help="list the faults, except at the shops set aside")
    options = parser.parse_args()
    selectors = tomllib.loads(Path(__file__).with_name("card_labels.toml").read_text(encoding="utf-8"))
    shops = {host: ShopLabels(**labels) for host, labels in selectors.items()}
    by_host: defaultdict[str, Counter[str]] = defaultdict(Counter)
    by_part: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for page in load(options.folder / "index.json"):
        host = urlsplit(page.url).netloc
        labels = shops.get(host)
        is_set_aside = bool(labels and labels.set_aside)
        for result, description in judged_cards(page, labels):
            by_host[host][result] += 1
            by_part["Set aside" if is_set_aside else "The others"][result] += 1
            if options.faults and not is_set_aside and result in (WITHHELD, MISSED, WRONG):
                print(f"{result}: {host}{description}")
    for name, counts in (by_host | by_part | {"All": sum(by_host.values(), Counter[str]())}).items():
        print(f"{name}: {summary(counts)}")


if __name__ == "__main__":
    main()
