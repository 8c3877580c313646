"""A large market's pages read what the morning kept, and still show each editor's action at once."""

import pytest

from pricedawn.jobs.morning import rivals
from pricedawn.jobs.review import doubts, worklists
from pricedawn.jobs.review.decisions import decide, undo
from pricedawn.jobs.review.overrides import ignore_rival, restore_rival
from pricedawn.jobs.sites import find_site
from pricedawn.model.match import MatchingRecord
from pricedawn.model.offer import Doubt
from pricedawn.store.tables.matches import MATCHING
from tests.web.test_editing import DOUBTFUL, asked, editing

IN_DOUBT = {"doubts": (Doubt.SEVERAL_PRICES,)}


@pytest.fixture
def report(market, monkeypatch):
    """Makes a large market's report. After it, a page that reads the whole market fails."""
    monkeypatch.setattr(worklists, "LARGE_MARKET", -1)

    def make():
        market.report()
        monkeypatch.delattr(rivals, "_matches_to_show")
        monkeypatch.delattr(worklists, "find_questions")

    return make


def doubted(market):
    return editing(market, "doubts").tree.xpath("//form[contains(@class, 'answers')]/input[@name='offer']/@value")


def test_a_doubt_is_confirmed_and_comes_back_on_undo(market, report):
    market.see("lila", "9000", **IN_DOUBT)
    report()
    page = editing(market, "doubts")
    assert "Doubts that arise later are added with the next report" in page.text
    page = page.press("The price is right")
    assert "No price is in doubt" in page.text
    assert "the page shows several prices" in page.press("Undo").text


def test_what_was_settled_before_the_morning_comes_back_on_undo(market, report):
    context = market.context
    lila = find_site(context, "lila")
    for sku in ("007", "A", "B"):
        market.see("lila", "9000", sku=sku, **IN_DOUBT)
    editing(market, "doubts").press("The price is right")  # B's, as it is the dearest
    decide(context, lila, "o-A", "A", same=False)
    ignore_rival(context, "lila", sku="007")
    report()
    assert doubted(market) == []
    editing(market, "doubts").press("Undo")
    undo(context, lila, "o-A", "A")
    restore_rival(context, "lila", sku="007")
    assert doubted(market) == ["o-B", "o-A", "o-007"]


def test_a_match_confirmed_since_the_morning_brings_its_doubt(market, report):
    market.see("lila", "9000", match=DOUBTFUL, **IN_DOUBT)
    report()
    assert doubted(market) == []
    editing(market, "review").press("The same")
    assert doubted(market) == ["o-A"]


def test_a_price_read_since_the_morning_is_the_one_shown(market, report):
    market.see("lila", "9000", **IN_DOUBT)
    market.see("lila", "9000", sku="B", **IN_DOUBT)
    report()
    market.see("lila", "8000", **IN_DOUBT)
    market.see("lila", "19000", sku="B")
    assert editing(market, "doubts").tree.xpath("//input[@name='price']/@value") == ["8000"]


def test_more_doubts_follow_as_the_first_are_checked(market, report, monkeypatch):
    monkeypatch.setattr(doubts, "MOST_LISTED", 1)
    market.see("lila", "9000", **IN_DOUBT)
    market.see("lila", "9000", sku="B", **IN_DOUBT)
    report()
    page = editing(market, "doubts")
    assert "1+" in page.text
    page.press("The price is right")
    assert doubted(market) == ["o-A"]


def test_the_review_asks_what_it_did_before_the_morning(market, report):
    market.see("lila", "9000", match=DOUBTFUL)
    market.see("faro", "19000", sku="B", match={"method": "text", "score": 0.95})
    pages = ("review", "review?list=text-matches")
    before = [editing(market, page).text for page in pages]
    report()
    assert [editing(market, page).text for page in pages] == before
    assert [asked(editing(market, page)) for page in pages] == [["A"], ["B"]]


def test_an_answer_from_before_the_morning_is_asked_again_on_undo(market, report):
    market.see("lila", "9000", match=DOUBTFUL)
    editing(market, "review").press("Not the same")
    report()
    assert "Nothing to review" in editing(market, "review").text
    editing(market, "decisions").press("Undo")
    page = editing(market, "review")
    assert asked(page) == ["A"]
    assert "If the same: Unknown → Lose" in page.text


def test_matching_anew_ends_the_mornings_questions(market, monkeypatch):
    monkeypatch.setattr(worklists, "LARGE_MARKET", -1)
    market.see("lila", "9000")
    market.report()
    offer = market.see("faro", "19000", sku="B", match=DOUBTFUL)
    market.context.store.put(MATCHING, [MatchingRecord(site=offer.site, day=market.context.today, inputs="new")])
    assert asked(editing(market, "review")) == ["B"]
