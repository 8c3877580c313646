"""A shop with category pages, whose cards can be made to say other things than its products' pages."""

import json
from dataclasses import dataclass, replace

from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.model.product import Product
from tests.support.builders import gtin
from tests.support.server import Reply


@dataclass(frozen=True)
class Good:
    number: int
    price: int
    title: str
    in_stock: bool = True
    was_price: int | None = None
    badge: str = ""  # a promotion, on its page and its card


def pesos(amount):
    return f"${amount:,}".replace(",", ".")


class Aisles:
    """Goods are at /p/goodN. `aisles` has the numbers that each category shows, ten to a page."""

    def __init__(self, shop, count=30, has_sitemap=True):
        self.shop = shop
        self.goods = {n: Good(n, 10_000 + 100 * n, f"Hervidor modelo {n}") for n in range(count)}
        self.aisles = {"/cocina": list(self.goods)}
        self.cards = {}  # by number: a Good that its card shows instead, or its card's whole HTML
        self.has_sitemap = has_sitemap
        self.card_folder = "/p"
        self.rules = ""
        self.lastmods = {}
        self.publish()

    def change(self, number, **changes):
        self.goods[number] = replace(self.goods[number], **changes)
        self.publish()

    def freeze_cards(self):
        self.cards = dict(self.goods)

    def publish(self):
        pages = {f"/p/good{n}": self._page(good) for n, good in self.goods.items()}
        if self.has_sitemap:
            self.shop.publish(pages, self.rules, self.lastmods)
        else:
            self.shop.replies |= pages
            self.shop.robots(self.rules, sitemap=None)
        menu = "".join(f'<a href="{path}">Pasillo</a>' for path in self.aisles)
        self.shop.replies["/"] = Reply(f"<html><title>Lila</title><nav>{menu}</nav></html>")
        for path, numbers in self.aisles.items():
            for page, start in enumerate(range(0, len(numbers), 10), 1):
                following = f"{path}?page={page + 1}" if start + 10 < len(numbers) else None
                address = path if page == 1 else f"{path}?page={page}"
                self.shop.replies[address] = self.category(numbers[start : start + 10], following)

    def category(self, numbers, following=None):
        cards = "".join(self._card(self.cards.get(n, self.goods[n])) for n in numbers)
        more = f'<a rel="next" href="{following}">Siguiente</a>' if following else ""
        return Reply(f"<html><title>Pasillo</title><main><h1>Pasillo</h1><ul>{cards}</ul>{more}</main></html>")

    def _card(self, good):
        if isinstance(good, str):
            return good
        stock = "<button>Agregar</button>" if good.in_stock else "<span>Agotado</span>"
        link = f'<a href="{self.card_folder}/good{good.number}"><h2>{good.title}</h2></a>'
        return (
            f'<li class="product">{link}<span class="price">{pesos(good.price)}</span><p>{good.badge}</p>{stock}</li>'
        )

    def _page(self, good):
        offer = {"@type": "Offer", "price": good.price, "priceCurrency": "CLP"}
        offer["availability"] = "InStock" if good.in_stock else "OutOfStock"
        markup = {"@type": "Product", "name": good.title, "sku": f"S{good.number:03}", "offers": offer}
        markup["gtin"] = gtin(good.number + 1)
        was = f"<del>{pesos(good.was_price)}</del> " if good.was_price else ""
        return Reply(
            f'<html><head><script type="application/ld+json">{json.dumps(markup)}</script></head>'
            f'<body><h1>{good.title}</h1><p class="price">{was}{pesos(good.price)}</p><p>{good.badge}</p></body></html>'
        )

    def compare(self, market, numbers=None):
        """Have these goods, or all of them, matched to products of ours."""
        numbers = self.goods if numbers is None else numbers
        match_all(market.context, [Product(sku=f"A{n}", title=f"Nuestro {n}", gtin=gtin(n + 1)) for n in numbers])

    def goods_asked_for(self):
        return [int(path.removeprefix("/p/good")) for path in self.shop.paths("/p/good")]
