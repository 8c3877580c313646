"""Fit the prior in match/scoring/prior.json on labelled sets and invented markets.

python benchmarks/fit_matching.py DATA_FOLDER abt-buy amazon-google walmart-amazon es-computers
"""

import argparse
import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from invented_market import Market
from invented_shops import InventedShops
from labelled_sets import LabelledMarket, LabelledSet, read_sets

from pricedawn.match.matcher import compared_candidates, tied_copy
from pricedawn.match.memory import MarketMemory
from pricedawn.match.scoring import prior as prior_module
from pricedawn.match.scoring.candidates import Candidates
from pricedawn.match.scoring.network import Examples, Network, Signals
from pricedawn.match.scoring.prices import Prices
from pricedawn.match.scoring.prior import Prior
from pricedawn.match.scoring.scorer import Scorer, closeness_of, open_pairs
from pricedawn.match.scoring.signals import mpns_are_real, title_signals
from pricedawn.match.titles.evidence import CERTAIN

CODE = re.compile(r"(?=\S{5,})\S*\d\S*\d\S*\d\S*|(?=\S{6,})[a-zA-Z-]{2,}\d\S*")
HIDDEN_UNITS = 16
PULL = 25
STEPS = 6000
# The share of true pairs that each set's labels are thought to lack.
MISSED = {"abt-buy": 0.01, "amazon-google": 0.1, "walmart-amazon": 0.1, "es-computers": 0.3, "invented": 0}


@dataclass
class Sample:
    market: LabelledMarket
    weight: float
    candidates: Candidates

    def true_pairs(self, candidates: Candidates) -> np.ndarray:
        items = candidates.listings.items
        rows = zip(candidates.pairs.titles.tolist(), candidates.pairs.listings.tolist(), strict=True)
        return np.array([(items[title].key, items[listing].key) in self.market.true for title, listing in rows], bool)


def compared(market: LabelledMarket) -> Candidates:
    return compared_candidates(tied_copy(market.items), MarketMemory(), lambda: False)


def samples(sets: Sequence[LabelledSet]) -> list[Sample]:
    markets = [(variant.as_market(), weight) for labelled in sets for variant, weight in _variants(labelled)]
    for seed in range(24):
        markets.append((InventedShops(seed).market(1200, barcoded=0, hidden=1), 0.4))
    for seed in range(100, 108):
        markets.append((InventedShops(seed).market(1000, barcoded=1 + seed % 2, hidden=1), 0.25))
    for seed, overlap in enumerate([0.2, 0.4, 0.7], 20):
        devices = Market(seed, devices=1, slips=0.5, mpns=0.8).lists(800, 1000, overlap)
        markets.append((LabelledSet("invented", *devices).as_market(), 0.3))
    for seed in range(200, 260):
        markets.append((InventedShops(seed).market(30, barcoded=0, hidden=1), 0.5))
    return [Sample(market, weight, compared(market)) for market, weight in markets]


def fit(found: Sequence[Sample]) -> Prior:
    """Fit each network on what the ones before make of the samples."""
    prices = [Prices.of(sample.candidates.listings, sample.candidates.pairs) for sample in found]
    lessons = []
    for sample, its_prices in zip(found, prices, strict=True):
        pairs = sample.candidates.pairs
        signals = title_signals(pairs, real_mpns=mpns_are_real(pairs)) | its_prices.signals()
        lessons.append((signals, sample.true_pairs(sample.candidates), pairs.differences & CERTAIN == 0))
    alone = _network(found, lessons)

    scorers = []
    for sample, its_prices in zip(found, prices, strict=True):
        closeness = closeness_of(sample.candidates, its_prices, alone)
        rows = open_pairs(sample.candidates, closeness)
        scorers.append(Scorer(sample.candidates.kept(rows), its_prices.kept(rows), closeness[rows]))
    truths = [sample.true_pairs(scorer.candidates) for sample, scorer in zip(found, scorers, strict=True)]
    strengths = [scorer.strengths_alone for scorer in scorers]
    contest = _contest(found, scorers, strengths, truths)
    for _ in range(2):
        lessons = []
        for scorer, strength, true in zip(scorers, strengths, truths, strict=True):
            signals = scorer.table(alone, scorer.habit_signals(scorer.chances(strength, contest))).signals()
            lessons.append((signals, true, scorer.candidates.pairs.differences & CERTAIN == 0))
        habits = _network(found, lessons)
        strengths = [
            scorer.strengths(habits.log_odds(habits.table_of(lesson[0])))
            for scorer, lesson in zip(scorers, lessons, strict=True)
        ]
    for scorer, strength in zip(scorers, strengths, strict=True):
        scorer.admit_products_not_ours(scorer.chances(strength, contest))
    return Prior(alone=alone, habits=habits, contest=_contest(found, scorers, strengths, truths))


