import json
from html import escape
from itertools import pairwise

from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.sites import find_site
from pricedawn.local.night import LocalNight
from pricedawn.store.tables.offers import OFFERS
from tests.support.history import points_of
from tests.support.server import Reply, Server

TEXT = {"Content-Type": "text/plain"}
XML = {"Content-Type": "application/xml"}


def product_page(sku, price="10000", title=None, gtin=None, currency="CLP", headers=None):
    markup = {"@type": "Product", "name": title or f"Producto {sku}", "sku": sku, "gtin": gtin}
    markup["offers"] = {"@type": "Offer", "price": price, "priceCurrency": currency, "availability": "InStock"}
    script = f'<script type="application/ld+json">{json.dumps(markup)}</script>'
    return Reply(
        f"<html><head>{script}</head><body><h1>{escape(markup['name'])}</h1></body></html>", 200, headers or {}
    )


def redirect(to, status=301):
    return Reply(status=status, headers={"Location": to})


def products(count):
    return {f"/p/{n}": product_page(f"S{n}") for n in range(count)}


class Shop(Server):
    def __init__(self, clock=None, tls=None):
        super().__init__(clock, tls)
        self.replies["/"] = Reply("<html><title>Shop</title></html>")

    def robots(self, rules="", sitemap="/map.xml"):
        line = f"Sitemap: {sitemap if '://' in sitemap else self.url + sitemap}" if sitemap else ""
        self.replies["/robots.txt"] = Reply(f"User-agent: *\n{rules}\n{line}\n", headers=TEXT)

    def urlset(self, paths, lastmods=None):
        dates = dict.fromkeys(paths, "2030-01-01") | (lastmods or {})
        rows = (f"<url><loc>{escape(self.url + path)}</loc><lastmod>{dates[path]}</lastmod></url>" for path in paths)
        return Reply(f"<urlset>{''.join(rows)}</urlset>", headers=XML)

    def index(self, paths):
        rows = "".join(f"<sitemap><loc>{escape(self.url + path)}</loc></sitemap>" for path in paths)
        return Reply(f"<sitemapindex>{rows}</sitemapindex>", headers=XML)

    def publish(self, pages, rules="", lastmods=None):
        """Serve the pages, a sitemap that lists them, and a robots.txt that names it."""
        self.replies |= pages
        self.replies["/map.xml"] = self.urlset(pages, lastmods)
        self.robots(rules)
        return self

    def gaps(self):
        return [(later.at - earlier.at).total_seconds() for earlier, later in pairwise(self.visits)]


class Market:
    """Shops, a merchant's folder, and nights on a fake clock."""

    def __init__(self, workspace, clock, cleanup):
        self._workspace, self.clock, self._cleanup = workspace, clock, cleanup
        self.shops = []
        self.context = None

    def shop(self, **options):
        self.shops.append(Shop(self.clock, **options))
        self._cleanup.callback(self.shops[-1].close)
        return self.shops[-1]

    def configure(self, sites=None, **options):
        self.context = self._workspace(sites or f'lila = "{self.shops[0].url}"', **options)
        return self.context

    def crawl(self, **options):
        LocalNight(self.context or self.configure(), **options).run()
        self.clock.advance(milliseconds=1)

    def next_night(self, days=1):
        """Crawl on a later day, with the shops' logs emptied first."""
        self.clock.advance(days=days)
        for shop in self.shops:
            shop.visits.clear()
        self.crawl()

    def status(self, name="lila"):
        return next(status for status in site_statuses(self.context) if status.name == name)

    def key(self, name="lila"):
        return find_site(self.context, name).key

    def offers(self, name="lila"):
        return sorted(self.context.store.query(OFFERS, self.key(name)), key=lambda offer: (offer.sku or "", offer.url))

    def history(self, offer):
        return [int(point.price) for point in points_of(self.context.store, offer)]
