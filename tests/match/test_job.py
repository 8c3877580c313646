"""The nightly job: people's decisions, and work that survives from night to night."""

from dataclasses import replace
from decimal import Decimal

import pytest

from pricedawn.jobs.matching import whole_market, writing
from pricedawn.jobs.matching.site_inputs import load_site_inputs
from pricedawn.jobs.matching.summary import matching_summary
from pricedawn.jobs.matching.whole_market import match_whole_market
from pricedawn.jobs.pipeline import REPORT, STEPS
from pricedawn.jobs.pricing.market import currencies_without_rate, load_market
from pricedawn.jobs.review.decisions import decide, undo
from pricedawn.jobs.review.questions import review_queue
from pricedawn.store.file_names import MATCHING_MEMORY
from pricedawn.store.tables.offers import OFFERS
from tests.support.builders import gtin
from tests.support.market import RIVALS, make_product

BRUMA = "Aurora Bruma EDP 50 ml"
NAMES = [
    f"{first}{second}"
    for first in ("Bra", "Cli", "Dro", "Flu", "Gre", "Plo")
    for second in ("mik", "xut", "zob", "wen", "paf", "jol")
]


@pytest.fixture
def written(grocer, monkeypatch):
    """The table of each item that is put in the store."""
    tables, put = [], grocer.context.store.put

    def noting_put(table, items):
        items = list(items)
        tables.extend([table.name] * len(items))
        put(table, items)

    monkeypatch.setattr(grocer.context.store, "put", noting_put)
    return tables


@pytest.fixture
def grocer(counter):
    market = counter(*(make_product(name, title=f"Arroz {name} 1 kg", gtin=gtin(n)) for n, name in enumerate(NAMES)))
    for name in NAMES:
        market.stock(name, f"{name} arroz 1000 gr")
    return market


@pytest.mark.parametrize("barcode", [None, gtin(1)])
def test_a_no_beats_every_score_until_it_is_undone(counter, barcode):
    market = counter(make_product(title=BRUMA, gtin=barcode))
    market.stock("o", BRUMA, gtin=barcode)
    market.match()
    assert market.compare().verdict == "lose"
    decide(market.context, market.site(), "o", "A", same=False)
    assert market.compare().verdict == "unknown"
    market.next_day()
    market.stock("o", f"Perfume {BRUMA}", gtin=barcode)
    assert market.match() == {}
    assert market.compare().verdict == "unknown"
    assert undo(market.context, market.site(), "o", "A")
    assert market.compare().verdict == "lose"
    market.match()
    assert market.identical() == {("A", "o"): "gtin" if barcode else "text"}


def test_a_yes_beats_every_score_until_it_is_undone(counter):
    market = counter(make_product(title=BRUMA))
    market.stock("o", "Artículo 7731, 100 ml")
    decide(market.context, market.site(), "o", "A", same=True)
    market.match()
    assert market.identical() == {("A", "o"): "person"}
    assert market.compare().best_price == Decimal(9000)
    undo(market.context, market.site(), "o", "A")
    market.match()
    assert market.compare().verdict == "unknown"


def test_a_no_frees_the_offer_for_the_next_product(counter):
    market = counter(
        make_product("A", title="Margarina Colina Untable Suave 200 g"),
        make_product("B", title="Colina Untable Suave 200 g"),
    )
    market.stock("o", "Margarina Colina Untable Suave 200 g")
    market.match()
    assert list(market.identical()) == [("A", "o")]
    decide(market.context, market.site(), "o", "A", same=False)
    market.match()
    assert list(market.identical()) == [("B", "o")]


def test_a_yes_lapses_when_the_offer_gets_another_barcode(counter):
    market = counter(make_product(title=BRUMA))
    market.stock("o", "Artículo 7731", gtin=gtin(1))
    decide(market.context, market.site(), "o", "A", same=True)
    market.stock("o", "Artículo 7731", gtin=gtin(2))
    assert market.match() == {}


def test_a_similar_offer_decides_no_verdict(counter):
    market = counter(make_product(title=BRUMA))
    market.stock("o", "Aurora Bruma EDP 30 ml")
    assert market.match()["A", "o"].kind == "similar"
    assert market.compare().verdict == "unknown"


def test_the_review_begins_with_the_most_sales_at_stake(counter):
    sales = {"slow": 1, "fast": 500}
    market = counter(
        *(make_product(sku, title=f"{sku} EDP 50 ml", gtin=gtin(sold), units_sold=sold) for sku, sold in sales.items())
    )
    for sku, sold in sales.items():
        market.stock(sku, f"{sku} EDP 50 ml tester", gtin=gtin(sold))
    market.match()
    assert [pair.product.sku for pair in review_queue(market.context, market.catalog.products)] == ["fast", "slow"]


