"""No reader, link or key of one watchlist reaches another's products, or any cost, by any route or file.

Every route in the table and every path of the API is asked, so a new one is covered by itself. Two things are checked:
that no planted marker shows, and that each answer is the same in a shop whose costs and other products are different.
The second catches what has no marker, such as a total, an order, or "can't win".
"""

import base64
import gzip
import io
import re
import zipfile
from dataclasses import replace
from email import message_from_bytes, policy
from urllib.parse import urlencode

import pytest

from pricedawn.jobs.access.api_keys import create_key
from pricedawn.jobs.access.links import report_links
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.morning.report import make_report
from pricedawn.jobs.watch.alerts import raise_alerts
from pricedawn.jobs.watch.watchlists import find_watchlist, load_watchlists
from pricedawn.language.problem import Problem
from pricedawn.local.workspace import open_workspace
from pricedawn.model.access import Role
from pricedawn.model.status import SiteState
from pricedawn.store.file_names import alert_email
from pricedawn.web.api.openapi import openapi_document
from pricedawn.web.pages.period import VIEWS
from pricedawn.web.pages.period_files import TABLES
from pricedawn.web.routes import ROUTES
from tests.suppliers.conftest import Buyer
from tests.support import web
from tests.support.api import ApiClient
from tests.support.builders import gtin, settings_text
from tests.support.clock import FakeClock

SITES = """lila = "https://lila.example"
zzrival = "https://zzrival.example"
andes = { price_list = "andes.csv", prices_include_vat = false }"""
SETTINGS = f"""{web.WEB}
[pricing]
min_margin = 0.1
[watch.dairy]
category = "Dairy"
to = "dairy@aurora.example"
[watch.lila]
category = "Dairy"
site = "lila"
to = "lila@aurora.example"
[watch.buyers]
category = "Dairy"
show_costs = true
to = "buyers@aurora.example"
[watch.zzlist]
category = "Zzcategory"
show_costs = true
to = "zzreader@aurora.example"
"""
CATALOG = """sku,title,brand,category,tags,gtin,price,cost,stock
MILK,Leche,Vaca,Dairy,top,{milk},10000,{costs[0]},5
CREAM,Crema,Vaca,Dairy,,,10000,{costs[1]},5
CHEESE,Queso,Vaca,Dairy,,,20000,{costs[2]},5
ZZSKU,Zztitle,Zzbrand,Zzcategory,zztag,{other},{other_price},2011,900
ZZBAD,Zzbroken,Zzbrand,Zzcategory,,,zzcell,,
"""
OTHER_PRODUCTS = ["zzsku", "zztitle", "zzbrand", "zzcategory", "zztag", "zzbad", "zzcell", "zzlisting", gtin(2)]
THE_REST = ["zzlist", "zzreader", "zznotice", "zzcause", "andes"]
COSTS = [r"\b7[.,]?013\b", r"\b3[.,]?019\b", r"\b9[.,]?017\b", r"\b5[.,]?003\b"]  # the last is a supplier's price
TOKEN = re.compile(r"\b[a-z]\.[0-9a-f]+(?:\.[0-9a-f]{16})?\.[\w-]{21}")


