"""The nightly job: people's decisions, and work that survives from night to night."""

from dataclasses import replace
from decimal import Decimal

import pytest

from pricedawn.jobs.matching.all_sites import match_site, matching_summary
from pricedawn.jobs.matching.site_inputs import SiteInputs
from pricedawn.jobs.pricing.market import currencies_without_rate
from pricedawn.jobs.review.decisions import decide, undo
from pricedawn.jobs.review.queue import review_queue
from pricedawn.match import pairing, shelf
from pricedawn.match.memory import digest_of_sources
from tests.support.builders import gtin
from tests.support.market import RIVALS, make_product

BRUMA = "Aurora Bruma EDP 50 ml"
NAMES = [
    f"{first}{second}"
    for first in ("Bra", "Cli", "Dro", "Flu", "Gre", "Plo")
    for second in ("mik", "xut", "zob", "wen", "paf", "jol")
]


@pytest.fixture
def compared(monkeypatch):
    """The pairs of titles that were weighed."""
    seen, weigh = [], pairing.weigh
    monkeypatch.setattr(
        pairing, "weigh", lambda a, b, *rest: seen.append((a.squashed, b.squashed)) or weigh(a, b, *rest)
    )
    return seen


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


def test_only_what_changed_is_compared_again(grocer, compared):
    first = grocer.match()
    assert set(grocer.identical()) == {(name, name) for name in NAMES}
    compared.clear()
    grocer.next_day()
    grocer.stock("Bramik", "Bramik arroz 1000 gr", "9100")
    assert grocer.match().keys() == first.keys()
    assert compared == []
    grocer.stock("Bramik", "Bramik arroz 500 gr")
    assert grocer.match()["Bramik", "Bramik"].reasons == ("size",)
    assert {theirs for _, theirs in compared} == {"bramikarroz500gr"}


def test_a_product_that_leaves_the_catalogue_takes_its_matches(grocer):
    grocer.match()
    del grocer.products["Bramik"]
    assert {sku for sku, _ in grocer.match()} == set(NAMES) - {"Bramik"}


def test_work_cut_short_goes_on_where_it_stopped(grocer, compared, monkeypatch):
    monkeypatch.setattr(shelf, "BATCH", 16)
    monkeypatch.setattr(pairing, "BATCH", 32)
    context, calls = grocer.context, 1
    while not match_site(context, grocer.site(), grocer.catalog.products, deadline=context.clock.now()):
        assert matching_summary(context).unfinished_sites == ("lila",)
        assert (calls := calls + 1) < 40
    assert calls > 4
    assert len(compared) == len(set(compared))
    assert set(grocer.identical()) == {(name, name) for name in NAMES}
    assert matching_summary(context).unfinished_sites == ()


def test_a_damaged_memory_is_made_anew(grocer):
    grocer.match()
    (name,) = grocer.context.files.names(".pricedawn/matching")
    grocer.context.files.write(name, grocer.context.files.read(name)[:500])
    grocer.stock("new", "Arroz Bramik 1 kg")
    grocer.match()
    assert len(grocer.identical()) == len(NAMES) + 1


def test_barcodes_measure_the_precision_of_text_matches(grocer):
    for number, name in enumerate(NAMES):
        grocer.stock(name, f"{name} arroz 1000 gr", gtin=gtin(number if number >= 9 else 900 + number))
    grocer.match()
    summary = matching_summary(grocer.context)
    assert (summary.text_precision, summary.labelled_pairs) == (0.75, 36)


def test_a_site_that_fails_stops_no_other(counter):
    market = counter(make_product(title=BRUMA), sites=RIVALS)
    for site in ("lila", "faro"):
        market.stock("o", BRUMA, site=site)
    market.context.files.write(f".pricedawn/matching/{market.site().key}.npz/in-the-way", b"")
    market.match()
    assert list(market.identical("faro")) == [("A", "o")]
    assert matching_summary(market.context).unfinished_sites == ("lila",)


def test_a_change_of_rules_in_any_folder_voids_the_memory(tmp_path):
    words = tmp_path / "titles" / "words" / "es.toml"
    words.parent.mkdir(parents=True)
    words.write_text("stop = []")
    before = digest_of_sources(tmp_path)
    (tmp_path / "__pycache__").mkdir()
    assert digest_of_sources(tmp_path) == before
    words.write_text('stop = ["de"]')
    assert digest_of_sources(tmp_path) != before


def test_an_offer_with_no_currency_is_in_its_sites_usual_one(counter):
    market = counter(make_product(title=BRUMA), more="[rates]\nUSD = 900")
    market.stock("o", BRUMA, price="10", currency=None)
    site = market.site()
    site = replace(site, record=replace(site.record, currencies={"USD": 1}))
    [item] = SiteInputs.load(market.context, site, ()).theirs
    assert item.price == 9000
    assert currencies_without_rate(market.context, ["USD", "EUR", "CLP"]) == ["EUR"]
