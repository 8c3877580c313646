"""The API's tables as JSON and as CSV, for a key with no limits."""

import json
from base64 import b64encode
from dataclasses import replace
from urllib.parse import quote

import pytest
import requests

from pricedawn.jobs.access.api_keys import create_key
from pricedawn.jobs.history.market_history import open_history
from pricedawn.jobs.history.period_exports import PERIOD_EXPORTS, ExportScope
from pricedawn.jobs.morning.result_file import result_file
from pricedawn.report.comparison_records import comparison_record
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.web.api import tables
from pricedawn.web.api.endpoints import TABLES
from tests.api.conftest import ODD_SKU, SITES, client
from tests.support import web
from tests.support.api import ApiClient
from tests.support.builders import gtin
from tests.support.market import RIVALS, Market, make_product


def test_rows_are_the_exports_records(shop, api):
    assert api.rows("comparison") == [comparison_record(shop.compare(sku), "en") for sku in shop.products]
    for table, export in PERIOD_EXPORTS.items():
        exported = list(export.records(open_history(shop.context), ExportScope()))
        assert exported
        assert api.rows(table) == json.loads(json.dumps(exported))
    assert [(row["sku"], row["cost"]) for row in api.rows("opportunities", kind="cheaper_supply", tag="top")] == [
        ("MILK", "5003")
    ]
    assert [(row["site"], row["role"]) for row in api.rows("sites")][1:] == [
        ("faro", "competitor"),
        ("andes", "supplier"),
    ]


@pytest.mark.parametrize("batches", [(20, 80), (1,), (1, 2)])
def test_pages_and_parts_of_any_size_add_up_to_the_table(api, monkeypatch, batches):
    wholes = {table: api.json(table, limit=250)["items"] for table in TABLES}
    monkeypatch.setattr(tables, "SKU_BATCHES_OF_A_MONTH", batches)
    for table, whole in wholes.items():
        assert len(whole) > 2
        assert all(api.rows(table, limit=limit) == whole for limit in (1, 2, 3))
        file = api.file(table)
        assert [list(row) for row in file] == [list(row) for row in whole]
        assert [row for part in range(1, 6) for row in api.file(table, part=part, parts=5)] == file


@pytest.mark.parametrize("table", ["comparison", "history"])
def test_a_cursor_never_mixes_two_reports_or_two_filters(shop, api, table):
    cursor = api.json(table, limit=1)["next_cursor"]
    assert api.error(table, cursor=cursor, brand="Vaca") == (409, "start_again")
    shop.next_day()
    shop.report()
    assert api.error(table, cursor=cursor) == (409, "start_again")


def test_filters(shop, api):
    assert api.skus("comparison", brand=["nuve", "nobody"]) == ["SOAP"]
    assert api.skus("comparison", category="dairy", verdict="win") == ["CHEESE"]
    assert api.skus("comparison", rival="Faro") == ["MILK", ODD_SKU]
    assert api.skus("comparison", search="jabon") == ["SOAP"]
    assert api.json("comparison", tag="top", limit=1)["total"] == 1
    assert [row["price"] for row in api.rows("history", sku="MILK", rival="lila", days=2)] == ["9500", "8000"]
    assert [row["after"] for row in api.rows("changes", kind="cut", from_=shop.context.today)] == ["8000"]
    assert api.skus("changes", kind="out_of_stock") == [ODD_SKU]
    for empty in (api.json("history", rival="nobody"), api.json("history", to="0001-01-01")):
        assert (empty["items"], empty["notice"][:15]) == ([], "The history has")


@pytest.mark.parametrize(
    ("path", "query", "said"),
    [
        ("comparison", {"brnad": "x"}, 'no parameter "brnad"'),
        ("comparison", {"brand": ""}, '"brand" is empty'),
        ("comparison", {"verdict": "lost"}, "win, tie, lose"),
        ("comparison", {"limit": 251}, "1 to 250"),
        ("comparison", {"cursor": "ñ"}, '"cursor" is wrong'),
        ("comparison.csv", {"columns": "sku,nope"}, 'no column "nope"'),
        ("comparison.csv", {"part": 3, "parts": 2}, "together"),
        ("history", {"from": "1/3/2030"}, "2030-03-01"),
        ("history", {"from": "2030-03-05", "to": "2030-03-04"}, "before it begins"),
        ("history", {"from": "2020-01-01"}, "366 days"),
        ("products", {}, '"sku" is missing'),
        ("barcodes/123", {}, "no barcode"),
    ],
)
def test_a_mistake_is_named(api, path, query, said):
    response = api.get(path, **query)
    assert response.status_code == 400
    assert said in response.json["error"]["message"]


