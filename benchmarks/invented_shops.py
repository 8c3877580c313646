"""Invented markets of several shops, each with its own way of writing titles and of setting prices.

They give the matcher's prior its only examples of goods sold by weight, and of a market with more than two shops.
Names are random syllables, mixed with a few words from the matcher's own lists, so that its rules have their say.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from invented_market import COLOURS, FLAVOURS, SIZES, SYLLABLES
from labelled_sets import LabelledMarket

from pricedawn.match.item import Item
from pricedawn.match.market import MarketItems, ShopItems
from pricedawn.model.gtin import Gtin

KNOWN_VARIANTS = [
    FLAVOURS,
    FLAVOURS,
    COLOURS,
    ["light", "sin azucar", "integral", "sin sal", "doble", "intenso", "kids"],
    ["hombre", "mujer", "kids", "intense"],
    ["entero", "descremado", "sin lactosa"],
    ["claro", "medio", "oscuro", "con color"],
    ["liquido", "polvo", "crema", "repuesto"],
    ["1", "2", "3", "4", "10", "20", "30", "50"],
    ["talle p", "talle m", "talle g", "xg"],
    [],
    [],
    [],
    [],
]
KNOWN_ASIDES = ["crema", "liquido", "polvo", "lata", "blanco", "queso", "chocolate", "adulto", "dia", "light", "24"]
RARE_ASIDES = ["repuesto", "estuche", "+ vitamina", "sin sal", "intenso", "mujer", "soporte", "2 en 1", "x 2"]


@dataclass(frozen=True, kw_only=True)
class Aisle:
    nouns: list[str]  # each shop has its favourite
    asides: list[str]  # true of many products, and mentioned by whim
    variants: list[str]
    sizes: list[int]
    unit: str
    price: float


@dataclass(frozen=True, kw_only=True)
class Good:
    number: int
    aisle: Aisle
    brand: str | None  # None for a shop's own label
    line: list[str]
    variant: list[str]
    asides: list[str]
    size: int
    price: float
    popularity: float


@dataclass(frozen=True, kw_only=True)
class Style:
    """How one shop writes and prices. Most figures are chances."""

    name: str
    stocks: float
    wordiness: float
    slips: float  # of leaving out what tells a product from the next
    drops_brand: float
    drops_size: float
    shortens: float
    brand_field: bool
    price_noise: float
    discounts: list[float]  # each brand has one of them
    priced: float


class InventedShops:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._common = [self._word() for _ in range(300)]
        self._own_words: dict[tuple[str, str], str] = {}

    def market(self, goods: int, *, barcoded: int, hidden: int) -> LabelledMarket:
        """Make our shop, some rivals that show barcodes and some that hide them."""
        styles = [self._style() for _ in range(1 + barcoded + hidden)]
        lists: list[list[Item]] = [[] for _ in styles]
        sellers: dict[int, list[tuple[int, str]]] = {}
        for good in self._goods(goods):
            for shop, style in enumerate(styles):
                likes_brand = random.Random(f"{style.name}{good.brand}").uniform(0.4, 1.5)
                if self._random.random() < style.stocks * good.popularity * likes_brand:
                    item = self._listed(good, style)
                    number = good.number * 10 + (0 if good.brand else shop)
                    if barcoded and shop <= barcoded:
                        item.gtin = Gtin(f"0779{number:010}")
                    lists[shop].append(item)
                    sellers.setdefault(number, []).append((shop, item.key))
        shops = [ShopItems(site=style.name, items=items) for style, items in zip(styles[1:], lists[1:], strict=True)]
        return LabelledMarket(
            name="invented",
            items=MarketItems(ours=lists[0], shops=shops),
            true={(first, second) for some in sellers.values() for _, first in some for _, second in some},
        )

    def _style(self) -> Style:
        rand = self._random
        return Style(
            name=self._word(),
            stocks=rand.uniform(0.35, 0.85),
            wordiness=rand.uniform(0.2, 0.75),
            slips=rand.choice([0.3, 0.6, 1, 1.6]),
            drops_brand=rand.choice([0.01, 0.02, 0.05, 0.2]),
            drops_size=rand.choice([0.02, 0.05, 0.15]),
            shortens=rand.choice([0.01, 0.03, 0.1]),
            brand_field=rand.random() < 0.35,
            price_noise=rand.choice([0.005, 0.04, 0.08, 0.12, 0.2]),
            discounts=rand.choice([[1], [1], [1, 1, 0.8, 0.7, 0.6]]),
            priced=rand.choice([0, 0.9, 1, 1, 1, 1]),
        )

    def _goods(self, count: int) -> Iterator[Good]:
        rand = self._random
        brands = [self._word() + rand.choice(["", "", f" {self._word()}"]) for _ in range(count // 20 + 5)]
        number = 0
        while number < count:
            aisle = self._aisle()
            for brand in [*rand.sample(brands, rand.randint(2, 5)), None]:
                for good in self._range_of(brand, aisle, number):
                    number += 1
                    yield good

    def _aisle(self) -> Aisle:
        rand = self._random
        known = rand.choice(KNOWN_VARIANTS)
        invented = [self._name(rand.choice([1, 1, 1, 2])) for _ in range(rand.randint(3, 6))]
        asides = [rand.choice([self._name(1), self._name(1), self._name(2)]) for _ in range(rand.randint(3, 8))]
        return Aisle(
            nouns=[self._name(rand.choice([1, 1, 2])) for _ in range(rand.choice([1, 1, 2]))],
            asides=[*asides, rand.choice(KNOWN_ASIDES)],
            variants=rand.sample(known, min(len(known), 5)) + invented,
            sizes=rand.sample(SIZES, rand.randint(2, 4)),
            unit=rand.choice(["g", "g", "g", "ml", "ml", "ml", "unidades", "ml edp"]),
            price=rand.lognormvariate(7, 1),
        )

    def _range_of(self, brand: str | None, aisle: Aisle, number: int) -> Iterator[Good]:
        rand = self._random
        for place in range(rand.choice([1, 1, 2, 2, 3, 4])):
            line = self._name(rand.choice([0, 0, 1] if place == 0 else [1, 1, 2])).split()
            price = aisle.price * rand.lognormvariate(0, 0.35)
            asides = rand.sample(aisle.asides, rand.randint(1, 4))
            sizes = rand.sample(aisle.sizes, rand.choice([1, 1, 2]))
            price_spread = rand.choice([0, 0, 0.1])
            popularity = rand.uniform(0.5, 1.3)
            for variant in rand.sample(["", "", *aisle.variants], rand.choice([1, 1, 2, 3, 4])):
                own = [rand.choice(RARE_ASIDES) if rand.random() < 0.05 else self._name(1)]
                for size in sizes:
                    number += 1
                    yield Good(
                        number=number,
                        aisle=aisle,
                        brand=brand,
                        line=line,
                        variant=[variant] if variant else [],
                        asides=asides + self._some(own, 0.4),
                        size=size,
                        price=price * (size / 300) ** 0.8 * rand.lognormvariate(0, price_spread),
                        popularity=popularity,
                    )

    def _listed(self, good: Good, style: Style) -> Item:
        rand = self._random
        aisle = good.aisle
        brand = good.brand or style.name
        names = [
            *self._some([brand], 1 - style.drops_brand),
            " ".join(self._some(good.line, 1 - 0.1 * style.slips)),
            *self._some(good.variant, 1 - 0.05 * style.slips),
        ]
        if rand.random() < 0.4:
            rand.shuffle(names)
        favourite = random.Random(style.name + aisle.nouns[0]).choice(aisle.nouns)
        words = [*self._some([favourite if rand.random() < 0.85 else rand.choice(aisle.nouns)], 0.94), *names]
        for aside in good.asides:
            fondness = random.Random(style.name + aside).choice([0.2, 1, 1.5])
            if rand.random() < style.wordiness * fondness:
                words.insert(rand.choice([1, len(words)]), aside)
        words += self._some([self._name(1)], 0.1)
        words = [self._written(word, style) for word in " ".join(words).split()]
        if rand.random() > style.drops_size:
            words.append(f"{good.size} {aisle.unit}")
        return Item(
            key=f"{style.name}-{good.number}",
            title=" ".join(words),
            brand=brand if style.brand_field else None,
            price=self._price(good, style) if rand.random() < style.priced else None,
        )

    def _price(self, good: Good, style: Style) -> float:
        discount = random.Random(f"{good.brand}{style.name}").choice(style.discounts)
        of_the_line = random.Random(f"{style.name}{good.brand}{good.line}{good.size}").gauss(0, style.price_noise)
        offer = self._random.lognormvariate(0, 0.3) if self._random.random() < 0.12 else 1
        return good.price * discount * offer * self._random.lognormvariate(of_the_line, style.price_noise / 3)

    def _written(self, word: str, style: Style) -> str:
        if random.Random(word + style.name).random() < 0.025 * style.slips and word.isalpha():
            return self._own_words.setdefault((style.name, word), self._word())
        slip = self._random.random()
        if slip < style.shortens:
            return word[: self._random.randint(3, 5)]
        if slip > 0.99:
            return word[:3] + word[4:]
        return word

    def _some(self, words: list[str], chance: float) -> list[str]:
        return [word for word in words if self._random.random() < chance]

    def _name(self, length: int) -> str:
        return " ".join(self._random.choice([self._word(), self._random.choice(self._common)]) for _ in range(length))

    def _word(self) -> str:
        return "".join(self._random.choices(SYLLABLES, k=self._random.choice([3, 3, 4])))
