"""Invented shops whose lives are seeded, and what happens to them on which night."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import count
from random import Random

from stdnum import ean

FIRST_DAY = date(2030, 1, 1)
COMPARED_SHARE = 20  # one page in this many is behind a comparison
SYNTAXES = ("json_ld", "microdata", "open_graph")

# What befalls each shop: (event, when as a share of the run, for how many nights).
SCRIPTS = (
    {"lastmod": "honest", "events": (("sale", 0.25, 3), ("move_with_redirects", 0.5, 1), ("pages_fail", 0.8, 2))},
    {"lastmod": "always_today", "events": (("down", 0.2, 4), ("new_theme", 0.55, 1), ("wrong_prices", 0.75, 2))},
    {"lastmod": "frozen", "events": (("rate_limit", 0.15, 5), ("move", 0.6, 1), ("no_barcodes", 0.8, 2))},
    {"lastmod": "absent", "events": (("blank_pages", 0.15, 2), ("stricter_robots", 0.4, 6), ("new_theme", 0.85, 1))},
)


def barcode(number: int) -> str:
    body = f"952{1_000_000 + number:09}"
    return body + ean.calc_check_digit(body)


def usual_price(number: int) -> int:
    return Random(number).randrange(50, 900) * 100


@dataclass
class Item:
    number: int  # the product's, the same in every shop
    regular: int
    changed_on: date
    in_stock: bool = True
    sale_nights: int = 0
    moves: int = 0

    @property
    def title(self) -> str:
        return f"Marca{self.number % 97} Modelo K{self.number}X {50 + self.number % 9 * 50} ml"

    @property
    def path(self) -> str:
        return f"/{'outlet' if self.number % 5 == 0 else 'p'}/k{self.number}x{'-nuevo' * self.moves}"


@dataclass
class Shop:
    index: int
    luck: Random
    nights: int
    catalogue: range
    items: dict[int, Item] = field(default_factory=dict)
    redirects: dict[str, int] = field(default_factory=dict)
    day: date = FIRST_DAY
    events: frozenset[str] = frozenset()
    themes: int = 0

    def __post_init__(self) -> None:
        self._script = SCRIPTS[self.index % len(SCRIPTS)]
        self._own_numbers = count((self.index + 1) * 100_000)
        self._dropped: set[int] = set()

    @property
    def name(self) -> str:
        return f"shop{self.index}"

    @property
    def syntax(self) -> str:
        return SYNTAXES[(self.index + self.themes) % len(SYNTAXES)]

    def stock_up(self, pages: int) -> None:
        compared = self.luck.sample(self.catalogue, pages // COMPARED_SHARE)
        for number in (*compared, *(next(self._own_numbers) for _ in range(pages - len(compared)))):
            self._add(number)

    def price(self, item: Item) -> int:
        share = 0.6 if "sale" in self.events else 0.8 if item.sale_nights else 1
        return round(item.regular * share)

    def lastmod(self, item: Item) -> date | None:
        return {"honest": item.changed_on, "always_today": self.day, "frozen": FIRST_DAY}.get(self._script["lastmod"])

    def can_be_read(self, item: Item | None) -> bool:
        closed = item and "stricter_robots" in self.events and item.path.startswith("/outlet/")
        return not closed and not self.events & {"down", "pages_fail"}

    def live(self, night: int) -> None:
        before, self.day = self.events, FIRST_DAY + timedelta(days=night)
        self.events = frozenset(
            event for event, when, length in self._script["events"] if 0 <= night - round(when * self.nights) < length
        )
        self.themes += "new_theme" in self.events
        for item in list(self.items.values()):
            if self._change(item) or "sale" in before ^ self.events or "new_theme" in self.events:
                item.changed_on = self.day

    def _change(self, item: Item) -> bool:
        before, roll = (item.regular, item.in_stock, bool(item.sale_nights), item.moves), self.luck.random()
        item.sale_nights = max(item.sale_nights - 1, 0)
        if roll < 0.01:
            item.regular = self._some_price(item.number)
        elif roll < 0.013:
            item.sale_nights = self.luck.randrange(2, 8)
        elif roll < (0.016 if item.in_stock else 0.2):
            item.in_stock = not item.in_stock
        elif roll > 0.998:
            self._replace(item)
        if self.events & {"move", "move_with_redirects"} and self.luck.random() < 0.3:
            if "move_with_redirects" in self.events:
                self.redirects[item.path] = item.number
            item.moves += 1
        return before != (item.regular, item.in_stock, bool(item.sale_nights), item.moves)

    def _replace(self, item: Item) -> None:
        self._dropped.add(self.items.pop(item.number).number)
        unsold = [number for number in self.catalogue if number not in self.items and number not in self._dropped]
        self._add(self.luck.choice(unsold) if item.number in self.catalogue and unsold else next(self._own_numbers))

    def _add(self, number: int) -> None:
        self.items[number] = Item(number, self._some_price(number), self.day)

    def _some_price(self, number: int) -> int:
        return round(usual_price(number) * self.luck.uniform(0.92, 1.25) / 10) * 10
