"""What an invented shop answers to each address."""

import gzip
from collections.abc import Callable
from dataclasses import dataclass, field

from jinja2 import Environment, PackageLoader

from pricedawn.demo.market import Good, Shop

_TEMPLATES = Environment(loader=PackageLoader("pricedawn.demo"), autoescape=True, trim_blocks=True, auto_reload=False)
_TEMPLATES.filters["pesos"] = lambda amount: f"${amount:,}".replace(",", ".")


@dataclass(frozen=True)
class ShopAnswer:
    body: bytes
    content_type: str = "text/html; charset=utf-8"
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


class Storefront:
    def __init__(self, shop: Shop, nights_ago: Callable[[], int]) -> None:
        self._shop, self._nights_ago = shop, nights_ago
        self._goods = {shop.path.format(good.slug): good for good in shop.goods()}
        self._images = {f"/img/{good.number}.svg": good for good in shop.goods()}
        self._pages_tonight = 0

    def answer(self, origin: str, path: str) -> ShopAnswer:
        if path in self._goods:
            return self._product(origin, path, self._goods[path])
        if path in self._images:
            return ShopAnswer(self._render("photo.svg", origin, good=self._images[path]), "image/svg+xml")
        if path == "/robots.txt":
            rules = "Disallow: /" if self._shop.forbids_bots else "Disallow: /cart\nDisallow: /search"
            return ShopAnswer(f"User-agent: *\n{rules}\n\nSitemap: {origin}/sitemap.xml\n".encode(), "text/plain")
        if path == "/":
            return ShopAnswer(self._render("home.html", origin, shelf=self._shelf(list(self._goods))))
        return self._sitemap(origin, path) or ShopAnswer(self._render("missing.html", origin), status=404)

    def _sitemap(self, origin: str, path: str) -> ShopAnswer | None:
        listed = {
            "/sitemap.xml": ["/sitemap-pages.xml", "/sitemap-products.xml.gz"],
            "/sitemap-pages.xml": ["/"],
            "/sitemap-products.xml.gz": list(self._goods),
        }
        if path not in listed:
            return None
        body = self._render("sitemap.xml", origin, paths=listed[path], is_index=path == "/sitemap.xml")
        if path.endswith(".gz"):
            return ShopAnswer(gzip.compress(body, mtime=0), "application/gzip")
        return ShopAnswer(body, "application/xml")

    def _product(self, origin: str, path: str, good: Good) -> ShopAnswer:
        nights_ago = self._nights_ago()
        if nights_ago == 0:
            self._pages_tonight += 1
        limit = self._shop.pages_before_429
        if limit is not None and self._pages_tonight > limit:
            return ShopAnswer(b"Too many requests", "text/plain", 429, {"Retry-After": "3600"})
        related = [other for other, each in self._goods.items() if each.category == good.category and each != good]
        tag = self._shop.tag(good, nights_ago)
        sku = f"{self._shop.key[:2].upper()}-{4100 + 7 * good.number}"
        shelf = self._shelf(related[:2])
        return ShopAnswer(
            self._render("product.html", origin, url=origin + path, good=good, tag=tag, sku=sku, shelf=shelf)
        )

    def _shelf(self, paths: list[str]) -> list[object]:
        return [(path, self._goods[path], self._shop.tag(self._goods[path], self._nights_ago())) for path in paths]

    def _render(self, template: str, origin: str, **values: object) -> bytes:
        return render(template, shop=self._shop, origin=origin, **values)


def render(template: str, **values: object) -> bytes:
    return _TEMPLATES.get_template(template).render(**values).encode()
