"""A simulated shop's answers, and its own log of who asked for what."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from benchmarks.simulator.scripts import LIST_LIES, SILENT_LIES
from benchmarks.simulator.world import Item, Shop
from pricedawn.demo import market
from pricedawn.demo.storefront import ShopAnswer
from pricedawn.demo.story import FRONTS
from pricedawn.demo.wares import Variant, Ware

STRICT_DELAY = 6
VAT = 0.19
LIST_PATHS = ("/products.json", "/wp-json/wc/store/v1/products")
CLOSED_SECTION = "/mayorista/"
ABROAD = "/es-ar/"

_AISLE = "/pasillo"
_CARDS_A_PAGE = 30
_TOLERATED_GAP = timedelta(seconds=3)
_NUMBER_IN_TITLE = re.compile(r"\bK(\d+)X\b")
_INSTEAD_OF_PAGES = {
    "pages_fail": ShopAnswer(b"", status=500),
    "firewall": ShopAnswer(b"Not Acceptable", status=406),
    "blocked": ShopAnswer(b"Forbidden", status=403),
    "javascript": ShopAnswer(b'<html><title>Tienda</title><div id="app"></div><script src="/app.js"></script></html>'),
    "maintenance": ShopAnswer(b"<html><title>En mantenimiento</title><h1>Volvemos pronto</h1></html>"),
    "country_page": ShopAnswer(b'<html><title>Tienda</title><h1>Elige tu zona</h1><a href="/">Chile</a></html>'),
}


@dataclass(frozen=True)
class Hit:
    at: datetime
    path: str
    status: int  # a 304 is logged as the 200 that it stands for


def numbers_in(text: str) -> list[int]:
    """Find the numbers of the products whose titles are in the text."""
    return [int(number) for number in _NUMBER_IN_TITLE.findall(text)]


class Website:
    """A shop with a sitemap and pages."""

    def __init__(self, shop: Shop, now: Callable[[], datetime]) -> None:
        self.shop = shop
        self.log: list[Hit] = []
        self.ever_listed = {"/", "/robots.txt", "/sitemap.xml"}
        self.shown: dict[tuple[int, date], int] = {}  # each price that it showed, by product and day
        self._now = now
        self._pages: dict[str, Item] = {}

    def open_for_the_night(self) -> None:
        self.log.clear()
        self._pages = {self.shop.path(item): item for item in self.shop.items.values()}
        self.ever_listed.update(self._listed_paths())

    def answer(self, origin: str, path: str) -> ShopAnswer:
        reply = self._refusal() or self._answer(origin, path)
        self.log.append(Hit(self._now(), path, reply.status))
        return reply

    def _refusal(self) -> ShopAnswer | None:
        events = self.shop.events
        if "down" in events:
            return ShopAnswer(b"", status=503)
        if "absurd_retry_after" in events:
            return ShopAnswer(b"", status=429, headers={"Retry-After": "1799200000"})
        if "rate_limit" in events and self.log and self._now() - self.log[-1].at < _TOLERATED_GAP:
            return ShopAnswer(b"", status=429)
        return None

    def _answer(self, origin: str, target: str) -> ShopAnswer:
        shop = self.shop
        path = target.partition("?")[0]
        if path == "/robots.txt":
            return ShopAnswer(f"User-agent: *\n{self._rules()}\nSitemap: {origin}/sitemap.xml\n".encode(), "text/plain")
        if path == "/sitemap.xml":
            return ShopAnswer(self._sitemap(origin).encode(), "application/xml")
        if path == "/":
            return ShopAnswer(b"<html><title>Tienda</title></html>")
        for event in shop.events & _INSTEAD_OF_PAGES.keys():
            return _INSTEAD_OF_PAGES[event]
        if path.startswith(CLOSED_SECTION):
            return ShopAnswer(b"Solo mayoristas", status=403)
        item = self._pages.get(path.replace(ABROAD, "/es-cl/"))
        if item:
            headers = {"ETag": '"v1"'} if "frozen_etag" in shop.events else {}
            return ShopAnswer(self._page(item, abroad=path.startswith(ABROAD)).encode(), headers=headers)
        if shop.redirects.get(path) in shop.items:
            return ShopAnswer(b"", status=301, headers={"Location": shop.path(shop.items[shop.redirects[path]])})
        return ShopAnswer(b"", status=404)

    def _rules(self) -> str:
        if "forbids_bots" in self.shop.events:
            return "Disallow: /"
        if "stricter_robots" in self.shop.events:
            return f"Disallow: /outlet/\nCrawl-delay: {STRICT_DELAY}"
        return ""

    def _listed_paths(self) -> list[str]:
        paths = list(self._pages)
        if "countries" in self.shop.events:
            paths = [path.replace("/es-cl/", ABROAD) for path in paths] + paths
        if "closed_section" in self.shop.events:
            paths += [f"{CLOSED_SECTION}lote-{number}" for number in range(len(self._pages) // 2)]
        return paths

    def _sitemap(self, origin: str) -> str:
        session = f"?osCsid={self.shop.day.toordinal() + 7**30:032x}" if "session_ids" in self.shop.events else ""
        rows = []
        for path in self._listed_paths():
            home_path = path.replace(ABROAD, "/es-cl/")
            item = self._pages.get(home_path)
            lastmod = item and self.shop.lastmod(item)
            versions = ""
            if item and "countries" in self.shop.events:
                for tag in ("es-ar", "es-cl"):
                    href = origin + home_path.replace("es-cl", tag)
                    versions += f'<xhtml:link rel="alternate" hreflang="{tag}" href="{href}"/>'
            rows.append(f"<url><loc>{origin}{path}{session}</loc><lastmod>{lastmod or ''}</lastmod>{versions}</url>")
        return f'<urlset xmlns:xhtml="http://www.w3.org/1999/xhtml">{"".join(rows)}</urlset>'

    def _page(self, item: Item, *, abroad: bool) -> str:
        shop = self.shop
        price = shop.price(item)
        if abroad:
            price = round(price * 0.7)
        visible = f"<del>${item.regular}</del> <ins>${price}</ins>" if price < item.regular else f"${price}"
        if "wrong_prices" in shop.events:  # a broken release: half the price in the markup, and none on the page
            price //= 2
            visible = ""
        if not abroad:
            self._note_shown(item, price)
        title = shop.title(item)
        facts = {"name": title, "sku": item.sku, "gtin13": shop.barcode(item)}
        offer = {"price": price, "priceCurrency": "CLP", "availability": "InStock" if item.in_stock else "OutOfStock"}
        head, markup = _markup(shop.syntax, facts, offer)
        return f'<html><head>{head}</head><body><h1>{title}</h1><p class="price">{visible}</p>{markup}</body></html>'

    def _note_shown(self, item: Item, price: int) -> None:
        """Note a price that the history must have. Behind a lying shortcut, it may never have reached us."""
        if not self.shop.events & (SILENT_LIES.keys() | LIST_LIES):
            self.shown[item.number, self.shop.day] = price


class WebsiteWithCards(Website):
    """A shop with category pages too. Its products' pages always tell the truth, and their cards may not."""

    def __init__(self, shop: Shop, now: Callable[[], datetime]) -> None:
        super().__init__(shop, now)
        self._cards: dict[int, str] = {}  # by product
        self.ever_listed.add(_AISLE)

    def open_for_the_night(self) -> None:
        super().open_for_the_night()
        kept = self._cards if "frozen_cards" in self.shop.events else {}
        self._cards = {number: kept.get(number) or self._card(item) for number, item in self.shop.items.items()}

    def _answer(self, origin: str, target: str) -> ShopAnswer:
        path, _, page = target.partition("?page=")
        if path == "/":
            return ShopAnswer(f'<html><title>Tienda</title><nav><a href="{_AISLE}">Todo</a></nav></html>'.encode())
        if "no_sitemap" in self.shop.events and path == "/robots.txt":
            return ShopAnswer(b"User-agent: *\n", "text/plain")
        if "no_sitemap" in self.shop.events and path == "/sitemap.xml":
            return ShopAnswer(b"", status=404)
        if path == _AISLE and not self.shop.events & _INSTEAD_OF_PAGES.keys():
            return ShopAnswer(self._category(int(page or 1)).encode())
        return super()._answer(origin, target)

    def _category(self, page: int) -> str:
        end = page * _CARDS_A_PAGE
        numbers = list(self._cards)[end - _CARDS_A_PAGE : end]
        for number in numbers:
            if number in self.shop.catalogue:  # a compared price needs its point, whether or not its page is read
                self._note_shown(self.shop.items[number], self.shop.price(self.shop.items[number]))
        cards = "".join(self._cards[number] for number in numbers)
        more = f'<a rel="next" href="{_AISLE}?page={page + 1}">Siguiente</a>' if end < len(self._cards) else ""
        return f"<html><title>Todo</title><main><h1>Todo</h1><ul>{cards}</ul>{more}</main></html>"

    def _card(self, item: Item) -> str:
        link = f'<a href="{self.shop.path(item)}"><h2>{self.shop.title(item)}</h2></a>'
        stock = "<button>Agregar</button>" if item.in_stock else "<span>Agotado</span>"
        return f'<li>{link}<span class="price">${self.shop.price(item)}</span>{stock}</li>'


