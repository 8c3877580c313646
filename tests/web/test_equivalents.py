"""An editor has another brand or size compared with our product, per unit."""

from decimal import Decimal

import pytest

from pricedawn.jobs.crawl.nightly_pages import watched_pages
from pricedawn.jobs.review.decisions import decide
from pricedawn.jobs.sites import find_site
from pricedawn.model.access import Role
from pricedawn.model.comparison import Standing, Verdict
from pricedawn.model.other_prices import OtherPrice, PriceKind
from pricedawn.model.page import Page, PageState, page_key
from pricedawn.report.comparison_records import comparison_record
from pricedawn.store.tables.pages import PAGES
from tests.support.builders import gtin
from tests.support.web import screen

SIMILAR = {"kind": "similar", "method": "text", "score": 0.5}
URL = "https://lila.example/p/o-A"


def see(market, title="Niebla EDP 100 ml", price="16000", **fields):
    """We sell A, of 50 ml, at 10,000."""
    offer = market.see("lila", price, match=SIMILAR, title=title, page=page_key(URL), **fields)
    read = {"state": PageState.READ, "tried_on": market.context.today, "offer_ids": ("o-A",)}
    market.context.store.put(PAGES, [Page(site=offer.site, key=offer.page, url=URL, **read)])
    return offer


def declare(market, **typed):
    page = screen(market.context, Role.EDITOR, "equivalents")
    return page.press("Compare per unit", **{"product": "A", "listing": URL} | typed)


def test_a_similar_listing_shows_its_price_by_the_litre_and_decides_nothing(market):
    see(market)
    market.report()
    assert market.compare().verdict is Verdict.UNKNOWN
    assert "$160,000 a litre" in market.file("report.html").decode()


@pytest.mark.parametrize("listing", [URL, f" {URL}?utm_source=x#top ", "lila.example/p/o-A", "o-A"])
def test_an_equivalent_is_compared_per_unit_marked_and_read_nightly_until_it_is_undone(market, listing):
    offer = see(market)
    page = declare(market, listing=listing)
    assert "Theirs holds 2 × ours" in page.text
    record = comparison_record(market.compare())
    assert (record["verdict"], record["best_price"], record["best_is_equivalent"]) == ("lose", "8000", True)
    assert (record["our_unit_price"], record["best_unit_price"], record["unit"]) == ("200000", "160000", "litre")
    assert "equivalent product, priced at our size: “Niebla EDP 100 ml”, which costs $16,000" in record["reason"]
    assert watched_pages(market.context.store, offer.site) == {offer.page}
    market.report()
    page.press("Undo")
    market.next_day()
    assert market.compare().why_unknown is Standing.SIMILAR


def test_an_equivalents_promotion_is_said_to_be_priced_at_our_size(market):
    see(market, price="24000", other_prices=(OtherPrice(kind=PriceKind.CARD, price=Decimal(18000)),))
    declare(market)
    assert "a unit of our size at lila costs $9,000" in comparison_record(market.compare())["reason"]


def test_a_ratio_from_the_titles_follows_a_new_size(market):
    see(market)
    declare(market)
    see(market, "Niebla EDP 80 ml")
    assert market.compare().best_price == 10000


@pytest.mark.parametrize("change", [{"title": "Niebla 80 g", "gtin": gtin(7)}, {"title": "Niebla", "gtin": gtin(8)}])
def test_a_typed_ratio_ends_with_a_new_size_or_barcode_and_that_is_no_win(market, change):
    see(market, "Niebla", gtin=gtin(7))
    declare(market, ratio="2,5")
    assert market.compare().best_price == 6400
    market.report()
    market.next_day()
    see(market, **change)
    market.see("faro", "12000")
    assert market.compare().why_unknown == "rival_silent"
    assert "Not compared" in screen(market.context, Role.EDITOR, "equivalents").text


@pytest.mark.parametrize(("same", "best_price"), [(True, 16000), (False, 8000)])
def test_only_a_later_yes_overrules_an_equivalent(market, same, best_price):
    see(market)
    declare(market)
    market.context.clock.sleep(60)
    decide(market.context, find_site(market.context, "lila"), "o-A", "A", same)
    assert market.compare().best_price == best_price


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({}, "cannot be compared from their names"),
        ({"product": "<b>Z"}, 'goes by "<b>Z"'),
        ({"listing": "https://lila.example/other"}, "No listing"),
        ({"listing": "http://["}, "No listing"),
        *[({"ratio": ratio}, "is no ratio") for ratio in ("0", "-2", "two", "1.500", "NaN", "9" * 50)],
    ],
)
def test_what_cannot_be_compared_is_refused_with_the_cause(market, typed, message):
    see(market, "Niebla 100 g")
    page = declare(market, **typed)
    assert page.status == 400
    assert message in page.text
    assert market.compare().verdict is Verdict.UNKNOWN