def test_only_what_changed_is_written_again(grocer, written):
    first = grocer.match()
    assert set(grocer.identical()) == {(name, name) for name in NAMES}
    grocer.next_day()
    grocer.stock("Bramik", "Bramik arroz 1000 gr", "9100")
    written.clear()
    assert grocer.match().keys() == first.keys()
    assert set(written) == {"matching"}
    grocer.stock("Bramik", "Bramik arroz 500 gr")
    assert grocer.match()["Bramik", "Bramik"].reasons == ("size",)
    assert 0 < written.count("match") < len(NAMES) / 2


def test_an_unchanged_market_is_not_matched_again_and_counts_as_matched_today(grocer, monkeypatch):
    grocer.match()
    grocer.next_day()
    assert matching_summary(grocer.context).unfinished_sites == ("lila",)
    monkeypatch.setattr(whole_market, "tie_products", lambda *_: 1 / 0)
    assert match_whole_market(grocer.context, grocer.catalog.products).finished
    assert matching_summary(grocer.context).unfinished_sites == ()


def test_an_answer_given_while_matching_runs_stands(grocer, monkeypatch):
    def match_market(*arguments, real=whole_market.match_market):
        found = real(*arguments)
        decide(grocer.context, grocer.site(), "Bramik", "Bramik", same=False)
        decide(grocer.context, grocer.site(), "Clixut", "Plojol", same=True)
        return found

    monkeypatch.setattr(whole_market, "match_market", match_market)
    assert ("Bramik", "Bramik") not in grocer.match()
    assert grocer.identical()["Plojol", "Clixut"] == "person"


def test_a_product_that_leaves_the_catalogue_takes_its_matches(grocer):
    grocer.match()
    del grocer.products["Bramik"]
    assert {sku for sku, _ in grocer.match()} == set(NAMES) - {"Bramik"}


def test_work_cut_short_goes_on_where_it_stopped(grocer, written, monkeypatch):
    monkeypatch.setattr(writing, "WRITES_AT_ONCE", 16)
    context, calls = grocer.context, 1
    while not match_whole_market(context, grocer.catalog.products, deadline=context.clock.now()).finished:
        assert matching_summary(context).unfinished_sites == ("lila",)
        assert (calls := calls + 1) < 40
    assert calls > 4
    assert written.count("match") == len(grocer.matches())
    assert set(grocer.identical()) == {(name, name) for name in NAMES}
    assert matching_summary(context).unfinished_sites == ()


def test_a_damaged_memory_is_made_anew(grocer):
    grocer.match()
    grocer.context.files.write(MATCHING_MEMORY, b"PK half a file")
    grocer.stock("new", "Arroz Bramik 1 kg")
    grocer.match()
    assert len(grocer.identical()) == len(NAMES) + 1


def test_the_summary_gives_what_the_matcher_measured(grocer, monkeypatch):
    def match_market(*arguments, real=whole_market.match_market):
        return replace(real(*arguments), text_precision=0.75, labelled_pairs=36)

    monkeypatch.setattr(whole_market, "match_market", match_market)
    grocer.match()
    summary = matching_summary(grocer.context)
    assert (summary.text_precision, summary.labelled_pairs) == (0.75, 36)


def test_a_site_that_fails_stops_no_other(counter):
    market = counter(make_product(title=BRUMA), sites=RIVALS)
    for site in ("lila", "faro"):
        market.stock("o", BRUMA, site=site)
    market.match()
    [offer] = market.context.store.query(OFFERS, market.site().key)
    market.context.store.put(OFFERS, [replace(offer, title=["no text"])])
    market.stock("new", BRUMA, site="faro")
    market.match()
    assert list(market.identical("faro")) == [("A", "new"), ("A", "o")]
    assert list(market.identical("lila")) == [("A", "o")]
    assert matching_summary(market.context).unfinished_sites == ("lila",)


def test_the_files_of_matching_site_by_site_are_cleared_away(grocer):
    for name in (".pricedawn/matching/abc.npz", ".pricedawn/suppliers/abc-def.json.gz"):
        grocer.context.files.write(name, b"old")
    grocer.match()
    assert not [name for name in grocer.context.files.names(".pricedawn") if "abc" in name]


def test_the_report_is_the_last_step():
    assert STEPS[-1].name == REPORT


def test_an_offer_with_no_currency_is_in_its_sites_usual_one(counter):
    market = counter(make_product(title=BRUMA), more="[rates]\nUSD = 900")
    market.stock("o", BRUMA, price="10", currency=None)
    site = market.site()
    site = replace(site, record=replace(site.record, currencies={"USD": 1}))
    [item] = load_site_inputs(market.context, site, ours={}, market=load_market(market.context)).shop.items
    assert item.price == 9000
    assert currencies_without_rate(market.context, ["USD", "EUR", "CLP"]) == ["EUR"]