class PlatformWebsite(Website):
    """A shop on a platform. Its pages always tell the truth, and its list may not."""

    def open_for_the_night(self) -> None:
        self.log.clear()
        shop = self.shop
        looks = market.Shop(key=shop.name, name=shop.name, colour="#000")
        on_pages = [self._ware(item) for item in shop.items.values()]
        in_list = [] if "empty_list" in shop.events else [self._as_listed(ware) for ware in on_pages]
        self._page_front = FRONTS[str(shop.script.platform)](looks, lambda: on_pages)
        self._list_front = FRONTS[str(shop.script.platform)](looks, lambda: in_list)
        for path in self._page_front.by_path():
            self.ever_listed.update((path, f"{path}.json"))
        self.ever_listed.update(("/meta.json", *LIST_PATHS))

    def _answer(self, origin: str, target: str) -> ShopAnswer:
        path = target.partition("?")[0]
        if path in LIST_PATHS:
            reply = self._list_front.answer(origin, target)
        else:
            reply = self._page_front.answer(origin, target)
        if path in LIST_PATHS or path in self._page_front.by_path():
            for number in numbers_in(reply.body.decode()):
                self._note_shown(self.shop.items[number], self.shop.price(self.shop.items[number]))
        return reply

    def _ware(self, item: Item) -> Ware:
        price = self.shop.price(item)
        tag = market.Tag(price, item.regular if price < item.regular else None, item.in_stock)
        variant = Variant(id=10**7 + item.number, option=None, sku=item.sku, gtin=self.shop.barcode(item), tag=tag)
        title = self.shop.title(item)
        return Ware(id=item.number, title=title, brand=title.split()[0], slug=item.slug, variants=(variant,))

    def _as_listed(self, ware: Ware) -> Ware:
        [variant] = ware.variants
        tag = variant.tag
        if "list_hides_discounts" in self.shop.events:
            tag = replace(tag, price=tag.was_price or tag.price, was_price=None)
        if "list_without_vat" in self.shop.events:
            tag = replace(tag, price=round(tag.price / (1 + VAT)), was_price=None)
        return replace(ware, variants=(replace(variant, tag=tag),))


def _markup(syntax: str, facts: dict[str, str], offer: dict[str, object]) -> tuple[str, str]:
    if syntax == "json_ld":
        product = json.dumps({"@type": "Product", **facts, "offers": offer})
        return f'<script type="application/ld+json">{product}</script>', ""
    if syntax == "microdata":
        about, terms = (
            "".join(f'<meta itemprop="{k}" content="{v}">' for k, v in part.items()) for part in (facts, offer)
        )
        scope = 'itemscope itemtype="https://schema.org/'
        return "", f'<div {scope}Product">{about}<div itemprop="offers" {scope}Offer">{terms}</div></div>'
    names = ("og:title", "product:retailer_item_id", "product:ean")
    names += ("product:price:amount", "product:price:currency", "product:availability")
    tags = {"og:type": "product", **dict(zip(names, (*facts.values(), *offer.values()), strict=True))}
    return "".join(f'<meta property="{name}" content="{value}">' for name, value in tags.items()), ""
