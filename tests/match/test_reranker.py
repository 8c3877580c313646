"""The reranker, against a local server that answers as Gemini's `generateContent` does."""

import json
from decimal import Decimal

import pytest

from pricedawn.jobs.matching.all_sites import matching_summary
from pricedawn.jobs.review.decisions import decide
from pricedawn.language.problem import in_words
from pricedawn.local.run import run_morning
from tests.support.builders import gtin
from tests.support.market import make_product
from tests.support.server import Reply

STRICT = "[matching]\nthreshold = 0.95\n"
KEY = "not-a-real-key"
OURS, THEIRS = "Almendras Tostadas Brisa Marina Premium 200 g", "Almendras Brisa Marina Selección Horneadas 200 g"


def asked(visit):
    return json.loads(json.loads(visit.body)["contents"][0]["parts"][0]["text"])


def saying(text, ending="STOP"):
    return Reply(
        json.dumps({"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": ending}]})
    )


def answering(answer):
    return lambda request: saying(json.dumps([{"id": pair["id"], "answer": answer} for pair in asked(request.visit)]))


def error(code, status, message="No.", details=()):
    return Reply(json.dumps({"error": {"code": code, "message": message, "status": status, "details": details}}), code)


def over_quota(period):
    rpc = "type.googleapis.com/google.rpc"
    quota = {
        "@type": f"{rpc}.QuotaFailure",
        "violations": [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}],
    }
    return error(429, "RESOURCE_EXHAUSTED", details=[quota, {"@type": f"{rpc}.RetryInfo", "retryDelay": "31s"}])


@pytest.fixture
def doubtful(counter, server, monkeypatch):
    """A market with one pair that the text can't settle."""

    def open_with(more="", **product):
        settings = f'{STRICT}[matching.reranker]\nprovider = "gemini"\nmodel = "small"\nurl = "{server.url}"\n{more}'
        market = counter(make_product(title=OURS, **product), more=settings)
        market.stock("o", THEIRS)
        return market

    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    server.fallback = answering("same")
    return open_with


def test_the_key_goes_under_the_bots_name_and_follows_no_redirect(doubtful, server):
    server.fallback = Reply("", 307, headers={"Location": f"{server.url}/elsewhere"})
    market = doubtful()
    market.match()
    (visit,) = server.visits
    assert visit.headers["User-Agent"] == market.context.settings.bot.user_agent
    assert "307" in str(matching_summary(market.context).reranker_problem)


@pytest.mark.parametrize("key", [f"{KEY}\nmore", f"{KEY}…"])
def test_a_badly_pasted_key_is_told_without_being_shown(doubtful, monkeypatch, caplog, key):
    monkeypatch.setenv("GEMINI_API_KEY", key)
    market = doubtful()
    market.match()
    told = str(matching_summary(market.context).reranker_problem)
    assert "did not answer" in told
    assert KEY not in told + caplog.text


def test_a_yes_counts_in_the_same_report_and_is_asked_once(doubtful, server):
    market = doubtful()
    assert run_morning(market.context, market.catalog).counts["lose"] == 1
    market.next_day()
    market.stock("o", THEIRS, "8900")
    market.match()
    assert market.identical() == {("A", "o"): "reranker"}
    assert market.compare().best_price == Decimal(8900)
    (visit,) = server.visits
    assert (visit.path, visit.headers["x-goog-api-key"]) == ("/v1beta/models/small:generateContent", KEY)
    body = json.loads(visit.body)
    assert body["generationConfig"]["responseMimeType"] == "application/json"
    assert asked(visit) == [{"id": 0, "a": {"title": OURS}, "b": {"title": THEIRS}}]
    assert "Almendras" not in json.dumps(body["systemInstruction"])


def test_it_can_be_skipped_and_is_off_unless_configured(doubtful, counter, server):
    market = doubtful()
    assert run_morning(market.context, market.catalog, skip_rerank=True).counts["unknown"] == 1
    assert counter(make_product(title=OURS), more=STRICT).match()["A", "o"].kind == "similar"
    assert server.visits == []


def test_a_no_takes_the_pair_out_of_the_review(doubtful, server):
    server.fallback = answering("different")
    match = doubtful().match()["A", "o"]
    assert (match.kind, match.method, match.review) == ("similar", "reranker", False)


def test_a_changed_title_is_a_new_question(doubtful, server):
    market = doubtful()
    market.match()
    market.stock("o", THEIRS.replace("Horneadas", "Crudas"))
    server.fallback = answering("unsure")
    market.match()
    assert (market.identical(), len(server.visits)) == ({}, 2)


def test_it_never_overrules_a_barcode_a_size_or_a_person(doubtful, server):
    market = doubtful(gtin=gtin(1))
    market.stock("barcode", THEIRS, gtin=gtin(2))
    market.stock("size", OURS.replace("200", "500"))
    decide(market.context, market.site(), "o", "A", same=False)
    assert {offer for _, offer in market.match()} == {"barcode", "size"}
    assert (market.identical(), server.visits) == ({}, [])


def test_the_cap_holds_for_the_night_and_the_rest_waits_for_the_next(doubtful, server):
    market = doubtful("batch_size = 2\nmax_requests = 1")
    market.stock("p", THEIRS)
    market.stock("q", THEIRS)
    market.match()
    market.match()
    assert [len(asked(visit)) for visit in server.visits] == [2]
    market.next_day()
    market.match()
    assert [len(asked(visit)) for visit in server.visits] == [2, 1]


def test_a_quota_by_the_minute_is_waited_out(doubtful, server):
    server.fallback = lambda request: answering("same")(request) if len(server.visits) > 1 else over_quota("Minute")
    market = doubtful()
    market.match()
    assert (server.visits[1].at - server.visits[0].at).total_seconds() == 31
    assert market.identical()
    assert matching_summary(market.context).reranker_problem is None


@pytest.mark.parametrize(
    ("reply", "requests", "problem"),
    [
        (over_quota("Day"), 1, "quota for the day"),
        (error(400, "INVALID_ARGUMENT", f"API key {KEY} not valid."), 1, "not valid"),
        (error(503, "UNAVAILABLE"), 3, "503"),
        (Reply("<html>Bad gateway", 502), 3, "502"),
        (saying('[{"id": 0, "answer": "sa', "MAX_TOKENS"), 1, "MAX_TOKENS"),
        (saying("Yes, they are the same."), 1, "not in the form"),
        (Reply(json.dumps({"promptFeedback": {"blockReason": "SAFETY"}})), 1, "SAFETY"),
        (lambda _: None, 1, "did not answer"),
    ],
)
def test_a_failure_is_told_and_the_report_goes_out(doubtful, server, caplog, reply, requests, problem):
    server.fallback = reply
    market = doubtful()
    assert run_morning(market.context, market.catalog).counts["unknown"] == 1
    told = matching_summary(market.context).reranker_problem
    assert problem in str(told)
    assert in_words(told, "es") != str(told)
    assert KEY not in repr(told) + caplog.text
    assert len(server.visits) == requests
