"""A key opens what it was made for and nothing else, by any address."""

import json

import pytest

from pricedawn.jobs.access.api_keys import create_key, revoke_key
from pricedawn.jobs.admin.copy_store import copy_store
from pricedawn.jobs.watch.watchlists import remove_watchlist, save_watchlist
from pricedawn.language.errors import UserError
from pricedawn.local.workspace import open_workspace
from pricedawn.settings.watch import WatchSettings
from pricedawn.web.api.endpoints import TABLES
from pricedawn.web.api.openapi import openapi_document
from tests.api.conftest import ODD_SKU, SETTINGS, SITES, client, three_mornings
from tests.support.api import ApiClient
from tests.support.builders import gtin, settings_text
from tests.support.clock import FakeClock
from tests.support.command import pricedawn_command, records


def every_answer(api):
    """Ask at every address in the document, for each product. Gives the status, the ETag and the text of each."""
    answers = {}
    for template in openapi_document()["paths"]:
        for sku, number in [("MILK", 1), ("SOAP", 2), ("CHEESE", 5), ("NONE", 3), ("NONE", 4)]:
            path = template.format(sku=sku, barcode=gtin(number))[1:]
            takes_sku = "{" not in template and not path.startswith("sites")
            for query in [{}, {"sku": sku}] if takes_sku else [{}]:
                if (path, *query.values()) not in answers:
                    response = api.get(path, **query)
                    answers[path, *query.values()] = (response.status_code, response.headers.get("ETag"), response.text)
    return answers


def all_text(api):
    return " ".join(text for _, _, text in every_answer(api).values())


@pytest.fixture
def other_folder(tmp_path_factory, cleanup):
    folder = tmp_path_factory.mktemp("other")
    (folder / "pricedawn.toml").write_text(settings_text(SITES, shop="vat = 0.19", more=SETTINGS))
    context = open_workspace(folder, FakeClock())
    cleanup.callback(context.store.close)
    return context


def test_without_costs_every_answer_is_the_same_whatever_things_cost(shop, other_folder):
    other = three_mornings(other_folder, {"MILK": "100", "CHEESE": None, "SOAP": "4000", ODD_SKU: "2900"})
    assert client(shop).rows("comparison") != client(other).rows("comparison")
    for name, limits in {"plain": {"show_costs": False}, "dairy": {"watchlist": "dairy"}}.items():
        api = client(shop, name, **limits)
        answers = every_answer(api)
        assert answers == every_answer(client(other, name, **limits))
        assert [word for word in ("andes", "5003", "our_cost", "advice") if word in str(answers.values())] == []
        assert api.error("opportunities") == (403, "forbidden")
        assert api.error("history.csv", columns="our_cost") == (400, "bad_request")
        assert api.error(f"barcodes/{gtin(4)}") == (404, "not_found")


@pytest.mark.parametrize("watchlist", ["dairy", "buyers"])
def test_a_watchlists_key_reaches_no_other_product(shop, watchlist):
    others = ("SOAP", "secreto", "Jabón", "Vela", "Bruma", "Nuvé", gtin(2), gtin(3), '"index"')
    everything = all_text(client(shop, "all"))
    assert all(word in everything for word in others)
    api = client(shop, watchlist=watchlist)
    text = all_text(api)
    assert [word for word in others if word in text] == []
    assert api.skus("comparison") == ["MILK", "CHEESE"]
    assert api.skus("history", limit=1) == ["CHEESE", "MILK"]
    assert api.json("comparison", brand="Nuvé") == api.json("comparison", brand="nobody")
    assert api.get("products/SOAP").data == api.get("products/NONE").data == api.get(f"barcodes/{gtin(2)}").data
    assert ("5003" in text) == (watchlist == "buyers")


def test_a_watchlist_of_a_rival_shows_that_rival_alone(shop):
    api = client(shop, watchlist="Faro")
    assert set(api.skus("comparison")) == set(api.skus("history")) == {"MILK", ODD_SKU}
    assert "lila" not in all_text(api)
    assert api.skus("comparison", verdict="win", limit=1) == ["MILK"]  # it loses to lila
    assert api.json("comparison", verdict="lose")["items"] == []
    for table in ("comparison", "history", "changes"):
        assert api.json(table, rival="lila") == api.json(table, rival="nobody")


