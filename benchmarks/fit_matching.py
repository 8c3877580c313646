"""Fit the weights in match/formula.json on labelled sets and invented markets.

python benchmarks/fit_matching.py DATA_FOLDER abt-buy amazon-google walmart-amazon
"""

import argparse
import json
import random
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
from invented_market import Market
from labelled_sets import LabelledSet, read_sets

from pricedawn.match import scoring
from pricedawn.match.item import Item
from pricedawn.match.pairing import Pairing
from pricedawn.match.prices import compare_prices

RIDGE = 5
CODE = re.compile(r"(?=\S{5,})\S*\d\S*\d\S*\d\S*|(?=\S{6,})[a-zA-Z-]{2,}\d\S*")
# A weight keeps the sign that its signal's meaning gives it, or is dropped: the rest would be one data set's quirks.
AGAINST = re.compile(r"(?<!often_)lost|^other_|unanswered|conflict|silent|^price_")
EITHER = re.compile(r"constant|sibling_code|covered_with_code")


@dataclass
class Sample:
    source: str
    weight: float
    field: scoring.Field
    signals: scoring.Signals
    true: np.ndarray


def samples(sets: Sequence[LabelledSet]) -> list[Sample]:
    found = [_sample(variant, weight) for labelled in sets for variant, weight in _variants(labelled)]
    for seed, (overlap, slips) in enumerate(product([0.2, 0.4, 0.7], [0.2, 0.5, 1])):
        found.append(_sample(LabelledSet("invented", *Market(seed, slips=slips).lists(1200, 1500, overlap)), 0.3))
    for seed, overlap in enumerate([0.2, 0.4, 0.7], 20):
        market = Market(seed, devices=1, slips=0.5, mpns=0.8)
        found.append(_sample(LabelledSet("invented", *market.lists(1200, 1500, overlap)), 0.3))
    return found


def fit(found: Sequence[Sample], without: Collection[str] = ()) -> scoring.Formula:
    """Each stage is fitted on what the one before makes of the samples. `without` names signals to leave out."""
    true = np.concatenate([sample.true for sample in found])
    weights = np.concatenate([np.full(len(sample.true), sample.weight) for sample in found])

    def stage(signals: list[scoring.Signals]) -> dict[str, float]:
        names = [name for name in signals[0] if name not in without]
        return _logistic({name: np.concatenate([some[name] for some in signals]) for name in names}, true, weights)

    alone = stage([sample.signals for sample in found])
    signals = [sample.signals | sample.field.habit_signals(scoring.total(sample.signals, alone)) for sample in found]
    habits = stage(signals)
    strengths = [scoring.total(some, habits) for some in signals]
    competition = stage([sample.field.competition_signals(some) for sample, some in zip(found, strengths, strict=True)])
    return {"alone": alone, "habits": habits, "competition": competition}


def _variants(labelled: LabelledSet) -> Iterator[tuple[LabelledSet, float]]:
    """The set itself, then harder ones: with most true offers gone, and with no model codes."""
    yield labelled, 1
    gone = {offer for sku, offer in labelled.true if random.Random(sku).random() < 0.65}
    yield replace(labelled, theirs=[item for item in labelled.theirs if item.key not in gone]), 0.2
    if sum(bool(item.mpn or CODE.search(item.title)) for item in labelled.ours) > len(labelled.ours) / 2:
        yield replace(labelled, ours=_without_codes(labelled.ours), theirs=_without_codes(labelled.theirs)), 0.2


def _without_codes(items: list[Item]) -> list[Item]:
    return [replace(item, title=CODE.sub("", item.title), mpn=None, description=None) for item in items]


def _sample(labelled: LabelledSet, weight: float) -> Sample:
    pairing = Pairing(labelled.ours, labelled.theirs)
    pairing.work({}, {})
    prices = compare_prices(pairing.pairs, pairing.ours.items, pairing.theirs.items)
    open_pairs = scoring.settled_differences(pairing.pairs, prices) == 0
    signals = {name: values[open_pairs] for name, values in scoring.pair_signals(pairing.pairs, prices).items()}
    pairs = pairing.pairs.kept(open_pairs)
    rows = zip(pairs.ours.tolist(), pairs.theirs.tolist(), strict=True)
    true = [(pairing.ours.items[ours].key, pairing.theirs.items[theirs].key) in labelled.true for ours, theirs in rows]
    return Sample(labelled.name, weight, scoring.Field(pairing, pairs), signals, np.array(true))


def _logistic(signals: scoring.Signals, true: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    table = np.stack(list(signals.values()), axis=1).astype(np.float64)
    ridge = np.diag([0 if name == "constant" else RIDGE for name in signals])
    fitted = np.zeros(len(signals))
    for _ in range(10):  # Newton's method
        chances = scoring.chance_of(table @ fitted)
        curvature = (table.T * (weights * chances * (1 - chances))) @ table + ridge
        fitted -= np.linalg.solve(curvature, table.T @ (weights * (chances - true)) + ridge @ fitted)
    found = {name: round(float(weight), 3) for name, weight in zip(signals, fitted, strict=True)}
    wrong = {name for name in found if not EITHER.search(name) and (found[name] > 0) == bool(AGAINST.search(name))}
    if wrong:
        return _logistic({name: values for name, values in signals.items() if name not in wrong}, true, weights)
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="+", help="those whose licence allows it")
    arguments = parser.parse_args()
    formula = fit(samples([labelled for labelled in read_sets(arguments.data) if labelled.name in arguments.sets]))
    Path(scoring.__file__).with_name("formula.json").write_text(json.dumps(formula, indent=2) + "\n", encoding="utf-8")
