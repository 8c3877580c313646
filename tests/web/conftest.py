from dataclasses import replace

import pytest

from pricedawn.jobs.catalog.loading import load_catalog
from tests.support.builders import gtin
from tests.support.market import RIVALS, Market
from tests.support.web import WEB

CATALOG = f"""sku,title,brand,price,gtin
A,Bruma EDP 50 ml,Casa Lila,10000,
B,Sal EDT 100 ml,Casa Lila,20000,{gtin(2)}
007,Crema de noche,Nevadia,5000,
"""


@pytest.fixture
def catalog(tmp_path):
    (tmp_path / "catalog.csv").write_text(CATALOG)


@pytest.fixture
def outbox():
    return []


@pytest.fixture
def context(workspace, catalog, outbox):
    return replace(workspace(RIVALS, more=WEB), send_mail=outbox.append)


@pytest.fixture
def market(context):
    return Market(context, *load_catalog(context).products)
