"""What the scorer takes from the market around a pair, and what it says of its own precision."""

from itertools import product

import numpy as np
import pytest

from pricedawn.match.item import Item
from pricedawn.match.market import MarketItems, ShopItems
from pricedawn.match.matcher import compared_candidates, match_market, tied_copy
from pricedawn.match.memory import MarketMemory
from pricedawn.match.scoring import families, habits, scorer
from pricedawn.match.scoring.families import family_signals
from pricedawn.match.scoring.prior import shipped_prior
from tests.support.builders import gtin

NAMES = ["".join(parts) for parts in product(("bra", "cle", "dri", "flo", "gru"), ("mun", "tik", "sol", "pez"), "xzv")]


def market(ours, theirs):
    return tied_copy(MarketItems(ours=ours, shops=[ShopItems(site="lila", items=theirs)]))


def cheeses(barcodes):
    return [
        Item(key=name, title=f"Queso {name} {100 + 10 * place} g", gtin=barcode, price=100 + place)
        for place, (name, barcode) in enumerate(zip(NAMES, barcodes, strict=False))
    ]


@pytest.mark.parametrize(
    ("others", "size"),
    [
        ([], 1),
        (["Crema Nevada Bruma noche", "Crema Nevada Bruma manos"], 3),
        (["Crema Nevada Bruma reparadora"], 1),  # another seller of the same thing
        (["Crema Nevada Zafiro noche"], 1),
    ],
)
def test_a_family_is_the_products_that_have_all_the_shared_words(others, size):
    titles = ["Crema Nevada Bruma reparadora", *others]
    theirs = [Item(key=str(place), title=title) for place, title in enumerate(titles)]
    ours = [Item(key="a", title="Crema Nevada Bruma facial")]
    candidates = compared_candidates(market(ours, theirs), MarketMemory(), lambda: False)
    [row] = [
        row for row, listing in enumerate(candidates.pairs.listings) if candidates.listings.items[listing].key == "0"
    ]
    assert np.exp(2 * family_signals(candidates)["family_more"][row]) == pytest.approx(size)


def test_precision_is_measured_on_the_markets_own_barcodes():
    barcodes = [gtin(number) for number in range(1, 61)]
    result = match_market(market(cheeses(barcodes), cheeses(barcodes)))
    assert (result.text_precision, result.labelled_pairs) == (1, 60)


def test_a_text_match_that_the_barcodes_refute_lowers_the_precision():
    barcodes = [gtin(number) for number in range(1, 61)]
    # The shop has our barcode on another listing, so the one that reads like ours is no twin.
    theirs = [*cheeses([gtin(99), *barcodes[1:]]), Item(key="other", title="Art. 7731", gtin=barcodes[0])]
    assert match_market(market(cheeses(barcodes), theirs)).text_precision == pytest.approx(59 / 60)


@pytest.mark.parametrize(
    "their_numbers",
    [range(1, 20), [*range(1, 41), *range(101, 121)], [None] * 60],
    ids=["few pairs", "many twins", "no barcodes"],
)
def test_no_precision_is_given_where_it_could_not_be_fair(their_numbers):
    ours = cheeses([gtin(number) for number in range(1, 61)])
    theirs = cheeses([number and gtin(number) for number in their_numbers])
    assert match_market(market(ours, theirs)).text_precision is None


def test_a_yes_to_one_listing_does_not_outbid_another_that_reads_like_our_product():
    ours = [Item(key="a", title="Aurora Bruma EDP 80 ml")]
    theirs = [Item(key="same", title="Bruma EDP 80 ml - AURORA"), Item(key="yes", title="Aurora Bruma Noche EDP 80 ml")]
    shop = ShopItems(site="lila", items=theirs, decisions={("a", "yes"): True})
    matches = match_market(tied_copy(MarketItems(ours=ours, shops=[shop]))).matches["lila"]
    assert {match.offer_id for match in matches if match.kind == "identical"} == {"same", "yes"}


def chances(ours, theirs):
    candidates = compared_candidates(market(ours, theirs), MarketMemory(), lambda: False)
    items = candidates.listings.items
    pairs = zip(candidates.pairs.titles, candidates.pairs.listings, strict=True)
    keys = [(items[title].key, items[listing].key) for title, listing in pairs]
    return dict(zip(keys, scorer.score(candidates, shipped_prior()).chance.tolist(), strict=True))


@pytest.mark.parametrize(("price", "favoured"), [(500, True), (400, False)])
def test_only_the_shops_usual_ratio_of_prices_favours_a_pair(monkeypatch, price, favoured):
    ours = [*cheeses([None] * 60), Item(key="a", title="Crema Nevada Bruma facial", price=500)]
    theirs = [*cheeses([None] * 60), Item(key="b", title="Crema Nevada Bruma reparadora", price=price)]
    chance = chances(ours, theirs)["a", "b"]
    monkeypatch.setattr(scorer, "_SAY_OF_A_USUAL_RATIO", 0)
    without = chances(ours, theirs)["a", "b"]
    # Every pair gains a little when the lists are seen to have more in common, so ask for twice the odds.
    assert (chance / (1 - chance) > 2 * without / (1 - without)) == favoured


def test_scoring_in_small_parts_changes_no_chance(monkeypatch):
    ours = [Item(key=name, title=f"Queso {name} suave 100 g") for name in NAMES]
    theirs = [Item(key=name, title=f"Queso {name} cremoso 100 g") for name in NAMES]
    at_once = chances(ours, theirs)
    monkeypatch.setattr(habits, "_WORDS_AT_ONCE", 16)
    monkeypatch.setattr(families, "_TITLES_AT_ONCE", 16)
    assert chances(ours, theirs) == pytest.approx(at_once, abs=1e-4)