def test_a_product_has_every_shops_offer_and_none_that_is_merely_similar(api):
    milk = api.json("products/MILK")["product"]
    assert [(offer["site"], offer["compared_price"]) for offer in milk["offers"]] == [
        ("lila", "8000"),
        ("faro", "11000"),
    ]
    assert [(offer["site"], offer["price"]) for offer in milk["supplier_offers"]] == [("andes", "5003")]
    assert api.json(f"barcodes/{gtin(1)[1:]}")["products"] == [milk]
    assert [offer["site"] for offer in api.json("products/CHEESE")["product"]["offers"]] == ["lila"]
    unsold = api.json(f"barcodes/{gtin(3)}")
    assert (unsold["products"], [offer["site"] for offer in unsold["offers"]]) == ([], ["lila", "andes"])
    assert api.error("products/milk") == api.error(f"barcodes/{gtin(77)}") == (404, "not_found")


def test_a_real_server_takes_any_sku_and_each_way_to_send_a_key(shop, api):
    with web.serving(shop.context) as url:
        bearer = {"Authorization": f"Bearer {api.key}"}
        in_path = requests.get(f"{url}/api/v1/products/{quote(ODD_SKU, safe='')}", headers=bearer)
        in_query = requests.get(f"{url}/api/v1/products", {"sku": ODD_SKU}, auth=("anyone", api.key))
        assert in_path.json()["product"]["sku"] == in_query.json()["product"]["sku"] == ODD_SKU
        assert requests.get(f"{url}/api/v1/sites.csv", {"key": api.key}).text.startswith("site,url")
        unchanged = requests.get(in_path.url, headers=bearer | {"If-None-Match": in_path.headers["ETag"]})
        assert (unchanged.status_code, unchanged.content) == (304, b"")


def test_it_answers_under_the_public_addresss_path(shop, workspace):
    context = workspace(SITES, more=web.WEB)
    basic = b64encode(f"{create_key(context, 'test')}:".encode()).decode()
    response = web.respond(context, "GET", "/stage/api/v1/sites", "", headers={"Authorization": f"Basic {basic}"})
    assert response.json["total"] == 3


def test_an_etag_holds_until_the_answer_changes(shop, api):
    def ask_again(path, etag):
        return api.get(path, headers={"Authorization": f"Bearer {api.key}", "If-None-Match": etag}).status_code

    etags = {path: api.get(path).headers["ETag"] for path in ("comparison", "history.csv", "products/MILK")}
    shop.context.clock.advance(seconds=60)
    assert [ask_again(*pair) for pair in etags.items()] == [304] * 3
    shop.next_day()
    shop.reprice("MILK", "9000")
    shop.report()
    assert [ask_again(*pair) for pair in etags.items()] == [200] * 3


def test_each_rival_has_a_column_with_only_prices_that_count(api):
    file = api.file("prices-by-rival", columns="sku,faro,lila")
    assert [tuple(row.values()) for row in file] == [
        ("MILK", "11000", "8000"),
        ("SOAP", "", "4000"),
        ("CHEESE", "", "25000"),
        (ODD_SKU, "", ""),
    ]
    assert list(api.file("prices-by-rival", sku="SOAP")[0])[-2:] == ["lila", "faro"]


def test_a_formula_stays_text_and_a_rival_cannot_take_one_of_our_columns(workspace):
    sites = '"=1+1" = "https://a.example"\ntitle = "https://b.example"'
    shop = Market(workspace(sites), make_product(title='=HYPERLINK("x")'))
    shop.see("title", "9000", url="https://b.example/p")
    shop.report()
    (row,) = client(shop).file("prices-by-rival")
    assert (row["title"], row["'=1+1"], row["title (rival)"]) == ('\'=HYPERLINK("x")', "", "9000")


def test_a_file_that_is_too_large_is_refused_and_never_cut(shop, api):
    def ask(query):
        return web.respond(shop.context, "GET", "/api/v1/comparison.csv", f"key={api.key}&{query}", body_limit=700)

    assert (ask("").status_code, ask("").json["error"]["code"]) == (422, "too_large")
    assert len(ask("columns=sku,verdict").text.splitlines()) == 5


def test_before_the_first_report_nothing_passes_for_an_empty_table(workspace):
    shop = Market(workspace(RIVALS))
    api = client(shop)
    assert {api.error(table) for table in TABLES if table != "sites"} == {(404, "no_report_yet")}
    shop.report()
    assert "did not look" in api.json("opportunities")["notice"]


def test_a_failure_is_plain_and_no_log_line_holds_the_key(shop, api, caplog):
    class ClosedStore:
        def get(self, *_):
            raise StoreUnavailable("/secret/path is locked.")

    file = result_file(shop.context.files)
    file.write(replace(file.read(), comparison_blocks=[b"spoiled"]))
    assert api.error("comparison.csv", headers={}, key=api.key) == (500, "failed")
    for store, status in [(ClosedStore(), 503), (None, 500)]:
        response = ApiClient(replace(shop.context, store=store), api.key).get("sites.csv", headers={}, key=api.key)
        assert response.status_code == status
        assert "secret" not in response.text
    assert caplog.text.count("API") >= 3
    assert api.key not in caplog.text