def _contest(found: Sequence[Sample], scorers: list[Scorer], strengths: list, truths: list) -> Network:
    lessons = [
        (scorer.contest.signals(strength), scorer.candidates.any_pair(true), scorer.candidates.is_ours)
        for scorer, strength, true in zip(scorers, strengths, truths, strict=True)
    ]
    return _network(found, lessons)


def _network(found: Sequence[Sample], lessons: list[tuple[Signals, np.ndarray, np.ndarray]]) -> Network:
    """Fit a network. Each sample's lesson is its signals, which rows are true, and which rows count."""
    names = tuple(lessons[0][0])
    rand = np.random.default_rng(0)
    inner = rand.normal(0, 0.2, (len(names), 1 + HIDDEN_UNITS)).astype(np.float32)
    start = Network(signals=names, inner=inner, outer=rand.normal(0, 0.2, HIDDEN_UNITS).astype(np.float32))
    counts = [counted.sum() for _, _, counted in lessons]
    examples = Examples(
        table=np.ascontiguousarray(
            np.concatenate([start.table_of(signals)[counted] for signals, _, counted in lessons])
        ),
        same=np.concatenate([true[counted] for _, true, counted in lessons]),
        missed=np.repeat([MISSED[sample.market.name] for sample in found], counts).astype(np.float32),
        weights=np.repeat([sample.weight for sample in found], counts).astype(np.float32),
    )
    zero = replace(start, inner=0 * start.inner, outer=0 * start.outer)
    return start.fitted(examples, pull=PULL, steps=STEPS, rate=0.02, towards=zero)


def _variants(labelled: LabelledSet) -> Iterator[tuple[LabelledSet, float]]:
    """The set itself, then harder ones: with most true offers gone, and with no model codes."""
    yield labelled, 1
    gone = {offer for sku, offer in labelled.true if random.Random(sku).random() < 0.65}
    yield replace(labelled, theirs=[item for item in labelled.theirs if item.key not in gone]), 0.2
    if sum(bool(item.mpn or CODE.search(item.title)) for item in labelled.ours) > len(labelled.ours) / 2:
        yield replace(labelled, ours=_without_codes(labelled.ours), theirs=_without_codes(labelled.theirs)), 0.2


def _without_codes(items: list) -> list:
    return [replace(item, title=CODE.sub("", item.title), mpn=None, description=None) for item in items]


def write(prior: Prior) -> None:
    """Write the prior with one line for each signal."""
    saved = {
        name: {
            "inner": dict(zip(network.signals, network.inner.astype(float).round(3).tolist(), strict=True)),
            "outer": network.outer.astype(float).round(3).tolist(),
        }
        for name, network in vars(prior).items()
    }
    text = re.sub(r"\[[^]]*\]", lambda found: "".join(found[0].split()), json.dumps(saved, indent=1))
    Path(prior_module.__file__).with_name("prior.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="+", help="those whose licence allows it")
    arguments = parser.parse_args()
    write(fit(samples([labelled for labelled in read_sets(arguments.data) if labelled.name in arguments.sets])))
