"""Invented shops whose lives are seeded: what each sells on each night, and at what price."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import count
from random import Random

from stdnum import ean

from benchmarks.simulator.scripts import SCRIPTS, Script

FIRST_DAY = date(2030, 1, 1)
SYNTAXES = ("json_ld", "microdata", "open_graph")
_SYLLABLES = ("lu", "ve", "so", "ta", "mi", "bro", "ne", "ca", "di", "po")


def barcode(number: int) -> str:
    body = f"952{1_000_000 + number:09}"
    return body + ean.calc_check_digit(body)


def usual_price(number: int) -> int:
    """Our own price, around which the rivals' are drawn."""
    return Random(number).randrange(50, 900) * 100


def title_of(number: int) -> str:
    brand = _SYLLABLES[number % 97 // 10].title() + _SYLLABLES[number % 97 % 10] + "ra"
    return f"{brand} Modelo K{number}X {50 + number % 9 * 50} ml"


@dataclass
class Item:
    number: int  # the product's, the same in every shop
    place: int  # makes its address and its SKU, which a successor takes over
    regular: int
    changed_on: date
    in_stock: bool = True
    sale_nights: int = 0
    moves: int = 0

    @property
    def slug(self) -> str:
        return f"k{self.place}x{'-nuevo' * self.moves}"

    @property
    def sku(self) -> str:
        return f"S{self.place}"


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
        self._own_numbers = count((self.index + 1) * 100_000)
        self._dropped: set[int] = set()

    @property
    def script(self) -> Script:
        return SCRIPTS[self.index % len(SCRIPTS)]

    @property
    def name(self) -> str:
        return f"shop{self.index:02}"

    @property
    def syntax(self) -> str:
        return SYNTAXES[(self.index + self.themes) % len(SYNTAXES)]

    def stock_up(self, pages: int, compared: int) -> None:
        """Fill the shop. One that forbids bots sells nothing of ours, since nobody could know its prices."""
        if "forbids_bots" in self.script.habits:
            compared = 0
        for number in self.luck.sample(self.catalogue, compared):
            self._add(number)
        for _ in range(pages - compared):
            self._add(next(self._own_numbers))

    def price(self, item: Item) -> int:
        if "sale" in self.events:
            return round(item.regular * 0.6)
        if item.sale_nights:
            return round(item.regular * 0.8)
        return item.regular

    def title(self, item: Item) -> str:
        title = title_of(item.number)
        if "own_titles" in self.events:
            return title.replace(" Modelo", "").replace(" ml", "ml").upper()
        return title

    def barcode(self, item: Item) -> str:
        is_a_successor = item.number != item.place
        if "no_barcodes" in self.events or is_a_successor:
            return ""
        return barcode(item.number)

    def path(self, item: Item) -> str:
        section = "outlet" if item.place % 5 == 0 else "p"
        country = "/es-cl" if "countries" in self.script.habits else ""
        return f"{country}/{section}/{item.slug}"

    def lastmod(self, item: Item) -> date | None:
        return {"honest": item.changed_on, "always_today": self.day, "frozen": FIRST_DAY}.get(self.script.lastmod)

    def live(self, night: int) -> None:
        """Make the changes of one night."""
        before = self.events
        self.day = FIRST_DAY + timedelta(days=night)
        self.events = self.script.events_on(night, self.nights)
        if "new_theme" in self.events:
            self.themes += 1
        all_changed = "sale" in before ^ self.events or "new_theme" in self.events
        for item in list(self.items.values()):
            if self._change(item) or all_changed:
                item.changed_on = self.day
        if "successors" in self.events:
            for number in [number for number in self.items if number in self.catalogue][:2]:
                self._give_way_to_successor(self.items[number])

    def _change(self, item: Item) -> bool:
        before = (item.regular, item.in_stock, bool(item.sale_nights), item.moves)
        roll = self.luck.random()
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
                self.redirects[self.path(item)] = item.number
            item.moves += 1
        return before != (item.regular, item.in_stock, bool(item.sale_nights), item.moves)

    def _replace(self, item: Item) -> None:
        """Drop the item, and add another at an address of its own."""
        self._drop(item)
        unsold = [number for number in self.catalogue if number not in self.items and number not in self._dropped]
        if item.number in self.catalogue and unsold:
            self._add(self.luck.choice(unsold))
        else:
            self._add(next(self._own_numbers))

    def _give_way_to_successor(self, item: Item) -> None:
        """Put a cheaper product with no barcode at the item's address, under its SKU."""
        self._drop(item)
        number = next(self._own_numbers)
        self.items[number] = Item(number, item.place, item.regular // 2, self.day, moves=item.moves)

    def _drop(self, item: Item) -> None:
        del self.items[item.number]
        self._dropped.add(item.number)

    def _add(self, number: int) -> None:
        self.items[number] = Item(number, number, self._some_price(number), self.day)

    def _some_price(self, number: int) -> int:
        return round(usual_price(number) * self.luck.uniform(0.92, 1.25) / 10) * 10
