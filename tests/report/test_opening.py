"""What the first lines of the email and the page say of rivals that we can't see, and of the review."""

from dataclasses import replace
from datetime import UTC, datetime
from email import message_from_bytes, policy

import pytest
from lxml import html

from pricedawn.jobs.access.links import report_links
from pricedawn.jobs.morning import report, rivals
from pricedawn.jobs.review.decisions import decide
from pricedawn.jobs.review.questions import review_queue
from pricedawn.jobs.sites import find_site
from pricedawn.model.coverage import Coverage, CoverageState
from pricedawn.model.health import Alarm, Hold
from pricedawn.model.match import MatchingSummary, MatchKind, MatchMethod
from pricedawn.model.offer import Withdrawal
from pricedawn.report.message import Letter, build_message
from tests.support.market import make_product

TO_REVIEW = {"kind": MatchKind.SIMILAR, "method": MatchMethod.TEXT, "score": 0.6, "review": True}


@pytest.fixture
def coverages(monkeypatch):
    """Each site's coverage, by name. One that is not named was read."""
    given = {}
    real = rivals.site_statuses

    def statuses(context):
        read = Coverage(state=CoverageState.READ)
        return [replace(status, coverage=given.get(status.name, read)) for status in real(context)]

    monkeypatch.setattr(rivals, "site_statuses", statuses)
    monkeypatch.setattr(report, "matching_summary", lambda _: MatchingSummary())
    return given


def openings(shop):
    """The text, the HTML and the page, each down to its first heading after the answer."""
    texts = [shop.email_part().partition("\n==")[0]]
    for markup in (shop.email_part("html"), shop.file("report.html").decode()):
        top = html.fromstring(markup.partition("<h2")[0])
        texts.append(" ".join(top.body.text_content().split()))
    return texts


def test_a_blind_rival_is_named_from_its_first_morning_with_cause_cost_and_remedy(market, coverages):
    shop = market(make_product(), make_product("B"))
    shop.see("lila", "9000")
    shop.see("lila", "11000", "B")
    shop.next_day()
    coverages["lila"] = Coverage(state=CoverageState.BLIND, since=shop.context.today, cause="empty pages")
    for days, withheld in ((0, False), (5, True)):
        shop.next_day(days)
        shop.see("faro", "12000")
        shop.report()
        assert "partial night" in shop.email()["Subject"]
        for text in openings(shop):
            assert "lila has given no prices since Mar 5: empty pages. That leaves 2 products unsure." in text
            assert "pricedawn set-aside lila" in text
            assert ("It beat us on 1," in text) == withheld


def test_a_held_rival_that_gives_no_price_at_all_is_called_blind(market, coverages, monkeypatch):
    shop = market()
    today = shop.context.today
    coverages["lila"] = Coverage(state=CoverageState.BLIND, since=today, cause="empty pages")
    hold = Hold(alarm=Alarm.OFFERS_VANISHED, suspicious_offers=9, checked=9, until=today)
    statuses = rivals.site_statuses
    monkeypatch.setattr(rivals, "site_statuses", lambda context: [replace(s, hold=hold) for s in statuses(context)])
    shop.report()
    for text in openings(shop):
        assert "lila has given no prices since Mar 4: empty pages." in text
    site_line = next(line for line in shop.email_part().splitlines() if line.startswith("- lila:"))
    assert "empty pages" in site_line
    assert "count again" not in site_line


@pytest.mark.parametrize(("expected", "is_counted"), [(2, False), (17, True)])
def test_a_night_that_broke_off_is_not_counted_as_whole(market, coverages, expected, is_counted):
    shop = market()
    coverages["lila"] = Coverage(
        state=CoverageState.PARTLY_READ, expected_offers=expected, priced_offers=2, cause="it stopped answering"
    )
    shop.report()
    site_line = next(line for line in shop.email_part().splitlines() if line.startswith("- lila:"))
    assert (f"2 of {expected} expected prices" in site_line) == is_counted


def test_every_troubled_rival_is_named_however_many(market, coverages):
    names = [f"tienda{number:02}" for number in range(30)]
    shop = market(sites="\n".join(f'{name} = "https://{name}.example"' for name in names))
    coverages.update({name: Coverage(state=CoverageState.UNREAD, cause=f"{name} is down") for name in names})
    shop.report()
    for text in openings(shop):
        assert all(f"{name} is down" in text for name in names)


def test_a_rival_that_never_let_us_in_is_no_warning(market, coverages):
    shop = market()
    shop.see("faro", "12000")
    coverages["lila"] = Coverage(state=CoverageState.NEVER_OPEN)
    assert shop.report().notices == ()
    assert shop.email()["Subject"].endswith("level on 0")
    assert all("lila" not in text for text in openings(shop))
    assert "- lila: " in shop.email_part()


