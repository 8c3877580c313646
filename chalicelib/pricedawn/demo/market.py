"""An invented market: its goods, its shops, and what each charges on each night. The same on every run."""

import csv
import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from random import Random

from stdnum import ean

_NOT_SOLD_BY_US = 4  # the last goods of the file
_BOUGHT_DEAR = {9: 46_000, 10: 9_900}  # by good: costs too high to win with, so there is something to renegotiate
FREE_SHIPPING_FROM = 35_000  # at every shop, as their banners say


@dataclass(frozen=True)
class Good:
    number: int
    brand: str
    name: str
    category: str
    price: int  # ours, in Chilean pesos

    @property
    def title(self) -> str:
        return f"{self.brand} {self.name}"

    @property
    def cost(self) -> int:
        """What we pay for it, or would."""
        if self.number in _BOUGHT_DEAR:
            return _BOUGHT_DEAR[self.number]
        return int(round(self.price / 1.19 * Random(self.number).uniform(0.55, 0.8), -1))

    def our_price(self, nights_ago: int) -> int:
        """What we asked on that night. We changed about one price in four, some days ago."""
        luck = Random(f"we price {self.number}")
        if nights_ago < luck.randrange(3, 42):
            return self.price
        return _shelf_price(self.price * luck.choice((0.95, 1.06, 1.1)))

    @property
    def gtin(self) -> str:
        return example_gtin(7_000_100 + self.number)

    @property
    def slug(self) -> str:
        return slug_of(self.title)


@dataclass(frozen=True)
class Tag:
    """A shop's price tag on one night."""

    price: int
    was_price: int | None
    in_stock: bool
    two_for_one: bool = False
    card_price: int | None = None


@dataclass(frozen=True, kw_only=True)
class Shop:
    key: str
    name: str
    colour: str
    level: float = 1  # its prices over ours
    platform: str | None = None  # which then decides the next two
    syntax: str = "json_ld"  # or microdata, or open_graph
    path: str = "/{}"  # of a product page
    barcodes: bool = True
    forbids_bots: bool = False
    pages_before_429: int | None = None  # on the last night
    shipping: int | None = None  # None: the merchant has not found it out
    two_for_one_on: str | None = None  # a category; some of its goods join on the last night
    card_prices_on: str | None = None  # a category

    def goods(self) -> list[Good]:
        return [good for good in all_goods() if Random(f"{self.key} sells {good.number}").random() < 0.6]

    def tag(self, good: Good, nights_ago: int) -> Tag:
        luck = Random(f"{self.key} prices {good.number}")
        regular = good.price if luck.random() < 0.2 else good.price * self.level * luck.uniform(0.93, 1.1)
        if nights_ago >= luck.randrange(1, 30):
            regular *= luck.choice((0.95, 1.04, 1.08))
        sale_began, sold_out = luck.randrange(-4, 70), luck.randrange(-4, 90)
        in_stock = not sold_out - 4 <= nights_ago <= sold_out
        if sale_began - 4 <= nights_ago <= sale_began:
            return Tag(_shelf_price(regular * 0.85), _shelf_price(regular), in_stock)
        two_for_one = good.category == self.two_for_one_on and (nights_ago == 0 or (good.number % 2 and nights_ago < 6))
        card_price = _shelf_price(regular * 0.88) if good.category == self.card_prices_on else None
        return Tag(_shelf_price(regular), None, in_stock, two_for_one=bool(two_for_one), card_price=card_price)


SHOPS = (
    Shop(
        key="lila",
        name="Perfumería Lila",
        colour="#7a4fa3",
        syntax="json_ld",
        path="/products/{}",
        level=1.03,
        shipping=2990,
        two_for_one_on="Cuerpo",
    ),
    Shop(
        key="faro",
        name="Farmacia El Faro",
        colour="#0b7a6b",
        syntax="microdata",
        path="/{}.html",
        level=1.06,
        shipping=3490,
        card_prices_on="Cabello",
    ),
    Shop(
        key="duna",
        name="Duna Belleza",
        colour="#b5651d",
        syntax="open_graph",
        path="/p/{}",
        level=1.02,
        barcodes=False,
        shipping=2990,
    ),
    Shop(
        key="rayo",
        name="Rayo Outlet",
        colour="#c62828",
        syntax="json_ld",
        path="/{}/p",
        level=1.0,
        pages_before_429=2,
    ),
    Shop(
        key="torre",
        name="Almacenes Torre",
        colour="#263859",
        syntax="json_ld",
        path="/item/{}",
        level=1.0,
        forbids_bots=True,
    ),
    Shop(key="nube", name="Nube Cosmética", colour="#2f6fb3", platform="shopify", level=1.08, shipping=2490),
    Shop(key="olivo", name="Botica del Olivo", colour="#5f7a1f", platform="woocommerce", level=1.1, shipping=3990),
)


@cache
def all_goods() -> list[Good]:
    rows = csv.DictReader((files("pricedawn.demo") / "goods.csv").read_text(encoding="utf-8").splitlines())
    return [Good(n, row["brand"], row["name"], row["category"], int(row["price"])) for n, row in enumerate(rows, 1)]


def our_goods() -> list[Good]:
    return all_goods()[:-_NOT_SOLD_BY_US]


def example_gtin(number: int) -> str:
    body = f"952{number:09}"  # GS1 keeps 952 for examples
    return body + ean.calc_check_digit(body)


def slug_of(title: str) -> str:
    return re.sub(r"\W+", "-", unicodedata.normalize("NFKD", title.lower()).encode("ascii", "ignore").decode())


def _shelf_price(amount: float) -> int:
    return round((amount + 10) / 100) * 100 - 10
