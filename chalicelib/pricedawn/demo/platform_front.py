"""What the invented shops on platforms have in common: robots.txt, a sitemap, a home page and product pages."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from urllib.parse import parse_qsl

from pricedawn.demo.market import Shop
from pricedawn.demo.storefront import ShopAnswer, render
from pricedawn.demo.wares import Ware


class PlatformFront:
    """`wares` gives what is on sale now: the same list object for as long as nothing changes."""

    template: str
    product_path: str
    robots = "User-agent: *\nDisallow: /cart\n"

    def __init__(self, shop: Shop, wares: Callable[[], Sequence[Ware]]) -> None:
        self.shop, self.wares = shop, wares
        self._indexed: tuple[Sequence[Ware], dict[str, Ware]] = ((), {})

    def answer(self, origin: str, target: str) -> ShopAnswer:
        path, _, query = target.partition("?")
        if path == "/robots.txt":
            return ShopAnswer(f"{self.robots}\nSitemap: {origin}/sitemap.xml\n".encode(), "text/plain")
        if path == "/sitemap.xml":
            return ShopAnswer(render("sitemap.xml", origin=origin, paths=["/", *self.by_path()]), "application/xml")
        page = partial(render, self.template, shop=self.shop, origin=origin, url=origin + path)
        if path == "/":
            return ShopAnswer(page(ware=None, state=None, links=dict(islice(self.by_path().items(), 40))))
        if path in self.by_path():
            ware = self.by_path()[path]
            return ShopAnswer(page(ware=ware, state=self.state(ware), links={}))
        reply = self.api(origin, path, dict(parse_qsl(query)))
        return reply or ShopAnswer(render("missing.html", shop=self.shop), status=404)

    def api(self, origin: str, path: str, query: dict[str, str]) -> ShopAnswer | None:
        return None

    def state(self, ware: Ware) -> object:
        """What the platform leaves in a product's page for its scripts."""
        raise NotImplementedError

    def by_path(self) -> dict[str, Ware]:
        wares = self.wares()
        if wares is not self._indexed[0]:
            self._indexed = (wares, {self.product_path.format(ware.slug): ware for ware in wares})
        return self._indexed[1]


def json_answer(value: object, status: int = 200, headers: dict[str, str] | None = None) -> ShopAnswer:
    return ShopAnswer(json.dumps(value).encode(), "application/json", status, headers or {})