class Shop:
    """Two mornings and alerts. The milk can't win above its floor, and a rival's trouble names a page."""

    def __init__(self, folder, costs=(7013, 3019, 9017), other_price=5000):
        (folder / "pricedawn.toml").write_text(settings_text(SITES, shop="vat = 0.19", more=SETTINGS))
        catalog = CATALOG.format(milk=gtin(1), other=gtin(2), costs=costs, other_price=other_price)
        (folder / "catalog.csv").write_text(catalog)
        self.mail = []
        secrets = {"PRICEDAWN_LINK_SECRET": "s" * 32}
        self.context = replace(open_workspace(folder, FakeClock()), send_mail=self.mail.append, secrets=secrets)
        market = Buyer(self.context, *load_catalog(self.context).products)
        for day, price in enumerate(["10500", "8000"]):
            market.next_day(day)
            market.send_list(f"Leche,{gtin(1)},5003", f"Zztitle,{gtin(2)},1003")
            market.see("lila", price, sku="MILK", gtin=gtin(1))
            market.see("lila", str(other_price - 1000 * day), sku="ZZSKU", title="Zzlisting", gtin=gtin(2))
            match_all(self.context, market.catalog.products)
            market.see("lila", price, sku="CREAM")
            market.see("lila", str(25000 - 1000 * day), sku="CHEESE")  # its alert could name the cheaper rival
            market.see("zzrival", str(19000 - 2000 * day), sku="CHEESE")
            market.end_night("lila", "zzrival")
            raise_alerts(self.context, market.catalog, load_watchlists(self.context))
            if day:
                self.context.files.write(alert_email(self.context.today, "zzlist", "1"), b"Zztitle")
                market.end_night("lila", read=2, stop=SiteState.UNREACHABLE, detail="https://lila.example/zzcause")
            notices = [Problem.of("watch.unknown", name="zznotice")]
            catalog = replace(load_catalog(self.context), updated_at=None)
            make_report(self.context, catalog, notices=notices, links=report_links(self.context))

    def mailed_to(self, name):
        return {
            f"email {number}": message_text(message)
            for number, message in enumerate(each for each in self.mail if each["To"] == f"{name}@aurora.example")
        }

    def reached_by_readers(self, name):
        """Give the emails and the kept files, and the answer of every route to every token that is found in them."""
        reached = self.mailed_to(name)
        folder = find_watchlist(self.context, name).folder
        for path in self.context.files.names("reports"):
            if folder in path:
                reached[path] = file_text(self.context.files.read(path))
        tried = set()
        while tokens := set(TOKEN.findall(" ".join(reached.values()))) - tried:
            tried |= tokens
            for token in sorted(tokens):
                reached |= self.reached_by_token(token)
        return reached

    def reached_by_token(self, token):
        reached = {}
        for route in ROUTES:
            path = re.sub(r"<[^>]+>", "ZZSKU", route.path)
            for method in {"GET", "POST"} & set(route.methods):
                is_open = route.roles and Role(token[0]) in route.roles_for(method)
                for query in self.queries() if is_open else self.queries()[:1]:
                    address = urlencode({"day": self.context.today, **query, "t": token})
                    response = web.respond(self.context, method, path, address)
                    assert response.status_code < 500
                    text = f"{response.status_code} {response.headers} {file_text(response.data)}"
                    for value in query.values():  # a page may repeat what it was asked
                        if "zz" in value.lower() and response.status_code != 200:
                            text = text.replace(value, "")
                    reached[f"{method} {path}?{address}"] = re.sub(r"Content-Length: \d+", "", text)
        return reached

    def queries(self):
        today = f"reports/{self.context.today}/"
        names = [path.removeprefix(today) for path in self.context.files.names(today.rstrip("/"))]
        filters = [{"sku": "ZZSKU"}, {"sku": "MILK"}, {"brand": "Zzbrand"}, {"tag": "zztag"}, {"rival": "lila"}, {}]
        return [
            {"site": "lila", "offer": "o-MILK", "sku": "MILK"},
            *({"name": prefix + name} for name in names for prefix in ("", "../")),
            *({"view": view, "listed": "1", **each} for view in VIEWS for each in filters),
            *({"table": table} for table in TABLES),
        ]

    def reached_by_key(self, name):
        api = ApiClient(self.context, create_key(self.context, name, watchlist=name))
        reached = {}
        for template in openapi_document()["paths"]:
            for sku, barcode in [("MILK", gtin(1)), ("CHEESE", gtin(3)), ("ZZSKU", gtin(2))]:
                path = template.format(sku=sku, barcode=barcode)[1:]
                reached[path] = api.get(path).text
                reached[f"{path}?{sku}"] = api.get(path, sku=sku).text
        return reached


def file_text(content):
    """Give all that a file holds, with a workbook, an email and a page's packed data opened."""
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return " ".join(archive.read(name).decode() for name in archive.namelist() if name != "docProps/core.xml")
    if content.startswith(b"Subject:"):
        return message_text(message_from_bytes(content, policy=policy.default))
    packed = re.findall(rb'application/gzip"[^>]*>([^<]*)', content)
    return b" ".join([content, *(gzip.decompress(base64.b64decode(block)) for block in packed)]).decode()


def message_text(message):
    parts = [part.get_payload(decode=True) for part in message.walk() if not part.is_multipart()]
    return " ".join([message["Subject"], message["To"], *map(file_text, parts)])


def markers_in(reached, markers):
    return {(marker, place) for place, text in reached.items() for marker in markers if re.search(marker, text.lower())}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"))
    yield shop
    shop.context.store.close()


@pytest.fixture(scope="module")
def other_shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("other"), costs=(100, 9500, ""), other_price=70000)
    yield shop
    shop.context.store.close()


def test_the_main_readers_reach_every_marker(shop):
    """So the other tests would see one."""
    (token, *_) = [token for token in TOKEN.findall(shop.mailed_to("all")["email 1"]) if token.startswith("r.")]
    response = web.respond(shop.context, "GET", "/period", f"t={token}")
    reached = {**shop.mailed_to("all"), "period": response.text}
    markers = {*OTHER_PRODUCTS, *THE_REST, *COSTS, "zzrival"} - {"zzreader"}
    assert {marker for marker, _ in markers_in(reached, markers)} == markers


@pytest.mark.parametrize("way", [Shop.reached_by_readers, Shop.reached_by_key])
@pytest.mark.parametrize("name", ["dairy", "lila"])
def test_without_costs_nothing_tells_of_a_cost_or_of_another_product(shop, other_shop, name, way):
    assert len(shop.mailed_to(name)) == 3  # two reports and an alert
    reached = way(shop, name)
    assert markers_in(reached, ["leche"])
    assert markers_in(reached, [*OTHER_PRODUCTS, *THE_REST, *COSTS]) == set()
    assert bool(markers_in(reached, ["zzrival"])) == (name == "dairy")
    elsewhere = way(other_shop, name)
    assert [place for place in reached if place in elsewhere and reached[place] != elsewhere[place]] == []
    assert len(reached.keys() & elsewhere.keys()) > 0.9 * len(reached)  # the main report's files have other names


@pytest.mark.parametrize("way", [Shop.reached_by_readers, Shop.reached_by_key])
def test_with_costs_only_the_watchlists_own_show(shop, way):
    reached = way(shop, "buyers")
    assert markers_in(reached, COSTS[:1])
    assert markers_in(reached, [*OTHER_PRODUCTS, r"\b2[.,]?011\b", r"\b1[.,]?003\b", "zzcause", "zznotice"]) == set()


def test_only_these_routes_are_open_to_a_watchlist():
    opened = {route.path for route in ROUTES if Role.WATCHLIST in (route.roles or ())}
    assert opened == {"/reports", "/report", "/file", "/period"}
