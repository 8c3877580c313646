import os
from dataclasses import replace

import pytest

from pricedawn.jobs.history.exports import EXPORTS
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.sites import find_site
from pricedawn.store.tables.offers import OFFERS
from tests.support.builders import gtin, make_offer
from tests.support.market import Market, make_product

LIST = 'price_list = "{name}.csv", prices_include_vat = false'


class Buyer(Market):
    """A shop with two rivals, whose suppliers send price lists."""

    def write(self, name, text):
        self.context.files.write(name, text.encode())
        os.utime(self.context.files.locate(name), (self.context.clock.now().timestamp(),) * 2)

    def send_list(self, *rows, name="andes", header="title,ean,price"):
        self.write(f"{name}.csv", "\n".join((header, *rows)))

    def on_sale(self, price, title="Bruma EDP 50 ml", number=1, site="lila", **fields):
        """A rival's offer, left for the matching to find."""
        fields = {"gtin": number and gtin(number), "seen_at": self.context.clock.now(), **fields}
        offer = make_offer(find_site(self.context, site).key, f"o-{title}", price, title=title, **fields)
        self.context.store.put(OFFERS, [offer])

    def opportunities(self, *fields):
        lines = (f"{p.sku},{p.title},{p.gtin or ''},{p.price},{p.cost or ''}" for p in self.products.values())
        self.write("catalog.csv", "\n".join(("sku,title,gtin,price,cost", *lines)))
        rows = list(EXPORTS["opportunities"].records(self.context))
        return [tuple(row[field] for field in fields) for row in rows] if fields else rows

    def report(self, **options):
        match_all(self.context, self.catalog.products)
        return super().report(**options)

    def catch_mail(self):
        sent = []
        self.context = replace(self.context, send_mail=sent.append)
        return sent


@pytest.fixture
def buyer(workspace):
    def open_with(*products, terms="", suppliers=("andes",), shop="", more=""):
        sites = [f'{name} = "https://{name}.example"' for name in ("lila", "faro")]
        sites += [f"{name} = {{ {LIST.format(name=name)}{terms} }}" for name in suppliers]
        context = workspace("\n".join(sites), shop=f"vat = 0.19\n{shop}", more=more)
        return Buyer(context, *products or [make_product(title="Ventisca Secador VS-2200", gtin=gtin(99))])

    return open_with