def test_a_rival_that_is_set_aside_is_not_named_and_withholds_no_win(market, coverages):
    shop = market()
    shop.see("lila", "9000")
    shop.next_day(3)
    shop.see("faro", "12000")
    coverages["lila"] = Coverage(state=CoverageState.SET_ASIDE)
    assert shop.report().counts["win"] == 1
    assert all("lila" not in text for text in openings(shop))


def test_a_win_that_lacks_one_page_of_a_rival_says_so_quietly(market, coverages):
    shop = market()
    offer = shop.see("lila", "11000")
    shop.next_day()
    shop.withdraw(offer, Withdrawal.VANISHED)
    shop.see("faro", "12000")
    assert shop.report().notices == ()
    assert all("lila, 1 product (its page no longer shows" in text for text in openings(shop))


def test_the_review_is_counted_with_what_it_could_change(market, coverages):
    shop = market(make_product(), make_product("B"), make_product("C"), make_product("D", price=None))
    shop.see("faro", "12000")
    shop.see("lila", "9000", match=TO_REVIEW)  # a yes turns a win into a loss
    shop.see("lila", "13000", "B", match=TO_REVIEW)  # a yes gives the first verdict
    shop.see("faro", "9000", "C")
    shop.see("lila", "9500", "C", match=TO_REVIEW)  # a loss either way
    shop.see("lila", "9500", "D", match=TO_REVIEW)
    shop.report()
    for text in openings(shop):
        assert "3 possible matches wait for review. The answers could change 2 verdicts. A yes would show 1 new" in text
        assert "pricedawn review" in text
    assert shop.compare("B").why_unknown == "awaits_review"
    page = shop.file("report.html").decode()
    assert "not sure yet" in page
    assert "but not the same product" not in page


def test_the_emails_way_into_the_review_is_a_readers_link_and_is_not_in_the_page(market, coverages):
    shop = market(more='[web]\nurl = "https://precios.example"\neditors = ["ana@aurora.example"]')
    shop.see("lila", "9000", match=TO_REVIEW)
    shop.report(links=report_links(shop.context))
    assert all("https://precios.example/access?t=" in shop.email_part(kind) for kind in ("plain", "html"))
    assert b"/access?t=" not in shop.file("report.html")


def test_a_rejected_match_leaves_a_trace_with_its_undo(market, coverages):
    shop = market()
    shop.see("lila", "9000", title="Bruma tester")
    decide(shop.context, find_site(shop.context, "lila"), "o-A", "A", same=False)
    shop.report()
    page = shop.file("report.html").decode()
    assert "Bruma tester" in page
    assert "pricedawn review --undo lila o-A A" in page


@pytest.mark.parametrize(("method", "marked"), [(MatchMethod.TEXT, True), (MatchMethod.GTIN, False)])
def test_a_price_that_rests_on_a_match_by_name_shows_the_rivals_title(market, coverages, method, marked):
    shop = market()
    shop.see("lila", "9000", title="Bruma 50 ml", match={"method": method})
    shop.report()
    for text in (shop.email_part(), shop.email_part("html"), shop.file("report.html").decode()):
        assert ("lila calls it “Bruma 50 ml”" in text) == marked


@pytest.mark.parametrize("unit", ["ab ", "x", "ñandú ", "ñ"])
@pytest.mark.parametrize("start", ["", "Aurora, "])
def test_a_subject_of_any_length_arrives_as_it_was_written(unit, start):
    for length in range(1, 200):
        subject = start + (unit * 200)[:length].strip()
        letter = Letter(subject=subject, text="", html="")
        message = build_message(letter, sender=None, to=[], now=datetime(2030, 3, 4, tzinfo=UTC))
        assert message_from_bytes(message.as_bytes(), policy=policy.default)["Subject"] == subject


def test_a_suppliers_pairs_are_counted_as_the_review_counts_them(market, coverages):
    shop = market(sites='andes = { url = "https://andes.example", role = "supplier" }')
    shop.see("andes", "5000", match=TO_REVIEW)
    shop.report()
    assert len(review_queue(shop.context, shop.catalog.products)) == 1
    for text in openings(shop):
        assert "1 possible match waits for review. No answer would change a verdict today. 1 match is with a" in text
        assert "See the products" not in text


@pytest.mark.parametrize(("unsure_price", "marked"), [("9000", True), ("13000", False)])
def test_a_raise_is_marked_while_a_cheaper_pair_waits_for_review(market, coverages, unsure_price, marked):
    shop = market()
    shop.see("faro", "12000")
    shop.see("lila", unsure_price, match=TO_REVIEW)
    shop.report()
    for text in (shop.email_part(), shop.email_part("html"), shop.file("report.html").decode()):
        assert ("review it first: lila asks" in text) == marked
