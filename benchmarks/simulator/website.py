"""A simulated shop's answers, and its own log of who asked for what."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from benchmarks.simulator.world import Item, Shop, barcode
from pricedawn.demo.storefront import ShopAnswer

STRICT_DELAY = 6
_TOLERATED_GAP = timedelta(seconds=3)


@dataclass(frozen=True)
class Hit:
    at: datetime
    path: str
    status: int  # a 304 is logged as the 200 that it stands for


class Website:
    def __init__(self, shop: Shop, now: Callable[[], datetime]) -> None:
        self.shop, self._now = shop, now
        self.log: list[Hit] = []
        self.ever_listed = {"/", "/robots.txt", "/sitemap.xml"}
        self.shown: dict[tuple[int, date], int] = {}  # each price that it showed, by product and day
        self._pages: dict[str, Item] = {}

    def open_for_the_night(self) -> None:
        self._pages = {item.path: item for item in self.shop.items.values()}
        self.ever_listed |= self._pages.keys()

    def answer(self, origin: str, path: str) -> ShopAnswer:
        reply = self._answer(origin, path)
        self.log.append(Hit(self._now(), path, reply.status))
        return reply

    def _answer(self, origin: str, path: str) -> ShopAnswer:
        shop = self.shop
        if "down" in shop.events:
            return ShopAnswer(b"", status=503)
        if "rate_limit" in shop.events and self.log and self._now() - self.log[-1].at < _TOLERATED_GAP:
            return ShopAnswer(b"", status=429)
        if path == "/robots.txt":
            rules = f"Disallow: /outlet/\nCrawl-delay: {STRICT_DELAY}" if "stricter_robots" in shop.events else ""
            return ShopAnswer(f"User-agent: *\n{rules}\nSitemap: {origin}/sitemap.xml\n".encode(), "text/plain")
        if path == "/sitemap.xml":
            return ShopAnswer(self._sitemap(origin).encode(), "application/xml")
        if path == "/":
            return ShopAnswer(b"<html><title>Tienda</title></html>")
        if "pages_fail" in shop.events:
            return ShopAnswer(b"", status=500)
        if item := self._pages.get(path):
            return ShopAnswer(self._page(item).encode())
        if item := shop.items.get(shop.redirects.get(path, -1)):
            return ShopAnswer(b"", status=301, headers={"Location": item.path})
        return ShopAnswer(b"", status=404)

    def _sitemap(self, origin: str) -> str:
        dated = ((path, self.shop.lastmod(item)) for path, item in self._pages.items())
        rows = (f"<url><loc>{origin}{path}</loc><lastmod>{day or ''}</lastmod></url>" for path, day in dated)
        return f"<urlset>{''.join(rows)}</urlset>"

    def _page(self, item: Item) -> str:
        shop = self.shop
        if "blank_pages" in shop.events:
            return '<html><head><title>Tienda</title></head><body><div id="app"></div></body></html>'
        price = shop.price(item)
        visible = f"<del>${item.regular}</del> <ins>${price}</ins>" if price < item.regular else f"${price}"
        if "wrong_prices" in shop.events:  # a broken release: half the price in the markup, and none on the page
            price, visible = price // 2, ""
        self.shown[item.number, shop.day] = price
        facts = {
            "name": item.title,
            "sku": f"K{item.number}",
            "gtin13": "" if "no_barcodes" in shop.events else barcode(item.number),
        }
        offer = {"price": price, "priceCurrency": "CLP", "availability": "InStock" if item.in_stock else "OutOfStock"}
        head, markup = _markup(shop.syntax, facts, offer)
        return (
            f'<html><head>{head}</head><body><h1>{item.title}</h1><p class="price">{visible}</p>{markup}</body></html>'
        )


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
