"""What an invented shop on a platform sells: products with variants, a few for the demo or thousands to measure."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import cycle

from pricedawn.demo.market import Good, Shop, Tag, all_goods, example_gtin, slug_of

_SIZE = re.compile(r"(.*) (\d+ (?:ml|g))")


@dataclass(frozen=True, kw_only=True)
class Variant:
    id: int
    option: str | None  # None for a product's only one
    sku: str
    gtin: str | None
    tag: Tag


@dataclass(frozen=True, kw_only=True)
class Ware:
    id: int
    title: str
    brand: str
    slug: str
    variants: tuple[Variant, ...]

    @property
    def description(self) -> str:
        return f"{self.title}. Producto original y sellado."


@cache
def wares_of(shop: Shop, nights_ago: int) -> list[Ware]:
    """The demo's goods. Sizes of one thing are variants of one product."""
    families: dict[str, list[Good]] = defaultdict(list)
    for good in shop.goods():
        sized = _SIZE.fullmatch(good.title)
        families[sized[1] if sized else good.title].append(good)
    wares = []
    for name, goods in families.items():
        title = name if len(goods) > 1 else goods[0].title
        variants = tuple(
            Variant(
                id=5000 + good.number,
                option=good.title.removeprefix(title).strip() or None,
                sku=f"{shop.key[:2].upper()}-{good.number:03}",
                gtin=good.gtin if shop.barcodes else None,
                tag=shop.tag(good, nights_ago),
            )
            for good in goods
        )
        wares.append(
            Ware(id=goods[0].number, title=title, brand=goods[0].brand, slug=slug_of(title), variants=variants)
        )
    return wares


def many_wares(count: int) -> list[Ware]:
    """Every fifth has two sizes, and every seventh is on sale."""
    wares = []
    for number, good in zip(range(1, count + 1), cycle(all_goods())):
        title, price = f"{good.title} Serie {number}", good.price + 10 * number
        variants = tuple(
            Variant(
                id=10**6 + 10 * number + place,
                option=option,
                sku=f"S{number}-{place}",
                gtin=example_gtin(10**6 + 10 * number + place),
                tag=Tag(price * (place + 1), price * (place + 2) if number % 7 == 0 else None, in_stock=True),
            )
            for place, option in enumerate(("Mediano", "Grande") if number % 5 == 0 else (None,))
        )
        wares.append(Ware(id=number, title=title, brand=good.brand, slug=slug_of(title), variants=variants))
    return wares
