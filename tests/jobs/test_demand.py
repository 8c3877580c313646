import base64
import hashlib
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import pytest

from pricedawn.jobs.buying import mercadolibre_grant
from pricedawn.jobs.buying.demand import demand_history, load_demand, refresh_demand
from pricedawn.jobs.buying.mercadolibre_grant import access_token, ask_consent, connect
from pricedawn.language.errors import UserError
from pricedawn.language.problem import in_words
from tests.support.mercadolibre import SECRET, MercadoLibre
from tests.support.server import Reply


@pytest.fixture
def api(server, monkeypatch):
    monkeypatch.setenv("MERCADOLIBRE_CLIENT_SECRET", SECRET)
    return MercadoLibre(server)


def app_of(context):
    return context.settings.demand.mercadolibre


def connected(context):
    consent = ask_consent(context, app_of(context))
    connect(context, app_of(context), consent, f"https://aurora.example/back?code=TG-code&state={consent.state}")
    return context


@pytest.fixture
def shop(workspace, api):
    return connected(workspace(more=api.settings()))


def drop(context, name, text):
    context.files.write(f"trends/{name}", text.encode())
    os.utime(context.files.locate(f"trends/{name}"), (context.clock.now().timestamp(),) * 2)


def states(demand):
    return [(source.state, source.used) for source in demand.sources]


def ranks_in(language, keyword):
    return [(in_words(name, language), place) for name, place in keyword.ranks]


def test_with_no_source_there_is_no_demand(workspace):
    demand = refresh_demand(workspace())
    assert (demand.keywords, demand.sources) == ((), ())


def test_fifty_keywords_are_three_lists(shop):
    best = refresh_demand(shop).keywords[:3]
    assert [(keyword.text, *ranks_in("en", keyword)) for keyword in best] == [
        ("modelo 1", ("MercadoLibre MLC: fastest growing", 1)),
        ("modelo 11", ("MercadoLibre MLC: most searched", 1)),
        ("modelo 31", ("MercadoLibre MLC: most popular", 1)),
    ]


def test_lists_and_failures_can_be_named_in_spanish(workspace, api):
    context = connected(workspace(more=api.settings('categories = ["MLC9", "MLC1246"]')))
    drop(context, "a.csv", "TOP\nmodelo 1,100\nRISING\nfaro,+90%\nmodelo 1,+50%\n")
    drop(context, "b.csv", "TOP\nluna,lots\n")
    demand = refresh_demand(context)
    assert ranks_in("es", demand.keywords[0]) == [
        ("MercadoLibre MLC/MLC1246: de mayor crecimiento", 1),
        ("trends/a.csv: principales", 1),
        ("trends/a.csv: en aumento", 2),
    ]
    refused, bad_file = (in_words(source.detail, "es") for source in demand.sources if source.detail)
    assert refused.startswith("MercadoLibre MLC/MLC9: MercadoLibre respondió 404")
    assert bad_file.startswith('trends/b.csv, fila 2: "lots" no es un valor')


def test_trends_are_fetched_once_a_day_and_each_day_is_kept(shop, api, server, clock):
    first = refresh_demand(shop)
    assert refresh_demand(shop) == load_demand(shop) == first
    clock.advance(days=1)
    api.keywords = ["bruma"]
    refresh_demand(shop)
    assert len(server.paths("/trends")) == 2
    assert [(str(day.day), len(day.keywords)) for day in demand_history(shop)] == [
        ("2030-03-04", 50),
        ("2030-03-05", 1),
    ]


def test_failing_and_stale_sources_are_named_and_the_rest_goes_on(workspace, api, clock, caplog):
    context = connected(workspace(more=api.settings('categories = ["MLC9", "MLC1246"]')))
    drop(context, "a-old.csv", "TOP\nluna,100\n")
    clock.advance(days=31)
    drop(context, "b-broken.csv", "sku,title\n")
    drop(context, "c-good.csv", "TOP\nmodelo 50,100\n")
    drop(context, ".DS_Store", "")
    demand = refresh_demand(context)
    assert states(demand) == [("failed", False), ("ok", True), ("stale", False), ("failed", False), ("ok", True)]
    assert (demand.keywords[0].text, len(demand.keywords)) == ("modelo 50", 50)
    assert all(name in caplog.text for name in ("MLC/MLC9", "a-old.csv", "b-broken.csv"))


