"""Measure the matcher on labelled sets and markets: its accuracy, and how well its chances are calibrated.

python benchmarks/matching_accuracy.py FOLDER... [--fitted-on abt-buy amazon-google ...]

With `--fitted-on`, each of those sets is scored with a prior that is fitted again without it.
"""

import argparse
from pathlib import Path

import numpy as np
from fit_matching import compared, fit, samples
from labelled_sets import KeyPairs, LabelledMarket, read_labelled, read_set

from pricedawn.match.matcher import score_and_rule
from pricedawn.match.scoring.prior import Prior, shipped_prior
from pricedawn.model.match import Match, MatchKind, MatchMethod

BANDS = [0.1, 0.3, 0.5, 0.7, 0.9]


def without_barcodes(market: LabelledMarket, matches: dict[str, list[Match]]) -> list[Match]:
    """Give the matches at the shops that show no barcodes."""
    sites = [shop.site for shop in market.items.shops if not any(item.gtin for item in shop.items)]
    return [match for site in sites for match in matches[site]]


def true_pairs(market: LabelledMarket) -> KeyPairs:
    """Give the true pairs of our products, at the shops that show no barcodes."""
    ours = {item.key for item in market.items.ours}
    theirs = {item.key for shop in market.items.shops for item in shop.items if not item.gtin}
    return {(sku, offer) for sku, offer in market.true if sku in ours and offer in theirs}


def accuracy(market: LabelledMarket, matches: dict[str, list[Match]]) -> dict[str, float]:
    """Give each figure in per cent. "Found" is the share of true pairs that are identical or similar."""
    true = true_pairs(market)
    judged = without_barcodes(market, matches)
    listed = {(match.sku, match.offer_id) for match in judged}
    said = {(match.sku, match.offer_id) for match in judged if match.kind is MatchKind.IDENTICAL}
    precision = len(said & (true | market.either)) / max(len(said), 1)
    recall = len(said & true) / len(true)
    waiting = {match.sku for some in matches.values() for match in some if match.review}
    return {
        "F1": 200 * precision * recall / (precision + recall or 1),
        "precision": 100 * precision,
        "recall": 100 * recall,
        "found": 100 * len(listed & true) / len(true),
        "in review": 100 * len(waiting) / len(market.items.ours),
    }


def twins_noticed(market: LabelledMarket, matches: dict[str, list[Match]]) -> dict[str, float]:
    """Give the share of the twins, at shops that show barcodes, that are matched or sent to review."""
    barcoded = {item.key for shop in market.items.shops for item in shop.items if item.gtin}
    ours = {item.key for item in market.items.ours}
    twins = {(sku, offer) for sku, offer in market.either if sku in ours and offer in barcoded}
    if not twins:
        return {}
    noticed = {
        (match.sku, match.offer_id)
        for some in matches.values()
        for match in some
        if match.review or match.kind is MatchKind.IDENTICAL
    }
    return {"twins noticed": 100 * len(noticed & twins) / len(twins)}


def calibration(market: LabelledMarket, matches: dict[str, list[Match]]) -> str:
    """Give, for each band of chance, its text matches' mean chance, the share that is true, and their number."""
    judged = [match for match in without_barcodes(market, matches) if match.method is MatchMethod.TEXT]
    chances = np.array([match.score for match in judged])
    right = market.true | market.either
    true = np.array([(match.sku, match.offer_id) in right for match in judged])
    bands = np.digitize(chances, BANDS)
    cells = []
    for band in np.unique(bands[bands > 0]):
        inside = bands == band
        cells.append(f"{100 * chances[inside].mean():.0f}: {100 * true[inside].mean():.0f} ({inside.sum()})")
    return ", ".join(cells)


def line(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.1f}" for name, value in figures.items())


def report(market: LabelledMarket, prior: Prior) -> None:
    result = score_and_rule(compared(market), prior)
    figures = accuracy(market, result.matches) | twins_noticed(market, result.matches)
    if result.text_precision is not None:
        figures["precision in the report"] = 100 * result.text_precision
    print(f"{market.name}: {line(figures)}")
    print(f"  chance: share true (pairs)  {calibration(market, result.matches)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--fitted-on", nargs="+", default=[], help="the sets of the shipped prior")
    arguments = parser.parse_args()
    lessons = []
    for folder in arguments.folders:
        chosen = shipped_prior()
        if folder.name in arguments.fitted_on:
            lessons = lessons or samples([read_set(folder.with_name(name)) for name in sorted(arguments.fitted_on)])
            chosen = fit([sample for sample in lessons if sample.market.name != folder.name])
        market = read_labelled(folder)
        if not true_pairs(market):
            parser.error(f"{folder}: no shop there hides its barcodes, so there is nothing to score")
        report(market, chosen)
