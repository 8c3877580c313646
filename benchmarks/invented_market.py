"""Two invented shops that stock overlapping parts of one world of products, and each write titles their own way.

Names are made of random syllables. They give the speed benchmark its sizes, and the matcher's weights their only
examples of goods sold by weight, where brands, lines and flavours make many look-alikes.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from pricedawn.match.item import Item

SYLLABLES = [start + vowel for start in [*"bcdfglmnprstvz", "br", "tr", "ch", "pl"] for vowel in "aeiou"]
FLAVOURS = ["limon", "naranja", "frutilla", "vainilla", "chocolate", "coco", "menta", "durazno", "miel", "queso"]
COLOURS = ["black", "white", "red", "blue", "silver", "green"]
SIZES = [50, 80, 100, 120, 150, 200, 250, 300, 350, 400, 500, 750, 900, 1000, 1500]


@dataclass(frozen=True)
class Category:
    nouns: list[str]  # each shop has its favourite
    asides: list[str]  # true of many products, and mentioned by whim
    variants: list[str]
    sizes: list[int]
    unit: str | None  # None for devices, which have model codes instead
    price: float


@dataclass(frozen=True)
class Thing:
    category: Category
    brand: str | None  # None for a shop's own label
    line: list[str]
    variant: list[str]
    asides: list[str]
    size: int
    code: str
    price: float


class Market:
    def __init__(self, seed: int, devices: float = 0.0, slips: float = 1.0, mpns: float = 0.0) -> None:
        """`slips` scales how often a title leaves out what tells its product from the next.

        `mpns` is the share of devices whose brand and MPN are given in fields of their own.
        """
        self._slips, self._mpns = slips, mpns
        self._random, self._devices = random.Random(seed), devices
        self._common = [self._word() for _ in range(400)]

    def lists(self, products: int, offers: int, overlap: float) -> tuple[list[Item], list[Item], set[tuple[str, str]]]:
        """Our items, theirs, and the true pairs. `overlap` is the share of ours that they sell too."""
        shared = round(products * overlap)
        total = products + offers - shared
        ours, theirs, true = [], [], set()
        labels = self._word(), self._word()
        for number, thing in enumerate(self._things(total)):
            left = total - number
            draw = self._random.random() * left
            both = draw < shared - len(true)
            mine = both or draw < products - len(ours)
            if both and not thing.brand:  # an own label has a twin next door, which is another product
                shared -= 1
            elif both:
                true.add((f"p{number}", f"o{number}"))
            if mine:
                ours.append(self._listed(f"p{number}", thing, 0, labels[0]))
            if both or not mine:
                theirs.append(self._listed(f"o{number}", thing, 1, labels[1]))
        return ours, theirs, true

    def _things(self, count: int) -> Iterator[Thing]:
        rand, made = self._random, 0
        brands = [self._word() + rand.choice(["", "", f" {self._word()}"]) for _ in range(count // 20 + 5)]
        while True:
            category = self._category()
            for brand in [*rand.sample(brands, min(rand.randint(2, 9), len(brands))), None]:
                for thing in self._range_of(brand, category):
                    if made == count:
                        return
                    made += 1
                    yield thing

    def _category(self) -> Category:
        rand = self._random
        device = rand.random() < self._devices
        known = COLOURS if device else rand.choice([FLAVOURS, []])
        return Category(
            nouns=[self._word() for _ in range(rand.choice([1, 1, 1, 2]))] * 2,
            asides=[rand.choice([self._word(), rand.choice(self._common)]) for _ in range(rand.randint(2, 7))],
            variants=rand.sample(known, min(len(known), 5)) + [self._word() for _ in range(rand.randint(3, 6))],
            sizes=rand.sample(SIZES, rand.randint(2, 4)),
            unit=None if device else rand.choice(["g", "ml"]),
            price=rand.lognormvariate(7, 1),
        )

    def _range_of(self, brand: str | None, category: Category) -> Iterator[Thing]:
        rand = self._random
        for place in range(rand.choice([1, 1, 2, 2, 3, 4])):
            words = rand.choice([0, 0, 1] if place == 0 else [1, 1, 2])
            line = [rand.choice([self._word(), rand.choice(self._common)]) for _ in range(words)]
            price = category.price * rand.lognormvariate(0, 0.35)
            asides = rand.sample(category.asides, rand.randint(1, 2))
            sizes = rand.sample(category.sizes, rand.choice([1, 1, 2]))
            for variant in rand.sample(["", *category.variants], rand.choice([1, 1, 2, 3, 4])):
                for size in sizes if category.unit else sizes[:1]:
                    code = f"{self._word()[:2]}-{rand.randrange(100, 9999)}{self._word()[0]}".upper()
                    cost = price * (size / 300) ** 0.8 * rand.lognormvariate(0, 0.05)
                    yield Thing(category, brand, line, variant.split(), asides, size, code, cost)

    def _listed(self, key: str, thing: Thing, shop: int, own_label: str) -> Item:
        rand, category = self._random, thing.category
        names = [
            *self._some([thing.brand or own_label], 1 - 0.04 * self._slips),
            *self._some(thing.line, 1 - 0.12 * self._slips),
            *self._some(thing.variant, 1 - 0.05 * self._slips),
        ]
        rand.shuffle(names)
        words = [
            *self._some([category.nouns[shop if rand.random() < 0.8 else 1 - shop]], 0.96),
            *self._some(thing.asides, 0.35 + 0.2 * shop),
            *names,
            *self._some([rand.choice([self._word(), *rand.sample(self._common, 3)])], 0.12),
        ]
        words = [self._written(word) for word in words]
        brand = mpn = None
        if not category.unit:
            if self._mpns and rand.random() < self._mpns:
                # Some shops put a stock number of their own there.
                brand, mpn = thing.brand or own_label, thing.code if rand.random() < 0.9 else str(rand.getrandbits(24))
            words += self._some([thing.code.replace("-", "-" * shop)], 0.4 if mpn else 0.8)
        elif rand.random() < 0.93:
            words.append(f"{thing.size}{' ' * shop}{category.unit}")
        price = thing.price * rand.lognormvariate(0, rand.choice([0.04, 0.12, 0.3]))
        title = " ".join(words).title()
        return Item(key=key, title=title, brand=brand, mpn=mpn, price=price if rand.random() < 0.8 else None)

    def _some(self, words: list[str], chance: float) -> list[str]:
        return [word for word in words if self._random.random() < chance]

    def _written(self, word: str) -> str:
        slip = self._random.random()
        if slip < 0.03:
            return word[: self._random.randint(2, 5)]
        return word[:3] + word[4:] if slip < 0.04 else word

    def _word(self) -> str:
        return "".join(self._random.choices(SYLLABLES, k=self._random.choice([3, 3, 4])))