@pytest.mark.parametrize("reply", [Reply("", 429), Reply("", 500), Reply("<html>"), Reply("[]"), lambda _: None])
def test_the_last_trends_count_while_the_api_fails(shop, server, clock, reply):
    refresh_demand(shop)
    server.replies["/trends/MLC"] = reply
    clock.advance(days=1)
    assert [states(refresh_demand(shop)) for _ in range(2)] == [[("failed", True)]] * 2
    assert len(server.paths("/trends")) == 2
    clock.advance(days=30)
    assert refresh_demand(shop).keywords == ()


def test_a_429_stops_the_other_categories(workspace, api, server):
    context = connected(workspace(more=api.settings('categories = ["MLC9", "MLC1246"]')))
    server.fallback = Reply("", 429)
    assert (states(refresh_demand(context)), len(server.paths("/trends"))) == ([("failed", False)] * 2, 1)


def test_a_token_that_is_refused_early_is_renewed(shop, api):
    api.live.clear()
    assert (states(refresh_demand(shop)), api.issued) == ([("ok", True)], 2)


def test_a_withdrawn_permission_says_what_to_do_and_shows_no_token(shop, api, caplog):
    caplog.set_level("DEBUG")
    api.live.clear()
    api.spendable.clear()
    said = repr(refresh_demand(shop)) + caplog.text
    assert "pricedawn demand connect" in said
    assert not any(secret in said for secret in ("TG-", "APP_USR", SECRET))


def test_workers_side_by_side_spend_the_refresh_token_once(shop, api, server, clock):
    class Waiting:
        now = clock.now

        def sleep(self, _):
            time.sleep(0.005)

    def slowly(handler):
        time.sleep(0.1)
        return api.token(handler)

    def work(_):
        start.wait()
        return access_token(replace(shop, clock=Waiting()), app_of(shop))

    server.replies["/oauth/token"], start = slowly, threading.Barrier(4)
    clock.advance(hours=7)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(4))) == {"APP_USR-2"}
    assert len(api.forms) == 2


def test_a_worker_that_dies_with_the_claim_holds_up_the_next_only_briefly(shop, clock, monkeypatch):
    def die(*_, **__):
        raise SystemExit

    clock.advance(hours=7)
    with monkeypatch.context() as patch:
        patch.setattr(mercadolibre_grant, "ask", die)
        with pytest.raises(SystemExit):
            access_token(shop, app_of(shop))
    assert access_token(shop, app_of(shop)) == "APP_USR-2"


def test_a_new_token_outlasts_a_store_that_stumbles(shop, api, clock, monkeypatch):
    update, failures = shop.store.update, [OSError(), OSError()]

    def stumbling(*args):
        if api.issued == 2 and failures:
            raise failures.pop()
        return update(*args)

    monkeypatch.setattr(shop.store, "update", stumbling)
    for token in ("APP_USR-2", "APP_USR-3"):
        clock.advance(hours=7)
        assert access_token(shop, app_of(shop)) == token


def test_consent_proves_its_key_and_checks_its_state(workspace, api):
    context = workspace(more=api.settings("pkce = true"))
    consent = ask_consent(context, app_of(context))
    with pytest.raises(UserError, match="another attempt"):
        connect(context, app_of(context), consent, "https://aurora.example/back?code=TG-code&state=other")
    connect(context, app_of(context), consent, f"https://aurora.example/back?code=TG-code&state={consent.state}")
    proof = base64.urlsafe_b64encode(hashlib.sha256(api.forms[0]["code_verifier"].encode()).digest())
    assert consent.url.startswith("https://auth.mercadolibre.cl/authorization?")
    assert dict(parse_qsl(urlsplit(consent.url).query))["code_challenge"] == proof.decode().rstrip("=")


@pytest.mark.parametrize("path", ["/trends/MLC/MLC1246", "/oauth/token"])
def test_a_forbidden_application_is_explained_and_asks_no_more_for_a_week(workspace, api, server, clock, path):
    context = connected(workspace(more=api.settings('categories = ["MLC1246", "MLC9"]')))
    clock.advance(days=1)
    working = server.replies[path]
    server.replies[path] = Reply('{"code": "PA_UNAUTHORIZED_RESULT_FROM_POLICIES", "message": "TG-1"}', 403)
    detail = refresh_demand(context).sources[1].detail
    assert "403 (PA_UNAUTHORIZED_RESULT_FROM_POLICIES)" in str(detail)
    assert ("approval" in str(detail), "aprobación" in in_words(detail, "es")) == (True, True)
    calls = len(server.visits)
    clock.advance(days=6)
    refresh_demand(context)
    assert (len(server.visits), server.paths("/trends/MLC/MLC9")) == (calls, [])
    server.replies[path] = working
    clock.advance(days=1)
    assert len(refresh_demand(context).keywords) == 50