def test_a_watchlists_key_speaks_its_language(shop, api):
    assert client(shop, "es", watchlist="dairy").rows("comparison")[0]["reason"] != api.rows("comparison")[0]["reason"]


def test_a_key_never_gains_costs_and_loses_them_with_its_watchlist(shop, workspace):
    keys = [client(shop, name, watchlist=name).key for name in ("dairy", "buyers")]
    swapped = '[watch.dairy]\ncategory = "Dairy"\nshow_costs = true\n[watch.buyers]\ncategory = "Dairy"'
    context = workspace(SITES, more=swapped)
    assert [ApiClient(context, key).error("opportunities") for key in keys] == [(403, "forbidden")] * 2


def test_a_deleted_watchlist_opens_nothing_even_once_its_name_is_saved_again(shop, workspace):
    save_watchlist(shop.context, "mine", WatchSettings(tag="top"))
    keys = [client(shop, name, watchlist=name).key for name in ("dairy", "mine")]
    assert ApiClient(shop.context, keys[1]).skus("comparison") == ["MILK"]
    context = workspace(SITES)
    remove_watchlist(context, "mine")
    assert [ApiClient(context, key).error("comparison") for key in keys] == [(401, "unauthorized")] * 2
    for name in ("dairy", "mine"):
        save_watchlist(context, name, WatchSettings(category="Home"))
    assert [ApiClient(context, key).error("comparison") for key in keys] == [(401, "unauthorized")] * 2


def test_a_missing_wrong_or_revoked_key_gets_one_answer_everywhere(shop, api):
    revoked = create_key(shop.context, "old")
    revoke_key(shop.context, "OLD")
    sent = ["Bearer", f"Bearer {revoked}", f"Bearer {api.key[:-1]}", "Basic !!", "Bearer ñ=", f"Digest {api.key}"]
    answers = set()
    for headers in [{}, *({"Authorization": value} for value in sent)]:
        for path in [*TABLES, "sites.csv", "products/MILK", "products/NONE", "nowhere", ""]:
            for method in ("GET", "POST"):
                response = api.get(path, headers, method, limit="wrong")
                answers.add((response.status_code, response.text, str(response.headers)))
    ((status, text, headers),) = answers
    assert (status, json.loads(text)["error"]["code"]) == (401, "unauthorized")
    assert "WWW-Authenticate: Basic" in headers
    assert api.error("comparison", headers={}, key=api.key) == (401, "unauthorized")
    assert api.error("comparison", method="POST") == (405, "method_not_allowed")


def test_a_key_stays_in_its_installation(shop, api, other_folder):
    copy_store(shop.context.store, other_folder.store, shop.context.clock.now())
    assert ApiClient(other_folder, api.key).error("sites") == (401, "unauthorized")


@pytest.mark.parametrize(
    ("name", "limits", "said"),
    [("Test", {}, "already"), ("", {}, "name has"), ("x", {"watchlist": ""}, "watchlist")],
)
def test_no_key_is_made_from_a_mistake(workspace, name, limits, said):
    context = workspace()
    create_key(context, "test")
    with pytest.raises(UserError, match=said):
        create_key(context, name, **limits)


def test_the_commands_make_list_and_revoke_a_key_that_is_kept_nowhere(workspace, tmp_path):
    context = workspace(SITES, more=SETTINGS)
    key = pricedawn_command("-C", tmp_path, "api-key", "create", "sheet", "--watchlist", "dairy").stdout.split()[-1]
    assert ApiClient(context, key).json("sites")["total"] == 2
    assert not any(key[4:].encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    (listed,) = records("-C", tmp_path, "api-key", "list", "--json")
    assert (listed["name"], listed["watchlist"], listed["costs"], listed["works"]) == ("sheet", "dairy", False, True)
    assert pricedawn_command("-C", tmp_path, "api-key", "revoke", "sheet").returncode == 0
    assert ApiClient(context, key).error("sites") == (401, "unauthorized")
