"""A shop with a morning's suggestions: cuts for A and B, a raise for 007, and a cut that can't win for D."""

from dataclasses import replace

import pytest

from pricedawn.jobs.access.links import report_links
from pricedawn.jobs.catalog.loading import load_catalog
from tests.support.market import RIVALS, Market
from tests.support.web import WEB

CATALOG = """sku,title,brand,category,tags,price,cost
A,Bruma EDP 50 ml,Casa Lila,Perfumes > Mujer,top,10000,8000
B,Sal EDT 100 ml,Casa Lila,Perfumes > Hombre,,20000,9000
007,Sérum de noche,Nevadia,Cremas,,5000,2000
D,Jabón de avena,Nevadia,Cremas,,3000,2700
"""
PRICING = '[pricing]\nstrategy = "match"\nmax_step = 0.5\n'


class Desk(Market):
    def edit_catalog(self, old, new):
        content = self.context.files.read("catalog.csv").decode()
        assert old in content
        self.context.files.write("catalog.csv", content.replace(old, new).encode())

    @property
    def catalog(self):
        return load_catalog(self.context)

    def morning(self, **prices):
        """See the rivals' usual prices, or those given by SKU, and report."""
        for sku, price in ({"A": "9000", "B": "19000", "007": "6000", "D": "2000"} | prices).items():
            self.see("faro" if sku == "B" else "lila", price, sku=sku)
        self.report(links=report_links(self.context))


@pytest.fixture
def open_desk(workspace, tmp_path, outbox):
    def open_with(more="", shop=""):
        (tmp_path / "catalog.csv").write_text(CATALOG, encoding="utf-8")
        context = workspace(RIVALS, shop=f"vat = 0\n{shop}", more=f"{PRICING}{more}\n{WEB}")
        desk = Desk(replace(context, send_mail=outbox.append))
        desk.morning()
        return desk

    return open_with


@pytest.fixture
def outbox():
    return []


@pytest.fixture
def desk(open_desk):
    return open_desk()
