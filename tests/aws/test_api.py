"""The API behind its function, under the web role."""

from base64 import b64decode, b64encode

from pricedawn.jobs.access.api_keys import create_key, revoke_key
from pricedawn.web.api.endpoints import TABLES
from tests.support import web
from tests.support.api import ApiClient
from tests.support.builders import gtin


def test_every_table_and_a_product_come_through_api_gateways_payloads(town, stage, monkeypatch):
    monkeypatch.setattr(web, "respond", stage.respond)
    town.open_shops(more='[watch.one]\nsku = "A2"\n')
    town.night_and_morning()
    api = ApiClient(stage.context, create_key(stage.context, "all"))
    assert [row["verdict"] for row in api.rows("comparison", limit=2)] == ["win", "tie", "lose"]
    assert all(len(api.file(table)) == len(api.rows(table)) for table in TABLES)
    assert api.json(f"barcodes/{gtin(2)}")["products"] == [api.json("products/A2")["product"]]
    assert api.error(f"barcodes/{gtin(77)}") == (404, "not_found")

    limited = create_key(stage.context, "one", watchlist="one")
    assert ApiClient(stage.context, limited).skus("history") == ["A2"]
    headers = {"authorization": f"Basic {b64encode(f'bi:{limited}'.encode()).decode()}"}  # it sends small letters
    answer = stage.request("/api/v1/comparison.csv", "columns=sku", headers=headers)
    assert b64decode(answer["body"]) == b"sku\nA2\n"
    again = headers | {"if-none-match": answer["headers"]["etag"]}
    assert stage.request("/api/v1/comparison.csv", "columns=sku", headers=again)["statusCode"] == 304
    revoke_key(stage.context, "one")
    assert stage.request("/api/v1/comparison.csv", headers=headers)["statusCode"] == 401
