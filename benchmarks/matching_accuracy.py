"""How well matching decides with no barcodes: as shipped, on sets that its weights never saw, and without each signal.

python benchmarks/matching_accuracy.py DATA_FOLDER abt-buy amazon-google walmart-amazon [--model FOLDER]...

The sets named are those that weights may be fitted on. Each FOLDER is one where `pricedawn model` has run.
"""

import argparse
import random
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from fit_matching import fit, samples
from labelled_sets import LabelledSet, read_sets

from pricedawn.jobs.matching.embeddings import load_model
from pricedawn.local.files import Folder
from pricedawn.match.embedding import Embedder
from pricedawn.match.labels import Labels
from pricedawn.match.links import THRESHOLD, link
from pricedawn.match.pairing import Pairing
from pricedawn.match.scoring import Formula, score, shipped_formula
from pricedawn.model.match import MatchKind

SIGNALS = {
    "codes": "code|mpn",
    "prices": "^price_",
    "word habits": "^cost_of|^seldom_|^often_",
    "margins": "ahead|behind",
}


def paired(labelled: LabelledSet, embedder: Embedder | None = None) -> Pairing:
    pairing = Pairing(labelled.ours, labelled.theirs, embedder)
    pairing.work({}, {})
    return pairing


def figures(labelled: LabelledSet, pairing: Pairing, formula: Formula) -> str:
    labels = Labels.of(pairing.pairs, pairing.ours.items, pairing.theirs.items, {})
    matches = link(pairing, score(pairing, formula), labels, THRESHOLD, "")
    listed = {(match.sku, match.offer_id) for match in matches}
    identical = {(match.sku, match.offer_id) for match in matches if match.kind is MatchKind.IDENTICAL}
    right, true = len(identical & labelled.true), len(labelled.true)
    shares = 2 * right / (len(identical) + true), right / len(identical), len(listed & labelled.true) / true
    return " / ".join(f"{100 * share:.1f}" for share in shares)


def thinned(labelled: LabelledSet) -> LabelledSet:
    """A rival that sells 70% fewer of our products, and as many look-alikes as before."""
    gone = {offer for sku, offer in labelled.true if random.Random(sku).random() < 0.7}
    true = {pair for pair in labelled.true if pair[1] not in gone}
    return replace(labelled, theirs=[item for item in labelled.theirs if item.key not in gone], true=true)


def row(name: str, cells: Iterable[str]) -> None:
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main(data: Path, fitted_on: list[str], models: list[Path]) -> None:
    sets, shipped = read_sets(data), shipped_formula()
    both = [(labelled, paired(labelled)) for labelled in sets]
    row("F1 / precision / found", (labelled.name for labelled in sets))
    row("As shipped", (figures(*each, shipped) for each in both))
    found = samples([labelled for labelled in sets if labelled.name in fitted_on])
    unseen = (fit([sample for sample in found if sample.source != labelled.name]) for labelled in sets)
    row("Fitted on the others", (figures(*each, formula) for each, formula in zip(both, unseen, strict=True)))
    for name, pattern in SIGNALS.items():
        names = {*found[0].signals, *shipped["habits"], *shipped["competition"]}
        formula = fit(found, set(filter(re.compile(pattern).search, names)))
        row(f"Without {name}", (figures(*each, formula) for each in both))
    for _, pairing in both:
        pairing.pairs.differences[:] = 0
    row("Without differences", (figures(*each, shipped) for each in both))
    row("70% of true offers gone", (figures(thin, paired(thin), shipped) for thin in map(thinned, sets)))
    for embedder in filter(None, (load_model(Folder(folder)) for folder in models)):
        row(embedder.name, (figures(labelled, paired(labelled, embedder), shipped) for labelled in sets))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--model", type=Path, action="append", default=[])
    arguments = parser.parse_args()
    main(arguments.data, arguments.sets, arguments.model)
