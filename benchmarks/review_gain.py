"""Measure what answers in the review gain, when the labels play the editor.

python benchmarks/review_gain.py FOLDER... [--answers 100]

Pairs are asked in the review's own order. There are no verdicts here, so that is the order of what they teach.
"Unanswered" leaves the answered pairs out both before and after, and so shows what the matcher learnt for the others.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from fit_matching import compared
from labelled_sets import KeyPairs, LabelledMarket, read_labelled
from matching_accuracy import accuracy, without_barcodes

from pricedawn.compare.review_order import AnswerStakes, in_review_order
from pricedawn.match.matcher import score_and_rule
from pricedawn.match.scoring.prior import shipped_prior
from pricedawn.model.match import Match

Matches = dict[str, list[Match]]


def matched(market: LabelledMarket) -> Matches:
    return dict(score_and_rule(compared(market), shipped_prior()).matches)


def first_questions(market: LabelledMarket, matches: Matches, count: int) -> list[Match]:
    """Give the head of the queue, at the shops that show no barcodes."""
    waiting = [match for match in without_barcodes(market, matches) if match.review]
    return in_review_order(waiting, lambda match: AnswerStakes(sku=match.sku, chance=match.score))[:count]


def with_answers(market: LabelledMarket, asked: list[Match]) -> LabelledMarket:
    same = market.true | market.either
    shops = []
    for shop in market.items.shops:
        pairs = [(match.sku, match.offer_id) for match in asked if match.site == shop.site]
        shops.append(replace(shop, decisions={pair: pair in same for pair in pairs}))
    return replace(market, items=replace(market.items, shops=shops))


def f1_without(market: LabelledMarket, matches: Matches, left_out: KeyPairs) -> float:
    others = {
        site: [match for match in some if (match.sku, match.offer_id) not in left_out] for site, some in matches.items()
    }
    return accuracy(replace(market, true=market.true - left_out), others)["F1"]


def report(market: LabelledMarket, count: int) -> None:
    before = matched(market)
    asked = first_questions(market, before, count)
    after = matched(with_answers(market, asked))
    answered = {(match.sku, match.offer_id) for match in asked}
    overall = [accuracy(market, matches)["F1"] for matches in (before, after)]
    unanswered = [f1_without(market, matches, answered) for matches in (before, after)]
    print(
        f"{market.name}: {len(asked)} answers, F1 {overall[0]:.1f} to {overall[1]:.1f}, "
        f"unanswered {unanswered[0]:.1f} to {unanswered[1]:.1f}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--answers", type=int, default=100)
    arguments = parser.parse_args()
    for folder in arguments.folders:
        report(read_labelled(folder), arguments.answers)
