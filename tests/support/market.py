"""A store filled as the crawl and the matcher would fill it, one night at a time."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from email import message_from_bytes, policy

import pytest

from pricedawn.jobs.morning.report import compare_catalog, make_report
from pricedawn.jobs.sites import change_site, find_site
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.model.product import Catalog, Product
from pricedawn.model.site import Night, Phase
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS
from tests.support.builders import make_offer
from tests.support.history import store_sighting

RIVALS = 'lila = "https://lila.example"\nfaro = "https://faro.example"'


def make_product(sku="A", price="10000", cost=None, **fields):
    fields = {"title": f"Product {sku}", **fields}
    return Product(sku=sku, price=price and Decimal(price), cost=cost and Decimal(cost), **fields)


class Market:
    def __init__(self, context, *products):
        self.context = context
        self.products = {product.sku: product for product in products or [make_product()]}

    @property
    def catalog(self):
        return Catalog(products=tuple(self.products.values()))

    def reprice(self, sku, price):
        self.products[sku] = replace(self.products[sku], price=Decimal(price))

    def see(self, site, price, sku="A", offer_id=None, match=None, **fields):
        """The crawl reads an offer tonight, and it is matched to the product."""
        store, today, key = self.context.store, self.context.today, find_site(self.context, site).key
        offer_id = offer_id or f"o-{sku}"
        old = store.get(OFFERS, key, offer_id)
        usual = {"seen_at": self.context.clock.now(), "first_seen": old.first_seen if old else today}
        usual["url"] = f"https://{site}.example/p/{offer_id}"
        offer = make_offer(key, offer_id, price, **usual | fields)
        found = {"kind": MatchKind.IDENTICAL, "method": MatchMethod.GTIN, "score": 1.0, **(match or {})}
        offer = store_sighting(self.context, offer)
        store.put(MATCHES, [Match(sku=sku, site=key, offer_id=offer_id, **found)])
        return offer

    def withdraw(self, offer, how):
        self.context.store.put(OFFERS, [replace(offer, withdrawn=how)])

    def end_night(self, *sites, **fields):
        fields = {"phase": Phase.OVER, "due": 10, "read": 10, **fields}
        night = Night(day=self.context.today, settings_digest="", **fields)
        for name in sites or self.context.settings.sites:
            site = find_site(self.context, name)
            change_site(self.context.store, site, lambda record: replace(record, night=night))

    def next_day(self, days=1):
        self.context.clock.sleep(timedelta(days=days).total_seconds())

    def compare(self, sku="A"):
        return next(item for item in compare_catalog(self.context, self.catalog) if item.product.sku == sku)

    def report(self, **options):
        return make_report(self.context, self.catalog, **options)

    def file(self, name):
        return self.context.files.read(f"reports/{self.context.today}/{name}")

    def email(self):
        return message_from_bytes(self.file("email.eml"), policy=policy.default)

    def email_part(self, kind="plain"):
        return self.email().get_body([kind]).get_content().replace("\r\n", "\n")


@pytest.fixture
def market(workspace):
    """Opens a market of two rivals, lila and faro. With no products given, we sell A at 10,000."""

    def open_with(*products, sites=RIVALS, **settings):
        return Market(workspace(sites, **settings), *products)

    return open_with
